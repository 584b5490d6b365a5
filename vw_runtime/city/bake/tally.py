"""Counts what a bake finds and leaves out, and makes the report."""

from collections import Counter
from collections.abc import Sequence

import attrs
import numpy as np

from vw_runtime.city.bake.net import Net
from vw_runtime.city.model import BakeReport, Island, PavementGraph, Place, Shapes, Surface, Table
from vw_runtime.city.roads.model import NONE, PORTAL, SIGNALS, LaneGraph

_ISLANDS_LISTED = 5


@attrs.define
class Tally:
    found: Counter[str] = attrs.Factory(Counter)
    skipped: Counter[str] = attrs.Factory(Counter)

    def count_areas(self, areas: Shapes) -> None:
        self.found.update(f"areas of {_name(surface)}" for surface in areas.rows["surface"])

    def count_links(self, net: Net) -> None:
        for mapped, origin in ((True, "mapped"), (False, "generated")):
            chosen = net.facts["mapped"] == mapped
            lengths_m = np.bincount(net.facts["surface"][chosen], net.lengths_m()[chosen])
            for surface, length_m in enumerate(lengths_m.tolist()):
                self.found[f"metres of {_name(surface)} ({origin})"] = round(length_m)

    def report(self, graph: PavementGraph, doors: Table, places: Sequence[Place]) -> BakeReport:
        component = graph.nodes["component"]
        lengths_m = np.bincount(component[graph.links["start"]], graph.links["length_m"]) / 2
        total_m = float(np.cumsum(lengths_m)[-1])
        first_nodes = graph.nodes[np.unique(component, return_index=True)[1]]
        islands = zip(lengths_m[1 : 1 + _ISLANDS_LISTED].tolist(), first_nodes[1:], strict=False)
        return BakeReport(
            found=_positive(self.found),
            skipped=_positive(self.skipped),
            graph_length_m=round(total_m, 1),
            connected_share=round(float(lengths_m[0]) / total_m, 4),
            unreachable={
                "doors": int(np.count_nonzero(component[doors["node"]])),
                "islands": len(lengths_m) - 1,
                "places": int(np.count_nonzero(component[[place.node for place in places]])),
            },
            longest_islands=tuple(
                Island(round(length_m, 1), float(node["x"]), float(node["y"]))
                for length_m, node in islands
            ),
        )

    def with_roads(self, report: BakeReport, graph: LaneGraph) -> BakeReport:
        control, roads = graph.junctions["control"], graph.roads
        self.found["junctions"] = int(np.count_nonzero(control != PORTAL))
        self.found["junctions with signals"] = int(np.count_nonzero(control == SIGNALS))
        self.found["roads that leave the map"] = int(np.count_nonzero(control == PORTAL))
        self.found["roundabouts"] = int(roads["ring"].max(initial=NONE)) + 1
        total_m, main_m = float(roads["length_m"].sum()), float(roads["length_m"] @ roads["main"])
        return attrs.evolve(
            report,
            found=_positive(self.found),
            skipped=_positive(self.skipped),
            road_length_m=round(total_m, 1),
            road_connected_share=round(main_m / total_m, 4) if total_m else 1.0,
        )


def _name(surface: int) -> str:
    return Surface(surface).name.lower()


def _positive(counts: Counter[str]) -> dict[str, int]:
    return {what: int(count) for what, count in sorted(counts.items()) if count}
