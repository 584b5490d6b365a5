"""`vw picture`."""

from collections import deque
from collections.abc import Mapping
from pathlib import Path

import attrs

from vw.cli.lines import print_json
from vw.outputs import output_path
from vw.picture import Cone, Figure, Ring, Scene, Trail, draw_scene
from vw.recording.ground import changes_at, mesh_at
from vw.recording.moments import Moment, Pose, moment_at
from vw.recording.reader import Recording
from vw.wording import printable
from vw_runtime import InputError, Record
from vw_runtime.city.model import City
from vw_runtime.core.files import replacing
from vw_runtime.core.records import Query

_AFTER_STIMULUS_S = 4.0
_STIMULUS_SHOWN_S = 10.0
_TRAIL_S = 4.0
_RADIUS_M = 120.0
_CONE_RANGE_M = 80.0
_FORMATS = (".png", ".jpg", ".jpeg", ".webp")


def picture(
    path: Path, output: Path, at: float | None, radius: float | None, mesh: bool, as_json: bool
) -> None:
    target = picture_path(output, [path])
    with Recording(path) as recording:
        end_s = recording.seconds
        if at is not None and not 0 <= at <= end_s:
            raise InputError(f"{path}: --at must be from 0 to {end_s:g} seconds, not {at:g}")
        stimuli = deque(recording.story(Query("stimulus.raised", to_time=at)), maxlen=1)
        if at is None:
            at = min(stimuli[0].time + _AFTER_STIMULUS_S, end_s) if stimuli else end_s
        moment = moment_at(recording, at, _TRAIL_S)
        recent = [record for record in stimuli if record.time >= at - _STIMULUS_SHOWN_S]
        scene = _scene(recording, moment, recent)
        city = recording.city()
        shown = mesh_at(recording, city, at) if mesh else None
        scene = attrs.evolve(scene, changes=changes_at(recording, at), mesh=shown)
    centre = (moment.cameras[0]["x"], moment.cameras[0]["y"]) if moment.cameras else city.start
    if radius is None and city.sketched:
        save_picture(target, city, scene)
    else:
        save_picture(target, city, scene, centre, _RADIUS_M if radius is None else radius)
    if as_json:
        print_json(
            {"picture": printable(str(output)), "time": moment.time, "people": len(scene.people)}
        )
    else:
        print(printable(f"{output}: {scene.caption}"))


def picture_path(output: Path, inputs: list[Path]) -> Path:
    target = output_path(output, inputs)
    if target.suffix.lower() not in _FORMATS:
        raise InputError(f"{output}: end a picture's name with one of {', '.join(_FORMATS)}")
    return target


def save_picture(
    target: Path,
    city: City,
    scene: Scene,
    centre: tuple[float, float] | None = None,
    radius_m: float | None = None,
) -> None:
    image = draw_scene(city, scene, centre=centre, radius_m=radius_m)
    with replacing(target) as scratch:
        image.convert("RGB").save(scratch)


def _scene(recording: Recording, moment: Moment, stimuli: list[Record]) -> Scene:
    actors = {actor.get("name") for actor in recording.document.get("actor", ())}
    groups = [(pose, _group(pose, actors)) for pose in moment.poses if not _is_prop(pose)]
    fleeing = sum(group == "fleeing" for _, group in groups)
    people = sum(group != "animal" for _, group in groups)
    caption = f"{Path(recording.name).stem} at {moment.time:.1f} s: {people:,} people"
    return Scene(
        caption=caption + (f", {fleeing:,} fleeing" if fleeing else ""),
        people=[
            Figure(
                p.x, p.y, p.heading, group, p.name if p.name in actors or group == "player" else ""
            )
            for p, group in groups
        ],
        props=[
            Figure(p.x, p.y, p.heading, p.words["representation"])
            for p in moment.poses
            if _is_prop(p)
        ],
        cones=[
            Cone(camera["x"], camera["y"], camera["facing"], camera["fov"], _CONE_RANGE_M)
            for camera in moment.cameras
            if not camera["faded"]
        ],
        rings=[ring for record in stimuli if (ring := _ring(record, recording.tuning))],
        trails=[Trail(pose.trail, group) for pose, group in groups if len(set(pose.trail)) > 1],
    )


def _is_prop(pose: Pose) -> bool:
    return pose.words["kind"] == "prop"


def _group(pose: Pose, actors: set[str]) -> str:
    if pose.words["kind"] != "ped":
        return pose.words["kind"]
    if pose.words["activity"].startswith("flee"):
        return "fleeing"
    return "actor" if pose.name in actors else pose.words["tier"]


def _ring(stimulus: Record, tuning: Mapping[str, float]) -> Ring | None:
    try:
        kind, x, y = (stimulus.fields[name] for name in ("stimulus", "x", "y"))
        radius_m = tuning["panic.base_radius_m"] * tuning[f"stimulus.{kind}.radius_factor"]
    except KeyError:  # Another simulation version had other fields or keys.
        return None
    return Ring(x, y, radius_m, f"{kind} at {stimulus.time:.1f} s")
