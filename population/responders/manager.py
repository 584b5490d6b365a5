"""The owner of called-out units while they come and go."""

import attrs

from population.responders import by_air, by_road, leaving, on_foot
from population.responders.crews import Roster, kind_of
from population.responders.journeys import Departure, Journey, fail, rows_of
from population.responders.settings import ResponderSettings
from vw_runtime import System, World
from vw_runtime.entities.call_outs import CallOuts, Unit
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies

_OUT_OF_ACTION = (Activity.DEAD, Activity.UNCONSCIOUS)


@attrs.define(eq=False)
class Responders(System):
    journeys: dict[int, Journey] = attrs.Factory(dict)  # By unit.
    departures: list[Departure] = attrs.Factory(list)
    roster: Roster = attrs.Factory(Roster)

    def fingerprint(self) -> object:
        return len(self.journeys), len(self.departures)  # The rest shows in bodies and the fleet.

    def control(self, world: World) -> None:
        units = world.get(CallOuts).units
        if not units and not self.departures:
            return
        every = world.clock.frames_in(world.get(ResponderSettings).check_every_s)
        waiting = []
        for unit in list(units.values()):
            journey = self.journeys.get(unit.id)
            if unit.state == "asked":
                journey = journey or self._open(world, unit)
                if not (journey.on_foot and journey.tried and world.frame % every):
                    waiting.append((unit, journey))
            elif unit.state in ("released", "failed"):
                self._close(world, unit)
            elif journey is not None and (unit.wants_car or (world.frame + unit.id) % every == 0):
                self._look_after(world, unit, journey)
        if waiting:  # Finding a start costs searches, so they take turns: one in a frame.
            self._try_setting_out(world, *min(waiting, key=lambda each: each[1].tried))
        if self.departures and world.frame % every == 0:
            self.departures = [each for each in self.departures if not leaving.see_off(world, each)]

    def physics(self, world: World) -> None:
        for unit_id, journey in self.journeys.items():
            if journey.stage == "flying":
                by_air.fly(world, world.get(CallOuts).units[unit_id], journey)
            elif journey.stage == "walking_in":
                on_foot.walk_in(world, world.get(CallOuts).units[unit_id], journey)
        for going in self.departures:
            leaving.move(world, going)

    def _open(self, world: World, unit: Unit) -> Journey:
        self.journeys[unit.id] = Journey(world.frame, on_foot=kind_of(world, unit).vehicle is None)
        return self.journeys[unit.id]

    def _try_setting_out(self, world: World, unit: Unit, journey: Journey) -> None:
        if unit.airborne:
            by_air.take_off(world, self.roster, unit, journey)
        elif journey.on_foot:
            journey.tried += 1
            on_foot.try_setting_out(world, self.roster, unit, journey)
        else:
            by_road.try_setting_out(world, self.roster, unit, journey)

    def _look_after(self, world: World, unit: Unit, journey: Journey) -> None:
        bodies, wants_car, unit.wants_car = world.get(Bodies), unit.wants_car, False
        rows = rows_of(world, unit.members)
        unit.members = [bodies.names[row] for row in rows]
        able = [row for row in rows if bodies.cells.activity[row] not in _OUT_OF_ACTION]
        if unit.airborne:
            is_flown = any(bodies.cells.riding[row] for row in able)
            if not is_flown or by_air.aircraft_named(world, unit.vehicle) is None:
                fail(world, unit, "lost")
        elif journey.stage == "delivered":
            if all(bodies.cells.activity[row] == Activity.DEAD for row in rows):
                fail(world, unit, "lost")
            elif journey.left_aboard:
                journey.left_aboard = by_road.let_out(world, unit, journey.left_aboard)
            elif wants_car:
                by_road.get_back_in(world, unit, journey)
        elif not able:
            fail(world, unit, "lost")
        elif journey.stage != "walking_in" and not by_road.look_after(world, unit, journey):
            self.departures.append(leaving.depart(world, unit, journey, None))
            by_road.go_on_foot(world, unit, journey, "stranded")

    def _close(self, world: World, unit: Unit) -> None:
        """A failed unit leaves too, but is remembered until its caller has released it."""
        journey = self.journeys.pop(unit.id, None)
        if journey is not None and journey.stage != "asked":
            self.departures.append(leaving.depart(world, unit, journey, unit.id))
        elif unit.state == "released" and all(each.unit != unit.id for each in self.departures):
            del world.get(CallOuts).units[unit.id]
