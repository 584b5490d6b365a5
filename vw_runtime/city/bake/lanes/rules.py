"""What OpenStreetMap's tags mean to a driver."""

import attrs

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.runs import Run
from vw_runtime.city.bake.tags import Role
from vw_runtime.city.mapdata import Tags

TERTIARY = 2
# Each class's rank, and its limit in km/h if none is tagged. Any other road is a service road.
_CLASSES = {
    "motorway": (6, 110),
    "trunk": (5, 70),
    "primary": (4, 50),
    "secondary": (3, 50),
    "tertiary": (TERTIARY, 50),
    "busway": (TERTIARY, 50),
    "unclassified": (1, 40),
    "residential": (1, 30),
    "road": (1, 30),
}
_SERVICE = (0, 20)
_SLIP_ROAD_KMH = 60
_MILE_KM = 1.609344
_ZONES_KMH = {
    "walk": 7,
    "living_street": 15,
    "urban": 50,
    "nsl_restricted": 30 * _MILE_KM,
    "rural": 90,
    "nsl_single": 60 * _MILE_KM,
    "nsl_dual": 70 * _MILE_KM,
    "motorway": 120,
    "none": 130,
}
_LIMIT_KEYS = ("maxspeed", "maxspeed:type", "zone:maxspeed", "source:maxspeed", "zone:traffic")
_OPEN = ("yes", "designated", "permissive", "destination", "official", "unknown")
_MOST_LANES = 6


@attrs.frozen
class Kind:
    """What is the same all along a street. Pairs are toward its start, then toward its end."""

    lanes: tuple[int, int]
    limits_mps: tuple[float, float]
    rank: int
    is_slip: bool
    is_ring: bool
    buses_only: bool
    width_m: float = attrs.field(eq=False)
    name: str = attrs.field(eq=False)

    @property
    def is_one_way(self) -> bool:
        return 0 in self.lanes

    def turned(self) -> "Kind":
        return attrs.evolve(self, lanes=self.lanes[::-1], limits_mps=self.limits_mps[::-1])


def kind_of(run: Run, on_bus_route: bool) -> Kind | str:
    """How a road is driven, or why it is not."""
    tags = run.tags
    highway = meaning.street_class(tags)
    rank, usual_kmh = _CLASSES.get(highway, _SERVICE)
    barred = _why_no_cars(run, rank)
    for_buses = highway == "busway" or tags.get("bus", tags.get("psv")) in _OPEN
    if barred and not (on_bus_route or for_buses):
        return barred
    if tags.get("oneway") in ("reversible", "alternating"):
        return "roads whose direction changes"
    if is_slip := tags["highway"].endswith("_link"):
        usual_kmh = min(usual_kmh, _SLIP_ROAD_KMH)
    back, on = (_limit_kmh(tags, way) or usual_kmh for way in ("backward", "forward"))
    return Kind(
        lanes=_lanes(tags),
        limits_mps=(back / 3.6, on / 3.6),
        rank=rank,
        is_slip=is_slip,
        is_ring=meaning.is_roundabout(tags),
        buses_only=bool(barred),
        width_m=run.width_m,
        name=tags.get("name", tags.get("ref", "")),
    )


def _why_no_cars(run: Run, rank: int) -> str:
    keys = ("motorcar", "motor_vehicle", "vehicle", "access")
    access = next((run.tags[key] for key in keys if key in run.tags), "yes")
    if run.tags["highway"] == "busway" or access.split(";")[0].strip().lower() not in _OPEN:
        return "roads closed to cars"
    if not rank:
        return "service roads, tracks and living streets, for driving"
    if run.role == Role.WALKED and rank < TERTIARY:
        return "side streets with no pavement, for driving"
    return ""


def _lanes(tags: Tags) -> tuple[int, int]:
    total, back, on, shared = (
        int(max(0, min(meaning.numbers(tags, f"lanes{key}"), default=0)))
        for key in ("", ":backward", ":forward", ":both_ways")
    )
    is_motorway = tags["highway"] == "motorway"
    implied = is_motorway or meaning.is_roundabout(tags) or tags["highway"] == "motorway_link"
    one_way = tags.get("oneway", "yes" if implied else "no")
    if one_way in ("-1", "reverse"):
        return min(back or total or 1, _MOST_LANES), 0
    if one_way in ("yes", "true", "1"):
        return 0, min(on or total or 1 + is_motorway, _MOST_LANES)
    total -= shared
    back = back or (total - on if on else total // 2)
    on = on or total - back
    return max(1, min(back, _MOST_LANES)), max(1, min(on, _MOST_LANES))


def _limit_kmh(tags: Tags, way: str) -> float | None:
    for key in (f"maxspeed:{way}", *_LIMIT_KEYS):
        text = tags.get(key, "").lower()
        if values := meaning.numbers(tags, key):
            in_miles = "mph" in text or text.startswith(("gb:", "uk:", "us:"))
            kmh = values[0] * (_MILE_KM if in_miles else 1.0)
        else:
            kmh = _ZONES_KMH.get(text.rpartition(":")[2], 0)
        if 5 <= kmh <= 160:
            return kmh
    return None
