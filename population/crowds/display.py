"""How crowds show themselves: the flow fields that they follow."""

from collections.abc import Iterator

import numpy as np

from population.crowds.manager import Crowds
from vw_runtime import Overlay, Shape, World
from vw_runtime.core.maths import direction
from vw_runtime.motion.flows import Flow
from vw_runtime.navigation.flow_field import NO_WAY
from vw_runtime.navigation.ground import Ground

_MOST_ARROWS = 3000
_LEAST_SPACING_M = 2.0
_LONGEST_ARROW_M = 3.0
_HEADINGS = np.arange(0.0, 360.0, 22.5)


def _flows(world: World) -> list[Flow]:
    return [crowd.flow for crowd in world.get(Crowds).active if crowd.flow]


def _version(world: World) -> object:
    """A crowd's delays change whenever its fields are solved again."""
    delays = [crowd.delays.tobytes() for crowd in world.get(Crowds).active]
    return world.get(Ground).version, _flows(world), delays


def _arrows(world: World) -> Iterator[Shape]:
    units = np.array([direction(heading) for heading in _HEADINGS.tolist()])
    for flow in _flows(world):
        places, ways, step_m = flow.nearest_ways()
        leads = (ways["cost"] < NO_WAY) & ((ways["x"] != 0.0) | (ways["y"] != 0.0))
        places, ways = places[leads], ways[leads]
        spacing_m = max(_LEAST_SPACING_M, step_m * float(np.sqrt(len(places) / _MOST_ARROWS)))
        length_m = min(0.7 * spacing_m, _LONGEST_ARROW_M)
        _, kept = np.unique(places // spacing_m, axis=0, return_index=True)
        along = ways["x"][kept, None] * units[:, 0] + ways["y"][kept, None] * units[:, 1]
        for index, heading in enumerate(_HEADINGS.tolist()):
            # A thin sector that opens backwards is an arrowhead.
            tips, back = places[kept][along.argmax(axis=1) == index], (heading + 180.0) % 360.0
            yield Shape("sector", "way", tips.tolist(), length_m, facing=back, spread=30.0)


DISPLAY = (
    Overlay(
        "flow",
        "The way that a crowd's fields lead to its nearest goal.",
        {"way": "blue"},
        _arrows,
        version=_version,
    ),
)
