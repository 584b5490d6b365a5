"""An entity that notes each hook it gets, and does there whatever a test asks."""

import attrs

from vw_runtime import Entity, Phase, Registry, World

HOOKS = ("control", "pre_physics", "physics", "post_physics", "pre_render", "post_pre_render")
PHASE_OF = dict(zip(HOOKS, Phase, strict=True))


class Script:
    """Shared with the world, and so no part of its state."""

    def __init__(self):
        self.calls = []
        self.actions = {}

    def on(self, hook, name, action):
        """Run `action(world)` in the next such hook, and answer with its result."""
        self.actions[hook, name] = action

    def run(self, hook, name, world):
        self.calls.append((hook, name))
        action = self.actions.pop((hook, name), None)
        return action and action(world)

    def take(self):
        calls, self.calls = self.calls, []
        return calls


def _noted(hook):
    return lambda self, world: world.get(Script).run(hook, self.name, world)


@attrs.define
class Probe(Entity):
    control, pre_physics, physics, post_physics, pre_render, post_pre_render = map(_noted, HOOKS)
    retire, release = _noted("retire"), _noted("release")


def registry_of(*things):
    registry = Registry()
    registry.add(*things)
    return registry


def scripted_world(script, *things, **options):
    return World(registry=registry_of(Probe, *things), shared=[script], **options)


def doing(*steps):
    """An action that takes each step and answers nothing."""

    def act(world):
        for step in steps:
            step(world)

    return act
