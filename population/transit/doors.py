"""Where a vehicle's own mesh meets the ground."""

from population.transit.run import Run
from population.transit.settings import TransitSettings
from vw_runtime import World
from vw_runtime.city.transit.feed import Mode
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.cabin_mesh import CabinMesh, Cell, Point, cabin_mesh
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap


def mesh_of(world: World, run: Run) -> CabinMesh:
    model = run.model(world)
    return cabin_mesh(model.length_m, model.width_m)


def open_doors(world: World, run: Run) -> list[Cell]:
    return mesh_of(world, run).doors_on(run.open_side)


def to_world(world: World, run: Run, point: Point) -> Position:
    cells, row, (ahead_m, left_m) = world.get(Fleet).cells, run.row, point
    east, north = cells.facing_x[row], cells.facing_y[row]
    x = cells.x[row] + ahead_m * east - left_m * north
    return Position(x, cells.y[row] + ahead_m * north + left_m * east, cells.level[row])


def to_cabin(world: World, run: Run, at: Position) -> Point:
    cells, row = world.get(Fleet).cells, run.row
    east, north = cells.facing_x[row], cells.facing_y[row]
    x, y = at.x - cells.x[row], at.y - cells.y[row]
    return x * east + y * north, y * east - x * north


def landings(world: World, run: Run, side: int) -> list[Position]:
    """The ground outside each door on one side, where there is any."""
    mesh, found = mesh_of(world, run), []
    step_m, ground = world.get(TransitSettings).step_m, world.get(Ground).mesh
    for doorway in mesh.doors_on(side):
        step = to_world(world, run, mesh.step_of(doorway))
        cell, x, y = snap(ground, step.x, step.y, step.level, step_m)
        landing = Position(float(x), float(y), step.level)
        if cell >= 0 and to_cabin(world, run, landing)[1] * side > mesh.outline.left_m:
            found.append(landing)
    return found


def side_to_open(world: World, run: Run) -> int:
    """A feed may put a station on either side of its track, so a train looks for the platform."""
    course = run.course(world)
    side = course.calls[min(run.call, len(course.calls) - 1)].side
    if course.mode is Mode.TRAIN and not landings(world, run, side):
        return -side
    return side
