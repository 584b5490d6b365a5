"""Drives the mesh's kernels, and holds their working space, so that a search allocates nothing."""

import numpy as np

from vw_runtime.core.jit import Floats, Table
from vw_runtime.navigation.corridor import STEP
from vw_runtime.navigation.funnel import list_corners, pull_taut
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.portal_search import ARRIVAL, search_portals
from vw_runtime.navigation.shortcuts import MOST_RAY_CELLS, take_shortcuts

Footing = tuple[int, float, float]  # A cell, and a point in it.

UNLIMITED = 1 << 62
_HASTE_BETWEEN_STOPS = 1.3  # The graph has chosen the way, so a leg need not look far aside.
_MOST_ROUNDS = 6
_WORTH_ANOTHER_ROUND = 0.002  # As a share of the cost.


class MeshSearch:
    """Serves any mesh that `fits`. The arrays take memory only where searches have reached."""

    def __init__(self, mesh: Mesh) -> None:
        # The spare room lets the mesh grow a little, as doors open, without new arrays.
        cells, edges = len(mesh.cells) * 5 // 4 + 2, len(mesh.edges) * 5 // 4 + 2
        self._arrivals, self._arrival_of = np.zeros(edges, ARRIVAL), np.zeros(edges, np.int64)
        self._keys, self._items = np.empty(2 * edges), np.empty(2 * edges, np.int64)
        self._steps, self._spare = np.zeros(cells, STEP), np.zeros(cells, STEP)
        self._step_of, self._corners = np.zeros(cells, np.int64), np.empty((cells, 3))
        self._first_in = np.zeros(cells, np.int64)
        self._ray = np.zeros(MOST_RAY_CELLS, STEP)

    def fits(self, mesh: Mesh) -> bool:
        return len(mesh.cells) < len(self._steps) and len(mesh.edges) < len(self._arrivals)

    def path(
        self, mesh: Mesh, rates: Floats, stops: Table, most_work: int = UNLIMITED
    ) -> tuple[Floats | None, int]:
        """The corners of a path from the first stop to the last, and the portals expanded.

        The stops between only guide it. There is no path if a leg takes more than `most_work`.
        """
        count, work = search_portals(
            mesh.cells,
            mesh.edges,
            rates,
            self._arrivals,
            self._arrival_of,
            self._first_in,
            self._keys,
            self._items,
            self._steps,
            self._step_of,
            stops,
            _HASTE_BETWEEN_STOPS if len(stops) > 2 else 1.0,
            most_work,
        )
        if not count:
            return None, work
        count = self._straighten(mesh, rates, count)
        found = list_corners(mesh.cells, self._steps, count, self._corners)
        return self._corners[:found].copy(), work

    def _straighten(self, mesh: Mesh, rates: Floats, count: int) -> int:
        cost = pull_taut(mesh.edges, self._steps, count)
        for _ in range(_MOST_ROUNDS):
            shorter = take_shortcuts(
                mesh.cells,
                mesh.edges,
                rates,
                self._steps,
                count,
                self._ray,
                self._spare,
                self._step_of,
            )
            if not shorter:
                break
            self._steps, self._spare, count = self._spare, self._steps, shorter
            before, cost = cost, pull_taut(mesh.edges, self._steps, count)
            if before - cost < cost * _WORTH_ANOTHER_ROUND:
                break
        return count
