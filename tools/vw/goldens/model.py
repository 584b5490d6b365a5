"""What a golden says, as frozen values. Field names are the keys of the file."""

from typing import Any, Literal, NamedTuple

import attrs
import orjson
import xxhash

from vw_runtime.core.tuning import Value

Kind = Literal["exact", "story"]


class GivenCommand(NamedTuple):
    """A command that was given with `do`, after `frame` frames."""

    frame: int
    command: str
    arguments: dict[str, Any]


class Checkpoint(NamedTuple):
    frame: int
    digests: str  # A word for each subsystem, which covers every frame so far.


class Verdict(NamedTuple):
    expectation: str
    passed: bool


class Tally(NamedTuple):
    """How often an event of the plot happened, and a digest of to whom and why."""

    event: str
    times: int
    digest: str


class Beat(NamedTuple):
    """One event of a story, without its measurements."""

    time_s: float
    event: str
    entity: str
    detail: str

    def __str__(self) -> str:
        return " ".join(filter(None, self[1:])) + f" at {self.time_s:.2f} s"


@attrs.frozen
class Selection:
    """Which events a story golden holds. No entities means everyone."""

    events: tuple[str, ...]
    entities: tuple[str, ...]
    tolerance_s: float


@attrs.frozen(kw_only=True)
class Golden:
    kind: Kind
    simulation: int
    slice: str
    seed: int
    frames: int
    plugins: tuple[str, ...]
    inputs: dict[str, str]  # A digest of each part of the slice.
    defaults: str  # A digest of the default tuning, which names the file that lists it.
    tuning: dict[str, Value]  # Only what the slice or the test sets.
    do: tuple[GivenCommand, ...] = ()
    selection: Selection | None = None
    beat: tuple[Beat, ...] = ()
    expect: tuple[Verdict, ...] = ()
    tally: tuple[Tally, ...] = ()
    subsystems: str = ""
    checkpoint: tuple[Checkpoint, ...] = ()
    state: str = ""

    def __attrs_post_init__(self) -> None:
        if not (self.selection if self.kind == "story" else self.state and self.checkpoint):
            raise ValueError(f"it lacks the lines of a golden of kind {self.kind}")
        if not self.defaults.isalnum():
            raise ValueError("'defaults' is no digest")


@attrs.frozen
class Candidate:
    """What a test saw in place of its golden, with all that is needed to run it again."""

    golden: Golden
    document: dict[str, Any]
    defaults: dict[str, Value]


def short_digest(value: Any) -> str:
    return xxhash.xxh32_hexdigest(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))
