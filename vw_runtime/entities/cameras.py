"""Each player's camera. It is an input to the simulation: what is in view shapes who exists."""

import attrs

from vw_runtime.core.commands import RefusalError
from vw_runtime.core.entity import System
from vw_runtime.core.maths import clamp, heading, turn_between
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.people import row_named
from vw_runtime.motion.bodies import Bodies


@attrs.frozen
class CameraSettings(Settings):
    registered_as = "camera"

    turn_degrees_per_s: float = setting(90.0, "How fast it swings round behind a walking player.")
    fade_s: float = setting(0.03, "How long it stays faded out after a start or a cut.", low=0.001)
    cut_beyond_m: float = setting(40.0, "A teleport longer than this is a cut, and fades out.")


@attrs.define(eq=False)
class Rig:
    """One camera's state. It outlives its player, and then stays where they were."""

    name: str
    x: float
    y: float
    facing: float
    fov: float
    follows_heading: bool = True
    vehicle: str = "none"
    held_faded: bool = False  # By the host.
    cut_frame: int = 0  # The first frame after the latest start or long teleport.
    faded_until: int = 0
    opens_from: int = 0  # The frame from which its player may open another building's inside.
    refused_until: int = 0  # Until this frame, a refusal of `place` is not told again.

    def is_faded(self, frame: int) -> bool:
        return self.held_faded or frame < self.faded_until

    def cut(self, world: World, first_frame: int) -> None:
        self.cut_frame = first_frame
        self.faded_until = first_frame + world.clock.frames_in(world.get(CameraSettings).fade_s)


@attrs.define(eq=False)
class Cameras(System):
    rigs: list[Rig] = attrs.Factory(list)

    def control(self, world: World) -> None:
        # Cameras turn here, before the population looks, and never later in the frame.
        bodies = world.get(Bodies)
        most = world.get(CameraSettings).turn_degrees_per_s * world.dt
        for rig in self.rigs:
            row = bodies.row_of.get(rig.name)
            if row is not None and rig.follows_heading and bodies.cells.speed[row] > 0.0:
                wanted = heading(bodies.cells.facing_x[row], bodies.cells.facing_y[row])
                turn = clamp(turn_between(rig.facing, wanted), -most, most)
                rig.facing = (rig.facing + turn) % 360.0

    def post_physics(self, world: World) -> None:
        bodies = world.get(Bodies)
        for rig in self.rigs:
            if (row := bodies.row_of.get(rig.name)) is not None:
                rig.x, rig.y = bodies.cells.x[row], bodies.cells.y[row]

    def of(self, name: str) -> Rig | None:
        return next((rig for rig in self.rigs if rig.name == name), None)


def target_row(world: World, target: str | None) -> int:
    """The row of a command's target; the first player's if it names none."""
    if target is not None:
        return row_named(world, target)
    row_of = world.get(Bodies).row_of
    for rig in world.get(Cameras).rigs:
        if rig.name in row_of:
            return row_of[rig.name]
    raise RefusalError("nobody_there", "no player is present; name a target")
