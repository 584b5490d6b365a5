"""The viewer's and pictures' account of a crime, its calls, and what the police come to believe."""

import math

import pytest

from tests.vw.test_display import display, record, rows_at, shapes

SCENE = """
duration = 18

[city]
walkable = "POLYGON ((-90 -90, 90 -90, 90 90, -90 90, -90 -90))"
buildings = ["POLYGON ((-30 12, 10 12, 10 24, -30 24, -30 12))"]

[population]
ambient = false

[[actor]]
name = "thief"
at = [0, 2]
traits = { coat = "red" }

[[actor]]
name = "vic"
at = [1.5, 2]
personality = "timid"

[[actor]]
name = "wendy"
at = [12, -6]
facing = 150
personality = "dutiful"

[[actor]]
name = "will"
at = [-14, -9]
facing = 30
personality = "dutiful"

[[cue]]
time = 1
do = "crime"
crime = "assault"
by = "thief"
target = "vic"

[[cue]]
time = 2
do = "teleport"
target = "thief"
to = [-10, 70]

[[cue]]
time = 2
do = "suppress_tasks"
target = "thief"

[[cue]]
time = 5
do = "knock_out"
target = "will"

[[cue]]
time = 16
do = "set_trait"
target = "thief"
key = "coat"
value = "blue"
"""
CALLING, STOPPED, LAST = 4 * 30, 6 * 30, 18 * 30  # Frames.


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    shown = display(record(tmp_path_factory.mktemp("assault"), SCENE))
    assert shown.notes == []
    return shown


def at(shown, frame, overlay, style):
    found = shapes(shown, overlay, style)
    return [each.shape for each in found if each.first_frame <= frame <= each.last_frame]


def test_calls_count_down_and_one_that_is_stopped_says_by_how_much(shown):
    def labels(frame, style):
        return {s.follows: s.label for s in at(shown, frame, "calls", style) if s.label}

    assert set(labels(CALLING, "reporting")) == {"wendy", "will"}
    earlier, later = (int(labels(f, "reporting")["wendy"].split()[-2]) for f in (CALLING, STOPPED))
    assert earlier - later == 2
    assert list(labels(STOPPED, "reporting")) == ["wendy"]
    assert labels(STOPPED, "stopped")["will"].endswith("s short")
    assert "knocked_out" in rows_at(shown, "will", "witness", LAST)["report"]
    assert rows_at(shown, "wendy", "witness", LAST)["report"] == "assault, landed"


def test_the_belief_stands_beside_the_truth_once_a_report_has_landed(shown):
    assert at(shown, STOPPED, "beliefs", None) == []
    (error,) = at(shown, LAST, "beliefs", "error")
    believed, true = error.points
    assert math.dist(believed, (0, 2)) <= 6
    assert true == (-10, 70)
    assert error.label == f"{math.dist(believed, true):.0f} m out"
    assert "police believe: red coat" in at(shown, LAST, "beliefs", "believed")[0].label
    assert [s.label for s in at(shown, LAST, "beliefs", "true") if s.label] == ["really: blue coat"]
    assert rows_at(shown, "thief", "believed of them", LAST)["police: fit"].endswith("blue coat")


def test_the_police_make_for_the_believed_place(shown):
    (lead,) = at(shown, LAST, "police", "making for")
    assert lead.points == at(shown, LAST, "beliefs", "believed")[0].points


def test_stars_bounty_and_honor_are_shown(shown):
    assert at(shown, LAST, "wanted", "wanted")[0].label.startswith("1 star, bounty 15, clear in")
    assert rows_at(shown, "thief", "standing", LAST)["honor"] == "-8 (neutral)"
    assert {"wanted", "error of belief"} <= {plot.name for plot in shown.plots}
    assert [s.label for s in at(shown, LAST, "wanted", "manhunt")] == ["manhunt 1: 1 star"]
