"""What OpenStreetMap's tags mean for a way: what it is, how wide, on which level, and for whom."""

import enum
import re

from vw_runtime.city.mapdata import Tags
from vw_runtime.city.model import Surface

PAVEMENT_WIDTH_M = 2.5
_LANE_M = 3.0
_FOOT_M = 0.3048
_HIGHEST_LEVEL = 5

# Carriageway widths, for when neither width nor lanes are tagged.
_STREET_WIDTHS_M = {
    "motorway": 14.0,
    "trunk": 9.0,
    "primary": 9.0,
    "secondary": 8.0,
    "tertiary": 7.0,
    "unclassified": 5.5,
    "residential": 6.0,
    "road": 6.0,
    "busway": 6.0,
}
_QUIET_STREETS = ("residential", "unclassified")
_SHARED_WIDTHS_M = {"service": 4.0, "living_street": 5.0, "track": 3.0}
_PATH_WIDTHS_M = {
    "pedestrian": 6.0,
    "footway": 2.5,
    "path": 2.0,
    "trail": 2.0,
    "cycleway": 2.5,
    "bridleway": 2.0,
    "steps": 2.0,
    "platform": 2.5,
    "corridor": 2.5,
    "elevator": 2.0,
}
_RAILS = ("rail", "light_rail", "tram", "subway", "narrow_gauge", "funicular")
_BARRIERS = ("fence", "wall", "hedge", "retaining_wall", "city_wall", "guard_rail", "handrail")
_WATERWAY_WIDTHS_M = {"river": 12.0, "canal": 8.0, "stream": 2.0, "ditch": 1.0, "drain": 1.0}
_WELCOME = ("yes", "designated", "permissive", "destination", "official")
_KEPT = re.compile(
    r"name|ref|highway|footway|service|oneway|lanes(:(forward|backward))?|turn:lanes.*|maxspeed"
    r"|junction|access|foot|vehicle|motor_vehicle|motorcar|bus|psv|bridge|tunnel|covered|lit"
    r"|surface|crossing|incline|railway|barrier|fence_type|waterway|water|natural|landuse|leisure"
    r"|place|amenity|shop|man_made|material|height|building(:levels|:material)?"
)
# Keys whose values are keywords. Names, references and measures stay as they were written.
_KEYWORDED = re.compile(
    r"highway|footway|cycleway|path|service|sidewalk(:(both|left|right))?|crossing|junction|oneway"
    r"|access|foot|motorroad|bridge|tunnel|covered|indoor|location|area|type|building|entrance"
    r"|railway|barrier|waterway|water|natural|landuse|leisure|man_made|place|amenity|shop|office"
    r"|tourism|historic"
)


class Role(enum.Enum):
    STREET = enum.auto()  # A carriageway; people keep to its pavements.
    WALKED = enum.auto()  # A path or a minor road, walked along its middle.
    OTHER = enum.auto()  # Rails, barriers, streams, and minor roads closed to walkers.


def is_set(tags: Tags, key: str) -> bool:
    return tags.get(key, "no") != "no"


def tidied(tags: Tags) -> Tags:
    """With stray capitals and spaces taken out of keywords: `Living Street` is `living_street`."""
    return {
        key: "_".join(value.lower().split()) if _KEYWORDED.fullmatch(key) else value
        for key, value in tags.items()
    }


def kept(tags: Tags) -> Tags:
    """The tags that the product uses."""
    return {key: value for key, value in tags.items() if _KEPT.fullmatch(key)}


def numbers(tags: Tags, key: str) -> list[float]:
    if key not in tags:
        return []
    return [float(text) for text in re.findall(r"(?<!\d)-?\d{1,6}(?:\.\d+)?", tags[key])]


def street_class(tags: Tags) -> str:
    return tags.get("highway", "").removesuffix("_link")


def surface_of(tags: Tags) -> Surface | None:
    """What a way is as a line, or None if it is no line that a city has."""
    highway = street_class(tags)
    if highway in _STREET_WIDTHS_M or highway in _SHARED_WIDTHS_M:
        return Surface.ROAD
    if highway == "steps":
        return Surface.STEPS
    if "platform" in (highway, tags.get("railway")):
        return Surface.PLATFORM
    if highway in _PATH_WIDTHS_M or tags.get("man_made") == "pier":
        uses = (tags.get("footway"), tags.get("cycleway"), tags.get("path"))
        if "crossing" in uses:
            return Surface.CROSSING
        return Surface.PAVEMENT if "sidewalk" in uses else Surface.FOOTWAY
    if tags.get("railway") in _RAILS:
        return Surface.RAIL
    if tags.get("barrier") in _BARRIERS or tags.get("natural") == "cliff":
        return Surface.BARRIER
    return Surface.WATER if tags.get("waterway") in _WATERWAY_WIDTHS_M else None


def role_of(tags: Tags, surface: Surface) -> Role:
    if surface in (Surface.RAIL, Surface.BARRIER, Surface.WATER):
        return Role.OTHER
    highway = street_class(tags)
    if highway in _STREET_WIDTHS_M:
        is_slow = highway in _QUIET_STREETS or not is_one_way(tags)
        bare = is_slow and _tagged_sides(tags) == ("no", "no")
        return Role.WALKED if bare and open_to_walkers(tags) else Role.STREET
    is_ramp = highway == "service" and level_of(tags) < 0 and tags.get("foot") not in _WELCOME
    return Role.WALKED if open_to_walkers(tags) and not is_ramp else Role.OTHER


