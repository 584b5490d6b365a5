"""A day in one small square, with random interruptions: `python -m soak.square --hours 24`.

Exit 0 if no slot was shared or leaked and nobody was stuck in a task, and 1 if not.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import vw
from ai.life.deliberation import URGE
from soak.slots import SlotWarden
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime import Record
from vw_runtime.entities.people import ROUTINE_PRIORITY, ped_of
from vw_runtime.entities.props import Props
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import Bodies

_PEOPLE = 8
_LOOK_EVERY_S = 2
_CALM_S = 120  # After the last interruption, for frights to pass.
_BENCHES = ((-8, -6), (0, -8), (8, -6))
_OBJECTS = {"counter": (4, 4), "shelter": (-10, 2), "pub_door": (14, 0), "sight": (-3, 0)}
_SQUARE = {
    "walkable": "POLYGON ((-20 -15, 20 -15, 20 20, -20 20, -20 -15))",
    "buildings": ["POLYGON ((-10 12, 10 12, 10 18, -10 18, -10 12))"],
    "venues": [{"name": "Corner Cafe", "door": [0, 12], "kind": "cafe"}],
}
_TUNING = {
    "journal.keep_records": 5000,
    "life.scale": 5.0,
    "life.smokers": 0.5,
    "life.most_idle": 1.0,
    "life.between_s": 5.0,
    "lod.settle_s": 0.0,
}


class Square:
    """Half its people are actors who live freely. The rest are citizens, who can be downshifted."""

    def __init__(self, seed: int, hz: int = 30) -> None:
        tuning = _TUNING | {"world.hz": hz}
        document = {"duration": 1, "seed": seed, "city": _SQUARE, "tuning": tuning}
        document["population"] = {"ambient": False}
        self.sim = vw.Simulation(from_document(document, Source("square"), complete_registry()))
        self.warden, self.counts = SlotWarden(self.sim), Counter[str]()
        self._dice, self._cast, self._born = random.Random(seed), list[str](), 0
        self._benches: dict[tuple[int, int], str] = {}
        self.sim.journal.subscribe(self._hear)
        for kind, at in _OBJECTS.items():
            self.sim.do("add_object", kind=kind, at=at)

    def live(self, seconds: float, interrupt_every_s: float) -> Iterator[str]:
        """Yields each breach. At the end the urges are put to rest, and everything must be free."""
        sim = self.sim
        while sim.world.clock.time < seconds:
            self._restock()
            if self._cast and self._dice.random() < _LOOK_EVERY_S / interrupt_every_s:
                self._interrupt()
            yield from self._run(_LOOK_EVERY_S)
        for name in self._present():
            sim.do("live_freely", target=name, on=False)
        for _ in range(int(self.warden.longest_allowed_s + _CALM_S) // _LOOK_EVERY_S):
            yield from self._run(_LOOK_EVERY_S)
            if not any(self._loose_ends()):
                return
        yield from self._loose_ends()

    def _run(self, seconds: float) -> Iterator[str]:
        for _ in range(self.sim.world.clock.frames_in(seconds)):
            self.sim.step()
        for breach in self.warden.look():
            yield f"{self.sim.world.clock.time:.0f} s: {breach}"

    def _loose_ends(self) -> Iterator[str]:
        world = self.sim.world
        for slot, name in world.get(Reservations).holders.items():
            yield f"at the end: {name} still holds {slot}"
        for name in self._present():
            ped: Any = ped_of(world, world.get(Bodies).row_of[name])
            for slot in ped.brain.trees.slots:
                if slot.priority > ROUTINE_PRIORITY and slot.parent is None:
                    yield f"at the end: {name} is still at {slot.task_name}"

    def _present(self) -> list[str]:
        return [name for name in self._cast if name in self.sim.world.get(Bodies).row_of]

    def _restock(self) -> None:
        sim, props = self.sim, self.sim.world.get(Props)
        self._cast = self._present()
        for _ in range(_PEOPLE - len(self._cast)):
            self._born += 1
            self._cast.append(name := f"local{self._born}")
            personality = self._dice.choice(("ordinary", "timid", "curious", "stoic"))
            sim.do("add_actor", name=name, at=self._anywhere(), personality=personality)
            sim.do("live_freely", target=name)
            if self._born % 2:
                sim.do("release", target=name)
        added = len(props.added)
        for at in _BENCHES:
            if props.site_named(self._benches.get(at, "")) is None:
                added += 1
                self._benches[at] = f"prop-{added}"
                sim.do("add_object", kind="bench", at=at)

    def _anywhere(self) -> tuple[float, float]:
        return self._dice.uniform(-18, 18), self._dice.uniform(-13, 10)

    def _interrupt(self) -> None:
        dice, at = self._dice, self._anywhere()
        who, bench = dice.choice(self._cast), dice.choice(list(self._benches.values()))
        choices: list[tuple[str, dict[str, Any]]] = [
            ("gunshot", {"at": at}),
            ("remove", {"target": who}),
            ("remove", {"target": bench}),
            ("set_tier", {"target": who, "tier": dice.choice(("near", "mid", "far"))}),
            ("set_tier", {"target": who, "tier": "auto"}),
            ("teleport", {"target": who, "to": at}),
            ("knock_out", {"target": who, "seconds": 20}),
            ("convert_prop", {"target": bench, "action": dice.choice(("to_real", "to_dummy"))}),
            ("damage_prop", {"target": bench, "amount": 0.6}),
            ("place_obstacle", {"at": at, "radius_m": 2, "seconds": 60}),
            ("power_cut", {"at": at, "radius_m": 50, "seconds": 60}),
            ("set_weather", {"rain": dice.choice((0.0, 0.0, 1.0))}),
        ]
        command, arguments = dice.choice(choices)
        self.counts["interruptions"] += 1
        self.sim.do(command, **arguments)

    def _hear(self, record: Record) -> None:
        if record.event == "task.started" and record.reason == URGE:
            self.counts[record.fields["task"]] += 1
        elif record.event == "task.ended" and record.fields["task"] in self.counts:
            self.counts[f"ended {record.reason}"] += 1
        elif record.event == "command.refused":
            self.counts[f"refused {record.reason}"] += 1


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m soak.square", description=__doc__)
    parser.add_argument("--hours", type=float, default=24.0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=float, default=30.0, help="seconds between interruptions")
    parser.add_argument("--hz", type=int, choices=(10, 15, 30, 60), default=30)
    options = parser.parse_args(words)
    if not (options.hours > 0.0 and options.every > 0.0):
        parser.error("--hours and --every must be above 0")
    square = Square(options.seed, options.hz)
    breach = next(square.live(3600.0 * options.hours, options.every), None)
    told = "; ".join(f"{count:,} {what}" for what, count in sorted(square.counts.items()))
    print(f"{told}; the longest task took {square.warden.longest_s:.0f} s", file=sys.stderr)
    print(breach or f"no slot was shared or leaked, and nobody was stuck; {square.sim.digest()}")
    return int(breach is not None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
