"""How late Newport's buses leave their stops when every one is driven: docs/validation.md."""

import statistics
from pathlib import Path

import vw
from bench.figures import Figure
from bench.real_data import real_data
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime import Record

_STARTS = ("10:05", "14:05")  # The defaults were chosen on the first hour, and not on the second.
_TUNING = {
    "transit.body_within_m": 100_000,
    "traffic.range_m": 1000,
    "traffic.vehicles_per_km": 0.5,
    "population.hardware_throttle": 0.01,
}


def measure(_: Path | None) -> list[Figure]:
    return [_an_hour_from(start) for start in _STARTS]


def _an_hour_from(start: str) -> Figure:
    city = {
        "map": str(real_data("maps/newport.osm.pbf")),
        "gtfs": str(real_data("gtfs/newport.zip")),
        "centre": {"lat": 51.5887, "lon": -2.99558},
        "radius_m": 900,
    }
    document = {"duration": 3600, "start": f"2023-06-06T{start}", "city": city, "tuning": _TUNING}
    left: list[Record] = []

    def note(record: Record) -> None:
        if record.event == "transit.departed":
            left.append(record)

    scene = from_document(document, Source("buses"), complete_registry())
    with vw.Simulation(scene, listeners=[note]) as sim:
        sim.run()
    late_s = [record.fields["late_s"] for record in left]
    measured = {
        "buses": len({record.entity for record in left}),
        "departures": len(left),
        "early": sum(each < 0 for each in late_s),
        "median s": statistics.median(late_s),
    }
    return Figure(f"latest departure, from {start}", max(late_s), "s", measured)
