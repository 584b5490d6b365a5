"""Requests, verdicts and resolutions. `judge` is a pure function of one prop's facts."""

import enum

import attrs

from vw_runtime.entities.props import Representation

TARGETS = {"to_real": Representation.REAL, "to_dummy": Representation.DUMMY}


@attrs.frozen
class Request:
    prop: str
    action: str  # A key of `TARGETS`.
    requester: str
    archetype: str
    model: int
    expected: Representation  # The state that it expects to start from.
    by_script: bool
    serial: int


@attrs.frozen
class Resolution:
    prop: str
    before: Representation
    after: Representation
    serial: int
    reason: str
    cause: int | None


@attrs.frozen
class Facts:
    representation: Representation
    pending: bool = False  # Another request stands.
    blockers: frozenset[str] = frozenset()  # Those that hold, whatever the direction.


class Outcome(enum.Enum):
    ALLOWED = "allowed"
    DEFERRED = "deferred"
    REFUSED = "refused"


@attrs.frozen
class Verdict:
    outcome: Outcome
    reason: str


@attrs.frozen
class Blocker:
    reason: str
    against: Representation | None  # With none, it blocks both directions.
    outcome: Outcome = Outcome.REFUSED


_REAL, _DUMMY, _DEFERRED = Representation.REAL, Representation.DUMMY, Outcome.DEFERRED
CHECKS = ("unknown_action", "no_representation", "already_pending", "already_there", "wrong_start")
BLOCKERS = (
    Blocker("data_missing", None),
    Blocker("changes_lifetime", None, _DEFERRED),
    Blocker("would_load", _REAL, _DEFERRED),
    Blocker("not_in_memory", _REAL, _DEFERRED),
    Blocker("unsafe_as_real", _REAL),
    Blocker("no_dummy", _DUMMY),
    Blocker("invalid_group", _DUMMY),
    Blocker("invalid_interior", _DUMMY),
    Blocker("pinned_real", _DUMMY),
    Blocker("potentially_visible", _DUMMY),
    Blocker("needed_by_view", _DUMMY),
    Blocker("damaged_in_sight", _DUMMY),
    Blocker("needed_by_script", _DUMMY),
    Blocker("script_owned", _DUMMY),
    Blocker("procedural", _DUMMY),
    Blocker("in_cutscene", _DUMMY),
    Blocker("network_denied", _DUMMY),
    Blocker("held_by_replay", _DUMMY, _DEFERRED),
    Blocker("carried", _DUMMY),
    Blocker("near_other_player", _DUMMY),
    Blocker("temporary", None, _DEFERRED),
    Blocker("put_off", None, _DEFERRED),
)
ALLOWED = Verdict(Outcome.ALLOWED, "clear")
REASONS = (ALLOWED.reason, *CHECKS, *(blocker.reason for blocker in BLOCKERS))


def judge(request: Request, facts: Facts) -> Verdict:
    """The earliest reason that applies decides."""
    target = TARGETS.get(request.action)
    failures = (
        target is None,
        facts.representation is Representation.NONE,
        facts.pending,
        facts.representation is target,
        facts.representation is not request.expected,
    )
    if True in failures:
        return Verdict(Outcome.REFUSED, CHECKS[failures.index(True)])
    for blocker in BLOCKERS:
        if blocker.reason in facts.blockers and blocker.against in (None, target):
            return Verdict(blocker.outcome, blocker.reason)
    return ALLOWED
