"""Tells a guard's brain what their rung calls for, as an event like any other."""

from ai.alert import ladder
from ai.alert.conduct import ALL_CLEAR, DISTURBANCE, ENEMY
from ai.alert.ladder import AlertSettings, Level
from ai.alert.wariness import Post, Wariness
from ai.events import Event, ignore
from ai.intelligence import Mind
from ai.perception.system import deliver
from vw_runtime import World
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.entities.people import Activity, Worth, ped_of
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.motion.bodies import Bodies


def _called_for(wary: Wariness) -> tuple[StimulusKind, int | None]:
    """The event for their brain, and its cause."""
    if wary.level is Level.HOSTILE:
        return ENEMY, wary.changed
    if wary.level and wary.searched is None:
        return DISTURBANCE, wary.record if wary.evidence_frame > wary.since_frame else wary.changed
    return ALL_CLEAR, wary.searched or wary.changed


def hand_over(world: World, row: int, wary: Wariness) -> None:
    """Offer the rung's event to their brain, again and again until a task takes it up."""
    bodies, ped, (called_for, cause) = world.get(Bodies), ped_of(world, row), _called_for(wary)
    cells, kind = bodies.cells, world.tuning.all(StimulusKind)[called_for.name]
    if cells.condition[row]:
        return
    thinks = ped is not None and isinstance(ped.brain, Mind)
    if called_for is ALL_CLEAR:
        wary.duty_frame = FOR_EVER
        if not thinks and cells.worth[row] == Worth.ENGAGED:
            cells.worth[row] = Worth.ORDINARY
        if wary.post is None or wary.returning:
            return
    else:
        wary.duty_frame = world.frame + world.clock.frames_in(world.get(AlertSettings).remind_s)
        if wary.post is None and cells.activity[row] == Activity.STAND:
            wary.post = Post(bodies.position(row), (cells.facing_x[row], cells.facing_y[row]))
    expires = world.frame + world.clock.frames_in(kind.expires_s)
    intensity = wary.suspicion / ladder.FULL
    event = Event(kind.name, wary.place, kind.priority, expires, intensity, world.frame, cause)
    if thinks and not cells.riding[row]:
        deliver(world, row, event)
        return
    if wary.since_frame == world.frame:
        ignore(world, bodies.names[row], event, "no_response" if cells.riding[row] else "no_brain")
    if called_for is not ALL_CLEAR and not cells.riding[row]:
        # This asks the LOD manager for a brain.
        cells.worth[row], wary.duty_frame = Worth.ENGAGED, world.frame + 1
