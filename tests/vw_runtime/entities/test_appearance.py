import numpy as np
import pytest

from tests.scenes import actor, box, simulate, sketch
from vw.display.signs import SIGNS
from vw.picture.staging import scene_of
from vw.recording.moments import moment_at
from vw.recording.reader import Recording
from vw_runtime.entities import appearance, views

pytestmark = pytest.mark.rule("E11")


def looks(sim, *columns):
    return {name: tuple(rest) for name, *rest in sim.appearances()[["name", *columns]].tolist()}


def test_pose_gait_overlay_and_body_language_follow_what_people_do():
    walkers = [actor(name, 10, 20 * y, goal=[60, 20 * y]) for y, name in enumerate(("ann", "bob"))]
    others = (
        actor("cat", -40, 0),
        actor("dan", -40, 40),
        actor("eve", -40, -40, goal=[0, -40], speed=4),
    )
    sim = sketch(*walkers, *others, tuning={"scene.setting": "period", "harm.fall_from": 1})
    sim.do("phone", target="ann")
    sim.do("hurt", target="bob", damage=0.5)
    sim.do("sit", target="cat", at=(-40, 0.3))
    sim.do("kill", target="dan")
    sim.run(seconds=0.1)
    assert looks(sim, "gait")["bob"] == ("limp",)
    sim.run(seconds=2)
    found = looks(sim, "pose", "gait", "overlay", "carried")
    assert [found[name] for name in ("ann", "cat", "dan", "eve")] == [
        ("stand", "walk", "phone", "phone"),
        ("sit", "idle", "none", ""),
        ("lie", "idle", "none", ""),
        ("stand", "run", "none", ""),
    ]
    assert set(sim.appearances()["body_language"]) == {"1940s"}


def test_detail_follows_the_tier_and_umbrellas_open_in_each_as_the_rain_grows():
    sim, shares = simulate(), []
    sim.run(seconds=1)
    for rain in (0.0, 0.25, 1.0):
        sim.do("set_weather", rain=rain)
        sim.step()
        shares.append((sim.appearances()["overlay"] == "umbrella").mean())
    assert 0.0 == shares[0] < 0.15 < shares[1] < 0.4 < shares[2] < 0.7
    table, poses = sim.appearances(), sim.poses()
    tier_of = dict(poses[["name", "tier"]].tolist())
    opened = table[table["overlay"] == "umbrella"]
    assert {(tier_of[name], detail) for name, detail in opened[["name", "detail"]].tolist()} == {
        ("near", "root_motion"),
        ("mid", "two_clip_blend"),
        ("far", "instanced"),
    }


def test_no_umbrella_opens_under_cover_or_indoors():
    crowd = actor("out", 10, 0), actor("under", 20, 0), actor("indoors", 45, 0)
    tuning = {"appearance.umbrella_share": 1}
    sim = sketch(*crowd, buildings=[box(40, -5, 50, 5)], tuning=tuning)
    sim.do("set_weather", rain=1.0)
    sim.do("set_field", field="shelter", value=1.0, at=(20, 0), radius_m=3.0)
    sim.step()
    assert [name for name, own in looks(sim, "overlay").items() if own != ("none",)] == ["out"]


def test_the_twelve_nearest_who_fall_together_are_ragdolls_for_a_moment():
    sim = sketch(*(actor(f"p{n}", 30 - n, 0) for n in range(15)))
    sim.step()
    for n in range(15):
        sim.do("kill", target=f"p{n}")
    sim.step()
    table = sim.appearances()
    assert table["name"][table["ragdoll"]].tolist() == [f"p{n}" for n in range(3, 15)]
    sim.run(seconds=2.1)
    assert not sim.appearances()["ragdoll"].any()


def test_people_glance_at_a_player_close_ahead_and_hold_things_to_their_right():
    sim = sketch(actor("ann", 3, 1, facing=180), actor("bob", 3, -1, facing=0))
    sim.step()
    found = looks(sim, "look_x", "look_y", "hand_x", "hand_y")
    assert found["ann"] == pytest.approx((0, 0, 2.7, 1.2))
    assert found["bob"] == pytest.approx((13, -1, 3.3, -1.2))


def test_the_render_phases_work_only_for_a_reader_and_change_nothing(monkeypatch):
    sim, publish, frames = sketch(actor("ann", 10, 0, goal=[60, 0])), appearance._publish, []
    unread = sim.fork()
    monkeypatch.setattr(appearance, "_publish", lambda w: (frames.append(w.frame), publish(w))[1])
    sim.run(seconds=1)
    assert frames == []
    sim.appearances()
    sim.step()
    assert frames == [30, 31]
    published = sim.appearances()
    assert frames == [30, 31]
    assert np.array_equal(published, sim.appearances())
    sim.run(seconds=1)
    assert max(frames) == 32
    unread.run(seconds=sim.time)
    assert unread.world.digest() == sim.world.digest()


def test_each_sign_has_its_own_shape_and_stands_for_something():
    assert len({tuple(sign.outline) for sign in SIGNS}) == len(SIGNS)
    assert all(set(sign.words) <= set(views.WORDS[sign.column]) for sign in SIGNS)


def test_a_recording_keeps_what_a_picture_needs_for_its_signs(tmp_path):
    scene = sketch(
        actor("ann", 10, 0), actor("bob", 40, 0), tuning={"appearance.umbrella_share": 1}
    )
    with type(scene)(scene.slice, record=tmp_path / "run.vwr") as sim:
        sim.do("set_weather", rain=1.0)
        sim.do("kill", target="bob")
        sim.run(seconds=1)
    with Recording(tmp_path / "run.vwr") as recording:
        people = scene_of("run", moment_at(recording, 1.0, 0.0), ()).people
    assert [[sign.name for sign in each.signs] for each in people] == [[], ["umbrellas"], ["dead"]]
