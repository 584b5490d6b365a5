"""The values that navigation takes and gives."""

import attrs
import numpy as np
import numpy.typing as npt


@attrs.frozen
class Position:
    x: float
    y: float
    level: int = 0


@attrs.frozen(eq=False)
class Route:
    points: npt.NDArray[np.float64]  # Rows of x, y and level: the start, each corner, the goal.
    work: int  # Nodes and portals expanded, by which searches are budgeted.


class NoPathError(LookupError):
    """There is no way there. `reason` is the short name that the journal uses."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"no path ({self.reason}): {self.detail}"
