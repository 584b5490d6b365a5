"""A slice's cues and expectations in progress. None of this is in the world or in its digest."""

from collections.abc import Mapping
from typing import Any

import attrs

from vw.script.check import Check
from vw.script.cues import CueSheet
from vw.script.state_checks import StateCheck
from vw.script.story_checks import CauseCheck, CountCheck, NeverCheck, SequenceCheck
from vw.slices import model
from vw_runtime import Record, World

_CHECKS: Mapping[type[model.Expectation], type[Check]] = {
    model.Sequence: SequenceCheck,
    model.Never: NeverCheck,
    model.Count: CountCheck,
    model.CausedBy: CauseCheck,
    model.ActorPlace: StateCheck,
    model.HeadCount: StateCheck,
    model.PersonStanding: StateCheck,
}


@attrs.frozen
class Outcome:
    expectation: str
    passed: bool
    explanation: str
    time: float  # Of what decided it, or of a broken sequence's last link; otherwise the present.


class Script:
    """`progress` is what an earlier script's `progress()` gave."""

    def __init__(self, scene: model.Slice, world: World, progress: Any = None) -> None:
        self.cues = CueSheet(scene.cues, world, progress and progress["cues"])
        states = progress["checks"] if progress else [{} for _ in scene.expectations]
        self._checks = [
            (_CHECKS[type(wanted)](**state), wanted)
            for wanted, state in zip(scene.expectations, states, strict=True)
        ]
        world.journal.subscribe(self._see)

    def progress(self) -> dict[str, Any]:
        checks = [attrs.asdict(check) for check, _ in self._checks]
        return {"cues": self.cues.progress(), "checks": checks}

    def after_frame(self, world: World) -> None:
        for check, wanted in self._checks:
            check.after_frame(wanted, world)

    def outcomes(self, world: World) -> list[Outcome]:
        return [
            Outcome(
                wanted.name or str(wanted),
                *check.verdict(wanted, world),
                time=world.time if check.time is None else check.time,
            )
            for check, wanted in self._checks
        ]

    def awaited(self, index: int) -> model.Pattern | None:
        """What a failing expectation still lacks."""
        check, wanted = self._checks[index]
        return check.awaited(wanted)

    def _see(self, record: Record) -> None:
        if record.id is not None:  # Tracing must change nothing.
            self.cues.see(record)
            for check, wanted in self._checks:
                check.see(wanted, record)
