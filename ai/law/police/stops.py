"""Running someone down, and settling who they are."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.knowledge.observing import contact
from ai.knowledge.observing.sightings import Sighting
from ai.knowledge.observing.system import Observers
from ai.law.manhunts import Manhunt
from ai.law.police.settings import PoliceSettings
from ai.law.wanted.custody import arrest, question
from ai.task import Wait
from ai.tasks.approach import Approach
from vw_runtime import World
from vw_runtime.entities.people import Worth


@attrs.define
class Policing(Approach):
    worth: ClassVar[Worth] = Worth.ENGAGED

    busy_until: int = attrs.field(default=0, eq=False, kw_only=True)  # With someone stopped.

    def confront(
        self, agent: Agent, sighting: Sighting, manhunt: Manhunt | None, cause: int | None
    ) -> str | None:
        """`arrested` or `let_go`, or None while they are out of reach."""
        world, settings = agent.world, agent.world.get(PoliceSettings)
        reach_m = world.get(contact.ContactSettings).reach_m
        contact.halt(world, agent.name, sighting, cause)
        if not contact.within_reach(world, agent.name, sighting):
            self.approach(agent, sighting.at, reach_m * settings.close_in, settings.chase_speed)
            return None
        self.stand_still(agent)
        agent.walking.face(agent.row, sighting.at.x, sighting.at.y)
        self.busy_until = world.frame + world.clock.frames_in(settings.question_s)
        if manhunt is None:
            return "let_go"
        if question(world, manhunt, agent.name, sighting.person, cause):
            arrest(world, manhunt, agent.name, sighting.person, cause)
            return "arrested"
        world.get(Observers).rule_out(world, sighting)
        return "let_go"


def in_a_moment(world: World, *, urgent: bool = False) -> Wait:
    settings = world.get(PoliceSettings)
    seconds = settings.think_s if urgent else settings.review_s
    return Wait(world.frame + world.clock.frames_in(seconds))
