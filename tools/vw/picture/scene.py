"""What to draw on top of a city. Metres, and degrees anticlockwise from east."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import attrs

from vw.display.signs import Sign
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.core.display import Colour, Shape

if TYPE_CHECKING:
    from vw_runtime.navigation.mesh import Mesh


@attrs.frozen
class Figure:
    x: float
    y: float
    heading: float
    group: str  # Picks the colour and the legend's entry.
    label: str = ""
    length_m: float = 0.0  # Of a vehicle.
    width_m: float = 0.0
    signs: Sequence[Sign] = ()  # What a person is doing, the lowest first.


@attrs.frozen
class Marks:
    """An overlay at one moment. Its shapes follow nobody: they are where they are drawn."""

    name: str
    styles: Mapping[str, Colour]
    forms: Mapping[str, str]  # The styles in the legend, and the form of each one's symbol.
    shapes: Sequence[Shape]


@attrs.frozen
class Trail:
    points: Sequence[tuple[float, float]]
    group: str


@attrs.frozen
class Scene:
    caption: str = ""
    people: Sequence[Figure] = ()
    layers: Sequence[Marks] = ()
    trails: Sequence[Trail] = ()
    show_graph: bool = False  # The pavement graph and doors, for looking at a bake.
    show_lanes: bool = False
    mesh: "Mesh | None" = None
    changes: Changes = attrs.Factory(Changes)  # What has been demolished is not drawn.
    props: Sequence[Figure] = ()  # Their group is `real` or `dummy`.
