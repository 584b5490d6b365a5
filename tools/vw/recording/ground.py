"""The state of the ground at a moment of a recording, read from its story."""

from typing import TYPE_CHECKING

from vw.recording.reader import Recording
from vw_runtime.city.model import City
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.core.records import Query

if TYPE_CHECKING:
    from vw_runtime.navigation.mesh import Mesh


def changes_at(recording: Recording, time: float) -> Changes:
    def numbers(event: str, field: str) -> set[int]:
        return {record.fields[field] for record in recording.story(Query(event, to_time=time))}

    demolished = numbers("building.demolished", "building")
    breached = numbers("barrier.demolished", "line")
    interiors = numbers("interior.opened", "building") - demolished
    return Changes(*(tuple(sorted(each)) for each in (demolished, breached, interiors)))


def mesh_at(recording: Recording, city: City, time: float) -> "Mesh":
    # Imported late: these load the compiler, which other readers of a recording do without.
    from vw_runtime.navigation.overlay import Mesher, Obstacle, Overlay

    changes, locks = changes_at(recording, time), dict[int, int]()
    for event, step in (("door.locked", 1), ("door.unlocked", -1)):
        for record in recording.story(Query(event, to_time=time)):
            locks[record.fields["door"]] = locks.get(record.fields["door"], 0) + step
    placed = recording.story(Query("obstacle.placed", to_time=time))
    obstacles = [Obstacle(**record.fields) for record in placed]
    overlay = Overlay(
        changes.demolished,
        changes.breached,
        changes.interiors,
        tuple(sorted(door for door, count in locks.items() if count)),
        tuple(each for each in obstacles if each.until_frame / recording.hz > time),
    )
    return Mesher(city, PERSON, {}).mesh(overlay)
