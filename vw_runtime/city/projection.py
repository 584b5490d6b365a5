"""Between latitude and longitude, and metres east and north of a city's origin.

The projection is azimuthal equidistant on WGS 84. pyproj is loaded only when it is first needed.
"""

import functools
from typing import TYPE_CHECKING

import numpy as np

from vw_runtime.city.model import Floats, on_grid

if TYPE_CHECKING:
    import pyproj


def is_on_earth(lat: float, lon: float) -> bool:
    return -90 <= lat <= 90 and -180 <= lon <= 180


def to_metres(origin: tuple[float, float], lat: float, lon: float) -> tuple[float, float]:
    """x and y on the 1/64 m grid."""
    x, y = all_to_metres(origin, np.array([(lat, lon)]))[0].tolist()
    return x, y


def all_to_metres(origin: tuple[float, float], lat_lon: Floats) -> Floats:
    xs, ys = _projection(*origin)(lat_lon[:, 1].tolist(), lat_lon[:, 0].tolist())
    return on_grid(np.column_stack([xs, ys]))


def to_degrees(origin: tuple[float, float], x: float, y: float) -> tuple[float, float]:
    """Latitude and longitude, to nine places."""
    lon, lat = _projection(*origin)(x, y, inverse=True)
    return round(lat, 9), round(lon, 9)


@functools.lru_cache(maxsize=8)
def _projection(lat: float, lon: float) -> "pyproj.Proj":
    import pyproj

    return pyproj.Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")
