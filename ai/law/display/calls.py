"""Crimes, who saw them, and the word that is on its way."""

import math
from collections.abc import Iterator

from ai.knowledge.channels import Messages
from ai.law.crimes.reports import Report, Reports
from ai.law.display.rings import HERE, ring
from vw_runtime import Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.motion.bodies import Bodies

_DIAL_M = (1.6, 2.6)  # The ring that fills as a report nears its landing.
_LOOK_EVERY_S = 0.2


def _under_way(world: World) -> list[Report]:
    return [report for report in world.get(Reports).pending.values() if report.is_started]


def _left_s(world: World, due_frame: int) -> int:
    return math.ceil((due_frame - world.frame) / world.clock.hz)


def _means(report: Report) -> str:
    return "on foot" if report.means == "on_foot" else f"by {report.means}"


def _draw(world: World) -> Iterator[Shape]:
    bodies, reports = world.get(Bodies), _under_way(world)
    for report in reports:
        left = f"{_left_s(world, report.due_frame)} s"
        whole = max(report.due_frame - report.started_frame, 1)
        done = round(360.0 * (world.frame - report.started_frame) / whole)
        row = bodies.row_of.get(report.witness)
        if row is None:  # Culled, and reporting all the same.
            label = f"{report.witness} reports in {left}"
            yield Shape("cross", "reporting", [(report.tip.at.x, report.tip.at.y)], label=label)
            continue
        label = f"{report.witness} reports {_means(report)} in {left}"  # A label may be moved off.
        yield from ring("reporting", report.witness, _DIAL_M[1], label)
        yield Shape(
            "sector",
            "reporting",
            HERE,
            _DIAL_M[1],
            inner_m=_DIAL_M[0],
            facing=90.0 - done / 2.0,
            spread=done,
            follows=report.witness,
        )
        if (to := report.way.authority) is not None:
            at = bodies.position(row)
            yield Shape("line", "reporting", [(at.x, at.y), (to.x, to.y)], strength=0.5)
    callers = [report.witness for report in reports]
    for message in world.get(Messages).in_flight.values():
        if message.sender not in callers and message.sender in bodies.row_of:
            yield from ring("other word", message.sender, _DIAL_M[0])


def _rows(world: World) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for message in world.get(Messages).in_flight.values():
        way = f"to the {message.faction} ({message.channel})"
        rows[message.sender] = {
            "word": f"{way}, lands in {_left_s(world, message.due_frame)} s",
            "will say": str(message.tip.description) or "only where",
        }
    for report in _under_way(world):
        left_s = _left_s(world, report.due_frame)
        rows[report.witness] = {
            "report": f"{report.what}, {_means(report)}, lands in {left_s} s",
            "will say": str(report.tip.description) or "only where",
        }
    return rows


DISPLAY = (
    Overlay(
        "crimes",
        "Each crime, with a line to each who saw it.",
        {"crime": "red", "witness": "orange"},
        shown=True,
        marks=(
            Mark("crime.committed", "cross", "crime", label="{crime}", stays_s=10),
            Mark("crime.witnessed", "line", "witness", where={"reason": ("saw",)}),
        ),
    ),
    Overlay(
        "calls",
        "Reports on their way, with the time left; those that were stopped; other word in flight.",
        {"reporting": "purple", "stopped": "grey", "landed": "blue", "other word": "sky"},
        _draw,
        every_s=_LOOK_EVERY_S,
        shown=True,
        marks=(
            Mark(
                "report.cancelled",
                "cross",
                "stopped",
                label="stopped {left_s} s short",
                stays_s=5,
            ),
            Mark("crime.reported", "dot", "landed"),
        ),
    ),
    Inspector(
        "witness",
        _rows,
        every_s=_LOOK_EVERY_S,
        story=(
            StoryRow("crime.witnessed", "witnessed", "{crime} ({reason})"),
            StoryRow("crime.witnessed", "noticed", "{description}"),
            StoryRow("crime.witnessed", "chose to", "{choice}"),
            StoryRow("report.refused", "report", "refused ({reason})"),
            StoryRow("report.cancelled", "report", "stopped {left_s} s short ({reason})"),
            StoryRow("crime.reported", "report", "{crime}, landed"),
        ),
    ),
)
