"""How knowledge shows itself: what people look like, and whom each observer has in sight."""

from collections.abc import Iterator

from ai.allegiance import rows_of_the_cast
from ai.knowledge.observing.sightings import Observer
from ai.knowledge.observing.system import Observers
from ai.knowledge.signature import signature_of
from vw_runtime import Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.motion.bodies import Bodies


def _on_watch(world: World) -> dict[str, Observer]:
    row_of, posts = world.get(Bodies).row_of, world.get(Observers).posts
    return {name: each for name, each in posts.items() if each.on and name in row_of}


def _draw(world: World) -> Iterator[Shape]:
    bodies = world.get(Bodies)
    for name, observer in _on_watch(world).items():
        eye = bodies.position(bodies.row_of[name])
        for seen in (track.sighting for track in observer.tracks.values()):
            ends = [(eye.x, eye.y), (seen.at.x, seen.at.y)]
            yield Shape("line", "in sight", ends, strength=round(0.4 + 0.6 * seen.quality, 1))


def _observer_rows(world: World) -> dict[str, dict[str, str]]:
    rows = {}
    for name, observer in _on_watch(world).items():
        rows[name] = {"tells": f"the {observer.faction}, by {observer.channel}"}
        if observer.subject is not None:
            rows[name]["watches"] = observer.subject
        for number, track in enumerate(observer.tracks.values(), 1):
            seen = track.sighting
            looks = str(seen.description) or "a figure"
            fit = f", fit {seen.fit:.2f} to entry {seen.entry_id}" if seen.entry_id else ""
            who = f"{seen.subject}: " if seen.subject else ""
            rows[name][f"in sight {number}"] = f"{who}{looks} (quality {seen.quality:.1f}{fit})"
    return rows


def _looks(world: World, name: str) -> dict[str, str]:
    row = world.get(Bodies).row_of.get(name)
    return {} if row is None else {"traits": str(signature_of(world, row))}


def _looks_of_the_cast(world: World) -> dict[str, dict[str, str]]:
    """Only they can change."""
    names = world.get(Bodies).names
    return {names[row]: _looks(world, names[row]) for row in rows_of_the_cast(world)}


DISPLAY = (
    Overlay(
        "observers",
        "Whom each observer has in sight, where they lost them, bodies found and people halted.",
        {"in sight": "green", "lost": "grey", "evidence": "purple", "halted": "ink"},
        _draw,
        every_s=0.25,
        shown=True,
        marks=(
            Mark("observer.lost", "cross", "lost", where={"reason": ("out_of_sight",)}),
            Mark("evidence.found", "cross", "evidence", label="found by {entity}", stays_s=5),
            Mark("person.halted", "circle", "halted", radius=("contact.reach_m",)),
        ),
    ),
    Inspector("looks", _looks_of_the_cast, every_s=1.0, once=_looks),
    Inspector(
        "observer",
        _observer_rows,
        story=(
            StoryRow("evidence.found", "found", "{who}, {reason}"),
            StoryRow("person.halted", "last halted by", "{by}"),
        ),
    ),
)
