"""A town's bones: the river, the railway, the main roads and the sites of its landmarks.

Every town follows one scheme (an old core inside a ring road, the river to its south, the stadium
between the two stations), bent by its own smooth warp.
"""

import attrs
import shapely

from vw_runtime.city.town import network as grades
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.geometry import (
    Point,
    curve,
    distance,
    moved,
    nearest,
    offset,
    oval,
    rectangle,
    snap,
    spaced,
    tangent,
)
from vw_runtime.city.town.network import Grade, Line, Network
from vw_runtime.core.maths import clamp, direction

EDGE_M = 620.0
STADIUM_M = (104.0, 80.0)  # Half its length and half its width.
CONCOURSE_M = 30.0
ROUNDABOUT_M = 21.0
_FORECOURT_M = 52.0  # From the rails to where the streets meet in front of a station.
_QUAY_M = 31.0
_STADIUM_SITE = (388.0, 55.0)


@attrs.frozen
class Station:
    name: str
    track: list[Point]  # Heading south; the town is on the right.
    forecourt: Point
    site: shapely.Polygon


@attrs.frozen
class Plan:
    network: Network
    river: Line
    railway: Line
    quays: list[Line]
    stations: list[Station]
    stadium: Point
    stadium_axis: Point
    concourse: list[Point]
    roundabout: Point
    square: list[Point]
    park: list[Point]
    districts: list[list[Point]]  # All the other faces of the network.


@attrs.frozen
class _Surveyor:
    """Puts the scheme's points on this town's ground."""

    network: Network
    phases: list[float]

    def at(self, x: float, y: float) -> Point:
        a, b, c, d = self.phases
        east = 30 * direction(a + y * 0.4)[1] + 16 * direction(b + x * 0.35 + y * 0.5)[1]
        north = 30 * direction(c + x * 0.4)[1] + 16 * direction(d + y * 0.35 - x * 0.5)[1]
        # The square and the stadium need their room, and what leaves the map must reach its edge.
        give = clamp(distance((x, y), (0, 0)) / 260, 0, 1)
        give *= clamp((distance((x, y), _STADIUM_SITE) - 170) / 260, 0, 1)
        return snap((x + east * give * (abs(x) < EDGE_M), y + north * give * (abs(y) < EDGE_M)))

    def line(self, grade: Grade, name: str, *guides: Point | tuple[Line, float, float]) -> Line:
        """A guide is a point of the scheme, or the nearest point to one on an existing line."""
        points = [
            self.at(*guide) if len(guide) == 2 else guide[0].near(self.at(guide[1], guide[2]))
            for guide in guides
        ]
        return self.network.add(grade, name, curve(points))

    def route(self, grade: Grade, name: str, start: Point, via: Point, end: Point) -> Line:
        """A line between two points on the ground, by way of a point of the scheme."""
        return self.network.add(grade, name, curve([start, self.at(*via), end]))


def lay_out(dice: Dice) -> Plan:
    network = Network()
    survey = _Surveyor(network, [dice.between(0, 360) for _ in range(4)])
    river, railway = _river_and_railway(survey)
    ring = _ring_road(survey)
    market, west_road, north_road, mill_lane = _radial_roads(survey, ring)
    _old_town(survey, market, ring, west_road.points[-1], dice)
    axis = direction(dice.between(82, 98))
    concourse = oval(
        _STADIUM_SITE, axis, STADIUM_M[0] + CONCOURSE_M, STADIUM_M[1] + CONCOURSE_M, 64
    )
    stations = [
        _station("North Station", railway, survey.at(255, 475)),
        _station("South Station", railway, survey.at(385, -450)),
    ]
    stadium_way = _match_day_routes(survey, concourse, stations, market)
    north, south = (station.forecourt for station in stations)
    start = north_road.near(survey.at(-80, 440))
    survey.route(grades.SECONDARY, "Station Road", start, (80, 400), north)
    start = ring.near(survey.at(160, -375))
    survey.route(grades.SECONDARY, "Railway Street", start, (250, -425), south)
    quays = _quays(network, river, mill_lane, ring, stadium_way)
    faces = network.faces(_border(network))
    square, park = (_take(faces, point) for point in ((0.0, 0.0), survey.at(-330, 170)))
    _take(faces, _STADIUM_SITE)
    return Plan(
        network=network,
        river=river,
        railway=railway,
        quays=quays,
        stations=stations,
        stadium=_STADIUM_SITE,
        stadium_axis=axis,
        concourse=concourse,
        roundabout=north_road.points[-1],
        square=square,
        park=park,
        districts=faces,
    )


def _river_and_railway(survey: _Surveyor) -> tuple[Line, Line]:
    river = survey.line(
        grades.RIVER,
        "River Wend",
        *((-EDGE_M, -110), (-540, -110), (-400, -200), (-220, -275), (0, -185), (200, -215)),
        *((400, -290), (540, -255), (EDGE_M, -255)),
    )
    railway = survey.line(
        grades.RAILWAY,
        "Wend Valley Line",
        *((70, EDGE_M), (190, 515), (380, 410), (530, 280), (585, 50), (550, -180)),
        *((455, -385), (310, -515), (200, -EDGE_M)),
    )
    return river, railway


