"""What a chaos soak found, as text."""

import shlex
import textwrap

from soak.chaos.episode import Failure, Tally
from vw.slices.loading import complete_registry


def replay_command(failure: Failure) -> str:
    episode = failure.episode
    words = ["--replay", "--seed", episode.seed, "--slice", episode.load.slice]
    words += ["--map", episode.load.map] if episode.load.map else []
    words += ["--frames", episode.frames] if episode.frames else []
    return f"python3 tools/dev.py chaos {shlex.join(map(str, words))}"


def report(tally: Tally, *, is_brief: bool = False) -> str:
    """Each kind of failure with its earliest case, then what was covered."""
    by_kind: dict[str, list[Failure]] = {}
    for failure in sorted(tally.failures, key=lambda each: (each.frame, each.episode.seed)):
        by_kind.setdefault(failure.kind, []).append(failure)
    lines = []
    for kind, (first, *others) in by_kind.items():
        lines += [f"{kind}: {1 + len(others)} failed, the earliest in frame {first.frame}"]
        lines += [textwrap.indent(f"{first.details.rstrip()}\n{replay_command(first)}\n", "    ")]
    if not is_brief:
        registry = complete_registry()
        idle = [
            name for name in registry.all("command") if tally.given[name] <= tally.refused[name]
        ]
        events = [name for name, event in registry.all("event").items() if not event.trace_only]
        unseen = [name for name in events if not tally.events[name]]
        lines += [f"commands never carried out: {', '.join(idle) or 'none'}"]
        lines += [f"events never seen: {', '.join(unseen) or 'none'}"]
    return "\n".join([*lines, summary(tally)])


def summary(tally: Tally) -> str:
    kinds = {failure.kind for failure in tally.failures}
    return (
        f"{tally.episodes:,} episodes, {tally.frames:,} frames, {tally.given.total():,} commands "
        f"({tally.refused.total():,} refused), {tally.restores:,} restores, "
        f"{tally.cpu_s:,.0f} CPU s: {len(tally.failures):,} failed, in {len(kinds)} ways"
    )
