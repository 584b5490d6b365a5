"""Soaks a slice. Exit 0 if every invariant held and memory stayed flat, 1 if not, 2 for bad input.

With --checkpoint it saves itself every simulated minute, and carries on from there if run again.
"""

import argparse
import gc
import sys
from pathlib import Path

import attrs

import vw
from soak import tour
from soak.invariants import Invariants, ambient_vehicles
from vw.slices.loading import complete_registry
from vw.slices.values import parse_setting
from vw_runtime.core.files import replacing
from vw_runtime.core.tuning import Tuning

WARMING_MINUTES = 10
MOST_GROWTH = 0.05
_MOST_SHOWN = 20
# The journal's ring would otherwise still be filling when memory is first read.
_TUNING = {"journal.keep_records": 5000}


def resident_mb() -> float:
    """0 where the system does not tell."""
    gc.collect()
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmRSS")), 0.0)


@attrs.frozen
class Plan:
    """In minutes. Demand lasts for `minutes`, and the player stands for the last `stand` of them.
    The roads must then empty within `drain`, unless that is 0."""

    minutes: int
    stand: int = 0
    drain: int = 0


def soak(
    sim: vw.Simulation, plan: Plan, checkpoint: Path | None = None, keep_going: bool = False
) -> list[str]:
    """Run to the end of the plan, or until a minute breaks something. Returns what.

    Nothing is saved after a breach, so a resumed soak meets it again."""
    invariants = Invariants(sim)
    first_minute, warm_mb = sim.frame // (60 * sim.world.clock.hz), 0.0
    for minute in range(first_minute + 1, plan.minutes + plan.drain + 1):
        _run_minute(sim, plan, minute, invariants)
        memory_mb, changes = resident_mb(), invariants.observer.changes
        vehicles = ambient_vehicles(sim)
        told = f"{changes:,} came or went, {vehicles:,} vehicles, {memory_mb:.0f} MB"
        print(f"minute {minute}: {told}", file=sys.stderr)
        warm_mb = memory_mb if minute - first_minute <= WARMING_MINUTES else warm_mb
        if memory_mb > warm_mb * (1 + MOST_GROWTH):
            invariants.broken.append(f"memory grew from {warm_mb:.0f} MB to {memory_mb:.0f} MB")
        if vehicles and minute - plan.minutes == plan.drain > 0:
            invariants.broken.append(f"not drained: {vehicles:,} vehicles are left")
        if invariants.broken and not keep_going:
            break
        if checkpoint and not invariants.broken:
            with replacing(checkpoint) as scratch:
                scratch.write_bytes(sim.snapshot())
        if minute > plan.minutes and not vehicles:
            break
    print(invariants.summary(), file=sys.stderr)
    return invariants.broken


def _run_minute(sim: vw.Simulation, plan: Plan, minute: int, invariants: Invariants) -> None:
    toured = max(plan.minutes - plan.stand, 0)
    if minute == toured + 1:
        tour.stand(sim)
    if minute == plan.minutes + 1:
        sim.do("set_traffic", demand=0)
    while sim.frame < minute * 60 * sim.world.clock.hz:
        if minute <= toured:
            tour.direct(sim)
        sim.step()
        invariants.check()


def _minutes(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of minutes")
    return int(word)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/dev.py soak", description=__doc__)
    parser.add_argument("slice", nargs="?", default="rush-hour")
    parser.add_argument("--map", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=_minutes, default=60, help="of demand")
    parser.add_argument("--stand", type=_minutes, default=0, help="stand for the last N of them")
    parser.add_argument(
        "--drain", type=_minutes, default=0, help="then stop demand; fail unless empty in N minutes"
    )
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--keep-going", action="store_true", help="run on after a bad minute")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="tune")
    options = parser.parse_args(words)
    try:
        if options.checkpoint and options.checkpoint.exists():
            sim = vw.Simulation.restore(options.checkpoint.read_bytes())
        else:
            defaults = Tuning(complete_registry())
            tuning = _TUNING | dict(parse_setting(each, defaults) for each in options.set)
            scene = vw.load_slice(options.slice, map=options.map, seed=options.seed, tuning=tuning)
            sim = vw.Simulation(scene)
        plan = Plan(options.minutes, options.stand, options.drain)
        broken = soak(sim, plan, options.checkpoint, options.keep_going)
    except (vw.InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    shown = broken if options.keep_going else broken[:_MOST_SHOWN]
    print("\n".join(shown) or f"every invariant held; digest {sim.digest()}")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