def _ring_road(survey: _Surveyor) -> Line:
    return survey.line(
        grades.SECONDARY,
        "The Ramparts",
        *((-20, -435), (120, -420), (205, -320), (205, -130), (220, 40), (145, 200), (-40, 260)),
        *((-225, 170), (-295, -20), (-285, -200), (-265, -350), (-160, -445), (-20, -435)),
    )


def _radial_roads(survey: _Surveyor, ring: Line) -> tuple[Line, Line, Line, Line]:
    line, edge = survey.line, EDGE_M
    north = line(grades.PRIMARY, "North Road", (-140, edge), (-60, 440), (ring, -40, 245))
    west = line(grades.PRIMARY, "West Road", (-edge, 150), (-470, 60), (ring, -280, 20))
    south = line(grades.PRIMARY, "South Road", (-90, -edge), (-40, -540), (ring, -20, -435))
    line(grades.PRIMARY, "East Road", (edge, 470), (470, 345), (290, 290), (ring, 135, 190))
    farm = line(grades.SECONDARY, "Harvest Road", (-edge, -540), (-400, -500), (ring, -230, -385))
    hill = line(grades.SECONDARY, "Beacon Hill", (-480, edge), (-370, 360), (ring, -190, 180))
    line(grades.TERTIARY, "Park Lane", (west, -465, 70), (-455, 230), (hill, -345, 350))
    line(grades.TERTIARY, "Orchard Road", (hill, -345, 350), (-230, 440), (north, -80, 440))
    mill = line(
        grades.TERTIARY,
        "Mill Lane",
        (west, -465, 70),
        (-440, -110),
        (-500, -300),
        (farm, -420, -490),
    )
    market = line(
        grades.TERTIARY,
        "Bridge Street",
        *((north, -40, 200), (-20, 160), (52, 85), (62, -60), (15, -140), (25, -290)),
        (south, -20, -400),
    )
    return market, west, north, mill


def _old_town(survey: _Surveyor, market: Line, ring: Line, west_gate: Point, dice: Dice) -> None:
    north_west = snap((dice.between(-54, -44), dice.between(42, 52)))
    south_west = snap((dice.between(-60, -48), dice.between(-50, -42)))
    corners = [market.near((50, 48)), north_west, south_west, market.near((52, -50))]
    sides = [spaced(corners[index : index + 2])[1:] for index in range(3)]
    survey.network.add(grades.PRECINCT, "", [corners[0], *sides[0], *sides[1], *sides[2]])
    survey.route(grades.PRECINCT, "High Street", south_west, (-170, -35), west_gate)
    survey.route(
        grades.LANE, "Church Walk", north_west, (-95, 125), ring.near(survey.at(-190, 180))
    )


def _station(name: str, railway: Line, near: Point) -> Station:
    index = nearest(railway.points, near)
    centre, axis = railway.points[index], tangent(railway.points, index)
    site = shapely.Polygon(rectangle(moved(centre, axis, 0.0, -28.0), axis, 112.0, 56.0))
    track = railway.points[index - 5 : index + 6]
    return Station(name, track, moved(centre, axis, 0.0, -_FORECOURT_M), site)


def _match_day_routes(
    survey: _Surveyor, concourse: list[Point], stations: list[Station], market: Line
) -> Line:
    survey.network.add(grades.PRECINCT, "", [*concourse, concourse[0]])
    north, south = (station.forecourt for station in stations)
    survey.route(grades.BOULEVARD, "Champions' Way", concourse[3], (305, 330), north)
    survey.route(grades.PRECINCT, "Eastgate", market.near((50, 48)), (170, 70), concourse[16])
    return survey.route(grades.BOULEVARD, "Stadium Way", concourse[32], (385, -230), south)


def _quays(network: Network, river: Line, first: Line, ring: Line, last: Line) -> list[Line]:
    """A road along each bank, which goes on beyond the ring road as a promenade."""
    quays = []
    for name, left_m in (("Merchants' Quay", _QUAY_M), ("Tanners' Quay", -_QUAY_M)):
        quay = network.add(grades.RESIDENTIAL, name, offset(river.points, left_m))
        start, bend, end = (
            max(index for index, point in enumerate(quay.points) if point in line.points)
            for line in (first, ring, last)
        )
        promenade = Line(grades.LANE, name, quay.points[bend : end + 1])
        quay.points = quay.points[start : bend + 1]
        network.lines.append(promenade)
        quays += [quay, promenade]
    return quays


def _border(network: Network) -> list[Point]:
    """The map's edge as a closed line, through the end of everything that leaves the map."""
    ends = [point for line in network.lines for point in line.points if EDGE_M in map(abs, point)]
    stops = [(x, y) for x in (-EDGE_M, EDGE_M) for y in (-EDGE_M, EDGE_M)] + ends
    stops.sort(key=lambda p: (0, p[0] + p[1]) if p[0] > p[1] else (1, -p[0] - p[1]))
    legs = zip(stops, [*stops[1:], stops[0]], strict=True)
    return [stops[0], *(point for leg in legs for point in spaced(leg)[1:])]


def _take(faces: list[list[Point]], inside: Point) -> list[Point]:
    holds = [shapely.Polygon(face).contains(shapely.Point(inside)) for face in faces]
    return faces.pop(holds.index(True))
