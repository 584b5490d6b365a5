"""The control point: everything about one player that the population may depend on."""

import enum

import attrs

from vw_runtime import World
from vw_runtime.city.sight import building_at
from vw_runtime.core.maths import direction
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.ground import Ground


class Depth(enum.Enum):
    OUTDOORS = "outdoors"
    SHALLOW = "shallow"  # In a building, or one level underground.
    DEEP = "deep"


@attrs.frozen
class ControlPoint:
    player: str
    centre: tuple[float, float]
    conversion_centre: tuple[float, float]
    facing: tuple[float, float]  # A unit vector.
    fov: float
    depth: Depth = Depth.OUTDOORS
    velocity: tuple[float, float] = (0.0, 0.0)
    vehicle: str = "none"
    faded: bool = False
    opening_for_s: float | None = None  # Since a start or teleport, while opening mode lasts.

    @property
    def in_vehicle(self) -> bool:
        return self.vehicle != "none"

    @property
    def half_fov_tangent(self) -> float:
        cosine, sine = direction(self.fov / 2.0)
        return sine / cosine if cosine > 0.0 else float("inf")


def control_points(
    world: World, conversion_centre: tuple[float, float] | None, opening_s: float
) -> list[ControlPoint]:
    """One for each player who is present: position from the body, facing from the camera."""
    bodies, points = world.get(Bodies), []
    cells = bodies.cells
    for rig in world.get(Cameras).rigs:
        row = bodies.row_of.get(rig.name)
        if row is None:
            continue
        centre, speed = (cells.x[row], cells.y[row]), cells.speed[row]
        since_cut_s = (world.frame - rig.cut_frame) * world.dt
        point = ControlPoint(
            player=rig.name,
            centre=centre,
            conversion_centre=conversion_centre or centre,
            facing=direction(rig.facing),
            fov=rig.fov,
            depth=_depth(world, centre, cells.level[row]),
            velocity=(cells.facing_x[row] * speed, cells.facing_y[row] * speed),
            vehicle="car" if cells.riding[row] and rig.vehicle == "none" else rig.vehicle,
            faded=rig.is_faded(world.frame),
            opening_for_s=since_cut_s if since_cut_s < opening_s else None,
        )
        points.append(point)
    return points


def _depth(world: World, centre: tuple[float, float], level: int) -> Depth:
    if level < -1:
        return Depth.DEEP
    if level < 0 or building_at(world.get(Ground).sight, *centre) >= 0:
        return Depth.SHALLOW
    return Depth.OUTDOORS
