"""Why a recording does not repeat: other code, code that never repeats, or the order of a set."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vw.diffing.hash_seeds import Ending
from vw.diffing.lockstep import Lockstep
from vw.errors import Cause, DivergenceError
from vw_runtime.core.progress import Progress

if TYPE_CHECKING:
    from vw.recording.replay import Replay

_NOT_REPRODUCIBLE = (
    "the run is not reproducible: look for `random`, the wall clock, or state outside attrs fields"
)
_CODE_DIFFERS = (
    "the code differs: a second replay agrees with the first, so this code is deterministic, but "
    "the recording was made by other code, or its world was changed without a command"
)


def unrepeatable(
    replay: "Replay", error: DivergenceError, progress: Progress
) -> DivergenceError | None:
    """Runs the stretch that failed twice more, side by side, to see if it even repeats itself."""
    pair = Lockstep(lambda: (replay.again(), replay.again()), progress)
    parted = pair.first_parting(error.frame, replay.world.frame)
    if parted is None:
        if pair.replays[0].world.digest() == replay.world.digest():
            return None
        return _because(error, "not_reproducible", _NOT_REPRODUCIBLE)
    frame, found = parted
    if frame > error.frame:
        return _because(error, "not_reproducible", _NOT_REPRODUCIBLE)
    detail = f"{found.place} is {found.left} in one replay and {found.right} in another"
    located = DivergenceError(frame, found.subsystem, detail, found)
    return _because(located, "not_reproducible", _NOT_REPRODUCIBLE)


def order_dependent(here: Ending, others: Iterable[tuple[int, Ending]]) -> DivergenceError | None:
    for seed, there in others:
        error = here.divergence or there.divergence
        if error and there.course != here.course:
            return _because(
                error,
                "hash_order",
                f"the run depends on its process: with PYTHONHASHSEED={seed} it goes another way "
                "than here; look for a loop over a set, or `hash` or `id`",
            )
    return None


def other_code(error: DivergenceError, version_note: str) -> DivergenceError:
    return _because(error, "code_differs", version_note or _CODE_DIFFERS)


def _because(error: DivergenceError, cause: Cause, why: str) -> DivergenceError:
    detail = f"{error.detail}; {why}"
    return DivergenceError(error.frame, error.subsystem, detail, error.difference, cause)
