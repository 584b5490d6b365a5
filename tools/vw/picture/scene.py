"""What to draw on top of a city. Metres, and degrees anticlockwise from east."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs

from vw_runtime.city.tiles.changes import Changes

if TYPE_CHECKING:
    from vw_runtime.navigation.mesh import Mesh


@attrs.frozen
class Figure:
    x: float
    y: float
    heading: float
    group: str  # Picks the colour and the legend's entry.
    label: str = ""


@attrs.frozen
class Cone:
    x: float
    y: float
    facing: float
    fov: float
    range_m: float


@attrs.frozen
class Ring:
    x: float
    y: float
    radius_m: float
    label: str = ""


@attrs.frozen
class Trail:
    points: Sequence[tuple[float, float]]
    group: str


@attrs.frozen
class Scene:
    caption: str = ""
    people: Sequence[Figure] = ()
    cones: Sequence[Cone] = ()
    rings: Sequence[Ring] = ()
    trails: Sequence[Trail] = ()
    show_graph: bool = False  # The pavement graph and doors, for looking at a bake.
    mesh: "Mesh | None" = None
    changes: Changes = attrs.Factory(Changes)  # What has been demolished is not drawn.
    props: Sequence[Figure] = ()  # Their group is `real` or `dummy`.
