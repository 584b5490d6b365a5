"""`vw bake`."""

from pathlib import Path

import attrs

from vw.cli.exits import tell
from vw.cli.lines import print_json
from vw.cli.picturing import picture_path, save_picture
from vw.cli.reporting import reporting
from vw.outputs import output_path
from vw.picture import Scene
from vw.slices.model import TOWN
from vw.wording import printable
from vw_runtime import InputError
from vw_runtime.city.limits import WIDEST_CITY_M
from vw_runtime.city.loading import load_map, load_town
from vw_runtime.city.model import City
from vw_runtime.city.projection import is_on_earth
from vw_runtime.city.roads.model import SIDES
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.core.files import replacing

_WELL_CONNECTED = 0.8


@attrs.frozen
class Recipe:
    map: str
    centre: str | None
    radius_m: float | None
    seed: int
    drive_on: str | None


def bake(
    recipe: Recipe,
    output: Path | None,
    picture: Path | None,
    mesh: bool,
    lanes: bool,
    as_json: bool,
) -> None:
    inputs = [] if recipe.map == TOWN else [Path(recipe.map)]
    city_file = output and output_path(output, inputs)
    picture_file = picture and picture_path(picture, inputs)
    if city_file and city_file == picture_file:
        raise InputError(f"{output}: -o and --picture name the same file; give each its own")
    if mesh and not picture_file:
        raise InputError("--mesh draws the navmesh in a picture; add --picture FILE")
    if lanes and not picture_file:
        raise InputError("--lanes draws the lane graph in a picture; add --picture FILE")
    if recipe.drive_on not in (None, *SIDES):
        raise InputError(f"--drive-on: write left or right, not {recipe.drive_on!r}")
    if recipe.radius_m is not None and not 1 <= recipe.radius_m <= WIDEST_CITY_M / 2:
        raise InputError(
            f"--radius: must be from 1 to {WIDEST_CITY_M / 2:g} metres, not {recipe.radius_m:g}"
        )
    city = _load(recipe)
    if city.report.connected_share < _WELL_CONNECTED:
        tell(
            f"warning: only {city.report.connected_share:.0%} of the paths are in one piece; if "
            "the map was filtered, export it again with every highway=* way, footways included "
            "(--picture FILE shows the pieces)"
        )
    if city_file:
        with replacing(city_file) as scratch:
            scratch.write_bytes(city_to_bytes(city))
    if picture_file:
        save_picture(
            picture_file, city, _scene(printable(Path(recipe.map).name), city, mesh, lanes)
        )
    if as_json:
        about = {"map": printable(recipe.map), "origin": city.origin, "bounds": city.bounds}
        about["drive_on"] = city.drive_on
        paths = {"output": output, "picture": picture}
        written = {key: path and printable(str(path)) for key, path in paths.items()}
        print_json({**about, "credit": city.credit, **attrs.asdict(city.report), **written})
    else:
        written_lines = [f"wrote {path}" for path in (output, picture) if path]
        print("\n".join(map(printable, [*_report(recipe.map, city), *written_lines])))


def _scene(caption: str, city: City, mesh: bool, lanes: bool) -> Scene:
    if not mesh:
        return Scene(caption=caption, show_graph=not lanes, show_lanes=lanes)
    from vw_runtime.navigation.overlay import Mesher, Overlay

    return Scene(caption=caption, show_lanes=lanes, mesh=Mesher(city, PERSON, {}).mesh(Overlay()))


def _load(recipe: Recipe) -> City:
    with reporting() as progress:
        if recipe.map != TOWN:
            centre = _centre(recipe.centre) if recipe.centre is not None else None
            return load_map(
                Path(recipe.map),
                centre=centre,
                radius_m=recipe.radius_m,
                drive_on=recipe.drive_on,
                progress=progress,
            )
        if recipe.centre is not None:
            raise InputError("--centre needs a map file; the generated town has its own")
        if abs(recipe.seed) >= 1 << 63:
            raise InputError(f"--seed: must be a whole number of up to 63 bits, not {recipe.seed}")
        return load_town(
            recipe.seed, radius_m=recipe.radius_m, drive_on=recipe.drive_on, progress=progress
        )


def _centre(text: str) -> tuple[float, float]:
    try:
        lat, lon = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--centre: write LAT,LON, as in 60.169,24.940, not {text!r}") from None
    if not is_on_earth(lat, lon):
        raise InputError(f"--centre: {text} is not on Earth; LAT is within ±90 and LON within ±180")
    return lat, lon


def _report(name: str, city: City) -> list[str]:
    report, (west, south, east, north) = city.report, city.bounds
    around = " around lat {:.5f}, lon {:.5f}".format(*city.origin) if city.origin else ""
    lines = [
        f"{name}: {east - west:,.0f} m by {north - south:,.0f} m{around}",
        f"{report.graph_length_m / 1000:,.1f} km to walk, {report.connected_share:.1%} connected",
        f"{report.walkable_m2 / 1e4:,.1f} ha of navmesh, "
        f"{report.walkable_connected_share:.1%} in one piece",
        f"{report.road_length_m / 1000:,.1f} km to drive, on the {city.drive_on}, "
        f"{report.road_connected_share:.1%} connected",
    ]
    sections = {"found": report.found, "skipped": report.skipped, "unreachable": report.unreachable}
    for title, counts in sections.items():
        lines += [title] if counts else []
        lines += [f"{count:9,} {what}" for what, count in sorted(counts.items())]
    lines += ["longest islands"] if report.longest_islands else []
    lines += [f"{i.length_m:7,.0f} m at [{i.x:.0f}, {i.y:.0f}]" for i in report.longest_islands]
    return lines + ([city.credit] if city.credit else [])
