"""The parts of overlays and inspectors that hold no code, as a recording's header keeps them."""

from collections.abc import Mapping
from typing import Any, NoReturn

import attrs

from vw.plugins import HOW_TO_LOAD
from vw_runtime import Chart, InputError, Inspector, Overlay, Registry, World
from vw_runtime.core.display import Mark, StoryRow

HEADER_KEY = "display"


@attrs.frozen
class Definitions:
    overlays: Mapping[str, Overlay] = attrs.Factory(dict)
    inspectors: Mapping[str, Inspector] = attrs.Factory(dict)
    charts: Mapping[str, Chart] = attrs.Factory(dict)

    def updated(self, registry: Registry) -> "Definitions":
        """Today's code wins, so that an edited overlay needs no new recording."""
        return Definitions(
            {**self.overlays, **registry.all(Overlay.category)},
            {**self.inspectors, **registry.all(Inspector.category)},
            {**self.charts, **registry.all(Chart.category)},
        )


def to_header(registry: Registry) -> dict[str, Any]:
    overlays = {
        name: {"about": each.about, "styles": dict(each.styles), "shown": each.shown}
        | {"marks": [attrs.asdict(mark) for mark in each.marks], "has_code": bool(each.draw)}
        for name, each in registry.all(Overlay.category).items()
    }
    inspectors = {
        name: {"story": [attrs.asdict(row) for row in each.story]}
        | {"has_code": bool(each.rows or each.once)}
        for name, each in registry.all(Inspector.category).items()
    }
    charts = {name: {"unit": each.unit} for name, each in registry.all(Chart.category).items()}
    return {"overlays": overlays, "inspectors": inspectors, "charts": charts}


def from_header(meta: Mapping[str, Any]) -> Definitions:
    if (stored := meta.get(HEADER_KEY)) is None:
        return Definitions()
    overlays = {
        name: Overlay(
            name,
            str(each["about"]),
            each["styles"],
            _absent_code if each["has_code"] else None,
            shown=bool(each["shown"]),
            marks=[Mark(**mark) for mark in each["marks"]],
        )
        for name, each in stored["overlays"].items()
    }
    inspectors = {
        name: Inspector(
            name,
            _absent_code if each["has_code"] else None,
            story=[StoryRow(**row) for row in each["story"]],
        )
        for name, each in stored["inspectors"].items()
    }
    charts = {
        name: Chart(name, each["unit"], _absent_code) for name, each in stored["charts"].items()
    }
    return Definitions(overlays, inspectors, charts)


def _absent_code(world: World) -> NoReturn:
    raise InputError(f"its code is not loaded; {HOW_TO_LOAD}")
