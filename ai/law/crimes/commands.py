"""Commands that commit a crime, and that have someone report one."""

from typing import Annotated

import attrs

from ai.alert.ladder import SuspicionSettings
from ai.alert.wariness import Evidence, Suspicions
from ai.allegiance import are_allies, is_guard, is_officer
from ai.law.crimes import kinds
from ai.law.crimes.choosing import bear_witness, report
from ai.law.crimes.committing import find_witnesses, open_scene
from ai.law.crimes.reports import Reports, key_for
from ai.law.crimes.scenes import Crimes, Scene
from ai.law.crimes.witnessing import BY_CRIME
from vw_runtime import Command, RefusalError, Who, World
from vw_runtime.core.records import Named
from vw_runtime.entities import harm
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.people import row_named
from vw_runtime.motion.bodies import Bodies

_SHORT_OF_A_KNOCK_OUT = 0.01


@attrs.frozen
class Crime(Command):
    """Commit a crime, from any distance. A murder kills its target; other violence only hurts."""

    crime: Annotated[str, Named("crime")]
    by: Who | None = None
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        by, kind = target_row(world, self.by), world.tuning.all(kinds.CrimeKind)[self.crime]
        victim = None if self.target is None else row_named(world, self.target)
        harm.check_up(world, by)
        if victim == by:
            raise RefusalError("same_person", f"{self.target} cannot be their own victim; set `by`")
        if victim is not None and kind.damage and harm.is_dead(world, victim):
            harm.check_up(world, victim)
        scene = open_scene(world, kind.name, by, victim, cause)
        if victim is not None:
            _harm(world, victim, kind.damage, scene.crime)
        find_witnesses(world, scene, by, victim)
        if kind.violent:
            _rouse_guards(world, scene)


@attrs.frozen
class ReportCrime(Command):
    """Have a witness report a crime, whatever they chose: by default, the latest that they saw."""

    target: Who | None = None
    number: int | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row, scenes = target_row(world, self.target), world.get(Crimes).scenes
        name = world.get(Bodies).names[row]
        harm.check_up(world, row)
        meant = [scene for number, scene in scenes.items() if self.number in (None, number)]
        if not meant:
            which = "no crime" if self.number is None else f"no crime number {self.number}"
            raise RefusalError("no_crime", f"{which} is remembered")
        scene = next((each for each in reversed(meant) if name in each.testimonies), None)
        if scene is None:
            kind = meant[-1].crime.kind
            world.journal.story("report.refused", name, "no_witness", cause, crime=kind)
        elif key_for(name, scene.crime.about) in world.get(Reports).pending:
            raise RefusalError("already_reporting", f"{name} is reporting it already")
        elif (witnessed := scene.testimonies[name].record) is None:
            reason = "victim" if name == scene.crime.victim else "saw"
            bear_witness(world, scene, row, reason, "report")
        else:
            report(world, scene, row, witnessed)


def _harm(world: World, victim: int, damage: float, crime: kinds.Crime) -> None:
    if damage >= 1.0:
        harm.kill(world, victim, crime.by, crime.record, BY_CRIME)
        return
    limit = world.get(harm.HarmSettings).unconscious_from - _SHORT_OF_A_KNOCK_OUT
    room = min(limit, 1.0 - _SHORT_OF_A_KNOCK_OUT) - world.get(Bodies).cells.damage[victim]
    harm.hurt(world, victim, min(damage, room), crime.by, crime.record, BY_CRIME)


def _rouse_guards(world: World, scene: Scene) -> None:
    """Guards deal with it themselves, as they do with `attack`."""
    bodies, crime = world.get(Bodies), scene.crime
    amount = world.get(SuspicionSettings).hostile_act
    for name, testimony in scene.testimonies.items():
        row = bodies.row_of[name]
        if (
            is_guard(world, row)
            and not is_officer(world, row)
            and not are_allies(world, row, bodies.row_of[crime.by])
        ):
            evidence = Evidence(amount, "sight", crime.at, testimony.record, crime.by)
            world.get(Suspicions).add(bodies, row, evidence, world.frame)
