"""Why a golden changed: its run is made again, with the changed tuning keys put back."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import attrs

from vw.difference import first_difference
from vw.goldens import store
from vw.goldens.capture import capture
from vw.goldens.comparison import compare, versions_differ
from vw.goldens.model import Candidate, GivenCommand, Golden
from vw.goldens.tracking import restart
from vw.plugins import plugins_of
from vw_runtime import InputError, Registry
from vw_runtime.core.tuning import Value


@attrs.frozen
class Cause:
    kind: Literal["tuning", "slice", "code", "unknown"]
    text: str
    keys: tuple[str, ...] = ()
    first_value: str | None = None  # Known when both sides can be simulated.


def attribute(path: Path, old: Golden, candidate: Candidate, plugins: Registry) -> Cause:
    new = candidate.golden
    if versions := versions_differ(old, new):
        return Cause("code", versions)
    try:
        same_defaults = old.defaults == new.defaults
        was = (candidate.defaults if same_defaults else store.read_defaults(path, old)) | old.tuning
        now = candidate.defaults | new.tuning
        reverts = {key: was[key] for key in sorted(now) if key in was and was[key] != now[key]}
        if reverts and (cause := _Rerun.of(candidate, plugins).blame(old, reverts)):
            return cause
    except InputError as error:
        return Cause("unknown", f"cannot tell: {error}")
    tried = f"; putting back {', '.join(reverts)} does not restore it" if reverts else ""
    if parts := _changed_parts(old, new):
        return Cause("slice", f"the slice or its test changed ({', '.join(parts)}){tried}")
    if old.plugins != new.plugins:
        tried += f"; it was made with the plugins {list(old.plugins)}, not {list(new.plugins)}"
    return Cause("code", f"the code changed{tried}")


def _changed_parts(old: Golden, new: Golden) -> list[str]:
    parts = [key for key in new.inputs | old.inputs if old.inputs.get(key) != new.inputs.get(key)]
    others = {
        "seed": old.seed != new.seed,
        "commands": old.do != new.do,
        "length": old.frames != new.frames,
        "chosen events": old.selection != new.selection,
    }
    return parts + [name for name, differs in others.items() if differs]


@attrs.frozen
class _Rerun:
    candidate: Candidate
    registry: Registry | None

    @classmethod
    def of(cls, candidate: Candidate, plugins: Registry) -> "_Rerun":
        """Checked against the test's own run: an unfaithful one would blame the wrong key."""
        new = candidate.golden
        if missing := sorted(set(new.plugins) - set(plugins_of(plugins))):
            raise InputError(f"it needs the plugin {', '.join(missing)}; name it with --plugin")
        if not new.plugins:  # They are named for the whole review, and this run had none.
            with contextlib.suppress(InputError):
                if (plain := cls(candidate, None)).restores(new, {}):
                    return plain
        if (rerun := cls(candidate, plugins)).restores(new, {}):
            return rerun
        raise InputError(
            "running it again gives another result; the code has changed since the test ran, "
            "its types need a --plugin, or the test changes the world other than by do()"
        )

    @property
    def tuning(self) -> dict[str, Value]:
        return self.candidate.defaults | self.candidate.golden.tuning

    def blame(self, old: Golden, reverts: Mapping[str, Value]) -> Cause | None:
        new = self.candidate.golden
        is_other_test = (old.do, old.frames, old.selection) != (new.do, new.frames, new.selection)
        if is_other_test and self.restores(old, {}):
            return None  # The test's former timing or choice of events is enough.
        alone = (key for key in reverts if self.restores(old, {key: reverts[key]}))
        if (key := next(alone, None)) is not None:
            needed = {key: reverts[key]}
        elif len(reverts) > 1 and self.restores(old, reverts):
            needed = dict(reverts)
            for key in reverts:
                others = {other: value for other, value in needed.items() if other != key}
                if len(others) > 1 and self.restores(old, others):
                    needed = others
        else:
            return None
        text = " and ".join(f"{key} {was} -> {self.tuning[key]}" for key, was in needed.items())
        return Cause("tuning", text, tuple(needed), self._first_value(needed))

    def restores(self, golden: Golden, reverts: Mapping[str, Value]) -> bool:
        with restart(self.candidate, self.tuning | dict(reverts), self.registry) as run:
            for _ in run.follow(*self._script(golden)):
                pass
            return compare(golden, capture(run, golden.selection).golden) is None

    def _script(self, golden: Golden) -> tuple[tuple[GivenCommand, ...], int]:
        """A test that waits with `until` acts and ends at other frames under another tuning."""
        own = self.candidate.golden.do
        same_commands = [order[1:] for order in golden.do] == [order[1:] for order in own]
        return golden.do if same_commands else own, golden.frames

    def _first_value(self, reverts: Mapping[str, Value]) -> str | None:
        new = self.candidate.golden
        with (
            restart(self.candidate, self.tuning | dict(reverts), self.registry) as was,
            restart(self.candidate, self.tuning, self.registry) as now,
        ):
            both = zip(was.follow(new.do, new.frames), now.follow(new.do, new.frames), strict=True)
            while was.running_digests == now.running_digests and next(both, None):
                pass
            if (found := first_difference(was.world, now.world)) is None:
                return None
            return f"frame {now.frame}, {found.place}: {found.left} -> {found.right}"
