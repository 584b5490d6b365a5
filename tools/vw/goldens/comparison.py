"""Whether a run still matches its golden, and if not, the kind of change and its first sign."""

import enum
from itertools import zip_longest

import attrs

from vw.goldens.model import Beat, Golden

_ROUNDING_S = 1e-6
_MOST_CHANGES_TOLD = 3


class Group(enum.StrEnum):
    OUTCOME = "outcome"
    MOTION = "motion"
    NEW = "new"


TITLES = {Group.OUTCOME: "outcome changed", Group.MOTION: "motion only", Group.NEW: "new"}


@attrs.frozen
class Change:
    group: Group
    first_difference: str


def compare(old: Golden | None, new: Golden) -> Change | None:
    if old is None:
        return Change(Group.NEW, "there is no golden yet")
    if old.kind != new.kind:
        return Change(Group.OUTCOME, f"the golden is of kind {old.kind}, not {new.kind}")
    if new.selection:
        return _compare_stories(old.beat, new.beat, new.selection.tolerance_s)
    where = versions_differ(old, new) or _first_digest(old, new)
    if where is None:
        return None
    changes = _changed_verdicts(old, new) + _changed_tallies(old, new)
    if not changes:
        return Change(Group.MOTION, where)
    if (more := len(changes) - _MOST_CHANGES_TOLD) > 0:
        changes[_MOST_CHANGES_TOLD:] = [f"{more} more"]
    return Change(Group.OUTCOME, f"{where}; {', '.join(changes)}")


def versions_differ(old: Golden, new: Golden) -> str | None:
    if old.simulation == new.simulation:
        return None
    return (
        f"the code differs: the golden is of simulation version {old.simulation}, "
        f"and this is version {new.simulation}"
    )


def _compare_stories(
    old: tuple[Beat, ...], new: tuple[Beat, ...], tolerance_s: float
) -> Change | None:
    group = Group.MOTION if _by_entity(old) == _by_entity(new) else Group.OUTCOME
    pairs = list(enumerate(zip_longest(old, new), 1))
    for number, (was, now) in pairs:
        if was is None or now is None or was[1:] != now[1:]:
            return Change(group, f"event {number} was {was or 'absent'}, and is {now or 'absent'}")
    for number, (was, now) in pairs:
        if abs(was.time_s - now.time_s) > tolerance_s + _ROUNDING_S:
            moved = f"moved to {now.time_s:.2f} s (tolerance {tolerance_s:g} s)"
            return Change(group, f"event {number}, {was}, {moved}")
    return None


def _by_entity(story: tuple[Beat, ...]) -> list[tuple[object, ...]]:
    return [beat[1:] for beat in sorted(story, key=lambda beat: beat.entity)]


def _first_digest(old: Golden, new: Golden) -> str | None:
    before, agreed = dict(old.checkpoint), 0
    for frame, digests in new.checkpoint:
        if frame not in before:
            continue
        was = dict(zip(old.subsystems.split(), before[frame].split(), strict=False))
        now = dict(zip(new.subsystems.split(), digests.split(), strict=False))
        if differing := [name for name in was | now if was.get(name) != now.get(name)]:
            when = f"between frames {agreed} and {frame}" if frame else "at frame 0"
            return f"{when}, in {', '.join(differing)}"
        agreed = frame
    if old.frames != new.frames:
        return f"the run had {old.frames} frames, and has {new.frames}"
    return None if old.state == new.state else f"in the whole state at frame {new.frames}"


def _changed_verdicts(old: Golden, new: Golden) -> list[str]:
    return [
        f"the expectation ({text}) now {'holds' if passed else 'fails'}"
        for text, passed in new.expect
        if (text, passed) not in old.expect and (text, not passed) in old.expect
    ]


def _changed_tallies(old: Golden, new: Golden) -> list[str]:
    was, now = ({tally.event: tally.times for tally in golden.tally} for golden in (old, new))
    events = sorted({tally.event for tally in set(old.tally) ^ set(new.tally)})
    return [
        f"{event} has other entities or reasons"
        if was.get(event) == now.get(event)
        else f"{event} {was.get(event, 0)} -> {now.get(event, 0)} times"
        for event in events
    ]
