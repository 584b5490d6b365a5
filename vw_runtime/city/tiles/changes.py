"""What has happened to a city since its bake, and which tiles each change can reach."""

import attrs
import numpy as np

from vw_runtime.city.model import City, Floats
from vw_runtime.city.tiles.format import TILE_M, Key

APRON_M = 3.0  # A cleared plot takes in this much ground round it, so that it meets the street.
_PLOT_REACH_M = APRON_M + 3.0  # Gaps are closed beyond the apron.
_NEAR_M = 3.0


@attrs.frozen
class Changes:
    """Sorted rows of the city's `buildings` and `lines`."""

    demolished: tuple[int, ...] = ()
    breached: tuple[int, ...] = ()  # Barriers that are gone.
    interiors: tuple[int, ...] = ()


def changes_by_tile(city: City, changes: Changes) -> dict[Key, Changes]:
    """For each tile that is dirty, the changes that matter to it."""
    found: dict[Key, tuple[list[int], list[int], list[int]]] = {}
    kinds = (
        (changes.demolished, city.buildings, _NEAR_M if city.sketched else _PLOT_REACH_M),
        (changes.breached, city.lines, _NEAR_M),
        (changes.interiors, city.buildings, _NEAR_M),
    )
    for kind, (indices, shapes, reach_m) in enumerate(kinds):
        for index in indices:
            points, half_m = shapes.rings(index)[0], float(shapes.rows["width_m"][index]) / 2
            parts = [points[i : i + 2] for i in range(len(points) - 1)] if half_m else [points]
            for key in sorted({k for part in parts for k in tiles_near(part, reach_m + half_m)}):
                found.setdefault(key, ([], [], []))[kind].append(index)
    return {key: Changes(*map(tuple, lists)) for key, lists in found.items()}


def tiles_near(points: Floats, reach_m: float) -> list[Key]:
    """The tiles that the points' box touches, once it is grown by `reach_m`."""
    box = np.array([points.min(axis=0) - reach_m, points.max(axis=0) + reach_m])
    (west, south), (east, north) = np.floor(box / TILE_M).astype(np.int64).tolist()
    return [(row, column) for row in range(south, north + 1) for column in range(west, east + 1)]
