"""Frames a picture and paints its layers, from the ground up."""

import math

from PIL import Image

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.figures import draw_people, draw_props
from vw.picture.furniture import Key, draw_caption, draw_credit, draw_legend, draw_scale_bar
from vw.picture.graphs import draw_graph, draw_lanes
from vw.picture.labels import draw_labels, label_places
from vw.picture.layers import draw_layer
from vw.picture.mesh import draw_mesh
from vw.picture.scene import Scene
from vw.picture.terrain import draw_city
from vw_runtime.city.model import City
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.core.errors import InputError

_SIZES_PX = range(200, 4001)
_FARTHEST_M = 1e7


def draw_scene(
    city: City,
    scene: Scene,
    *,
    centre: tuple[float, float] | None = None,
    radius_m: float | None = None,
    size_px: int = 1400,
) -> Image.Image:
    """A square picture, north up, that reaches `radius_m` from `centre`; by default, all of it."""
    check_view(centre, radius_m, size_px)
    centre, radius_m = framed(city, centre, radius_m)
    canvas = Canvas(centre, radius_m, size_px, _ground(city))
    draw_city(canvas, city, scene.changes)
    mesh_keys = draw_mesh(canvas, scene.mesh) if scene.mesh else []
    graph_keys = draw_graph(canvas, city) if scene.show_graph else []
    lane_keys = draw_lanes(canvas, city) if scene.show_lanes else []
    _draw_over_map(canvas, city, scene, mesh_keys + graph_keys + lane_keys)
    label_places(canvas, city, scene)
    return canvas.finished()


class Film:
    """Draws many scenes at one scale. The map and its names are painted again only if the city
    changes, or if the view leaves the margin that is painted round one that `moves`."""

    def __init__(self, city: City, radius_m: float, size_px: int, *, moves: bool) -> None:
        self._city, self._radius_m, self._size_px = city, radius_m, size_px
        self._margin_px = size_px // 3 if moves else 0
        self._map: Canvas | None = None
        self._map_px, self._changes = (0, 0), Changes()

    def draw(self, scene: Scene, centre: tuple[float, float]) -> Image.Image:
        # Moving by whole pixels keeps the map's edges from shimmering.
        pixel_m = 2 * self._radius_m / self._size_px
        x_px, y_px = round(centre[0] / pixel_m), round(centre[1] / pixel_m)
        view = (x_px * pixel_m, y_px * pixel_m), self._radius_m, self._size_px, _ground(self._city)
        strayed_px = max(abs(x_px - self._map_px[0]), abs(y_px - self._map_px[1]))
        if self._map is None or strayed_px > self._margin_px or scene.changes != self._changes:
            self._map = Canvas(*view, self._margin_px)
            self._map_px, self._changes = (x_px, y_px), scene.changes
            draw_city(self._map, self._city, scene.changes)
            label_places(self._map, self._city, Scene())
        canvas = Canvas(*view)
        canvas.copy_from(self._map)
        _draw_over_map(canvas, self._city, scene, [])
        return canvas.finished()


def framed(
    city: City, centre: tuple[float, float] | None, radius_m: float | None
) -> tuple[tuple[float, float], float]:
    """What is not given is chosen to show the whole city."""
    west, south, east, north = city.bounds
    x, y = centre or ((west + east) / 2, (south + north) / 2)
    whole_m = max(x - west, east - x, y - south, north - y, 1.0) * (1.2 if city.sketched else 1)
    return (x, y), radius_m or whole_m


def _ground(city: City) -> str:
    return palette.VOID if city.sketched else palette.LAND


def _draw_over_map(canvas: Canvas, city: City, scene: Scene, map_keys: list[Key]) -> None:
    groups = [each.group for each in scene.people] + [each.group for each in scene.trails]
    layer_keys = [key for layer in scene.layers for key in draw_layer(canvas, layer)]
    prop_keys = draw_props(canvas, scene)
    people_keys = draw_people(canvas, scene, palette.group_colours(groups))
    # Panels claim their space first, so that labels keep out of it.
    draw_caption(canvas, scene.caption)
    draw_legend(canvas, people_keys + prop_keys + layer_keys + map_keys)
    draw_scale_bar(canvas)
    draw_credit(canvas, city.credit)
    draw_labels(canvas, scene)


def check_view(centre: tuple[float, float] | None, radius_m: float | None, size_px: int) -> None:
    if size_px not in _SIZES_PX:
        raise InputError(f"--size: {size_px} is not from {_SIZES_PX[0]} to {_SIZES_PX[-1]} pixels")
    if radius_m is not None and not 1.0 <= radius_m <= _FARTHEST_M:
        raise InputError(f"--radius: {radius_m:g} is not from 1 to {_FARTHEST_M:,.0f} metres")
    if centre is not None and not math.hypot(*centre) <= _FARTHEST_M:
        raise InputError(f"--centre: {centre} is nowhere near the map; give X,Y in metres")
