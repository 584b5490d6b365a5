"""The two ways in which a run that had good input can fail."""


class ExpectationError(AssertionError):
    """The story was not as expected; the message says which link broke."""


class DivergenceError(AssertionError):
    """Two runs that should be the same are not. `frame` and `subsystem` say where they part."""

    def __init__(self, frame: int, subsystem: str, detail: str) -> None:
        super().__init__(frame, subsystem, detail)
        self.frame = frame
        self.subsystem = subsystem
        self.detail = detail

    def __str__(self) -> str:
        return f"diverged at frame {self.frame}, in {self.subsystem}: {self.detail}"
