"""A dog that barks and draws a look: vw run examples/dog.toml --plugin examples/dog.py"""

from typing import ClassVar

import attrs

from ai import Finish, Pace, Response, StimulusKind, Task, Tree, Wait, locate, raise_stimulus
from vw_runtime import (
    Command,
    Entity,
    Inspector,
    Overlay,
    Phase,
    RefusalError,
    Settings,
    Shape,
    StoryEvent,
    System,
    Where,
    setting,
)


@attrs.frozen
class DogSettings(Settings):
    registered_as = "dog"

    bark_every_s: float = setting(3.0, "The mean time between barks.", low=0.1)
    look_s: float = setting(1.5, "How long someone stops to look.", low=0.1)
    barks_borne: int = setting(2, "How many barks the neighbours put up with.")


@attrs.frozen
class AddDog(Command):
    name: str
    at: Where

    def apply(self, world, cause):
        if world.named(self.name):
            raise RefusalError("name_taken", f"there is already a {self.name}")
        at = locate(world, self.at)
        world.add(Dog(at.x, at.y, cause, name=self.name), Phase.CONTROL, cause=cause)


@attrs.define
class Dog(Entity):
    drawn_as: ClassVar[str] = "animal"  # So poses and pictures show it, at its x and y.

    x: float
    y: float
    cause: int | None  # The record of the command that brought it.
    barks: int = 0
    next_bark_frame: int = 0

    def control(self, world):
        if world.frame < self.next_bark_frame:
            return
        self.barks += 1
        bark = world.journal.story("dog.barked", self.name, cause=self.cause, count=self.barks)
        world.get(Neighbours).hear(bark)
        raise_stimulus(world, "bark", (self.x, self.y), source=self.name, cause=bark)
        share = world.draws.between(0.5, 1.5, "bark", self.name, self.barks)
        pause_s = share * world.get(DogSettings).bark_every_s
        self.next_bark_frame = world.frame + world.clock.frames_in(pause_s)


@attrs.define
class LookAtDog(Task):
    until_frame: int = attrs.field(default=0, eq=False)  # Progress, so no part of its identity.

    def start(self, agent):
        world = agent.world
        self.until_frame = world.frame + world.clock.frames_in(world.get(DogSettings).look_s)
        agent.delegate(Tree.MOTION, Pace(0.0))

    def advance(self, agent):
        return Finish() if agent.world.frame >= self.until_frame else Wait(self.until_frame)


@attrs.define(eq=False)
class Neighbours(System):
    """They count the barks of all the dogs, and complain once."""

    barks_heard: int = 0
    last_bark: int | None = None
    have_complained: bool = False

    def hear(self, bark):
        self.barks_heard += 1
        self.last_bark = bark

    def post_physics(self, world):
        limit = world.get(DogSettings).barks_borne
        if self.barks_heard > limit and not self.have_complained:
            self.have_complained = True
            numbers = {"value": self.barks_heard, "limit": limit, "key": "dog.barks_borne"}
            world.journal.story("dog.reported", None, "too_many_barks", self.last_bark, **numbers)


def dogs(world):
    return [entity for entity in world.entities() if isinstance(entity, Dog)]


def draw_dogs(world):
    for dog in dogs(world):
        yield Shape("circle", "patch", [(dog.x, dog.y)], 2.0, label=f"barks: {dog.barks}")


def describe_dogs(world):
    return {dog.name: {"barks": str(dog.barks)} for dog in dogs(world)}


def register(registry):
    registry.add(DogSettings, AddDog, Dog, LookAtDog, Neighbours)
    registry.add(
        StoryEvent(
            "dog.barked",
            "A dog barked.",
            ("count",),
            says="{entity} barked",
            follows="command.received",
            leads_to="stimulus.raised",
        ),
        StoryEvent("dog.reported", "The neighbours complained.", follows="dog.barked"),
        StimulusKind("bark", radius_factor=0.5, lingers_s=0.0),
        Response("bark", "look_at_dog", Tree.SECONDARY, weight=5.0),
        Overlay("dogs", "Each dog's patch.", {"patch": "purple"}, draw_dogs, shown=True),
        Inspector("dog", describe_dogs),
    )
