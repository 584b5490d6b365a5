"""A checkpoint: its keeper looks over everyone who comes by, and stops whoever fits."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.knowledge.factions import Entry, Factions, KnowledgeSettings
from ai.knowledge.observing import contact
from ai.knowledge.observing.sightings import Sighting
from ai.knowledge.observing.system import Observers
from ai.law.manhunts import Manhunt, Manhunts
from ai.law.police.settings import PoliceSettings
from ai.law.police.stops import Policing, in_a_moment
from ai.places import gap_between
from ai.task import Wait
from vw_runtime import World, compared
from vw_runtime.entities.people import Activity
from vw_runtime.navigation.answers import Position


@attrs.define(kw_only=True)
class KeepCheckpoint(Policing):
    activity: ClassVar[Activity] = Activity.PATROL

    post: Position
    faction: str
    radius_m: float

    checked: dict[int, int] = attrs.field(factory=dict, eq=False)  # By person: when last there.
    stopping: Sighting | None = attrs.field(default=None, eq=False)  # Its record is the stop's.

    def advance(self, agent: Agent) -> Wait:
        world, settings = agent.world, agent.world.get(PoliceSettings)
        if world.frame < self.busy_until:
            return Wait(self.busy_until)
        if self.stopping is not None:
            self._see_to(agent, self.stopping)
        else:
            self.approach(agent, self.post, settings.there_within_m / 2.0, agent.walk_speed)
            self._look_over(agent)
        return in_a_moment(world, urgent=True)

    def _look_over(self, agent: Agent) -> None:
        world = agent.world
        since = world.frame - world.clock.frames_in(world.get(PoliceSettings).recheck_s)
        self.checked = {person: frame for person, frame in self.checked.items() if frame >= since}
        for sighting in contact.faces_near(world, agent.name, self.radius_m):
            if sighting.person in self.checked:
                self.checked[sighting.person] = world.frame
            elif self.stopping is None:
                self.checked[sighting.person] = world.frame
                self._check(agent, sighting)

    def _check(self, agent: Agent, sighting: Sighting) -> None:
        world, factions = agent.world, agent.world.get(Factions)
        above = world.get(KnowledgeSettings).fits_above
        best = factions.best_fit(self.faction, sighting.description, -1.0)
        score = best.match.score if best else 0.0
        told = {"by": agent.name, "fit": round(score, 3), "seen": str(sighting.description)}
        told |= compared(score, above, "knowledge.fits_above", "")
        if not factions.entries(self.faction):
            reason = "nobody_sought"
        elif best is None or score <= above:
            reason = "no_fit"
        elif (best.entry.id, sighting.person) in world.get(Observers).ruled_out:
            reason = "ruled_out"
        else:
            stop = contact.tell_of(
                world, sighting, "checkpoint.stopped", "fits", best.entry.record, **told
            )
            self.stopping = attrs.evolve(sighting, entry_id=best.entry.id, record=stop)
            return
        contact.tell_of(world, sighting, "checkpoint.passed", reason, agent.cause, **told)

    def _see_to(self, agent: Agent, stopped: Sighting) -> None:
        world, leash_m = agent.world, agent.world.get(PoliceSettings).leash_m
        faces = contact.faces_near(world, agent.name, leash_m, only=stopped.person)
        if not faces or gap_between(agent.position, self.post) > leash_m:
            self.stopping = None
            return
        self.checked[stopped.person] = world.frame
        sighting = attrs.evolve(faces[0], entry_id=stopped.entry_id, record=stopped.record)
        manhunt = _manhunt_for(world, world.get(Factions).entry(stopped.entry_id or 0))
        if self.confront(agent, sighting, manhunt, stopped.record) is not None:
            self.stopping = None


def _manhunt_for(world: World, entry: Entry | None) -> Manhunt | None:
    ids = () if entry is None else (entry.id, *entry.absorbed)
    manhunts = world.get(Manhunts).open.values()
    return next((each for each in manhunts if each.entry_id in ids and not each.called_off), None)
