"""What a tile is: its size, whom it is for, its name and its bytes."""

from collections.abc import Sequence

import attrs
import numpy as np
import xxhash

from vw_runtime.city.columns import pack_tables, unpack_table
from vw_runtime.city.model import CORNER, TILE, TILE_CELL, City, Floats, Ints, Tiles, read_only
from vw_runtime.core.packing import pack, unpack

TILE_M = 31.25
UNITS_PER_M = 1024
TILE_UNITS = 32_000
TILE_FORMAT = 1
_MARGIN_M = 16.0  # A city's bounds take in only the middles of its ways.
_KIND = "set of tiles"

Key = tuple[int, int]
"""A tile's row and column, counted from the origin. Keys sort as tiles do."""


@attrs.frozen
class Profile:
    """Whom a mesh is for."""

    name: str
    radius_m: float
    takes_steps: bool = True
    goes_indoors: bool = True
    squeezes: bool = False  # Through a sketch's narrow gaps, and along every link of a map.


PERSON = Profile("person", 0.3, squeezes=True)
COW = Profile("cow", 0.8, takes_steps=False, goes_indoors=False)


def starts(counts: Ints) -> Ints:
    """Where each of some consecutive runs begins."""
    return np.cumsum(counts, dtype=np.int64) - counts


def ranges(first: Ints, counts: Ints) -> Ints:
    """`counts[i]` numbers from each `first[i]`, end to end."""
    offsets = np.repeat(first - starts(counts), counts)
    return np.asarray(offsets + np.arange(len(offsets)))


def extent(city: City) -> list[int]:
    """The westmost column, southmost row, eastmost column and northmost row that can hold tiles."""
    box = np.array(city.bounds) + np.array([-1, -1, 1, 1]) * _MARGIN_M
    return [int(each) for each in np.floor(box / TILE_M)]


def take(tiles: Tiles, which: Ints) -> Tiles:
    rows = tiles.rows[which]
    cells = ranges(starts(tiles.rows["cell_count"])[which], rows["cell_count"])
    corners = ranges(starts(tiles.rows["corner_count"])[which], rows["corner_count"])
    return Tiles(read_only(rows), read_only(tiles.cells[cells]), read_only(tiles.corners[corners]))


def gather(parts: Sequence[Tiles]) -> Tiles:
    """One set, in order, from sets that have no tile in common."""
    every = Tiles(
        np.concatenate([np.zeros(0, TILE), *(part.rows for part in parts)]),
        np.concatenate([np.zeros(0, TILE_CELL), *(part.cells for part in parts)]),
        np.concatenate([np.zeros(0, CORNER), *(part.corners for part in parts)]),
    )
    return take(every, np.lexsort((every.rows["column"], every.rows["row"])))


def outlines(tiles: Tiles) -> tuple[Floats, Floats, Ints, Ints]:
    """Each corner's x and y in metres, the next corner of its cell, and the cell across, or -1."""
    rows, corners = tiles.rows, tiles.corners
    x = np.repeat(rows["column"] * TILE_M, rows["corner_count"]) + corners["x"] / UNITS_PER_M
    y = np.repeat(rows["row"] * TILE_M, rows["corner_count"]) + corners["y"] / UNITS_PER_M
    counts = tiles.cells["corner_count"].astype(np.int64)
    following = np.arange(1, len(corners) + 1)
    following[np.cumsum(counts) - 1] -= counts
    first_cell = np.repeat(starts(rows["cell_count"]), rows["corner_count"])
    return x, y, following, np.where(corners["across"] < 0, -1, corners["across"] + first_cell)


def name_of(tile: Tiles) -> str:
    """The format's number and a hash of the content."""
    content = b"".join(pack_tables([tile.rows, tile.cells, tile.corners]))
    return f"{TILE_FORMAT}-{xxhash.xxh3_64_hexdigest(content)}"


def tiles_to_bytes(tiles: Tiles) -> bytes:
    return pack(_KIND, TILE_FORMAT, None, pack_tables([tiles.rows, tiles.cells, tiles.corners]))


def tiles_from_bytes(data: bytes, source: str) -> Tiles:
    _, buffers = unpack(data, _KIND, TILE_FORMAT, source)
    return Tiles(*map(unpack_table, buffers, (TILE, TILE_CELL, CORNER)))
