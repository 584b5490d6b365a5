"""Passers-by see someone who lies unconscious or dead, once each. The armed look for themselves."""

import attrs

from ai.perception.nearby import near
from ai.perception.senses import senses_of
from ai.perception.sight import Eyes, look
from ai.perception.system import Perception
from ai.responses import Response
from vw_runtime import Registry, System, World
from vw_runtime.entities.harm import INJURY, Casualty, Harm, HarmSettings, Health
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.motion.bodies import PED, Bodies

BODY = StimulusKind("body", priority=55)


@attrs.define(eq=False)
class BodySightings(System):
    seen_by: dict[int, dict[int, None]] = attrs.Factory(dict)  # By a casualty's record: ids.

    def fingerprint(self) -> object:
        return len(self.seen_by)  # Each sighting is in the story.

    def control(self, world: World) -> None:
        down = world.get(Harm).down
        if not (down or self.seen_by):
            return
        every = world.clock.frames_in(world.get(HarmSettings).look_every_s)
        if world.frame % every == 0:
            self.seen_by = {e.record: self.seen_by.get(e.record, {}) for e in down.values()}
        for each in down.values():
            if (world.frame + each.id) % every == 0 and each.condition >= Health.UNCONSCIOUS:
                self._show(world, each)

    def _show(self, world: World, casualty: Casualty) -> None:
        bodies, within_m = world.get(Bodies), world.get(HarmSettings).noticed_within_m
        cells, body = bodies.cells, casualty.row_in(bodies)
        if body is None or cells.riding[body]:
            return
        seen_by = self.seen_by.setdefault(casualty.record, {})
        onlookers = [
            row
            for row in near(world, body, within_m)
            if cells.id[row] not in seen_by
            and cells.kind[row] == PED
            and not (cells.condition[row] or cells.riding[row] or senses_of(world, row).armed)
        ]
        for row in world.get(Eyes).turns(world, onlookers, BODY.name):
            sight, cause = look(world, row, body), casualty.record
            if sight.strength:
                seen_by[cells.id[row]], at = None, bodies.position(body)
                world.get(Perception).offer(
                    world, row, BODY.name, at, sight.strength, cause, numbers=sight.numbers
                )
            elif world.journal.watched == bodies.names[row]:
                fields = {"stimulus": BODY.name, **sight.numbers}
                world.journal.trace(
                    "event.missed", bodies.names[row], sight.reason, cause, **fields
                )


def register(registry: Registry) -> None:
    registry.add(BODY)
    for kind, fear in ((INJURY, 1.0), (BODY, 0.5)):
        registry.add(
            Response(kind.name, "flee", priority=75, drive="fear", weight=fear, armed=False)
        )
        registry.add(Response(kind.name, "watch", armed=False))
