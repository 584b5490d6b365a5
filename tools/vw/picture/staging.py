"""Turns a moment of a run, and the overlays gathered for it, into a scene."""

from collections.abc import Container, Iterator, Sequence

import attrs

from vw.display.model import Layer
from vw.display.signs import signs_of
from vw.picture.draw import framed
from vw.picture.scene import Figure, Marks, Scene, Trail
from vw.recording.moments import Moment, Pose
from vw_runtime.city.model import City
from vw_runtime.core.display import Shape

_RADIUS_M = 120.0


def usual_view(
    city: City, moment: Moment, centre: tuple[float, float] | None, radius_m: float | None
) -> tuple[tuple[float, float], float]:
    """Unless they are given: the streets round the first player, or all of a sketch."""
    if radius_m is None and city.sketched:
        return framed(city, centre, None)
    players = ((pose.x, pose.y) for pose in moment.poses if pose.words["kind"] == "player")
    return centre or next(players, city.start), radius_m or _RADIUS_M


def scene_of(title: str, moment: Moment, named: Container[str]) -> Scene:
    """Players, and those in `named`, are labelled."""
    props = [pose for pose in moment.poses if pose.words["kind"] == "prop"]
    groups = [(pose, _group(pose, named)) for pose in moment.poses if pose.words["kind"] != "prop"]
    fleeing = sum(group == "fleeing" for _, group in groups)
    people = sum(group not in ("animal", "vehicle") for _, group in groups)
    caption = f"{title} at {moment.time:.1f} s: {people:,} {'person' if people == 1 else 'people'}"
    return Scene(
        caption=caption + (f", {fleeing:,} fleeing" if fleeing else ""),
        people=[_figure(pose, group, named) for pose, group in groups],
        props=[Figure(p.x, p.y, p.heading, p.words["representation"]) for p in props],
        trails=[Trail(pose.trail, group) for pose, group in groups if len(set(pose.trail)) > 1],
    )


def _figure(pose: Pose, group: str, named: Container[str]) -> Figure:
    label = pose.name if pose.name in named or group == "player" else ""
    size = pose.length_m, pose.width_m
    return Figure(pose.x, pose.y, pose.heading, group, label, *size, signs_of(pose.words))


def _group(pose: Pose, named: Container[str]) -> str:
    if pose.words["kind"] != "ped":
        return pose.words["kind"]
    if pose.words["activity"].startswith("flee"):
        return "fleeing"
    return "actor" if pose.name in named else pose.words["tier"]


def marks_of(layers: Sequence[Layer], moment: Moment, frame: int) -> list[Marks]:
    """The legend has every style that the layers ever use, so it holds still in an animation."""
    return [
        Marks(
            layer.name,
            layer.styles,
            {shown.shape.style: shown.shape.form for shown in reversed(layer.shapes)},
            list(_placed(layer, moment, frame)),
        )
        for layer in layers
    ]


def _placed(layer: Layer, moment: Moment, frame: int) -> Iterator[Shape]:
    poses = {pose.name: pose for pose in moment.poses}
    facings = {camera["name"]: camera["facing"] for camera in moment.cameras}
    for shape in (s.shape for s in layer.shapes if s.first_frame <= frame <= s.last_frame):
        if shape.follows is None:
            yield shape
        elif pose := poses.get(shape.follows):
            points = [(pose.x + x, pose.y + y) for x, y in shape.points]
            facing = shape.facing + facings.get(pose.name, 0.0)
            yield attrs.evolve(shape, points=points, facing=facing, follows=None)
