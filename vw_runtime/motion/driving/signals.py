"""The owner of the road's conditions: the lights, the closed roads, the crossings in use."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import SIGNALS, LaneGraph
from vw_runtime.core.codec import derived
from vw_runtime.core.decisions import compared
from vw_runtime.core.draws import mix
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Ints, Table
from vw_runtime.core.records import placed
from vw_runtime.core.world import World
from vw_runtime.fields.discs import Disc, discs_above
from vw_runtime.fields.kinds import POWER, WATER_DEPTH, patch_at
from vw_runtime.fields.system import Fields
from vw_runtime.motion.driving.conditions import DARK, GREEN, LIGHTS, Conditions
from vw_runtime.motion.driving.signals_closing import roads_under
from vw_runtime.motion.driving.signals_timing import (
    SignalSettings,
    end_green,
    make_timers,
    set_lights,
)

_CLOSERS = (  # A field, the setting that limits it, and the reason for what it closes.
    (WATER_DEPTH.name, "closing_depth_m", "flooded"),
    ("heat", "closing_heat", "too_hot"),
)


@attrs.define(eq=False)
class Signals(System):
    dark: list[int] = attrs.Factory(list)  # Junctions without power.
    restarted: dict[int, int] = attrs.Factory(dict)  # By junction: the frame of its first green.
    closed: list[int] = attrs.Factory(list)  # Roads.
    hot: dict[int, int | None] = attrs.Factory(dict)  # Those that heat closed, with its cause.
    closures: int = 0  # Counts changes to `closed`.
    crossing_in_use: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # `Crossings` writes it.
    fields_version: int = 0

    _conditions: Conditions = derived()
    _timers: Table = derived()
    _plans: Ints = derived()
    _durations: tuple[int, int, int] = derived()
    _lit_frame: int = derived(int)
    _fields_changes: int = derived(int)
    _discs: list[list[Disc]] | None = derived()  # Behind `closed`, for each of `_CLOSERS`.

    def attach(self, world: World) -> None:
        graph, settings = world.get(City).roads, world.get(SignalSettings)
        if len(self.crossing_in_use) != len(graph.crossings):
            self.crossing_in_use = np.zeros(len(graph.crossings), np.int64)
        lights, closed = (
            np.zeros(len(graph.junctions), LIGHTS),
            np.zeros(len(graph.roads), np.int64),
        )
        lights["aspect"], closed[self.closed] = DARK, 1
        self._conditions = Conditions(lights, self.crossing_in_use, closed)
        frames = world.clock.frames_in
        self._durations = (
            frames(settings.green_s),
            frames(settings.amber_s),
            frames(settings.all_red_s),
        )
        self._set_timers(world)

    def fingerprint(self) -> object:
        return self.fields_version, len(self.dark), self.closures

    def control(self, world: World) -> None:
        if self.fields_version != world.get(Fields).version:
            self.fields_version = world.get(Fields).version
            self._follow_power(world)
        if self._fields_changes != world.get(Fields).changes:
            self._fields_changes = world.get(Fields).changes
            self._close_roads(world)

    def conditions(self, world: World) -> Conditions:
        """The same arrays for the world's life, brought up to this frame."""
        if self._lit_frame != world.frame and len(self._timers):
            self._lit_frame = world.frame
            lights = self._conditions.lights
            set_lights(self._timers, self._plans, lights, *self._durations, world.frame, world.dt)
        return self._conditions

    def favour(self, world: World, junction: int, stages: int, least_green_s: float) -> bool:
        """End a green early, unless it has only just begun or has a bit in `stages`."""
        light = self.conditions(world).lights[junction]
        if light["aspect"] != GREEN or stages >> int(light["stage"]) & 1:
            return False
        least = world.clock.frames_in(least_green_s)
        moved = end_green(self._timers, junction, self._durations, least, world.frame)
        self.restarted.update(moved[["junction", "began_frame"]].tolist())
        self._lit_frame = -1
        return len(moved) > 0

    def _set_timers(self, world: World) -> None:
        city, stream = world.get(City), world.draws.stream("signal offset")
        working = np.setdiff1d(_signalled(city.roads), self.dark).astype(np.int64)
        self._timers, self._plans = make_timers(city, working, world.get(SignalSettings))
        self._lit_frame, whole = -1, sum(self._durations)  # portable: whole frames
        self._timers["began_frame"] = [
            self.restarted.get(junction, -(mix(stream, leader) % (slots * whole)))
            for junction, leader, slots in self._timers[["junction", "leader", "slots"]].tolist()
        ]
        self._conditions.lights[self.dark] = (DARK, 0, 0.0)

    def _follow_power(self, world: World) -> None:
        graph, fields = world.get(City).roads, world.get(Fields)
        power, was_dark = fields.field(world, POWER.name), set(self.dark)
        restart = world.frame + world.clock.frames_in(world.get(SignalSettings).restart_s)
        self.dark = []
        junctions = _signalled(graph)
        xs, ys = (graph.junctions[axis][junctions].tolist() for axis in "xy")
        for junction, x, y in zip(junctions.tolist(), xs, ys, strict=True):
            told = {"junction": junction, **placed(x, y)}
            if (patch := patch_at(power, x, y)) >= 0:
                self.dark.append(junction)
                if junction not in was_dark:
                    cause = int(power.patches["cause"][patch]) or None
                    world.journal.story("signals.failed", None, "no_power", cause, **told)
            elif junction in was_dark:
                self.restarted[junction] = restart
                cause = fields.lifted_by.get(POWER.name)
                world.journal.story("signals.restored", None, "power_back", cause, **told)
        if set(self.dark) != was_dark:
            self._set_timers(world)

    def _close_roads(self, world: World) -> None:
        settings, is_closed = world.get(SignalSettings), self._conditions.road_closed
        discs = [discs_above(world, field, getattr(settings, key)) for field, key, _ in _CLOSERS]
        if discs == self._discs:
            return
        self._discs, was_hot, self.hot = discs, self.hot, {}
        barred: dict[int, None] = {}
        for (_, key, reason), of_field in zip(_CLOSERS, discs, strict=True):
            for circle, peak, cause in of_field:
                decided = compared(peak, getattr(settings, key), f"signals.{key}")
                for road, (x, y) in roads_under(world.get(City), circle).items():
                    if not is_closed[road] and road not in barred:
                        told = {"road": road, "x": x, "y": y}
                        world.journal.story("road.closed", None, reason, cause, **told, **decided)
                    barred[road] = None
                    if reason == "too_hot":
                        self.hot[road] = cause
        for road in self.closed:
            if road in barred:
                continue
            if road in was_hot:
                world.journal.story("road.reopened", None, "cooled", was_hot[road], road=road)
            else:
                cause = world.get(Fields).lifted_by.get(WATER_DEPTH.name)
                world.journal.story("road.reopened", None, "drained", cause, road=road)
        if sorted(barred) != self.closed:
            is_closed[self.closed] = 0
            self.closed, self.closures = sorted(barred), self.closures + 1
            is_closed[self.closed] = 1


def _signalled(graph: LaneGraph) -> Ints:
    return np.flatnonzero((graph.junctions["control"] == SIGNALS) & (graph.junctions["stages"] > 0))
