"""Word between people: calls for allies, shouted warnings and reports."""

import numpy as np

from ai.alert.conduct import conduct_of
from ai.alert.ladder import AlertSettings, Level, SuspicionSettings, warning
from ai.alert.lookout import guards_on_duty
from ai.alert.wariness import Evidence, Suspicions, Wariness
from ai.allegiance import are_allies
from ai.perception.hearing import hear
from ai.perception.nearby import gap_m
from ai.places import place_fields
from vw_runtime import World, compared
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.answers import Position


def call_allies(world: World, row: int, caller: Wariness, cause: int) -> None:
    """A call passes on when the target was last seen, so that old news cannot go round a ring."""
    bodies, settings, story = world.get(Bodies), world.get(AlertSettings), world.journal.story
    name, cells = bodies.names[row], bodies.cells
    if not (conduct := conduct_of(world, row)).calls_allies:
        key = f"conduct.{conduct.name}.calls_allies"
        story("reinforcements.withheld", name, "may_not_call", cause, key=key)
        return
    if world.frame < caller.may_call_from:
        since_s = settings.call_cooldown_s - (caller.may_call_from - world.frame) * world.dt
        numbers = compared(since_s, settings.call_cooldown_s, "alert.call_cooldown_s")
        story("reinforcements.withheld", name, "cooling_down", cause, **numbers)
        return
    caller.may_call_from = world.frame + world.clock.frames_in(settings.call_cooldown_s)
    fields = {"target": caller.target, **place_fields(caller.place)}
    called = story("reinforcements.called", name, None, cause, **fields)
    for ally in guards_on_duty(world):
        if ally == row or bodies.names[ally] == caller.target:
            continue
        away_m = gap_m(world, ally, row)
        numbers = compared(away_m, settings.call_radius_m, "alert.call_radius_m")
        if away_m > settings.call_radius_m:
            world.journal.trace(
                "word.missed", bodies.names[ally], "too_far", called, by=name, **numbers
            )
        elif not are_allies(world, row, ally):
            world.journal.trace("word.missed", bodies.names[ally], "not_an_ally", called, by=name)
        elif cells.alert[ally] >= caller.level or _is_being_called(world, ally):
            world.journal.trace("word.missed", bodies.names[ally], "no_news", called, by=name)
        else:
            told = story("word.received", bodies.names[ally], "call", called, by=name, **numbers)
            news = Evidence(
                0.0, "ally", caller.place, told, caller.target, caller.level, caller.contact_frame
            )
            frame = world.frame + world.clock.frames_in(settings.call_delay_s)
            world.get(Suspicions).add(bodies, ally, news, frame)


def _is_being_called(world: World, row: int) -> bool:
    name, due = world.get(Bodies).names[row], world.get(Suspicions).due.values()
    return any(
        who == name and news.at_least is Level.HOSTILE for each in due for who, _, news in each
    )


def shout(world: World, row: int, urgency: float, about: Position, cause: int | None) -> None:
    """Everyone who hears it grows wary of the place that it is about."""
    bodies, settings = world.get(Bodies), world.get(AlertSettings)
    name, at, rows = bodies.names[row], bodies.position(row), bodies.rows
    shouted = world.journal.story(
        "warning.shouted", name, None, cause, urgency=urgency, **place_fields(at)
    )
    amount, least = warning(urgency, world.get(SuspicionSettings), settings)
    reach_m = settings.shout_radius_m
    near = (np.abs(rows["x"] - at.x) <= reach_m) & (np.abs(rows["y"] - at.y) <= reach_m)
    if (watched := bodies.row_of.get(world.journal.watched or "")) is not None:
        near[watched] = True
    near[row] = False
    for other in np.flatnonzero(near & (rows["kind"] == PED) & (rows["condition"] == 0)).tolist():
        hearing, hearer = hear(world, other, at, reach_m), bodies.names[other]
        if hearing.heard and hearing.distance_m <= reach_m:
            told = world.journal.story(
                "word.received", hearer, "warning", shouted, by=name, **hearing.numbers
            )
            news = Evidence(amount, "ally", about, told, at_least=least)
            world.get(Suspicions).add(bodies, other, news, world.frame + 1)
        elif hearing.distance_m > reach_m:
            numbers = compared(hearing.distance_m, reach_m, "alert.shout_radius_m")
            world.journal.trace("word.missed", hearer, "too_far", shouted, by=name, **numbers)
        else:
            world.journal.trace(
                "word.missed", hearer, hearing.reason, shouted, by=name, **hearing.numbers
            )
