"""The hearing channel: sweeps each stimulus over those whom it reaches."""

from typing import Any

import attrs
import numpy as np

from ai.perception.hearing import WALL_KEY, silenced, sound_left
from ai.perception.panic import PanicSettings, sweep
from ai.perception.senses import Faculties, senses_of
from ai.perception.system import Perception
from ai.perception.walls import SoundSettings, Walls
from vw_runtime import System, World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities.stimuli import Stimuli, Stimulus, StimulusKind
from vw_runtime.motion.bodies import Bodies, Kind

_EVERYWHERE_RADII = 1e9
NOBODY = np.zeros(0, np.int64)


@attrs.frozen
class Reached:
    """Those whom one sweep reached, and who have yet to take it in."""

    stimulus: Stimulus
    frame: int
    reaches: Table  # Nearest first.
    ids: Ints


@attrs.define(eq=False)
class Earshot(System):
    met: dict[int, Ints] = attrs.Factory(dict)  # By stimulus record: the ids that it has reached.
    waiting: list[Reached] = attrs.Factory(list)

    def fingerprint(self) -> object:
        return len(self.waiting)

    def control(self, world: World) -> None:
        active = world.get(Stimuli).active
        if not (active or self.met or self.waiting):
            return
        earlier, self.met, settings = self.met, {}, world.get(PanicSettings)
        every = world.clock.frames_in(settings.sweep_every_s)
        for stimulus in active:
            fresh = stimulus.record not in earlier
            self.met[stimulus.record] = NOBODY.copy() if fresh else earlier[stimulus.record]
            if fresh or (world.frame - stimulus.frame) % every == 0:
                self._sweep(world, stimulus, fresh=fresh)
        room = settings.most_per_frame
        while room and self.waiting:
            first = self.waiting.pop(0)
            _tell(world, first, room)
            if len(first.ids) > room:
                rest = attrs.evolve(first, reaches=first.reaches[room:], ids=first.ids[room:])
                self.waiting.insert(0, rest)
            room = max(room - len(first.ids), 0)

    def heard(self, world: World, key: int) -> Ints:
        """The sorted ids of those whom the stimulus with this key has reached."""
        for stimulus in world.get(Stimuli).active:
            if stimulus.key == key:
                return self.met.get(stimulus.record, NOBODY)
        return NOBODY

    def _sweep(self, world: World, stimulus: Stimulus, *, fresh: bool) -> None:
        bodies, settings = world.get(Bodies), world.get(PanicSettings)
        tracing, watched = fresh and world.journal.tracing, world.journal.watched
        radii = settings.trace_misses_within if watched is None else _EVERYWHERE_RADII
        swept = sweep(
            bodies.rows,
            world.get(Faculties).table,
            world.get(Walls).screens(world),
            world.tuning.row(settings),
            world.tuning.row(world.get(SoundSettings)),
            (float(stimulus.at.x), float(stimulus.at.y), stimulus.at.level),
            self.met[stimulus.record],
            world.tuning.all(StimulusKind)[stimulus.kind].radius_factor,
            0.0 if fresh else (world.frame - stimulus.frame) * world.dt,
            radii if tracing else 1.0,
        )
        inside = swept["distance_m"] <= swept["radius_m"]
        if tracing:
            _trace_misses(world, stimulus, swept[~inside])
        if inside.any():
            reaches = swept[inside]
            reaches = reaches[np.argsort(reaches["distance_m"], kind="stable")]
            ids = bodies.rows["id"][reaches["row"]]
            self.met[stimulus.record] = np.sort(np.concatenate([self.met[stimulus.record], ids]))
            self.waiting.append(Reached(stimulus, world.frame, reaches, ids))


def _tell(world: World, reached: Reached, most: int) -> None:
    bodies, perception, stimulus = world.get(Bodies), world.get(Perception), reached.stimulus
    key, aged = stimulus.key, reached.frame > stimulus.frame + 1
    for reach, person in zip(reached.reaches[:most].tolist(), reached.ids.tolist(), strict=False):
        row, distance_m, radius_m, _, covered, enclosed, _ = reach
        if bodies.cells.id[row] == person and bodies.names[row] != stimulus.source:
            perception.offer(
                world,
                row,
                stimulus.kind,
                stimulus.at,
                1.0 - distance_m / radius_m if radius_m else 1.0,
                stimulus.record,
                stimulus.source,
                channel="hearing",
                key=key,
                since_frame=reached.frame,
                numbers=_numbers(world, stimulus, reach, aged=aged),
                covered=bool(covered),
                enclosed=bool(enclosed),
            )


def _trace_misses(world: World, stimulus: Stimulus, missed: Table) -> None:
    bodies, watched = world.get(Bodies), world.journal.watched

    def trace(name: str, reason: str, **numbers: Any) -> None:
        world.journal.trace(
            "event.missed", name, reason, stimulus.record, stimulus=stimulus.kind, **numbers
        )

    if watched in bodies.row_of:
        if watched == stimulus.source:
            trace(watched, "its_source")
        elif bodies.cells.kind[bodies.row_of[watched]] == Kind.PLAYER:
            trace(watched, "is_player")
        elif bodies.cells.condition[bodies.row_of[watched]]:
            trace(watched, "is_down")
    for reach in missed.tolist():
        row, distance_m, _, open_m, covered, _, muffled = reach
        if watched in (None, bodies.names[row]) and bodies.names[row] != stimulus.source:
            screened = "muffled" if muffled else "occluded" if covered else "too_far"
            reason = screened if distance_m <= open_m else "too_far"
            trace(bodies.names[row], reason, **_numbers(world, stimulus, reach, aged=False))


def _numbers(
    world: World, stimulus: Stimulus, reach: tuple[Any, ...], *, aged: bool
) -> dict[str, Any]:
    row, distance_m, radius_m, _, covered, enclosed, muffled = reach
    if radius_m < 0.0:
        return silenced(world, sound_left(world, stimulus.at, world.get(Bodies).position(row)))
    senses, keys = senses_of(world, row), "panic.base_radius_m"
    if world.tuning.all(StimulusKind)[stimulus.kind].radius_factor != 1.0:
        keys += f" stimulus.{stimulus.kind}.radius_factor"
    if muffled:
        keys += f" {WALL_KEY}"
    else:
        keys += " panic.occluded_factor" * covered + " panic.indoors_factor" * enclosed
    keys += " panic.aged_factor" * aged
    if senses.hearing_gain != 1.0:
        keys += f" senses.{senses.name}.hearing_gain"
    numbers = compared(distance_m, radius_m, keys)
    return numbers | {"distance_m": numbers["value"], "radius_m": numbers["limit"]}
