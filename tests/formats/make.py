"""Writes a small file of each stored format, named after its version: python -m tests.formats.make

Run it when a format's version goes up. Never replace or delete a released version's files.
"""

import contextlib
import sqlite3
import tempfile
from pathlib import Path

import attrs

import vw
from vw.recording.schema import FORMAT_VERSION as RECORDING_VERSION
from vw.snapshots import SNAPSHOT_VERSION
from vw_runtime.city.storage import FORMAT_VERSION as CITY_VERSION
from vw_runtime.city.storage import city_to_bytes

HERE = Path(__file__).parent
# An invented street, 28 m long, with one house.
MAP = """<osm version="0.6">
<node id="1" lat="51.5" lon="-0.1002"/><node id="2" lat="51.5" lon="-0.0998"/>
<node id="3" lat="51.5001" lon="-0.1001"/><node id="4" lat="51.5001" lon="-0.1"/>
<node id="5" lat="51.5002" lon="-0.1"/><node id="6" lat="51.5002" lon="-0.1001"/>
<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="pedestrian"/></way>
<way id="2"><nd ref="3"/><nd ref="4"/><nd ref="5"/><nd ref="6"/><nd ref="3"/>
<tag k="building" v="house"/></way>
</osm>"""
SLICE = """duration = 3
city = { map = "lane.osm", centre = { lat = 51.5, lon = -0.1 } }
population = { ambient = false }
player = { at = [0, 0] }
actor = [{ name = "ann", personality = "timid", at = [4, 0] }]
cue = [{ time = 0.2, do = "gunshot", at = "player" }, { time = 2.5, do = "remove", target = "ann" }]
expect = [{ sequence = ["stimulus.raised", "entity.removed"] }]
"""


def make() -> None:
    recording = HERE / f"recording-{RECORDING_VERSION}.vwr"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("lane.osm").write_text(MAP, encoding="utf-8")
        Path("lane.toml").write_text(SLICE, encoding="utf-8")
        scene = vw.load_slice("lane.toml")
        scene = attrs.evolve(scene, city=attrs.evolve(scene.city, map="lane.osm"))  # No folder.
        with vw.Simulation(scene, record=recording) as sim:
            sim.run(seconds=2)
            (HERE / f"snapshot-{SNAPSHOT_VERSION}.bin").write_bytes(sim.snapshot())
            (HERE / f"city-{CITY_VERSION}.vwcity").write_bytes(city_to_bytes(sim.city))
    with contextlib.closing(sqlite3.connect(recording)) as connection:
        connection.executescript("PRAGMA page_size = 512; VACUUM")  # Most pages are nearly empty.


if __name__ == "__main__":
    make()
