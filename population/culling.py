"""Returns ambient people to dormancy: those too far from everyone, then any surplus."""

import attrs
import numpy as np

from population.census import Census
from population.settings import PopulationSettings
from population.survey import CullVerdict, farthest_first, judge_culls
from vw_runtime import World
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities.people import remove_person
from vw_runtime.motion.bodies import AMBIENT, PED, Bodies
from vw_runtime.navigation.ground import Ground

_LIMIT_KEYS = {
    CullVerdict.TOO_FAR_OUT_OF_VIEW: "cull_out_of_view_m",
    CullVerdict.TOO_FAR_IN_VIEW: "cull_in_view_m",
}


@attrs.define
class Cull:
    """One frame's culling, within one allowance."""

    world: World
    keyholes: Table
    allowance: int

    def the_distant(self, doubtful: Ints) -> None:
        settings, cells = self.world.get(PopulationSettings), self.world.get(Bodies).cells
        for row, verdict in self._condemned(doubtful, self.allowance, surplus=False):
            key = _LIMIT_KEYS[verdict]
            scale = float(self.keyholes["cull_range_scale"][cells.control_point[row]])
            limit_m = getattr(settings, key) * scale
            self._cull(row, verdict, round(cells.distance_m[row], 1), round(limit_m, 1), key)

    def the_surplus(self, ambient: int, most: int) -> None:
        rows = self.world.get(Bodies).rows
        candidates = np.flatnonzero((rows["kind"] == PED) & (rows["owner"] == AMBIENT))
        candidates = farthest_first(rows["distance_m"], candidates)
        wanted = min(ambient - most, self.allowance)
        for row, verdict in self._condemned(candidates, wanted, surplus=True):
            self._cull(row, verdict, ambient, most, "surplus_people")

    def _condemned(self, rows: Ints, most: int, *, surplus: bool) -> list[tuple[int, CullVerdict]]:
        world = self.world
        sight = world.get(Ground).sight
        settings = world.tuning.row(world.get(PopulationSettings))
        verdicts = judge_culls(
            world.get(Bodies).rows, rows, self.keyholes, sight, settings, surplus
        )
        chosen = verdicts.nonzero()[0][:most].tolist()
        return [(int(rows[index]), CullVerdict(verdicts[index])) for index in chosen]

    def _cull(self, row: int, verdict: CullVerdict, value: float, limit: float, key: str) -> None:
        numbers = {"value": value, "limit": limit, "key": f"population.{key}"}
        remove_person(self.world, row, verdict.name.lower(), None, **numbers)
        self.world.get(Census).culled += 1
        self.allowance -= 1
