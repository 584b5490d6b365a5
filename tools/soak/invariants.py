"""What must hold after every frame of ordinary play."""

import numpy as np

import vw
from population.census import Census
from population.traffic.cells import Cells
from soak.integrity import Integrity
from soak.observer import PopObserver
from soak.slots import SlotWarden
from soak.traffic import TrafficWarden
from vw_runtime import Record
from vw_runtime.entities.views import KINDS, TIERS
from vw_runtime.motion.bodies import AMBIENT
from vw_runtime.motion.driving.fleet import Fleet

_FLIP_FLOP_S = 1.0


def ambient_vehicles(sim: vw.Simulation) -> int:
    """Counted in the cells and on the lanes, and not taken from the traffic's ledger."""
    rows = sim.world.get(Fleet).rows
    awake = np.count_nonzero((rows["id"] != 0) & (rows["owner"] == AMBIENT))
    return sim.world.get(Cells).vehicles + int(awake)


class Invariants:
    """`broken` lists every breach so far. A camera cut excuses a quick change of tier."""

    def __init__(self, sim: vw.Simulation) -> None:
        self.broken: list[str] = []
        self.observer = PopObserver(sim, float(sim.tuning["population.spawn_in_view_m"]))
        self.warden = TrafficWarden(sim)
        self._integrity = Integrity(sim)
        self._slots = SlotWarden(sim)
        self._sim = sim
        self._leaps, self._lifted_before = 0, sim.world.get(Census).vehicles_lifted
        self._budgets = np.array([sim.tuning[f"lod.{tier}_budget"] for tier in TIERS])
        self._changed: dict[str | None, Record] = {}  # Each person's latest change of tier.
        sim.journal.subscribe(self._hear)

    def check(self) -> None:
        observer = self.observer
        observer.look()
        people = observer.poses["kind"] == KINDS.index("ped")
        counts = np.bincount(observer.poses["tier"][people], minlength=len(TIERS))
        if np.any(counts > self._budgets * len(self._sim.cameras)):
            self._report(f"over budget: {counts.tolist()}")
        for breach in self._integrity.look():
            self._report(breach)
        self.warden.look(observer.poses, observer.names)
        while self.warden.offences:
            self._report(self.warden.offences.pop())
        if self._sim.frame % self._sim.world.clock.hz == 0:
            for breach in self._slots.look():
                self._report(breach)
        while observer.pops:
            self._report("{1} in view: {2}".format(*observer.pops.pop()))
        while observer.jumps:
            self._report(f"jumped: {observer.jumps.pop()[1]}")

    def summary(self) -> str:
        """What was looked at, the lesser faults, and how often a last resort was needed."""
        lifted = self._sim.world.get(Census).vehicles_lifted - self._lifted_before
        counts = [*sorted(self.warden.counts.items()), ("leaps", self._leaps)]
        told = "".join(f"{count:,} {what}; " for what, count in counts)
        stand_s, top_mps = self.warden.longest_stand_s, self.warden.players_top_mps
        told += f"{lifted:,} vehicles lifted; the longest stand was {stand_s:.0f} s; "
        return f"{told}the player drove at up to {top_mps:.0f} m/s"

    def _hear(self, record: Record) -> None:
        if record.event == "walker.leapt":
            self._leaps += 1
        elif record.event == "command.refused":
            self._report(f"refused: {record.reason}")
        elif record.event == "entity.removed":
            self._changed.pop(record.entity, None)
        elif record.event == "lod.changed":
            last, self._changed[record.entity] = self._changed.get(record.entity), record
            if last is None or record.time - last.time >= _FLIP_FLOP_S:
                return
            if last.fields["was"] == record.fields["tier"] and not self._sim.camera.faded:
                self._report(f"flip-flop: {record.entity}")

    def _report(self, what: str) -> None:
        self.broken.append(f"frame {self._sim.frame}: {what}")
