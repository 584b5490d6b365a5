"""One run of a sweep, and what came of it. Both travel between processes."""

import enum
from collections.abc import Callable, Generator, Iterator

import attrs
import orjson
import xxhash

from vw_runtime.core.tuning import Value

Setting = tuple[tuple[str, Value], ...]
"""One value for each swept tuning key."""


def spell(value: Value) -> str:
    """As `--set` reads it back, to the last bit."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def assignments(setting: Setting) -> list[str]:
    return [f"{key}={spell(value)}" for key, value in setting]


@attrs.frozen
class Run:
    seed: int
    setting: Setting = ()

    @property
    def name(self) -> str:
        """Its key in the ledger and the stem of its files, whatever else is being swept."""
        if not self.setting:
            return f"seed-{self.seed}"
        return f"seed-{self.seed}-{xxhash.xxh3_64_hexdigest(orjson.dumps(sorted(self.setting)))}"

    def __str__(self) -> str:
        return ", ".join([f"seed {self.seed}", *assignments(self.setting)])


class Status(enum.StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"  # Code raised an exception.
    DIED = "died"  # Its process ended, which may be the machine's fault: a resume tries again.


@attrs.frozen
class Result:
    status: Status = attrs.field(converter=Status)
    digest: str = ""
    wall_s: float = 0.0
    held: list[bool] = attrs.Factory(list)  # For each expectation, if the run reached its end.
    problems: list[str] = attrs.Factory(list)
    traceback: str = ""


@attrs.frozen
class Request:
    run: Run
    records_failure: bool


@attrs.frozen
class Delivery:
    run: Run
    result: Result
    recording: bytes | None = attrs.field(default=None, repr=False)


Runner = Callable[[bytes, Iterator[Request]], Generator[Delivery, None, None]]
"""Given a parcel, takes requests as it has room for them, and delivers each once, in any order."""