def open_to_walkers(tags: Tags) -> bool:
    if "foot" in tags:
        return tags["foot"] not in ("no", "private", "use_sidepath")
    if street_class(tags) == "motorway" or is_set(tags, "motorroad"):
        return False
    return street_class(tags) in _STREET_WIDTHS_M or tags.get("access") not in ("no", "private")


def is_one_way(tags: Tags) -> bool:
    return is_set(tags, "oneway") or is_roundabout(tags) or tags.get("highway") == "motorway"


def is_roundabout(tags: Tags) -> bool:
    return tags.get("junction") in ("roundabout", "circular")


def is_indoors(tags: Tags) -> bool:
    """A tunnel is a public way, even where it is tagged as indoors."""
    is_inside = is_set(tags, "indoor") or tags.get("highway") == "corridor"
    return is_inside and tags.get("tunnel") != "yes"


def is_passage(tags: Tags) -> bool:
    return tags.get("tunnel") in ("building_passage", "passage") or is_set(tags, "covered")


def is_area(tags: Tags) -> bool:
    """Whether a closed way stands for the ground that it encloses, and not for a loop."""
    if "highway" in tags and tags["highway"] not in ("platform", "elevator"):
        return is_set(tags, "area")
    enclosing = tags.get("railway") == "platform" or tags.get("man_made") == "pier"
    return (enclosing or "highway" in tags) and tags.get("area") != "no"


def tagged_layer(tags: Tags) -> int:
    """The layer, or else the storey nearest to the ground."""
    return int(min(numbers(tags, "layer") or numbers(tags, "level"), key=abs, default=0.0))


def layer_of(tags: Tags) -> int:
    return max(-_HIGHEST_LEVEL, min(_HIGHEST_LEVEL, tagged_layer(tags)))


def level_of(tags: Tags) -> int:
    """The level that the tags make certain. A layer alone only orders things that cross."""
    if is_set(tags, "bridge"):
        return max(1, layer_of(tags))
    tunnel = is_set(tags, "tunnel") and tags["tunnel"] not in ("building_passage", "passage")
    below = max(numbers(tags, "level"), default=0.0) <= -1
    if tunnel or below or tags.get("location") == "underground":
        return min(-1, layer_of(tags))
    return 0


def width_m(tags: Tags, surface: Surface) -> float:
    """The tagged width if it is believable, or else a usual one."""
    highway = street_class(tags)
    if surface == Surface.ROAD:
        return _tagged_width_m(tags, 2.5, 30.0) or _carriageway_m(tags, highway)
    if surface == Surface.WATER:
        return _tagged_width_m(tags, 0.5, 200.0) or _WATERWAY_WIDTHS_M[tags["waterway"]]
    if surface == Surface.RAIL:
        return 2.5
    if surface == Surface.BARRIER:
        return _tagged_width_m(tags, 0.1, 5.0) or 0.25
    return max(1.0, _tagged_width_m(tags, 0.3, 30.0) or _PATH_WIDTHS_M.get(highway, 2.5))


def _tagged_width_m(tags: Tags, least_m: float, most_m: float) -> float | None:
    if "width" not in tags:
        return None
    values = numbers({"width": tags["width"].replace(",", ".")}, "width")
    in_feet = "'" in tags["width"] or "ft" in tags["width"]
    width = values[0] * (_FOOT_M if in_feet else 1.0) if values else 0.0
    return width if least_m <= width <= most_m else None


def _carriageway_m(tags: Tags, highway: str) -> float:
    if highway in _SHARED_WIDTHS_M:
        return _SHARED_WIDTHS_M[highway]
    lanes = max(numbers(tags, "lanes"), default=0.0)
    if 1 <= lanes <= 10:
        return max(4.0, lanes * _LANE_M)
    usual = _STREET_WIDTHS_M[highway]
    return max(4.0, usual * 0.625) if is_one_way(tags) else usual


def paved_sides(tags: Tags) -> tuple[bool, bool]:
    """Whether a street may have pavements that are not drawn, on its left and on its right."""
    is_fast_tunnel = level_of(tags) < 0 and street_class(tags) in ("trunk", "primary")
    usually = open_to_walkers(tags) and not (is_fast_tunnel and is_one_way(tags))
    left, right = (side == "yes" or (usually and not side) for side in _tagged_sides(tags))
    return left, right


def _tagged_sides(tags: Tags) -> tuple[str, str]:
    """For the left and the right: yes, no, separate, or nothing if the tags do not say."""
    left, right = {
        "both": ("yes", "yes"),
        "yes": ("yes", "yes"),
        "left": ("yes", "no"),
        "right": ("no", "yes"),
        "no": ("no", "no"),
        "none": ("no", "no"),
        "separate": ("separate", "separate"),
    }.get(tags.get("sidewalk:both", tags.get("sidewalk", "")), ("", ""))
    return tags.get("sidewalk:left", left), tags.get("sidewalk:right", right)
