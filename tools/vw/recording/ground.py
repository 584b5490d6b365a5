"""The state of the ground at a moment of a recording, read from its story.

Records that another simulation version wrote with other fields are passed over.
"""

from typing import TYPE_CHECKING, Any

import attrs

from vw.recording.reader import Recording
from vw_runtime.city.model import City
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.core.records import Query

if TYPE_CHECKING:
    from vw_runtime.navigation.mesh import Mesh


def _told(recording: Recording, event: str, time: float, *names: str) -> list[tuple[Any, ...]]:
    """The named fields of each record of `event` up to `time`."""
    found = (record.fields for record in recording.story(Query(event, to_time=time)))
    return [tuple(each[name] for name in names) for each in found if each.keys() >= set(names)]


def changes_at(recording: Recording, time: float) -> Changes:
    def numbers(event: str, field: str) -> set[int]:
        return {number for (number,) in _told(recording, event, time, field)}

    demolished = numbers("building.demolished", "building")
    breached = numbers("barrier.demolished", "line")
    interiors = numbers("interior.opened", "building") - demolished
    return Changes(*(tuple(sorted(each)) for each in (demolished, breached, interiors)))


def mesh_at(recording: Recording, city: City, time: float) -> "Mesh":
    # Imported late: these load the compiler, which other readers of a recording do without.
    from vw_runtime.navigation.overlay import Mesher, Obstacle, Overlay

    changes, locks = changes_at(recording, time), dict[int, int]()
    for event, step in (("door.locked", 1), ("door.unlocked", -1)):
        for (door,) in _told(recording, event, time, "door"):
            locks[door] = locks.get(door, 0) + step
    placed = _told(recording, "obstacle.placed", time, *attrs.fields_dict(Obstacle))
    obstacles = [Obstacle(*values) for values in placed]
    overlay = Overlay(
        changes.demolished,
        changes.breached,
        changes.interiors,
        tuple(sorted(door for door, count in locks.items() if count)),
        tuple(each for each in obstacles if each.until_frame / recording.hz > time),
    )
    return Mesher(city, PERSON, {}).mesh(overlay)
