"""An NPC's brain: its control step, from noticing something to running a task."""

from typing import Self

import attrs

from ai.agent import Agent
from ai.bridge import Bridge, BridgeVerdict
from ai.decision import decide, nearby_rows, outranked_by
from ai.events import Event, ignore
from ai.life.deliberation import Appetite, deliberate, is_engrossed
from ai.reflexes import Reflexes, routine_slot, routine_task
from ai.slots import Slot, Source
from ai.task import Reflex, Task, Tree
from ai.trees import Trees
from vw_runtime import Settings, World, setting
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.entities.ped import NO_ROW, Brain, Ped
from vw_runtime.entities.people import ROUTINE_PRIORITY, Worth, remove_person


@attrs.frozen
class BrainSettings(Settings):
    registered_as = "brain"

    script_priority: int = setting(30, "The priority of tasks that commands give.", low=11)


@attrs.define(eq=False)
class Mind(Brain):
    trees: Trees = attrs.Factory(Trees)
    inbox: list[Event] = attrs.Factory(list)  # Perceived, and not yet scanned.
    events: list[Event] = attrs.Factory(list)  # Candidates.
    appetite: Appetite = attrs.Factory(Appetite)
    suppressed: bool = False
    wanted_item: str | None = None
    last_frame: int = 0
    unthought_s: float = 0.0  # Since the last full update.

    @classmethod
    def resume(cls, world: World, ped: Ped) -> Self:
        mind, reflex = cls(last_frame=world.frame), world.get(Reflexes).give_up(ped.name)
        mind.trees.slots = [routine_slot(world, ped.row)]
        if reflex is not None:
            mind.trees.slots.insert(0, reflex)
            mind.trees.slots[-1].pre_empted = reflex.tree is Tree.PRIMARY
        return mind

    def suspend(self, world: World, ped: Ped) -> None:
        agent, reflexes = Agent(world, ped, self), world.get(Reflexes)
        own = [s for s in self.trees.slots if s.parent is None and s.priority > ROUTINE_PRIORITY]
        kept = next((s for s in own if isinstance(s.task, Reflex) and s.record is not None), None)
        for slot in own:
            if slot is not kept:
                self.trees.abort(agent, slot, "downshifted")
        if kept is not None:
            reflexes.carry_on(world, ped.row, kept)
        elif own:
            reflexes.back_to_routine(world, ped.row, self.trees.last_ended)
        for event in self.events + self.inbox:
            reflexes.react(world, ped.row, event)

    def take_up_routine(self, world: World, ped: Ped, reason: str, cause: int | None) -> None:
        ped.wake_frame = 0
        agent = Agent(world, ped, self)
        self.replace_routine(agent, routine_task(world, ped.row), Source(reason, tag=cause))

    def replace_routine(self, agent: Agent, task: Task, source: Source) -> None:
        """Any errand that a command gave is dropped too."""
        slot = Slot(Tree.PRIMARY, ROUTINE_PRIORITY, task, source)
        errand = self.trees.at(Tree.PRIMARY, agent.world.get(BrainSettings).script_priority)
        if errand is not None:
            self.trees.abort(agent, errand, "replaced", slot)
        self.trees.put(agent, slot)

    def dismiss(self, world: World, ped: Ped) -> None:
        agent = Agent(world, ped, self)
        for slot in [slot for slot in self.trees.slots if slot.parent is None]:
            self.trees.abort(agent, slot, "removed")

    def think(self, world: World, ped: Ped) -> None:
        agent, frame, trees = Agent(world, ped, self), world.clock.frame, self.trees
        turn = (frame + agent.cells.key[ped.row]) % ped.think_every
        if ped.wake_frame == 0:
            trees.wake()
        if self.inbox or self.events or self.suppressed or trees.wake_frame <= frame or turn:
            # What was just perceived never waits for a turn, so reactions ignore the timeslice.
            self.control_step(agent, full=turn == 0 or bool(self.inbox))
        else:
            self.muse(agent)
        wake_frame = frame + ped.think_every - turn
        if ped.row != NO_ROW and agent.cells.riding[ped.row] and not self.events:
            wake_frame = FOR_EVER  # A rider sleeps until a task or an event wakes them.
        if trees.wake_frame < wake_frame and not self.suppressed:
            wake_frame = max(trees.wake_frame, frame + 1)
        ped.wake_frame = wake_frame

    def muse(self, agent: Agent) -> None:
        """Most full updates: with no event and no task due, only deliberation has work to do."""
        frame = agent.world.clock.frame
        deliberate(agent, self.unthought_s + (frame - self.last_frame) * agent.world.dt)
        self.last_frame, self.unthought_s = frame, 0.0
        if self.trees.wake_frame <= frame:
            self.control_step(agent, full=False)

    def control_step(self, agent: Agent, *, full: bool) -> None:
        self.upkeep(agent)
        self.update_inventory()
        self.run_intelligence(agent, full=full)
        self.update_inventory()  # Again, so that what a task just asked for is in hand now.
        self.wrap_up(agent, full=full)

    def upkeep(self, agent: Agent) -> None:
        world = agent.world
        self.unthought_s += (world.frame - self.last_frame) * world.dt
        for event in [event for event in self.events if event.expires_frame < world.frame]:
            self.events.remove(event)
            reason = "suppressed" if self.suppressed else "expired"
            ignore(world, agent.name, event, reason, key=f"stimulus.{event.kind}.expires_s")

    def update_inventory(self) -> None:
        self.item = self.wanted_item

    def run_intelligence(self, agent: Agent, *, full: bool) -> None:
        choosing = full and not self.suppressed and bool(self.events or self.inbox)
        nearby = self.list_nearby(agent) if choosing else []
        self.update_state(agent)
        self.scan()
        if choosing:
            self.handle_event(agent, *self.make_decision(agent, nearby))
        if full:
            deliberate(agent, self.unthought_s)
        if not self.suppressed:
            self.run_tasks(agent)

    def list_nearby(self, agent: Agent) -> list[int]:
        return nearby_rows(agent.world, agent.row)

    def update_state(self, agent: Agent) -> None:
        agent.walking.hold(agent.row, self.suppressed)

    def scan(self) -> None:
        """Scanning only adds candidates. It chooses nothing and starts nothing."""
        self.events += self.inbox
        self.inbox.clear()

    def make_decision(self, agent: Agent, nearby: list[int]) -> tuple[Event, Slot | None]:
        best = max(self.events, key=lambda event: (event.priority, event.intensity))
        self.events.remove(best)
        return best, decide(agent.world, agent.row, best, nearby)

    def handle_event(self, agent: Agent, event: Event, wanted: Slot | None) -> None:
        if wanted is None:
            return
        running = self.trees.active(wanted.tree)
        verdict = agent.world.get(Bridge).admit(wanted, self.trees.at(wanted.tree, wanted.priority))
        if verdict is not BridgeVerdict.APPLY:
            ignore(agent.world, agent.name, event, verdict.value)
        elif running is not None and running.priority > wanted.priority:
            ignore(agent.world, agent.name, event, "outranked", **outranked_by(running, wanted))
        else:
            self.trees.put(agent, wanted)

    def run_tasks(self, agent: Agent) -> None:
        if self.trees.wake_frame <= agent.world.frame:
            self.trees.run(agent)
            self.update_post_task_state(agent)

    def update_post_task_state(self, agent: Agent) -> None:
        if (primary := self.trees.active(Tree.PRIMARY)) is not None:
            agent.cells.activity[agent.row] = primary.task.looks_like()
        advice = [_worth_of(slot.task) for slot in self.trees.slots if slot.task.worth]
        if primary is not None and is_engrossed(agent, primary):
            advice.append(Worth.ENGAGED)
        agent.cells.worth[agent.row] = max(advice, default=Worth.ORDINARY)

    def wrap_up(self, agent: Agent, *, full: bool) -> None:
        self.last_frame = agent.world.frame
        if full:
            self.unthought_s = 0.0
        if agent.afterwards is not None:
            agent.afterwards()
        if agent.leaving is not None:
            remove_person(agent.world, agent.row, *agent.leaving)


def _worth_of(task: Task) -> Worth:
    """A row can finish a reflex alone; any other task that is worth keeping needs the brain."""
    needs_brain = task.worth is Worth.KEEP and not isinstance(task, Reflex)
    return Worth.ENGAGED if needs_brain else task.worth
