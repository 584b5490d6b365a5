"""The parts of overlays and inspectors that hold no code, as a recording's header keeps them."""

from collections.abc import Mapping
from typing import Any

import attrs

from vw_runtime import Chart, Inspector, Overlay, Registry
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
            registry.all(Chart.category),
        )


def to_header(registry: Registry) -> dict[str, Any]:
    overlays = [
        {"name": each.name, "about": each.about, "styles": dict(each.styles), "shown": each.shown}
        | {"marks": [attrs.asdict(mark) for mark in each.marks]}
        for each in registry.all(Overlay.category).values()
    ]
    inspectors = {
        name: [attrs.asdict(row) for row in each.story]
        for name, each in registry.all(Inspector.category).items()
    }
    return {"overlays": overlays, "inspectors": inspectors}


def from_header(meta: Mapping[str, Any]) -> Definitions:
    if (stored := meta.get(HEADER_KEY)) is None:
        return Definitions()
    overlays = {
        each["name"]: Overlay(**each | {"marks": [Mark(**mark) for mark in each["marks"]]})
        for each in stored["overlays"]
    }
    inspectors = {
        name: Inspector(name, story=[StoryRow(**row) for row in rows])
        for name, rows in stored["inspectors"].items()
    }
    return Definitions(overlays, inspectors)
