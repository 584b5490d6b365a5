import json

import pytest

from tests.vw.scenes import REMOVE_ANN, SHOT

BOB = '[[actor]]\nname = "bob"\n'


@pytest.mark.parametrize(
    ("more", "kind", "words"),
    [
        (BOB + "at = [0, 5]\ngoal = [900, 0]\n", "walk_failed", "bob's walk failed"),
        (REMOVE_ANN + REMOVE_ANN.replace("= 1", "= 2"), "command_refused", "remove was refused"),
        (SHOT.replace("= 1", "= 9"), "cue_never_fired", "not due until 9.00 s"),
        ('[[cue]]\nwhen = "seat.taken"\ndo = "stand"\n', "cue_never_fired", "matched seat.taken"),
        (BOB + "at = [900, 0]\n", "outside_city", "bob is at [900, 0]"),
        ('[[cue]]\ntime = 1\ndo = "teleport"\nto = [0, 900]\n', "outside_city", "player is at"),
    ],
)
def test_run_warns_of_the_impossible_and_still_exits_0(cli, write_slice, more, kind, words):
    result = cli("run", write_slice(more), "--json")
    (warning,) = json.loads(result.out)["warnings"]
    assert (result.code, warning["kind"]) == (0, kind)
    assert words in warning["message"]
    assert warning["message"] in result.err


@pytest.mark.parametrize(("time", "kinds"), [(0.05, ["street_filling"]), (1, [])])
def test_a_crime_in_the_opening_draws_a_warning(cli, write_slice, time, kinds):
    text = f'duration = 1.2\n[[cue]]\ntime = {time}\ndo = "crime"\ncrime = "mugging"\n'
    result = cli("run", write_slice(text=text), "--json")
    assert [warning["kind"] for warning in json.loads(result.out)["warnings"]] == kinds


def test_walks_that_arrive_or_are_interrupted_draw_no_warning(cli, write_slice):
    walks = BOB + "at = [-50, 5]\ngoal = [-50, 6]\n"
    walks += '[[cue]]\ntime = 0\ndo = "walk_to"\ntarget = "ann"\nto = [50, 0]\n'
    assert json.loads(cli("run", write_slice(walks + SHOT), "--json").out)["warnings"] == []
