"""Moves one person up or down the ladder, and does what each move sets off."""

from typing import Any

from ai.alert import ladder
from ai.alert.conduct import conduct_of
from ai.alert.duty import hand_over
from ai.alert.ladder import AlertSettings, Level
from ai.alert.lookout import Lookouts, standing_row
from ai.alert.wariness import Evidence, Wariness
from ai.alert.word import call_allies, shout
from ai.allegiance import faction_alert_of
from ai.perception.senses import senses_of
from ai.places import place_fields
from vw_runtime import World, compared
from vw_runtime.entities.harm import Harm
from vw_runtime.motion.bodies import Bodies


def _quiet_s(world: World, wary: Wariness) -> float:
    return (world.frame - wary.contact_frame) / world.clock.hz


def _can_fight(world: World, wary: Wariness) -> bool:
    """It takes a target, and a recent sign of them. The unarmed never have one."""
    standing = standing_row(world.get(Bodies), wary.target) is not None
    return standing and _quiet_s(world, wary) < world.get(AlertSettings).quiet_s


def climb(world: World, row: int, wary: Wariness) -> None:
    """Only `cool` ends combat."""
    if wary.level is Level.HOSTILE:
        return
    senses, settings = senses_of(world, row), world.get(AlertSettings)
    level = ladder.level_for(wary.suspicion, wary.level, senses.alert_at, settings)
    if level is Level.HOSTILE and not _can_fight(world, wary):
        level = Level.ALERT
    if level > wary.level:
        numbers = _against(world, row, wary, level)
        _move(world, row, wary, level, wary.cause, wary.record, numbers)
    elif level < wary.level and not wary.investigating:
        floor = ladder.floor_of(wary.level, senses.alert_at, settings)
        key = f"{_threshold_key(senses.name, wary.level)} alert.margin suspicion.decay"
        _move(world, row, wary, level, "calmed", wary.changed, compared(wary.suspicion, floor, key))


def cool(world: World, row: int, wary: Wariness) -> None:
    bodies, settings, target = world.get(Bodies), world.get(AlertSettings), wary.target
    if _can_fight(world, wary):
        return
    casualty, cause = world.get(Harm).down.get(target or ""), wary.changed
    if casualty is not None and standing_row(bodies, target) is None:
        reason, cause, numbers = "target_down", casualty.record, {}
        world.get(Lookouts).suspects.pop(casualty.name, None)
    elif _quiet_s(world, wary) >= settings.quiet_s:
        reason = "quiet"
        numbers = compared(_quiet_s(world, wary), settings.quiet_s, "alert.quiet_s")
    else:
        return
    _leave_combat(world, row, wary, reason, cause, numbers)


def black_out(world: World, row: int, wary: Wariness, cause: int) -> None:
    """A knock-out settles a quarrel, or two guards would fell each other for ever."""
    if wary.level is Level.HOSTILE:
        _leave_combat(world, row, wary, "went_down", cause, {})
    wary.target = None


def _leave_combat(
    world: World, row: int, wary: Wariness, reason: str, cause: int | None, numbers: dict[str, Any]
) -> None:
    bodies, settings, target = world.get(Bodies), world.get(AlertSettings), wary.target
    alert_at = senses_of(world, row).alert_at
    wary.suspicion = max(min(wary.suspicion, settings.hostile_at - settings.margin), alert_at)
    left = world.journal.story(
        "combat.left", bodies.names[row], reason, cause, target=target, **numbers
    )
    _move(world, row, wary, Level.ALERT, reason, left, {})


def _threshold_key(senses: str, level: Level) -> str:
    return f"senses.{senses}.alert_at" if level is Level.ALERT else f"alert.{level.word}_at"


def _against(world: World, row: int, wary: Wariness, level: Level) -> dict[str, Any]:
    senses = senses_of(world, row)
    limit = ladder.threshold(level, senses.alert_at, world.get(AlertSettings))
    return compared(wary.suspicion, limit, _threshold_key(senses.name, level))


def _move(
    world: World,
    row: int,
    wary: Wariness,
    level: Level,
    reason: str,
    cause: int | None,
    numbers: dict[str, Any],
) -> None:
    name, was = world.get(Bodies).names[row], wary.level
    fields = {"to": level.word, "was": was.word, **place_fields(wary.place), **numbers}
    fields |= {"target": wary.target} if wary.target else {}
    if level > was and (alert := faction_alert_of(world, row)):
        fields["faction_alert"] = round(alert, 2)
    wary.changed = world.journal.story("alert.changed", name, reason, cause, **fields)
    wary.level, wary.since_frame = level, world.frame
    show(world, row, wary)
    if not wary.armed:
        return
    if level is Level.HOSTILE:
        entered = world.journal.story(
            "combat.entered", name, reason, wary.changed, target=wary.target
        )
        call_allies(world, row, wary, entered)
    if was < Level.ALERT <= level and reason == "sight" and conduct_of(world, row).shouts:
        shout(world, row, 1.0, wary.place, wary.changed)
    if level is Level.IDLE:
        wary.target, wary.duty_frame = None, world.frame
    elif was is Level.HOSTILE:
        wary.duty_frame = world.frame + 1  # Once the fight, which outranks it, has ended.
    elif reason != "calmed" and not (wary.investigating and level < Level.HOSTILE):
        wary.duty_frame = world.frame
    if world.frame >= wary.duty_frame:
        hand_over(world, row, wary)


def tell_kept(world: World, row: int, wary: Wariness, evidence: Evidence, added: float) -> None:
    numbers: dict[str, Any] = {}
    if wary.level is Level.HOSTILE:
        reason = "already_hostile"
    elif world.get(Bodies).cells.condition[row]:
        reason = "is_down"
    else:
        numbers = _against(world, row, wary, Level(wary.level + 1))
        reason = "below_threshold" if numbers["value"] < numbers["limit"] else "no_target"
    fields = {"level": wary.level.word, "added": round(added, 2), **numbers}
    world.journal.story(
        "alert.kept", world.get(Bodies).names[row], reason, evidence.record, **fields
    )


def show(world: World, row: int, wary: Wariness) -> None:
    cells = world.get(Bodies).cells
    cells.suspicion[row], cells.alert[row] = wary.suspicion, wary.level
