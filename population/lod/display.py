"""How the tiers show themselves: their rings, their head counts, and why someone is in theirs."""

from collections.abc import Iterator

import numpy as np

from population.lod.settings import LodSettings
from vw_runtime import Chart, Inspector, Overlay, Shape, World
from vw_runtime.city.model import City
from vw_runtime.core.display import StoryRow
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.motion.driving.fleet import Fleet

_RANKED = {"kind": ("ped", "vehicle")}


def _players(world: World) -> list[str]:
    return [rig.name for rig in world.get(Cameras).rigs if rig.name in world.get(Bodies).row_of]


def _rings(world: World) -> Iterator[Shape]:
    settings = world.get(LodSettings)
    for player in _players(world):
        for tier, radius_m in (("near", settings.near_radius_m), ("mid", settings.mid_radius_m)):
            label = f"{tier} {radius_m:g} m"
            yield Shape("circle", tier, [(0, 0)], radius_m, label=label, follows=player)


def _head_counts(world: World) -> dict[str, float]:
    rows = world.get(Bodies).rows
    on_foot = (rows["kind"] == PED) & (rows["riding"] == 0)
    counts = np.bincount(rows["tier"][on_foot], minlength=len(TIERS))
    heads = dict(zip(TIERS, counts.tolist(), strict=True))
    if len(world.get(City).roads.roads):
        heads["vehicles"] = len(world.get(Fleet).row_of)
    return heads


def _budgets(world: World) -> dict[str, float]:
    settings, players = world.get(LodSettings), max(1, len(_players(world)))
    budgets = settings.near_budget, settings.mid_budget, settings.far_budget
    return {tier: players * budget for tier, budget in zip(TIERS, budgets, strict=True)}


DISPLAY = (
    Overlay(
        "tiers",
        "How far from each player someone may be near, or mid.",
        {"near": "blue", "mid": "green"},
        _rings,
        shown=True,
    ),
    Inspector(
        "level of detail",
        story=(
            StoryRow("entity.spawned", "tier", "far", where=_RANKED),
            StoryRow("entity.spawned", "because", "just spawned", where=_RANKED),
            StoryRow("lod.changed", "tier", "{tier}"),
            StoryRow("lod.changed", "because", "{reason}, at {distance_m} m"),
        ),
    ),
    Chart("head count", "people", _head_counts, _budgets),
)
