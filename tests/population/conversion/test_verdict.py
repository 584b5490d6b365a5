import pytest
from hypothesis import given
from hypothesis import strategies as st

from population.conversion.verdict import Facts, Request, judge
from vw_runtime.entities.props import Representation

REAL, DUMMY, NONE = Representation.REAL, Representation.DUMMY, Representation.NONE
BOTH, TO_REAL, TO_DUMMY = ("to_real", "to_dummy"), ("to_real",), ("to_dummy",)
ORDER = [
    ("data_missing", BOTH, "refused"),
    ("changes_lifetime", BOTH, "deferred"),
    ("would_load", TO_REAL, "deferred"),
    ("not_in_memory", TO_REAL, "deferred"),
    ("unsafe_as_real", TO_REAL, "refused"),
    ("no_dummy", TO_DUMMY, "refused"),
    ("invalid_group", TO_DUMMY, "refused"),
    ("invalid_interior", TO_DUMMY, "refused"),
    ("pinned_real", TO_DUMMY, "refused"),
    ("potentially_visible", TO_DUMMY, "refused"),
    ("needed_by_view", TO_DUMMY, "refused"),
    ("damaged_in_sight", TO_DUMMY, "refused"),
    ("needed_by_script", TO_DUMMY, "refused"),
    ("script_owned", TO_DUMMY, "refused"),
    ("procedural", TO_DUMMY, "refused"),
    ("in_cutscene", TO_DUMMY, "refused"),
    ("network_denied", TO_DUMMY, "refused"),
    ("held_by_replay", TO_DUMMY, "deferred"),
    ("carried", TO_DUMMY, "refused"),
    ("near_other_player", TO_DUMMY, "refused"),
    ("temporary", BOTH, "deferred"),
    ("put_off", BOTH, "deferred"),
]
EVERY = [reason for reason, _, _ in ORDER]
START = {"to_real": DUMMY, "to_dummy": REAL}


def verdict(action, expected, state, pending=False, blockers=()):
    request = Request("bench-1", action, "script", "bench", 101, expected, True, 1)
    found = judge(request, Facts(state, pending, frozenset(blockers)))
    return found.reason, found.outcome.value


@pytest.mark.rule("R3")
@pytest.mark.parametrize(
    ("action", "expected", "state", "pending", "reason"),
    [
        ("melt", REAL, NONE, True, "unknown_action"),
        ("to_real", REAL, NONE, True, "no_representation"),
        ("to_real", DUMMY, REAL, True, "already_pending"),
        ("to_real", DUMMY, REAL, False, "already_there"),
        ("to_real", REAL, DUMMY, False, "wrong_start"),
    ],
)
def test_each_check_comes_before_all_that_follow(action, expected, state, pending, reason):
    assert verdict(action, expected, state, pending, EVERY) == (reason, "refused")


@pytest.mark.rule("R4")
@pytest.mark.parametrize("index", range(22), ids=EVERY)
def test_each_blocker_comes_before_all_that_follow_and_only_in_its_direction(index):
    reason, actions, outcome = ORDER[index]
    for action, start in START.items():
        if action in actions:
            assert verdict(action, start, start, blockers=EVERY[index:]) == (reason, outcome)
        else:
            assert verdict(action, start, start, blockers=[reason]) == ("clear", "allowed")


@pytest.mark.rule("R3", "R4")
@given(
    action=st.sampled_from(BOTH),
    faults=st.just(frozenset()) | st.frozensets(st.integers(0, 4)),
    blockers=st.frozensets(st.sampled_from(EVERY)),
)
def test_the_earliest_applicable_reason_always_wins(action, faults, blockers):
    start = START[action]
    target = REAL if start is DUMMY else DUMMY
    state = NONE if 1 in faults else target if 3 in faults else start
    checks = ["unknown_action", "no_representation", "already_pending", "already_there"]
    applicable = [([*checks, "wrong_start"][fault], "refused") for fault in sorted(faults)]
    applicable += [(r, how) for r, actions, how in ORDER if r in blockers and action in actions]
    found = verdict(
        "melt" if 0 in faults else action,
        target if 4 in faults else start,
        state,
        2 in faults,
        blockers,
    )
    assert found == [*applicable, ("clear", "allowed")][0]
