"""How guards show themselves: rung, last known place, round, and restricted areas."""

from collections.abc import Iterator

from ai.alert.lookout import Lookouts
from ai.alert.wariness import Suspicions, Wariness
from ai.tasks.guarding import Round, Rounds
from vw_runtime import Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies

_HERE = ((0.0, 0.0),)
_RING_M = 1.2


def _wary(world: World) -> dict[str, Wariness]:
    row_of, wary = world.get(Bodies).row_of, world.get(Suspicions).of
    return {name: each for name, each in wary.items() if name in row_of}


def _rounds(world: World) -> dict[str, Round]:
    bodies = world.get(Bodies)
    return {
        name: each
        for name, each in world.get(Rounds).of.items()
        if name in bodies.row_of and bodies.cells.routine[bodies.row_of[name]] == Activity.PATROL
    }


def _draw(world: World) -> Iterator[Shape]:
    bodies = world.get(Bodies)
    for area in world.get(Lookouts).areas:
        yield Shape("circle", "restricted", [(area.at.x, area.at.y)], area.radius_m)
    for each in _rounds(world).values():
        yield Shape("line", "round", [(at.x, at.y) for at in (*each.stops, each.stops[0])])
    for name, wary in _wary(world).items():
        if wary.armed and wary.level:
            style, at = wary.level.word, bodies.position(bodies.row_of[name])
            yield Shape("circle", style, _HERE, _RING_M, follows=name)
            yield Shape("line", style, [(at.x, at.y), (wary.place.x, wary.place.y)])
            yield Shape("cross", style, [(wary.place.x, wary.place.y)])


def _rows(world: World) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for name, wary in _wary(world).items():
        rows[name] = {"suspicion": f"{wary.suspicion:.0f}"}
        if wary.level:
            rows[name]["last known place"] = f"[{wary.place.x:.0f}, {wary.place.y:.0f}]"
        if wary.target:
            rows[name]["target"] = wary.target
    for name, each in _rounds(world).items():
        rows.setdefault(name, {})["round"] = f"stop {each.next + 1} of {len(each.stops)} is next"
    return rows


DISPLAY = (
    Overlay(
        "guards",
        "Each wary guard's rung and last known place; rounds, restricted areas, calls and shouts.",
        {
            "curious": "yellow",
            "alert": "orange",
            "hostile": "red",
            "round": "blue",
            "restricted": "purple",
            "word": "sky",
        },
        _draw,
        every_s=0.5,
        shown=True,
        marks=(
            Mark("reinforcements.called", "cross", "word", label="{entity} calls"),
            Mark("warning.shouted", "circle", "word", radius=("alert.shout_radius_m",)),
        ),
    ),
    Inspector("alert", _rows, story=(StoryRow("alert.changed", "level", "{to} ({reason})"),)),
)
