"""Expectations drawn from a run: what each kind of command led to, and how the players ended."""

from collections.abc import Container, Iterator
from typing import Any

from vw.goldens.capture import BOOKKEEPING
from vw.standing import standing_of
from vw_runtime import Record, World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Bodies

Table = dict[str, Any]
Chain = tuple[Table, ...]

_INCIDENTAL = (
    *BOOKKEEPING,
    *("entity.", "prop.convert", "command.", "unit.", "event.ignored", "task.ended"),
)
_ONLY_OF_THE_CAST = ("vehicle.entered", "vehicle.left")
_TELLING_FIELDS = ("command", "crime", "stimulus", "task")
_LEAST_LINKS = 3  # A command and the task that it gave is no story yet.
_END_WITHIN_M = 2.0


class Consequences:
    """Keeps, for each kind of command, the longest chain of causes that came of one.

    A chain has each event once, and names only the cast: passers-by change with any change.
    """

    def __init__(self, cast: Container[str]) -> None:
        self._cast = cast
        self._chains: dict[int, Chain] = {}  # By the id of the record at which each ends.
        self._longest: dict[str, Chain] = {}

    def see(self, record: Record) -> None:
        if record.id is None:
            return
        if record.event == "command.received":
            self._chains[record.id] = (self._pattern(record),)
        elif (chain := self._chains.get(record.cause or 0)) is not None:
            is_new = all(link["event"] != record.event for link in chain)
            if is_new and self._is_telling(record):
                chain = (*chain, self._pattern(record))
            self._chains[record.id] = chain
            command = chain[0]["command"]
            if len(chain) >= _LEAST_LINKS and _rank(chain) > _rank(self._longest.get(command, ())):
                self._longest[command] = chain

    def expectations(self) -> Iterator[Table]:
        for command, chain in self._longest.items():
            links = [link if len(link) > 1 else link["event"] for link in chain]
            yield {"name": f"what comes of {command}", "sequence": links}

    def _is_telling(self, record: Record) -> bool:
        if record.event in _ONLY_OF_THE_CAST:
            return (record.entity or "") in self._cast
        return not record.event.startswith(_INCIDENTAL)

    def _pattern(self, record: Record) -> Table:
        who = {"entity": record.entity} if (record.entity or "") in self._cast else {}
        fields = record.fields
        what = {key: fields[key] for key in _TELLING_FIELDS if isinstance(fields.get(key), str)}
        return {"event": record.event, **who, **what}


def _rank(chain: Chain) -> tuple[int, int]:
    """Everything ends in someone's task, so that only settles a tie."""
    return sum(link["event"] != "task.started" for link in chain), len(chain)


def endings(world: World) -> Iterator[Table]:
    bodies = world.get(Bodies)
    for name in (rig.name for rig in world.get(Cameras).rigs if rig.name in bodies.row_of):
        at, standing = bodies.position(bodies.row_of[name]), standing_of(world, name)
        place = [round(float(at.x), 1), round(float(at.y), 1)]
        yield {"actor": name, "at": place, "radius_m": _END_WITHIN_M}
        yield {"person": name, "stars": standing.stars, "bounty": round(standing.bounty, 2)}
