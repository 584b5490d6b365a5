"""What an episode runs on: a slice, a map, a frame rate and a size of crowd."""

import random
from collections.abc import Sequence
from pathlib import Path

import attrs

import vw

SLICES = tuple(sorted(file.stem for file in (Path(vw.__file__).parent / "bundled").glob("*.toml")))
_FOR_ANY_MAP = ("street", "rush-hour", "gunshot")  # They name no place of the town.
_ON_A_MAP = 0.3
_RATES_HZ = (10, 15, 15, 30, 30, 30, 60)
_THROTTLES = (0.05, 0.1, 0.3, 0.3, 1.0)
_HOURS = (3, 8, 12, 17, 23)
_TIGHT_BUDGETS = {
    "lod.near_budget": 4,
    "lod.mid_budget": 12,
    "lod.vehicle_near_budget": 2,
    "lod.vehicle_mid_budget": 4,
    "pool.size": 2,
}


@attrs.frozen
class Load:
    slice: str
    map: Path | None = None


def draw_load(seed: int, slices: Sequence[str], maps: Sequence[Path]) -> Load:
    """With `slices` and `maps` both given, every load is on a map."""
    dice = random.Random(f"load {seed}")
    if maps and (slices or dice.random() < _ON_A_MAP):
        return Load(dice.choice(slices or _FOR_ANY_MAP), dice.choice(maps))
    return Load(dice.choice(slices or (*SLICES, *_FOR_ANY_MAP)))


def scene_for(load: Load, seed: int) -> vw.Slice:
    dice = random.Random(f"scene {seed}")
    tuning: dict[str, object] = {
        "world.hz": dice.choice(_RATES_HZ),
        "population.hardware_throttle": dice.choice(_THROTTLES),
        "journal.keep_records": 2000,
    }
    if dice.random() < 0.2:
        tuning |= _TIGHT_BUDGETS
    scene = vw.load_slice(load.slice, map=load.map, seed=seed, tuning=tuning)
    if dice.random() < 0.3:
        return attrs.evolve(scene, start=scene.start.replace(hour=dice.choice(_HOURS)))
    return scene
