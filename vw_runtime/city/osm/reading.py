"""Tells a map's format from its bytes, never from its name, and puts it into metres."""

import bz2
import codecs
import gzip
import lzma
import zlib

import numpy as np

from vw_runtime.city.graph import distances
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import Floats
from vw_runtime.city.osm.elements import UNITS_PER_DEGREE, Elements
from vw_runtime.city.osm.extent import built_up_box, heart_of, settled_positions
from vw_runtime.city.osm.osm_json import read_json
from vw_runtime.city.osm.osm_xml import read_xml
from vw_runtime.city.osm.pbf import read_pbf
from vw_runtime.city.projection import all_to_metres
from vw_runtime.core.errors import InputError
from vw_runtime.core.progress import Progress, silently

CREDIT = "© OpenStreetMap contributors"
_STAGE = "Reading the map"
_FARTHEST_CENTRE_M = 2000.0
_COMPRESSIONS = (
    (b"\x1f\x8b", "gzip", gzip.decompress),
    (b"BZh", "bzip2", bz2.decompress),
    (b"\xfd7zXZ", "xz", lzma.decompress),
)
_MISTAKES = (
    (b"PK\x03\x04", "this is a zip archive; unpack it and name the map inside"),
    (b"version https://git-lfs", "this is a Git LFS pointer, not the map; run `git lfs pull`"),
    (b"SQLite format 3", "this is a database, perhaps a recording, not a map; name an OSM file"),
)


def read_map(
    content: bytes,
    centre: tuple[float, float] | None = None,
    radius_m: float | None = None,
    progress: Progress = silently,
) -> MapData:
    """Raises InputError with the cause and the fix; the caller adds the file's name."""
    progress(_STAGE, 0, 2)
    elements = _parse(_decompressed(content))
    progress(_STAGE, 1, 2)
    if not (elements.positions or elements.ways):
        raise InputError("the map has no nodes or ways; check the area that was exported")
    data = MapData(
        node_tags=elements.node_tags,
        ways=list(elements.ways.values()),
        relations=list(elements.relations.values()),
        credit=CREDIT,
        radius_m=radius_m,
    )
    settled = settled_positions(elements)
    if len(settled):
        data.origin = centre or heart_of(elements, settled)
        settled_xy = all_to_metres(data.origin, settled)
        _refuse_if_off_the_map(data.origin, settled_xy, elements, settled)
        lat_lon = np.array(list(elements.positions.values())) / UNITS_PER_DEGREE
        xy = all_to_metres(data.origin, lat_lon)
        data.box = built_up_box(settled_xy, xy)
        xs, ys = xy.T.tolist()
        data.points = dict(zip(elements.positions, zip(xs, ys, strict=True), strict=True))
    progress(_STAGE, 2, 2)
    return data


def _decompressed(content: bytes) -> bytes:
    for magic, name, decompress in _COMPRESSIONS:
        if content.startswith(magic):
            try:
                return decompress(content)
            except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
                raise InputError(
                    f"the {name} data is damaged or cut short; download it again"
                ) from error
    return content


def _parse(content: bytes) -> Elements:
    if b"OSMHeader" in content[:32]:
        return read_pbf(content)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # As a Windows shell redirects output: the XML declaration then names the wrong encoding.
        text = content.decode("utf-16", errors="replace")
        content = (text.partition("?>")[2] if text.startswith("<?xml") else text).encode()
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    if not content:
        raise InputError("the file is empty; download it again")
    if content.startswith(b"<"):
        return read_xml(content)
    if content.startswith(b"{"):
        return read_json(content)
    for magic, advice in _MISTAKES:
        if content.startswith(magic):
            raise InputError(advice)
    raise InputError(
        "not a map; use OpenStreetMap data (PBF, XML or Overpass JSON, plain or compressed) "
        "or a baked city"
    )


def _refuse_if_off_the_map(
    centre: tuple[float, float], settled_xy: Floats, elements: Elements, settled: Floats
) -> None:
    away_m = distances(settled_xy, np.zeros(2)).min()
    if away_m > _FARTHEST_CENTRE_M:
        lat, lon = heart_of(elements, settled)
        raise InputError(
            f"the centre (lat {centre[0]}, lon {centre[1]}) is {away_m / 1000:.0f} km from the "
            f"nearest street on this map; the map's own centre is lat {lat:.5f}, lon {lon:.5f}"
        )
