"""Trains draw on the power where they are. Without it they brake to a stand, and wait."""

from population.transit.run import NO_BODY, Run
from population.transit.settings import TransitSettings
from vw_runtime import World, compared
from vw_runtime.city.transit.feed import Mode
from vw_runtime.fields.kinds import POWER
from vw_runtime.fields.system import Fields


def follow_power(world: World, run: Run, now: float) -> None:
    course, fields = run.course(world), world.get(Fields)
    if course.mode is not Mode.TRAIN or now < run.from_s:
        return
    along_m, least = run.along_m(world), world.get(TransitSettings).least_power
    x, y, _ = course.point_at(along_m)
    power = fields.at(world, POWER.name, x, y)
    told = {"line": course.line, "x": round(x), "y": round(y)}
    if power < least and not run.is_stalled:
        cause = fields.cause_at(world, POWER.name, x, y)
        told |= compared(power, least, "transit.least_power")
        run.record = world.journal.story("transit.stalled", run.name, "no_power", cause, **told)
        run.is_stalled, run.from_m, run.moved_s = True, along_m, now
    elif power >= least and run.is_stalled and not run.on_track:
        cause = fields.lifted_by.get(POWER.name) or run.record
        run.record = world.journal.story("transit.restarted", run.name, None, cause, **told)
        run.is_stalled = False
        if run.is_calling:
            run.to_s = max(run.to_s, now)
        elif run.row == NO_BODY:
            run.set_out(world, along_m, now)
