"""What each person who suspects something believes, and the evidence that changes it."""

import attrs

from ai.alert.ladder import Level
from vw_runtime import System
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position


@attrs.frozen
class Evidence:
    amount: float
    cause: str  # One of `CAUSES`.
    place: Position
    record: int | None
    target: str | None = None  # Whom it points to.
    at_least: Level = Level.IDLE
    seen_frame: int | None = None  # For hearsay: when anyone last had sign of the target.


@attrs.frozen
class Post:
    at: Position
    facing: tuple[float, float]


@attrs.define(eq=False)
class Wariness:
    """A guard acts on this alone: `place` is where they last had sign of something."""

    id: int  # Of the body, since a name can be used again.
    armed: bool
    place: Position
    as_of: int  # The frame up to which `suspicion` has been worked out.
    suspicion: float = 0.0
    rate: float = 0.0  # What sight adds each second.
    level: Level = Level.IDLE
    since_frame: int = 0  # On this rung.
    cause: str = "sight"
    target: str | None = None
    record: int | None = None  # Of the latest evidence.
    changed: int | None = None  # The latest `alert.changed`.
    evidence_frame: int = 0
    contact_frame: int = 0  # Of the last sign of the target.
    may_call_from: int = 0
    duty_frame: int = FOR_EVER  # When to tell their brain next, until a task takes it up.
    searched: int | None = None  # The `investigation.ended`, if nothing has come up since.
    investigating: bool = False  # That holds the rung, however suspicion decays.
    returning: bool = False
    post: Post | None = None  # Where they stood before, if standing is their routine.


@attrs.define(eq=False)
class Suspicions(System):
    """Only those who suspect something are here. `Alertness` moves them on the ladder."""

    of: dict[str, Wariness] = attrs.Factory(dict)  # By name.
    due: dict[int, list[tuple[str, int, Evidence]]] = attrs.Factory(dict)  # By frame: name, id.

    def fingerprint(self) -> object:
        return len(self.of), len(self.due)  # Suspicion and the rung are in the bodies.

    def add(self, bodies: Bodies, row: int, evidence: Evidence, frame: int) -> None:
        """It counts in that frame, once the brains have run."""
        self.due.setdefault(frame, []).append((bodies.names[row], bodies.cells.id[row], evidence))
