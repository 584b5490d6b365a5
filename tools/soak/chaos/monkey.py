"""Decides what is done to a city in each frame."""

import base64
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

import vw
from soak.chaos.arguments import Arguments
from soak.chaos.targets import GROUPS, Targets
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.leases import REPORTED, STEPS_PER_M
from vw_runtime.motion.ownership import Ownership, Peer

Call = tuple[str, dict[str, Any]]

_COMMANDS_PER_S = (1, 3, 3, 10, 30)
_AWKWARD_SHARES = (0.0, 0.03, 0.1, 0.3)
_FAVOURITES = 10
_BURST = 6
_REPORT_EVERY = 4  # Frames.


class Monkey:
    """Deals from a shuffled deck of every registered command, so that each gets its turn. Between
    those come a few favourites, which meet each other often, and plays of several commands."""

    def __init__(self, sim: vw.Simulation, seed: int) -> None:
        self._dice = dice = random.Random(f"monkey {seed}")
        self.targets = Targets(dice)
        self._arguments = Arguments(dice, self.targets, dice.choice(_AWKWARD_SHARES))
        self._commands = sorted(sim.world.registry.all("command"))
        self._deck: list[str] = []
        self._favourites = dice.sample(self._commands, _FAVOURITES)
        self._per_frame = dice.choice(_COMMANDS_PER_S) * sim.world.dt

    def calls(self, sim: vw.Simulation) -> Iterator[Call]:
        """The commands for the next frame. Some will be rejected, and many refused."""
        dice = self._dice
        yield from self._reports(sim)
        turns = int(self._per_frame + dice.random())
        for _ in range(turns * (_BURST if dice.random() < 0.05 else 1)):
            chance = dice.random()
            if chance < 0.45:
                yield self.deal(sim)
            elif chance < 0.8:
                yield self._call(sim, dice.choice(self._favourites))
            else:
                plays = (self._do_away, self._do_away, self._joyride, self._offend, self._join)
                yield from dice.choice((*plays, self._visit))(sim)

    def deal(self, sim: vw.Simulation) -> Call:
        self._deck = self._deck or self._dice.sample(self._commands, len(self._commands))
        return self._call(sim, self._deck.pop())

    def _call(self, sim: vw.Simulation, command: str, **fixed: Any) -> Call:
        return command, self._arguments.draw(sim, command) | fixed

    def _do_away(self, sim: vw.Simulation) -> Iterator[Call]:
        how = self._dice.choice(("remove", "remove", "kill", "knock_out", "teleport", "release"))
        yield self._call(sim, how, target=self.targets.who(sim))

    def _joyride(self, sim: vw.Simulation) -> Iterator[Call]:
        driver, other = (self.targets.who(sim, "actor") for _ in range(2))
        car = f"car-for-{sim.frame}"
        yield self._call(sim, "add_vehicle", name=car, at=driver, driver=driver, occupied=False)
        if self._dice.random() < 0.3:
            yield "add_vehicle", {"name": f"{car}-ahead", "at": other, "occupied": True}
        if self._dice.random() < 0.3:
            yield "teleport", {"target": other, "to": driver}
            yield "enter_vehicle", {"target": other, "vehicle": car}
        elif self._dice.random() < 0.6:
            yield self._call(sim, "steer", target=driver, throttle=1.0, brake=0.0)
        else:
            yield self._call(sim, self._dice.choice(("cruise", "drive_to")), target=driver)

    def _offend(self, sim: vw.Simulation) -> Iterator[Call]:
        culprit = self.targets.who(sim, "player")
        yield self._call(sim, "crime", by=culprit, target=self.targets.who(sim, "near"))
        if self._dice.random() < 0.4:
            yield self._call(sim, "set_wanted", target=culprit)

    def _join(self, sim: vw.Simulation) -> Iterator[Call]:
        present = [
            name for name in GROUPS["player"](sim.world) if name in sim.world.get(Bodies).row_of
        ]
        name = self._dice.choice(("player", "guest", "visitor")) if present else "player"
        yield (
            self._call(sim, "remove", target=name)
            if name in present[1:]
            else self._call(sim, "add_player", name=name)
        )
        if self._dice.random() < 0.5:
            yield "claim_near", {"target": name}

    def _visit(self, sim: vw.Simulation) -> Iterator[Call]:
        """Much can be done only from close by."""
        who, at = self.targets.who(sim, "actor"), self.targets.where(sim, is_awkward=False)
        yield "teleport", {"target": who, "to": at}
        what = self._dice.choice(("buy", "rob", "sit", "ride", "board", "enter_vehicle"))
        yield what, {"target": who} | ({"at": at} if what in ("buy", "rob", "sit") else {})

    def _reports(self, sim: vw.Simulation) -> Iterator[Call]:
        """Each peer keeps its leases alive, by saying that its people are about where they are."""
        for peer in (
            sim.world.get(Ownership).peers.values() if sim.frame % _REPORT_EVERY == 0 else ()
        ):
            yield (
                "report_poses",
                {"target": peer.name, "heard": sim.frame, **self._poses(sim, peer)},
            )

    def _poses(self, sim: vw.Simulation, peer: Peer) -> dict[str, Any]:
        slots = np.flatnonzero(peer.row_of_slot >= 0)
        bodies = sim.world.get(Bodies).rows[peer.row_of_slot[slots]]
        if not len(slots):
            return {}
        report, centre = np.zeros(len(slots), REPORTED), bodies[["x", "y"]][0].item()
        report["slot"], report["level"] = slots, bodies["level"]
        for axis, middle in zip("xy", centre, strict=True):
            error_m = self._dice.choice((0.0, 0.0, 0.1, -0.3, 0.0, 0.0, 0.0, 3.0))
            report[axis] = np.clip(bodies[axis] - middle + error_m, -500, 500) * STEPS_PER_M
        return {"centre": centre, "poses": base64.b64encode(report.tobytes()).decode()}
