"""What `vw run` warns of: signs that a slice asked for something that could not happen."""

from collections import Counter

import attrs

from population.manager import Population
from vw.simulation import Simulation
from vw_runtime import Record
from vw_runtime.motion.bodies import Bodies

_MOST_OF_A_KIND = 5
_PLACING_COMMANDS = ("add_player", "add_actor", "teleport")
_WALK_ENDS_WITHOUT_FAILING = ("arrived", "completed", "removed", "downshifted", "parent_ended")


@attrs.frozen
class Caution:
    kind: str
    message: str


@attrs.define
class Cautions:
    """Keeps the first few of each kind, and counts the rest."""

    _kept: list[Caution] = attrs.Factory(list)
    _counts: Counter[str] = attrs.Factory(Counter)
    _has_placed: bool = True  # The cast is placed before the first frame.
    _outside: set[str] = attrs.Factory(set)
    _crime: Record | None = None  # This frame's.

    def see(self, record: Record) -> None:
        if record.id is None:
            return
        fields = record.fields
        if record.event == "command.refused":
            what = f"{fields['command']} was refused at {record.time:.2f} s"
            self._add("command_refused", f"{what}: {fields['detail']}")
        elif record.event == "command.received" and fields["command"] in _PLACING_COMMANDS:
            self._has_placed = True
        elif record.event == "crime.committed":
            self._crime = record
        elif record.event == "task.ended" and _is_failed_walk(record):
            what = f"{record.entity}'s walk failed at {record.time:.2f} s"
            self._add("walk_failed", f"{what}: {record.reason}")

    def after_frame(self, simulation: Simulation) -> None:
        if self._crime and simulation.world.get(Population).filling:
            what = f"the {self._crime.fields['crime']} at {self._crime.time:.2f} s"
            self._add("street_filling", f"{what} came before the street had filled; cue it later")
        if self._has_placed:
            self._look_for_outsiders(simulation)
        self._crime, self._has_placed = None, False

    def _look_for_outsiders(self, simulation: Simulation) -> None:
        bodies = simulation.world.get(Bodies)
        west, south, east, north = simulation.city.bounds
        for name in simulation.cast:
            if name not in bodies.row_of or name in self._outside:
                continue
            at = bodies.position(bodies.row_of[name])
            if not (west <= at.x <= east and south <= at.y <= north):
                self._outside.add(name)
                self._add(
                    "outside_city",
                    f"{name} is at [{at.x:g}, {at.y:g}] at {simulation.time:.2f} s, outside the "
                    f"city (x {west:.0f} to {east:.0f}, y {south:.0f} to {north:.0f})",
                )

    def at_end(self, simulation: Simulation) -> list[Caution]:
        for index, why in simulation.unfired_cues().items():
            command = simulation.slice.cues[index].call.command
            self._add("cue_never_fired", f"cue[{index + 1}] ({command}) never fired: {why}")
        return self._kept + [
            Caution(kind, f"and {count - _MOST_OF_A_KIND} more of the kind {kind}")
            for kind, count in self._counts.items()
            if count > _MOST_OF_A_KIND
        ]

    def _add(self, kind: str, message: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= _MOST_OF_A_KIND:
            self._kept.append(Caution(kind, message))


def _is_failed_walk(ended: Record) -> bool:
    """A walk that another task cut short names that task in `by`."""
    is_own_end = ended.fields["task"] == "walk_to" and "by" not in ended.fields
    return is_own_end and ended.reason not in _WALK_ENDS_WITHOUT_FAILING
