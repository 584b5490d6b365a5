"""The values that navigation takes and gives."""

import attrs


@attrs.frozen
class Position:
    x: float
    y: float
    level: int = 0


class NoPathError(LookupError):
    """There is no way there. `reason` is the short name that the journal uses."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"no path ({self.reason}): {self.detail}"
