"""Soaks a slice. Exit 0 if every invariant held and memory stayed flat, 1 if not, 2 for bad input.

With --checkpoint it saves itself every simulated minute, and carries on from there if run again.
"""

import argparse
import gc
import sys
from pathlib import Path

import vw
from soak import tour
from soak.invariants import Invariants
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


def soak(
    sim: vw.Simulation, minutes: int, checkpoint: Path | None = None, keep_going: bool = False
) -> list[str]:
    """Run until the simulation is `minutes` old, or a minute breaks something. Returns what.

    Nothing is saved after a breach, so a resumed soak meets it again."""
    invariants, frames = Invariants(sim), 60 * sim.world.clock.hz
    first_minute, warm_mb = sim.frame // frames, 0.0
    for minute in range(first_minute + 1, minutes + 1):
        while sim.frame < minute * frames:
            tour.direct(sim)
            sim.step()
            invariants.check()
        memory_mb, changes = resident_mb(), invariants.observer.changes
        print(f"minute {minute}: {changes:,} came or went, {memory_mb:.0f} MB", file=sys.stderr)
        warm_mb = memory_mb if minute - first_minute <= WARMING_MINUTES else warm_mb
        if memory_mb > warm_mb * (1 + MOST_GROWTH):
            invariants.broken.append(f"memory grew from {warm_mb:.0f} MB to {memory_mb:.0f} MB")
        if invariants.broken and not keep_going:
            break
        if checkpoint and not invariants.broken:
            with replacing(checkpoint) as scratch:
                scratch.write_bytes(sim.snapshot())
    print(invariants.summary(), file=sys.stderr)
    return invariants.broken


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/dev.py soak", description=__doc__)
    parser.add_argument("slice", nargs="?", default="rush-hour")
    parser.add_argument("--map", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=int, default=60)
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
        broken = soak(sim, options.minutes, options.checkpoint, options.keep_going)
    except (vw.InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    shown = broken if options.keep_going else broken[:_MOST_SHOWN]
    print("\n".join(shown) or f"every invariant held; digest {sim.digest()}")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
