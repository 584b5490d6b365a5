"""What the police are doing about each manhunt."""

from collections.abc import Iterator

from ai.law.display.rings import ring
from ai.law.police.cases import Cases
from vw_runtime import Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.motion.bodies import Bodies

_RING_M = 1.4


def _draw(world: World) -> Iterator[Shape]:
    for case in world.get(Cases).of.values():
        yield Shape("cross", "making for", [(case.lead.x, case.lead.y)])
        if posts := [(each.post.x, each.post.y) for each in case.squads if each.post is not None]:
            yield Shape("circle", "way out", posts, 3 * _RING_M)
        for officer in case.pursuing:
            if officer in world.get(Bodies).row_of:
                yield from ring("pursuing", officer, _RING_M)


DISPLAY = (
    Overlay(
        "police",
        "The place that units make for, their posts on the ways out, pursuers, and stops.",
        {"making for": "blue", "way out": "purple", "pursuing": "red", "stopped": "ink"},
        _draw,
        every_s=0.5,
        shown=True,
        marks=(Mark("checkpoint.stopped", "cross", "stopped", label="stopped at a checkpoint"),),
    ),
    Inspector(
        "manhunt",
        story=(
            StoryRow("police.arrived", "manhunt {manhunt}", "arrived"),
            StoryRow("police.posted", "manhunt {manhunt}", "covers a way out"),
            StoryRow("pursuit.begun", "manhunt {manhunt}", "pursues: {seen} (fit {fit})"),
            StoryRow("pursuit.ended", "manhunt {manhunt}", "pursuit ended ({reason})"),
        ),
    ),
)
