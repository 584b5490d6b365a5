"""The two ways in which a run that had good input can fail."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from vw.difference import Difference

Cause = Literal["code_differs", "not_reproducible", "hash_order"]


class ExpectationError(AssertionError):
    """The story was not as expected; the message says which link broke."""


class DivergenceError(AssertionError):
    """Two runs that should be the same are not. `frame` and `subsystem` say where they part.

    `difference` has the entity, field and values, and `cause` the kind of fault, where known.
    """

    def __init__(
        self,
        frame: int,
        subsystem: str,
        detail: str,
        difference: "Difference | None" = None,
        cause: Cause | None = None,
    ) -> None:
        super().__init__(frame, subsystem, detail, difference, cause)
        self.frame = frame
        self.subsystem = subsystem
        self.detail = detail
        self.difference = difference
        self.cause = cause

    def __str__(self) -> str:
        return f"diverged at frame {self.frame}, in {self.subsystem}: {self.detail}"
