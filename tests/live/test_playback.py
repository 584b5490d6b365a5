"""The client's playhead, with no socket and no clock."""

import random

import numpy as np
import pytest

from vw.live.playback import Playback
from vw.live.protocol import POSE, Poses, ProtocolError

WORDS = dict.fromkeys(("tier", "representation", "activity", "overlay"), ("none",))


def walker(speed=1.0):
    playback = Playback(WORDS, 30, speed)
    enter(playback, "ann")
    return playback


def enter(playback, name):
    playback.note_roster({"leave": [7], "enter": [{"slot": 7, "name": name, "kind": "ped"}]})


def send(playback, frame, **columns):
    """They walk east at 1 m/s."""
    rows = np.zeros(1, POSE)
    for name, value in {"slot": 7, "x": frame / 30, "speed": 1, **columns}.items():
        rows[name] = value
    playback.note_poses(Poses(frame, 0, 0, 0, 90, False, rows))


def drawn(playback, arrivals, seconds):
    """x at each tick of a 120 Hz display. `arrivals` holds pairs of a time and a frame."""
    xs = []
    for tick in range(round(seconds * 120)):
        while arrivals and arrivals[0][0] <= tick / 120:
            send(playback, arrivals.pop(0)[1])
        xs.append(playback.advance(1 / 120)["x"][0])
    return np.array(xs)


@pytest.mark.parametrize("speed", [0.25, 1.0, 4.0])
def test_uneven_samples_that_arrive_unevenly_are_drawn_as_an_even_walk(speed):
    late = random.Random(1).uniform
    frames = [frame for frame in range(800) if frame % 3 != 1]  # As 20 Hz falls on 30.
    arrivals = [((frame + late(0, 1) * bool(frame)) / 30 / speed, frame) for frame in frames]
    xs = drawn(walker(speed), arrivals, 5)
    assert np.diff(xs[300:]) * 120 == pytest.approx(speed, rel=0.4 if speed < 1 else 0.12)
    assert 0 < 5 * speed - xs[-1] < 0.2


def test_the_playhead_waits_at_the_last_sample_and_skips_a_long_gap():
    playback = walker()
    xs = drawn(playback, [(frame / 30, frame) for frame in range(31)], 3)
    assert (np.diff(xs) >= 0).all()
    assert xs[-1] == 1.0
    assert drawn(playback, [(0, frame) for frame in range(300, 310)], 0.01)[0] > 10


def test_someone_who_takes_over_a_slot_does_not_glide_from_its_last_owner():
    playback = walker()
    send(playback, 0, x=0)
    enter(playback, "bob")
    send(playback, 2, x=1)
    playback.playhead = 1.0
    assert playback.advance(0)[["name", "x"]].tolist() == [("bob", 1.0)]
    assert playback.samples[0].table["name"].tolist() == ["ann"]


def test_history_is_bounded_and_strange_codes_and_slots_are_noticed():
    playback = walker()
    for frame in range(200):
        send(playback, frame, activity=99)
    assert len(playback.samples) == 64
    assert playback.advance(0)["activity"].tolist() == ["unknown"]
    with pytest.raises(ProtocolError, match="no roster"):
        send(playback, 200, slot=8)
