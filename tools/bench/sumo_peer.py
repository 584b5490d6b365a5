"""Drives libsumo in this process, on a network converted from an OpenStreetMap file."""

import contextlib
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import libsumo
import osmium
import sumo
import sumolib

from vw_runtime import InputError

STEP_S = 0.1
_SHORTEST_WALK_M = 300.0  # So that nobody arrives while the clock runs.
_SHORTEST_DRIVE_M = 800.0
_TRIES_EACH = 20
_CONVERSION = {
    "geometry.remove": "true",
    "junctions.join": "true",
    "crossings.guess": "true",
    "walkingareas": "true",
    "tls.guess-signals": "true",
    "keep-edges.by-vclass": "pedestrian,passenger",
    "keep-edges.components": "1",
}


def _flags(options: dict[str, str]) -> list[str]:
    # Validation would look for schemas on the web.
    return [f"--{name}={value}" for name, value in {**options, "xml-validation": "never"}.items()]


def _convert(map_path: Path, folder: Path) -> Path:
    xml, network = folder / "city.osm", folder / "city.net.xml"
    with osmium.SimpleWriter(xml) as writer:
        osmium.apply(map_path, writer)
    options = {"osm-files": str(xml), "output-file": str(network), **_CONVERSION}
    converter = Path(sumo.SUMO_HOME) / "bin" / "netconvert"
    subprocess.run([converter, *_flags(options)], check=True, capture_output=True)
    return network


def _add_walkers(network: Path, count: int) -> None:
    """Each starts at a random point of the pavements, bound for another."""
    edges = [e for e in sumolib.net.readNet(str(network)).getEdges() if e.allows("pedestrian")]
    lengths_m = [edge.getLength() for edge in edges]
    chance, added = random.Random(0), 0
    for _ in range(count * _TRIES_EACH):
        start, goal = chance.choices(edges, lengths_m, k=2)
        offset_m = chance.random() * start.getLength()
        walk = libsumo.simulation.findIntermodalRoute(
            start.getID(), goal.getID(), departPos=offset_m
        )
        if walk and walk[0].length >= _SHORTEST_WALK_M:
            libsumo.person.add(str(added), start.getID(), offset_m)
            libsumo.person.appendWalkingStage(str(added), walk[0].edges, goal.getLength() / 2)
            added += 1
            if added == count:
                return
    raise InputError(f"this map has too few walks of {_SHORTEST_WALK_M:g} m; use a larger one")


def _add_cars(network: Path, count: int) -> None:
    edges = [e for e in sumolib.net.readNet(str(network)).getEdges() if e.allows("passenger")]
    chance, added = random.Random(0), 0
    for _ in range(count * _TRIES_EACH):
        start, goal = chance.choices(edges, [edge.getLength() for edge in edges], k=2)
        drive = libsumo.simulation.findRoute(start.getID(), goal.getID())
        if drive.length >= _SHORTEST_DRIVE_M:
            libsumo.route.add(f"drive-{added}", drive.edges)
            libsumo.vehicle.add(f"car-{added}", f"drive-{added}", departPos="random_free")
            added += 1
        if added == count:
            return
    raise InputError(f"this map has too few drives of {_SHORTEST_DRIVE_M:g} m; use a larger one")


@contextlib.contextmanager
def running(map_path: Path, *, walkers: int = 0, cars: int = 0) -> Iterator[None]:
    """A running simulation, which `step` advances."""
    with tempfile.TemporaryDirectory() as folder:
        network = _convert(map_path, Path(folder))
        options = {"net-file": str(network), "step-length": str(STEP_S), "seed": "1"}
        options |= {"pedestrian.model": "striping", "no-warnings": "true", "no-step-log": "true"}
        libsumo.start(["sumo", *_flags(options)])
        try:
            if walkers:
                _add_walkers(network, walkers)
            if cars:
                _add_cars(network, cars)
            yield
        finally:
            libsumo.close()


def step(count: int) -> None:
    for _ in range(count):
        libsumo.simulationStep()


def walker_count() -> int:
    return int(libsumo.person.getIDCount())


def car_count() -> int:
    return int(libsumo.vehicle.getIDCount())
