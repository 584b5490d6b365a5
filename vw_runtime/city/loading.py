"""The one way in to a city: from a map file, the generated town or a sketch.

Bakes are cached by content. The geometry and map libraries are imported only when there is
something to bake, so that a warm start does not pay for them.
"""

import difflib
import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import attrs
import xxhash

from vw_runtime.city import limits
from vw_runtime.city.cache import cached, digest_of
from vw_runtime.city.model import City
from vw_runtime.city.projection import is_on_earth
from vw_runtime.city.roads.model import SIDES
from vw_runtime.city.storage import MAGIC, city_from_bytes, city_to_bytes
from vw_runtime.core.errors import InputError
from vw_runtime.core.progress import Progress, silently


def load_map(
    path: Path,
    *,
    centre: tuple[float, float] | None = None,
    radius_m: float | None = None,
    drive_on: str | None = None,
    progress: Progress = silently,
) -> City:
    """An OpenStreetMap file or a baked city, told apart by content. `centre` is (lat, lon)."""
    content = _read(path)
    _check_side(drive_on)
    if content.startswith(MAGIC):
        return _as_baked(city_from_bytes(content, str(path)), path, centre, radius_m, drive_on)
    radius_m, centre = _checked_radius(radius_m), _checked_centre(centre)

    def build() -> City:
        from vw_runtime.city.bake import bake
        from vw_runtime.city.osm import read_map
        from vw_runtime.city.tiles.building import with_tiles

        try:
            data = read_map(content, centre, radius_m, progress)
            city = bake(attrs.evolve(data, drive_on=drive_on), progress)
            return with_tiles(city, progress)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    return _cached(
        f"map {xxhash.xxh3_128_hexdigest(content)} {centre} {radius_m} {drive_on}", build
    )


def load_town(
    seed: int,
    *,
    radius_m: float | None = None,
    drive_on: str | None = None,
    progress: Progress = silently,
) -> City:
    _check_side(drive_on)
    radius_m = _checked_radius(radius_m)

    def build() -> City:
        from vw_runtime.city.bake import bake
        from vw_runtime.city.tiles.building import with_tiles
        from vw_runtime.city.town import generate_town

        city = bake(
            attrs.evolve(generate_town(seed), radius_m=radius_m, drive_on=drive_on), progress
        )
        return with_tiles(city, progress)

    return _cached(f"town {seed} {radius_m} {drive_on}", build)


def load_sketch(
    walkable: str | None, buildings: Sequence[str], doors: Sequence[Sequence[float]] = ()
) -> City:
    return _sketch(walkable, tuple(buildings), tuple((x, y) for x, y in doors))


@functools.lru_cache(maxsize=16)
def _sketch(
    walkable: str | None, buildings: tuple[str, ...], doors: tuple[tuple[float, float], ...]
) -> City:
    from vw_runtime.city.sketch import sketch_city

    return sketch_city(walkable, buildings, doors)


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a map file in it")
    try:
        if (size := path.stat().st_size) > limits.MOST_MAP_BYTES:
            raise InputError(
                f"{path}: it takes {size >> 20:,} MiB, and a map may take "
                f"{limits.MOST_MAP_BYTES >> 20:,}; {limits.CUT_IT_DOWN}"
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; {_nearest_file(path)}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error


def _nearest_file(path: Path) -> str:
    try:
        names = {each.name.casefold(): each.name for each in sorted(path.parent.iterdir())}
    except OSError:
        return f"there is no folder {path.parent} to look in"
    close = difflib.get_close_matches(path.name.casefold(), names, n=1, cutoff=0.5)
    if close:
        return f"did you mean {names[close[0]]!r}?"
    return f"nothing in {path.parent.resolve()} has a name like it"


def _checked_radius(radius_m: float | None) -> float | None:
    most_m = limits.WIDEST_CITY_M / 2
    if radius_m is not None and not 1 <= radius_m <= most_m:
        raise InputError(f"radius_m must be from 1 to {most_m:g} metres, not {radius_m}")
    return None if radius_m is None else float(radius_m)


def _check_side(drive_on: str | None) -> None:
    if drive_on is not None and drive_on not in SIDES:
        raise InputError(f"drive_on must be 'left' or 'right', not {drive_on!r}")


def _checked_centre(centre: tuple[float, float] | None) -> tuple[float, float] | None:
    if centre is None:
        return None
    lat, lon = centre
    if not is_on_earth(lat, lon):
        raise InputError(
            f"centre (lat {lat}, lon {lon}) is not on Earth; lat is within ±90 and lon within ±180"
        )
    return float(lat), float(lon)


def _as_baked(
    city: City,
    path: Path,
    centre: tuple[float, float] | None,
    radius_m: float | None,
    drive_on: str | None,
) -> City:
    if drive_on not in (None, city.drive_on):
        raise InputError(
            f"{path}: this city was baked to drive on the {city.drive_on}; "
            f"leave out drive_on, or bake it again with `vw bake MAP --drive-on {drive_on}`"
        )
    if radius_m is not None or (centre is not None and tuple(centre) != city.origin):
        raise InputError(
            f"{path}: a baked city keeps the centre and crop that it was baked with; "
            "leave out centre and radius_m, or use the map that it was baked from"
        )
    return city


def _cached(recipe: str, build: Callable[[], City]) -> City:
    return cached("cities", f"{_sources_hash()} {recipe}", build, city_to_bytes, city_from_bytes)


@functools.cache
def _sources_hash() -> str:
    """Of all the code that a bake depends on."""
    package = Path(__file__).parent
    shared = [package.parent / "core" / name for name in ("draws.py", "maths.py")]
    own = [path for path in package.rglob("*.py") if path.parent != package / "transit"]
    return digest_of([*sorted(own), *shared])
