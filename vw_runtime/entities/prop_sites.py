"""Where a city's props stand: what the map has, and more along the pavements where it has none.

Names are stable. The map's own props are numbered first, so the spacing does not rename them.
"""

import attrs
import numpy as np

from vw_runtime.city.model import FURNITURE_KINDS, City, Floats, Ints, Surface, Table, on_grid
from vw_runtime.navigation.spots import SpotGrid, gridded

SITE = np.dtype(
    [("x", "f8"), ("y", "f8"), ("east", "f8"), ("north", "f8")]  # It faces along the last two.
    + [(name, "i8") for name in ("level", "archetype", "number")]
)
_BENCH, _BIN, _LAMP, _RAILING = range(len(FURNITURE_KINDS))
_PATTERN = (_LAMP, _BENCH, _BIN, _LAMP, _RAILING, _BENCH)
_RAILINGS = ("fence", "guard_rail", "handrail")
_PANEL_M = 6.0
_MOST_ASIDE_M = 1.5
_MODELS_EACH = 3


@attrs.frozen(eq=False)
class Sites:
    """A site's index is its place in `grid.spots` and in `names`."""

    grid: SpotGrid
    names: list[str]
    index_of: dict[str, int]


@attrs.frozen
class Furnishing:
    """Get a city's sites by `city.derived(Furnishing(spacing_m))`."""

    spacing_m: float

    def __call__(self, city: City) -> Sites:
        sites = np.concatenate([_mapped(city), _railings(city)])
        if self.spacing_m > 0.0 and not city.sketched:
            sites = np.concatenate([sites, _generated(city, max(self.spacing_m, 1.0), sites)])
        for archetype in range(len(FURNITURE_KINDS)):
            own = np.flatnonzero(sites["archetype"] == archetype)
            sites["number"][own] = np.arange(1, len(own) + 1)
        for axis in ("east", "north"):  # To about a degree, which snapshots compress far better.
            sites[axis] = on_grid(sites[axis])
        grid = gridded(sites)
        numbered = zip(grid.spots["archetype"].tolist(), grid.spots["number"].tolist(), strict=True)
        names = [f"{FURNITURE_KINDS[archetype]}-{number}" for archetype, number in numbered]
        return Sites(grid, names, {name: index for index, name in enumerate(names)})


def model_of(archetype: int, number: int) -> int:
    """Benches are 100 to 102, bins 200 to 202, and so on."""
    return 100 * (archetype + 1) + number % _MODELS_EACH


def _mapped(city: City) -> Table:
    sites = np.zeros(len(city.furniture), SITE)
    sites["x"], sites["y"] = city.furniture["x"], city.furniture["y"]
    sites["archetype"], sites["east"] = city.furniture["kind"], 1.0
    return sites


def _railings(city: City) -> Table:
    lines = city.lines
    barriers = np.flatnonzero(lines.rows["surface"] == Surface.BARRIER).tolist()
    fences = [index for index in barriers if lines.tags[index].get("barrier") in _RAILINGS]
    rings = [lines.rings(index)[0] for index in fences]
    starts = np.concatenate([np.empty((0, 2)), *(ring[:-1] for ring in rings)])
    ends = np.concatenate([np.empty((0, 2)), *(ring[1:] for ring in rings)])
    levels = np.repeat(lines.rows["level"][fences], [len(ring) - 1 for ring in rings])
    sites, segment = _along(starts, ends, _PANEL_M)
    sites["archetype"], sites["level"] = _RAILING, levels[segment]
    return sites


def _generated(city: City, spacing_m: float, mapped: Table) -> Table:
    nodes, links = city.graph.nodes, city.graph.links
    paved = np.isin(links["surface"], (Surface.PAVEMENT, Surface.FOOTWAY))
    links = links[paved & (links["start"] < links["end"]) & (links["level"] >= 0)]
    points = np.column_stack([nodes["x"], nodes["y"]])
    sites, link = _along(points[links["start"]], points[links["end"]], spacing_m)
    room_m = np.minimum(nodes["room_m"][links["start"]], nodes["room_m"][links["end"]])
    aside_m = np.minimum(room_m[link], _MOST_ASIDE_M)
    sites["x"] = on_grid(sites["x"] + sites["north"] * aside_m)
    sites["y"] = on_grid(sites["y"] - sites["east"] * aside_m)
    sites["level"], sites["archetype"] = links["level"][link], np.resize(_PATTERN, len(sites))
    # One to a patch of ground, or a square that many links cross would be littered.
    patches, first = np.unique(_patches(sites, spacing_m), return_index=True)
    return sites[first[~np.isin(patches, _patches(mapped, spacing_m))]]


def _patches(sites: Table, side_m: float) -> Ints:
    column, row = (np.floor(sites[axis] / side_m).astype(np.int64) for axis in "xy")
    return np.asarray((row << 32) + column, np.int64)


def _along(starts: Floats, ends: Floats, spacing_m: float) -> tuple[Table, Ints]:
    """Evenly spaced sites, as if the segments were laid end to end; and the segment of each."""
    east, north = (ends - starts).T
    length_m = np.sqrt(east * east + north * north)
    length_mm = (length_m * 1000.0).astype(np.int64)
    end_mm, step_mm = np.cumsum(length_mm), int(spacing_m * 1000.0)
    at_mm = np.arange(step_mm // 2, end_mm.max(initial=0), step_mm)
    segment = np.searchsorted(end_mm, at_mm, side="right")
    into_m = (at_mm - (end_mm - length_mm)[segment]) / 1000.0
    sites = np.zeros(len(segment), SITE)
    sites["east"] = east[segment] / length_m[segment]
    sites["north"] = north[segment] / length_m[segment]
    sites["x"] = on_grid(starts[segment, 0] + sites["east"] * into_m)
    sites["y"] = on_grid(starts[segment, 1] + sites["north"] * into_m)
    return sites, segment
