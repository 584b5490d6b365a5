"""One cycle's culling, layer by layer. Only this deletes ambient people; tasks merely advise."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from population.budget import Budget
from population.census import Census
from population.cull_verdicts import CullVerdict, in_cull_order, judge_culls
from population.keyhole import in_cone
from population.settings import PopulationSettings
from population.survey import CORE, LET_GO, POLICE, Survey
from population.zones import Zones
from vw_runtime import StoryEvent, World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.records import Link
from vw_runtime.entities.harm import Harm, HarmSettings, Health, casualties
from vw_runtime.entities.people import Activity, Worth, remove_person
from vw_runtime.motion.bodies import AMBIENT, FAR, PED, Bodies
from vw_runtime.navigation.ground import Ground

CULL_REFUSED = StoryEvent(
    "cull.refused",
    "Someone was considered for culling, and kept.",
    reasons=(
        *(verdict.name.lower() for verdict in CullVerdict if verdict <= CullVerdict.IN_RANGE),
        *("not_its_turn", "gate_closed"),
    ),
    trace_only=True,
    says="{entity} was not culled",
    instead_of=(Link("entity.removed"),),
)
_LIMIT_KEYS = {
    CullVerdict.TOO_FAR_OUT_OF_VIEW: "cull_out_of_view_m",
    CullVerdict.TOO_FAR_IN_VIEW: "cull_in_view_m",
}
_CONSIDERED_FOR_EACH = 8  # A surplus is chosen from this many times its size, farthest first.


@attrs.define
class Cull:
    world: World
    keyholes: Table
    allowance: int
    cause_for: Callable[[World, int], int | None]
    culled: int = 0

    def run(self, survey: Survey, budgets: list[Budget], far_budget: int) -> None:
        settings = self.world.get(PopulationSettings)
        # The distant go first, so that pressure overrides nothing that distance would relieve.
        if len(survey.doubtful):
            self._the_distant_and_deletable(survey.doubtful)
        if survey.far > far_budget:
            self._relieve_pressure(far_budget)
        if settings.cull_surplus_police and survey.police > settings.most_police:
            police = self._visitors(self._rows["archetype"] == POLICE)
            self._thin(police, len(police), settings.most_police, "surplus_police", "most_police")
        if len(self.world.get(Harm).down) > self.world.get(HarmSettings).most_corpses:
            self._surplus_corpses()
        self._surplus_people(survey, budgets)
        if (row := self.world.get(Bodies).row_of.get(self.world.journal.watched or "")) is not None:
            self._trace_spared(row)

    def _trace_spared(self, row: int) -> None:
        """For someone whom this cycle did not cull, and may not have considered."""
        verdict, name = self._judge(np.array([row]))["verdict"][0], self.world.journal.watched
        if verdict == CullVerdict.IN_RANGE:
            point = self.world.get(Bodies).cells.control_point[row]
            seen = in_cone(self.keyholes[point], self._rows["x"][row], self._rows["y"][row])
            numbers = self._range(row, "cull_in_view_m" if seen else "cull_out_of_view_m")
            self.world.journal.trace("cull.refused", name, "in_range", **numbers)
        elif verdict > CullVerdict.IN_RANGE:
            key = "population.culls_per_cycle"
            self.world.journal.trace("cull.refused", name, "not_its_turn", key=key)

    def _range(self, row: int, key: str) -> dict[str, Any]:
        cells = self.world.get(Bodies).cells
        scale = float(self.keyholes["cull_range_scale"][cells.control_point[row]])
        limit_m = getattr(self.world.get(PopulationSettings), key) * scale
        return compared(cells.distance_m[row], limit_m, f"population.{key}")

    @property
    def _rows(self) -> Table:
        return self.world.get(Bodies).rows

    def _visitors(self, among: Table) -> Ints:
        """Those with nowhere to be. Anyone on an errand would only be woken again."""
        rows, found = self._rows, among.nonzero()[0]
        routine = rows["routine"][found]
        idle = (routine == Activity.WANDER.value) | (routine == Activity.REST.value)
        idle &= (rows["kind"][found] == PED) & (rows["owner"][found] == AMBIENT)
        return found.compress(idle)

    def _the_distant_and_deletable(self, doubtful: Ints) -> None:
        cells = self.world.get(Bodies).cells
        judged = self._judge(doubtful)
        for row, verdict, _, _ in judged[judged["verdict"] > CullVerdict.KEPT.value].tolist():
            if self.culled >= self.allowance:
                return
            if key := _LIMIT_KEYS.get(verdict):
                self._cull(row, CullVerdict(verdict).name.lower(), **self._range(row, key))
            elif cells.worth[row] == Worth.DELETABLE or cells.kept_until[row] == LET_GO:
                self._cull(row, "deletable")

    def _surplus_people(self, survey: Survey, budgets: list[Budget]) -> None:
        settings, rows = self.world.get(PopulationSettings), self._rows
        total = settings.surplus_people
        for index, budget in enumerate(budgets):
            total += budget.total
            most = int(budget.core * (1.0 + settings.core_surplus_share)) + 1
            if (heads := survey.heads[index][CORE]) > most:
                core = self._visitors(rows["distance_m"] <= settings.core_radius_m)
                core = core[rows["control_point"][core] == index]
                self._thin(core, heads, most, "surplus", "core_surplus_share")
        ambient = survey.ambient - self.culled
        self.world.get(Census).over_cap = ambient > total
        if ambient > total and self.culled < self.allowance:
            visitors = self._visitors(rows["kind"] == PED)
            self._thin(visitors, ambient, total, "surplus", "surplus_people")
        if survey.ambient - self.culled > total and self.culled < self.allowance:
            # Residents are woken up to the total, so only those beyond it can go for good.
            busy = (rows["routine"] == Activity.ERRAND.value) & (rows["owner"] == AMBIENT)
            errands = busy.nonzero()[0]
            self._thin(errands, len(errands), total, "surplus", "surplus_people")

    def _surplus_corpses(self) -> None:
        """The oldest go first, of those that nobody would see go."""
        dead = casualties(self.world, Health.DEAD)
        corpses = [(row, each) for row, each in dead if self._rows["owner"][row] == AMBIENT]
        most = self.world.get(HarmSettings).most_corpses
        wanted = min(len(corpses) - most, self.allowance - self.culled)
        if wanted <= 0:
            return
        verdicts = self._judge(np.array([row for row, _ in corpses]))["verdict"].tolist()
        free = [
            (row, each)
            for (row, each), verdict in zip(corpses, verdicts, strict=True)
            if verdict > CullVerdict.KEPT
        ]
        for row, each in free[:wanted]:
            numbers = compared(len(corpses), most, "harm.most_corpses")
            self._cull(row, "surplus_corpses", each.record, **numbers)

    def _relieve_pressure(self, far_budget: int) -> None:
        """It knows no allowance, and overrides tasks and holds."""
        rows = self._rows
        far = np.flatnonzero((rows["tier"] == FAR) & (rows["kind"] == PED) & (rows["riding"] == 0))
        count = int(np.count_nonzero(self._rows["owner"][far] == AMBIENT))
        judged = in_cull_order(self._judge(far))
        excess = judged[judged["verdict"] >= CullVerdict.KEPT][: max(count - far_budget, 0)]
        for row, verdict, _, _ in excess.tolist():
            reason = "pool_pressure_over_task" if verdict == CullVerdict.KEPT else "pool_pressure"
            self._cull(row, reason, **compared(count, far_budget, "lod.far_budget"))

    def _thin(self, candidates: Ints, count: int, most: int, reason: str, key: str) -> None:
        wanted = min(count - most, self.allowance - self.culled)
        if wanted <= 0:
            return
        considered = max(wanted, self.world.get(PopulationSettings).culls_per_cycle)
        farthest = _least(-self._rows["distance_m"][candidates], considered * _CONSIDERED_FOR_EACH)
        judged = in_cull_order(self._judge(candidates[farthest]))
        for row in judged["row"][judged["verdict"] > CullVerdict.KEPT.value][:wanted].tolist():
            self._cull(row, reason, **compared(count, most, f"population.{key}"))

    def _judge(self, candidates: Ints) -> Table:
        world = self.world
        judged = judge_culls(
            self._rows,
            candidates,
            self.keyholes,
            world.get(Ground).sight,
            world.get(Zones).no_delete_circles(),
            world.tuning.row(world.get(PopulationSettings)),
            world.frame,
        )
        if world.journal.tracing:
            for row, verdict, _, _ in judged[judged["verdict"] <= CullVerdict.KEPT].tolist():
                name, reason = world.get(Bodies).names[row], CullVerdict(verdict).name.lower()
                world.journal.trace("cull.refused", name, reason)
        return judged

    def _cull(self, row: int, reason: str, cause: int | None = None, **numbers: Any) -> None:
        remove_person(self.world, row, reason, cause or self.cause_for(self.world, row), **numbers)
        self.world.get(Census).culled += 1
        self.culled += 1


def _least(values: Floats, count: int) -> Ints:
    """The first `count` of a stable argsort, without sorting the rest."""
    among = np.arange(len(values))
    if count < len(values):
        # portable: it takes only the value at that rank, which ties do not change
        among = among[values <= np.partition(values, count)[count]]
    return among[np.argsort(values[among], kind="stable")[:count]]
