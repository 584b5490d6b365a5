"""A display, cut up so that the page unpacks only the overlay or the person that is asked for."""

from collections.abc import Iterator
from typing import Any

import attrs

from vw.display.model import Display, Layer, Shown

ROW_SHARDS = 32


def display_summary(display: Display) -> dict[str, Any]:
    return {
        "layers": [_legend(layer) for layer in display.layers],
        "plots": [attrs.asdict(plot) for plot in display.plots],
        "notes": list(display.notes),
        "rowShards": ROW_SHARDS,
    }


def display_parts(display: Display) -> Iterator[tuple[str, object]]:
    for index, layer in enumerate(display.layers):
        yield f"layer/{index}", [shape_row(shown) for shown in layer.shapes]
    shards: list[list[object]] = [[] for _ in range(ROW_SHARDS)]
    for name, entries in display.rows.items():
        own = [(each.frame, each.section, list(each.rows.items())) for each in entries]
        shards[sum(name.encode()) % ROW_SHARDS].append((name, own))
    for index, shard in enumerate(shards):
        yield f"rows/{index}", shard


def _legend(layer: Layer) -> dict[str, Any]:
    """With only the styles that this run uses."""
    used = {shown.shape.style for shown in layer.shapes}
    styles = [(style, colour) for style, colour in layer.styles.items() if style in used]
    return {"name": layer.name, "about": layer.about, "styles": styles, "shown": layer.shown}


def shape_row(shown: Shown) -> list[object]:
    """In the order in which `web/run.js` reads it."""
    shape = shown.shape
    numbers = shape.radius_m, shape.inner_m, shape.facing, shape.spread, shape.strength
    return [
        *(shown.first_frame, shown.last_frame, shape.form, shape.style, shape.label, shape.follows),
        [round(float(metres), 2) for point in shape.points for metres in point],
        *(round(float(number), 2) for number in numbers),
    ]
