"""Gathers one prop's facts from the live world, and from what the host and scripts have said."""

import attrs

from population.conversion.settings import ConversionSettings
from population.conversion.verdict import Facts, Request
from vw_runtime import World
from vw_runtime.city.sight import is_clear
from vw_runtime.core.maths import heading, length, turn_between
from vw_runtime.entities.cameras import Cameras, Rig
from vw_runtime.entities.props import Props, Representation
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground

_ASSET_BLOCKERS = {"missing": "data_missing", "on_disk": "would_load", "loading": "not_in_memory"}


@attrs.define(eq=False)
class Circumstances:
    """What commands have said that is not about one prop."""

    assets: dict[str | int, str] = attrs.Factory(dict)  # By archetype or model; else loaded.
    views: dict[str, str] = attrs.Factory(dict)  # By player; else third person.
    spheres: dict[str, tuple[float, float, float]] = attrs.Factory(dict)  # x, y and radius.
    put_off: bool = False

    def in_sphere(self, at: Position) -> bool:
        return any(length(at.x - x, at.y - y) <= r for x, y, r in self.spheres.values())


def present_rigs(world: World) -> list[Rig]:
    row_of = world.get(Bodies).row_of
    return [rig for rig in world.get(Cameras).rigs if rig.name in row_of]


def gather(world: World, said: Circumstances, request: Request, site: int, real: int) -> Facts:
    """`real` is how many props are real, or about to be."""
    props = world.get(Props)
    representation = props.representation(site)
    if representation is Representation.NONE:
        return Facts(representation)
    condition, at, rigs = props.condition(request.prop), props.position(site), present_rigs(world)
    is_real = representation is Representation.REAL
    needed = "needed_by_script" in condition.flags or said.in_sphere(at)
    exempt = is_real or needed or request.by_script or condition.carrier is not None
    over_budget = not exempt and real >= world.get(ConversionSettings).most_real * len(rigs)
    live = {
        # Its last entity has yet to retire, or something else has its name.
        "changes_lifetime": not is_real and world.named(request.prop) is not None,
        "needed_by_script": needed,
        "carried": condition.carrier is not None,
        "temporary": "fragment" in condition.flags,
        "put_off": said.put_off or over_budget,
    }
    blockers = [reason for reason, holds in live.items() if holds]
    for asset in (request.archetype, request.model):
        if asset in said.assets:
            blockers.append(_ASSET_BLOCKERS[said.assets[asset]])
    if is_real:
        for rig in rigs:
            view = said.views.get(rig.name)
            blockers += _from_view(world, rig, view, at, condition.damage, is_first=rig is rigs[0])
    serial = props.rows["serial"][props.row_of[site]]
    return Facts(representation, serial not in (0, request.serial), condition.flags.union(blockers))


def _from_view(
    world: World, rig: Rig, view: str | None, at: Position, damage: float, *, is_first: bool
) -> list[str]:
    settings, away_m = world.get(ConversionSettings), length(at.x - rig.x, at.y - rig.y)
    reach_m = {"potentially_visible" if is_first else "near_other_player": settings.visible_m}
    if view is not None:
        reach_m["needed_by_view"] = settings.scope_m if view == "scope" else settings.first_person_m
    if damage > 0.0:
        reach_m["damaged_in_sight"] = settings.damaged_m
    blockers = [reason for reason, most_m in reach_m.items() if away_m <= most_m]
    if blockers and not _sees(world, rig, at):
        blockers = []
    if not is_first and away_m <= settings.real_m:
        blockers.append("near_other_player")
    return blockers


def _sees(world: World, rig: Rig, at: Position) -> bool:
    turn = turn_between(rig.facing, heading(at.x - rig.x, at.y - rig.y))
    if rig.is_faded(world.frame) or abs(turn) > rig.fov / 2.0:
        return False
    return is_clear(world.get(Ground).sight, rig.x, rig.y, at.x, at.y)
