"""Tiles that are built while a world runs, kept by recipe.

A recording holds the ones that its run used and puts them back here, so that a replay has the same
tiles whatever its version of GEOS.
"""

from vw_runtime.city.model import City, Tiles
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.format import PERSON, Key, Profile, tiles_from_bytes, tiles_to_bytes


def known_tiles(city: City) -> dict[str, bytes]:
    """By recipe. Get it by `city.derived(known_tiles)`."""
    return {}


def whole_city(city: City, profile: Profile, used: dict[str, bytes]) -> Tiles:
    """Notes in `used` what a replay would need."""
    if profile == PERSON and city.tiles is not None:
        return city.tiles
    known, recipe = city.derived(known_tiles), repr(profile)
    if recipe not in known:
        from vw_runtime.city.tiles.building import build_tiles

        known[recipe] = tiles_to_bytes(build_tiles(city, profile))
    return tiles_from_bytes(used.setdefault(recipe, known[recipe]), recipe)


def changed_tile(
    city: City, profile: Profile, key: Key, changes: Changes, used: dict[str, bytes]
) -> Tiles:
    known, recipe = city.derived(known_tiles), f"{profile!r} {key} {changes!r}"
    if recipe not in known:
        from vw_runtime.city.tiles.building import rebuild_tile

        known[recipe] = tiles_to_bytes(rebuild_tile(city, profile, key, changes))
    return tiles_from_bytes(used.setdefault(recipe, known[recipe]), recipe)
