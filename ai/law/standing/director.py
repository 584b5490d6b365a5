"""Decides when someone's honor or bounty catches up with them."""

from typing import Any

import attrs

from ai.law.standing.encounter_kinds import AMBUSH, BOUNTY_HUNTER, PLEA, EncounterSettings
from ai.law.standing.encounters import Encounter
from ai.law.standing.greetings import greet
from ai.law.standing.honor import Standings, band_of, treatment_of
from ai.law.wanted.ledger import Ledger, wanted_of
from vw_runtime import System, World, compared
from vw_runtime.core.codec import derived
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Bodies

_HOUR_S = 3600.0
_BOUNTY_UNIT = 100.0


def encounters_per_hour(world: World, name: str) -> dict[str, float]:
    band, settings = treatment_of(world, name), world.get(EncounterSettings)
    hunters = settings.hunters_per_hour * wanted_of(world, name).bounty / _BOUNTY_UNIT
    rates = {PLEA: band.pleas_per_hour, AMBUSH: band.ambushes_per_hour, BOUNTY_HUNTER: hunters}
    return {kind: rate * settings.scale for kind, rate in rates.items()}


@attrs.define(eq=False)
class Director(System):
    latest: dict[str, Encounter] = attrs.Factory(dict)  # By whom it is for; it may be over.

    _every: int = derived(int)
    _cycles_a_draw: int = derived(int)

    def attach(self, world: World) -> None:
        settings = world.get(EncounterSettings)
        self._every = max(world.clock.frames_in(settings.cycle_s), 1)
        self._cycles_a_draw = max(round(settings.draw_every_s / (self._every * world.dt)), 1)

    def fingerprint(self) -> object:
        return len(self.latest)  # The rest is in the story.

    def control(self, world: World) -> None:
        cycle, phase = divmod(world.frame, self._every)
        if phase or not (self.latest or world.get(Standings).by_name or world.get(Ledger).accounts):
            return
        greet(world)
        for encounter in self.latest.values():
            if not encounter.is_over:
                encounter.advance(world)
        if cycle % self._cycles_a_draw == 0:
            for rig in world.get(Cameras).rigs:
                if rig.name in world.get(Bodies).row_of:
                    self._draw(world, rig.name, cycle)

    def current(self, name: str) -> Encounter | None:
        encounter = self.latest.get(name)
        return None if encounter is None or encounter.is_over else encounter

    def begin(
        self, world: World, kind: str, name: str, reason: str, cause: int | None, **more: Any
    ) -> None:
        record = world.journal.story("encounter.begun", name, reason, cause, kind=kind, **more)
        self.latest[name] = Encounter.begin(world, kind, name, record)

    def _draw(self, world: World, name: str, cycle: int) -> None:
        hours = self._cycles_a_draw * self._every * world.dt / _HOUR_S
        for kind, rate in encounters_per_hour(world, name).items():
            if not rate:
                continue
            if kind == BOUNTY_HUNTER:
                reason, cause = "bounty", world.get(Ledger).accounts[name].record
                key = "encounters.hunters_per_hour"
            else:
                reason, cause = "honor", world.get(Standings).of(name).record
                plural = "pleas" if kind == PLEA else "ambushes"
                key = f"band.{band_of(world, name)}.{plural}_per_hour"
            drawn = world.draws.unit(f"encounter {kind}", name, cycle)
            if hindrance := self._hindrance(world, name):
                world.journal.trace("encounter.withheld", name, hindrance, cause, kind=kind)
            elif drawn < rate * hours:
                self.begin(world, kind, name, reason, cause, per_hour=round(rate, 3))
            else:
                odds = compared(drawn, rate * hours, key)
                world.journal.trace("encounter.withheld", name, "chance", cause, kind=kind, **odds)

    def _hindrance(self, world: World, name: str) -> str:
        bodies, last = world.get(Bodies), self.latest.get(name)
        if last is not None and not last.is_over:
            return "in_encounter"
        gap_s = world.get(EncounterSettings).gap_s
        if last is not None and (world.frame - last.since_frame) * world.dt < gap_s:
            return "too_soon"
        if wanted_of(world, name).heat:  # The stage is the police's.
            return "has_heat"
        if bodies.cells.condition[bodies.row_of[name]]:
            return "is_down"
        return "in_vehicle" if bodies.cells.riding[bodies.row_of[name]] else ""
