"""Takes blows and robberies for crimes, and lets witnesses react, now or when they wake."""

import attrs

from ai.allegiance import is_guard
from ai.law.crimes.choosing import bear_witness, react
from ai.law.crimes.committing import add_witnesses, commit
from ai.law.crimes.kinds import CrimeKind
from ai.law.crimes.scenes import Crimes, Scene
from ai.law.crimes.settings import CrimeSettings
from ai.law.crimes.tasks import witness_row
from vw_runtime import Record, System, World
from vw_runtime.entities.harm import is_dead
from vw_runtime.entities.people import archetype_of
from vw_runtime.motion.bodies import PED, Bodies

BY_CRIME = "crime"  # The reason of the harm that the `crime` command does: no further crime.
_FEUDING_GROUPS = ("outlaws", "hunters")  # The law takes no side in their fights.
_BLOWS = ("person.attacked", "person.hurt", "person.knocked_out", "person.died")
_HEARD = frozenset((*_BLOWS, "venue.robbed", "person.got_up"))


@attrs.frozen
class Act:
    by: str
    victim: str | None  # None for the robbery of a venue.
    record: int | None


@attrs.define(eq=False)
class Witnessing(System):
    acts: list[Act] = attrs.Factory(list)  # These two: since the last control phase.
    woken: list[str] = attrs.Factory(list)

    def attach(self, world: World) -> None:
        world.journal.subscribe(self._hear)

    def fingerprint(self) -> object:
        return len(self.acts)

    def control(self, world: World) -> None:
        crimes = world.get(Crimes)
        if not (self.acts or self.woken or crimes.reactions):
            return
        acts, woken, self.acts, self.woken = self.acts, self.woken, [], []
        # Deaths come first, so that a blast is charged as the worst that it did.
        for act in sorted(acts, key=lambda act: _kind_of(world, act) != "murder"):
            _judge(world, act)
        for name in woken:
            _wake(world, name)
        due = [each for each in crimes.reactions if each.frame <= world.frame]
        crimes.reactions = [each for each in crimes.reactions if each.frame > world.frame]
        for reaction in due:
            react(world, reaction)

    def _hear(self, record: Record) -> None:
        if record.event not in _HEARD or record.entity is None:
            return
        if record.event == "venue.robbed":
            self.acts.append(Act(record.entity, None, record.id))
        elif record.reason == "woke":
            self.woken.append(record.entity)
        elif record.fields.get("by") and record.reason not in (BY_CRIME, "damage"):
            self.acts.append(Act(record.fields["by"], record.entity, record.id))


def _kind_of(world: World, act: Act) -> str:
    if act.victim is None:
        return "robbery"
    victim = world.get(Bodies).row_of.get(act.victim)
    return "murder" if victim is not None and is_dead(world, victim) else "assault"


def _judge(world: World, act: Act) -> None:
    bodies, kind = world.get(Bodies), _kind_of(world, act)
    by, victim = bodies.row_of.get(act.by), bodies.row_of.get(act.victim or "")
    if by is None or act.by == act.victim:  # A vehicle with no driver is nobody.
        return
    if not world.get(CrimeSettings).from_acts:
        world.journal.trace(
            "crime.excused", act.by, "switched_off", act.record, key="crimes.from_acts"
        )
    elif is_guard(world, by):
        world.journal.trace("crime.excused", act.by, "is_the_law", act.record)
    elif any(_is_outside_the_law(world, name) for name in (act.by, act.victim)):
        world.journal.trace("crime.excused", act.by, "a_feud", act.record)
    elif (scene := _scene_that_covers(world, act, kind)) is not None:
        world.journal.trace(
            "crime.excused", act.by, "same_crime", act.record, key="crimes.same_crime_s"
        )
        add_witnesses(world, scene, by, victim)
    else:
        commit(world, kind, by, victim, act.record)


def _is_outside_the_law(world: World, name: str | None) -> bool:
    row = world.get(Bodies).row_of.get(name or "")
    return row is not None and archetype_of(world, row).group in _FEUDING_GROUPS


def _scene_that_covers(world: World, act: Act, kind: str) -> Scene | None:
    """A beating is one crime, and so is all that one instant does, unless this is graver."""
    kinds = world.tuning.all(CrimeKind)
    since = world.frame - world.clock.frames_in(world.get(CrimeSettings).same_crime_s)
    for scene in reversed(world.get(Crimes).scenes.values()):
        crime = scene.crime
        goes_on = crime.victim == act.victim and crime.frame >= since
        if (
            act.victim is not None
            and crime.by == act.by
            and (goes_on or crime.frame == world.frame)
            and kinds[crime.kind].violent
            and kinds[crime.kind].severity >= kinds[kind].severity
        ):
            return scene
    return None


def _wake(world: World, name: str) -> None:
    crimes = world.get(Crimes)
    for number in crimes.sleepers.pop(name, ()):
        scene = crimes.scenes.get(number)
        row = None if scene is None else witness_row(world, name, scene.testimonies[name].person)
        if scene is not None and row is not None and world.get(Bodies).cells.kind[row] == PED:
            if not world.get(Bodies).cells.condition[row]:
                bear_witness(world, scene, row, "woke")
            else:
                crimes.sleepers.setdefault(name, []).append(number)
