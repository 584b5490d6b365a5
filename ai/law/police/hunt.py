"""An officer's part in a manhunt: go there, search or hold a way out, and pursue whoever fits."""

import attrs

from ai.agent import Agent
from ai.knowledge.factions import Factions
from ai.knowledge.observing.sightings import ObserverSettings, Sighting
from ai.law.manhunts import Manhunt, Manhunts
from ai.law.police import street_plan
from ai.law.police.cases import Case, Cases, Squad, is_named, suspects_in_sight
from ai.law.police.settings import PoliceSettings
from ai.law.police.stops import Policing, in_a_moment
from ai.places import gap_between, place_fields
from ai.task import Finish, Wait
from ai.tasks.approach import look_round
from vw_runtime import World
from vw_runtime.entities.call_outs import unit_of
from vw_runtime.navigation.answers import Position


@attrs.define(kw_only=True)
class Hunt(Policing):
    manhunt: int
    unit: int | None = None  # None for an officer who was there anyway.
    sent_by: int | None = None  # The record of their delivery, or of their joining in.

    ordered_to: Position | None = attrs.field(default=None, eq=False)  # The lead, or their post.
    making_for: Position | None = attrs.field(default=None, eq=False)
    is_detour: bool = attrs.field(default=False, eq=False)  # The place itself cannot be reached.
    has_come: bool = attrs.field(default=False, eq=False)  # To the lead, or their post.
    is_searching: bool = attrs.field(default=False, eq=False)
    is_on_trail: bool = attrs.field(default=False, eq=False)  # Of someone just lost from sight.
    there_frame: int | None = attrs.field(default=None, eq=False)
    pursuit: int | None = attrs.field(default=None, eq=False)  # Its `pursuit.begun`.
    quarry: Sighting | None = attrs.field(default=None, eq=False)

    def advance(self, agent: Agent) -> Wait | Finish:
        world = agent.world
        if world.frame < self.busy_until:
            return Wait(self.busy_until)
        manhunt, case = (
            world.get(Manhunts).live(self.manhunt),
            world.get(Cases).of.get(self.manhunt),
        )
        if manhunt is None or case is None:
            return Finish("stood_down")
        squad = next((each for each in case.squads if each.unit == self.unit), None)
        if squad is not None:
            unit, squad.at = unit_of(world, squad.unit), agent.position
            if unit is None or unit.state != "arrived":
                return Finish("recalled")
        if (sighting := self._likeliest(agent, manhunt, case, squad)) is not None:
            self._pursue(agent, manhunt, case, sighting)
            return in_a_moment(world, urgent=True)
        if self.quarry is not None:
            self._head_for(street_plan.open_ground(world, self.quarry.at), on_trail=True)
            self._end_pursuit(agent, "lost_sight")
        self._cover_ground(agent, case, squad)
        return self._next_look(agent)

    def stop(self, agent: Agent) -> None:
        self._end_pursuit(agent, "interrupted")

    def _next_look(self, agent: Agent) -> Wait:
        """Sooner than usual if they are about to get there, so that it is told as it happens."""
        world, settings = agent.world, agent.world.get(PoliceSettings)
        if self.has_come or self.making_for is None:
            return in_a_moment(world)
        left_m = gap_between(agent.position, self.making_for) - settings.there_within_m
        seconds = min(left_m / settings.run_speed, settings.review_s)
        return Wait(
            world.frame + world.clock.frames_in(seconds if left_m > 0 else settings.review_s)
        )

    def _likeliest(
        self, agent: Agent, manhunt: Manhunt, case: Case, squad: Squad | None
    ) -> Sighting | None:
        """One known by name, then the one that they are after, then one whom few others are."""
        world, suspects = agent.world, suspects_in_sight(agent.world, agent.name, manhunt)
        if not suspects:
            return None
        if is_named(suspects[0], world.get(Factions).entry(manhunt.entry_id)):
            return suspects[0]
        taken, most = list(case.pursuing.values()), world.get(PoliceSettings).most_on_one
        own = [each for each in suspects if self.quarry and each.person == self.quarry.person]
        others = [
            each
            for each in suspects
            if taken.count(each.person) < most and self._is_worth_it(world, each, case, squad)
        ]
        return next(iter(own + others), None)

    def _is_worth_it(
        self, world: World, stranger: Sighting, case: Case, squad: Squad | None
    ) -> bool:
        """A crowd is full of look-alikes, so only those near where they are sent count, and
        those whom a searcher sees well."""
        post, is_clear = None if squad is None else squad.post, _is_clear(world, stranger)
        is_near = gap_between(stranger.at, post or case.lead) <= world.get(PoliceSettings).aside_m
        if stranger.is_down and not is_clear:
            return False  # They will keep.
        if post is not None:
            return is_near and self.has_come
        return is_near or (is_clear and (squad is None or self.has_come))

    def _pursue(self, agent: Agent, manhunt: Manhunt, case: Case, sighting: Sighting) -> None:
        world = agent.world
        if self.quarry is not None and self.quarry.person != sighting.person:
            in_sight = [each.person for each in suspects_in_sight(world, agent.name, manhunt)]
            is_lost = self.quarry.person not in in_sight
            self._end_pursuit(agent, "lost_sight" if is_lost else "likelier_suspect")
        if self.quarry is None:
            told = {"fit": round(sighting.fit, 3), "seen": str(sighting.description)}
            told |= {"manhunt": self.manhunt, **place_fields(sighting.at)}
            self.pursuit = world.journal.story(
                "pursuit.begun", agent.name, "fits", agent.cause, **told
            )
        self.quarry, case.pursuing[agent.name] = sighting, sighting.person
        if _is_clear(world, sighting):
            case.contacts[sighting.person] = world.frame
        if gap_between(agent.position, sighting.at) <= world.get(PoliceSettings).at_someone_m:
            self._tell_arrived(agent, case, "at_someone")
        if (outcome := self.confront(agent, sighting, manhunt, self.pursuit)) is not None:
            case.contacts.pop(sighting.person, None)
            self._end_pursuit(agent, outcome)
            self.ordered_to = None

    def _end_pursuit(self, agent: Agent, reason: str) -> None:
        if self.quarry is not None:
            agent.world.journal.story(
                "pursuit.ended", agent.name, reason, self.pursuit, manhunt=self.manhunt
            )
            self.quarry = self.pursuit = None
            if (case := agent.world.get(Cases).of.get(self.manhunt)) is not None:
                case.pursuing.pop(agent.name, None)

    def _head_for(
        self,
        goal: Position,
        *,
        searching: bool = False,
        on_trail: bool = False,
        detour: bool = False,
    ) -> None:
        self.making_for, self.there_frame = goal, None
        self.is_searching, self.is_on_trail, self.is_detour = searching, on_trail, detour

    def _cover_ground(self, agent: Agent, case: Case, squad: Squad | None) -> None:
        world, settings = agent.world, agent.world.get(PoliceSettings)
        post = None if squad is None else squad.post
        if self.ordered_to != (post or case.lead) or self.making_for is None:
            self.ordered_to = post or case.lead
            self._head_for(street_plan.open_ground(world, self.ordered_to))
        assert self.making_for is not None
        if self.there_frame is None:
            speed = settings.search_speed if self.is_searching else settings.run_speed
            outcome = self.approach(agent, self.making_for, settings.there_within_m, speed)
            if outcome is not None and self.is_on_trail and not self.has_come:
                self.ordered_to = None  # On with their errand.
            elif outcome is not None and self.is_on_trail:
                self.there_frame, self.is_searching = world.frame, True
            elif outcome == "unreachable" and not (self.is_searching or self.is_detour):
                aim = self.making_for
                nearest = street_plan.pavement_toward(world, agent.position, aim.x, aim.y)
                self._head_for(nearest, detour=True)
            elif outcome is not None:
                self._come_there(agent, case, is_post=post is not None)
            return
        share = (world.frame - self.there_frame) * world.dt / settings.look_round_s
        look_round(agent, case.lead, share)
        if share >= 1.0 and post is None:
            age_s = (world.frame - case.lead_frame) * world.dt
            spot = street_plan.search_place(
                world, agent.name, agent.position, case.lead, age_s, world.frame
            )
            self._head_for(spot, searching=True)
        elif share >= 1.0 and self.is_searching:
            self.ordered_to = None  # Back to their post.

    def _come_there(self, agent: Agent, case: Case, *, is_post: bool) -> None:
        self.there_frame = agent.world.frame
        if self.is_searching:
            return
        self.has_come = True
        if is_post:
            told = {"manhunt": self.manhunt, **place_fields(agent.position)}
            agent.world.journal.story("police.posted", agent.name, None, agent.cause, **told)
        else:
            self._tell_arrived(
                agent, case, "as_near_as_possible" if self.is_detour else "at_the_place"
            )

    def _tell_arrived(self, agent: Agent, case: Case, reason: str) -> None:
        case.there_frame = case.there_frame or agent.world.frame
        if agent.name not in case.arrived:
            case.arrived.append(agent.name)
            told = {"manhunt": self.manhunt, **place_fields(agent.position)}
            agent.world.journal.story("police.arrived", agent.name, reason, self.sent_by, **told)


def _is_clear(world: World, sighting: Sighting) -> bool:
    """From further off, anyone in the right coat fits."""
    return sighting.quality >= world.get(ObserverSettings).reports_from
