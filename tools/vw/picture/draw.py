"""Frames a picture and paints its layers, from the ground up."""

import math

from PIL import Image

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import draw_caption, draw_credit, draw_legend, draw_scale_bar
from vw.picture.labels import draw_labels
from vw.picture.mesh import draw_mesh
from vw.picture.overlays import draw_graph, draw_people, draw_props, draw_regions
from vw.picture.scene import Scene
from vw.picture.terrain import draw_city
from vw_runtime.city.model import City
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
    _check(centre, radius_m, size_px)
    west, south, east, north = city.bounds
    x, y = centre or ((west + east) / 2, (south + north) / 2)
    if radius_m is None:
        radius_m = max(x - west, east - x, y - south, north - y, 1.0) * (
            1.2 if city.sketched else 1
        )
    canvas = Canvas((x, y), radius_m, size_px, palette.VOID if city.sketched else palette.LAND)
    groups = [each.group for each in scene.people] + [each.group for each in scene.trails]
    colours = palette.group_colours(groups)
    draw_city(canvas, city, scene.changes)
    mesh_keys = draw_mesh(canvas, scene.mesh) if scene.mesh else []
    graph_keys = draw_graph(canvas, city) if scene.show_graph else []
    draw_regions(canvas, scene)
    prop_keys = draw_props(canvas, scene)
    people_keys = draw_people(canvas, scene, colours)
    # Panels claim their space first, so that labels keep out of it.
    draw_caption(canvas, scene.caption)
    draw_legend(canvas, people_keys + prop_keys + mesh_keys + graph_keys)
    draw_scale_bar(canvas)
    draw_credit(canvas, city.credit)
    draw_labels(canvas, city, scene)
    return canvas.finished()


def _check(centre: tuple[float, float] | None, radius_m: float | None, size_px: int) -> None:
    if size_px not in _SIZES_PX:
        raise InputError(
            f"picture size: {size_px} is not from {_SIZES_PX[0]} to {_SIZES_PX[-1]} pixels"
        )
    if radius_m is not None and not 1.0 <= radius_m <= _FARTHEST_M:
        raise InputError(f"picture radius: {radius_m:g} is not from 1 to {_FARTHEST_M:,.0f} metres")
    if centre is not None and not math.hypot(*centre) <= _FARTHEST_M:
        raise InputError(f"picture centre: {centre} is nowhere near the map; give [x, y] in metres")
