import datetime
import gzip
import os
import zipfile

import pytest

import vw
from tests.feeds import street, tables, write_feed
from tests.vw_runtime.city.osm.samples import pbf, xml
from vw_runtime.city import limits
from vw_runtime.city.bake import bake
from vw_runtime.city.loading import load_map
from vw_runtime.city.osm import read_map
from vw_runtime.city.sketch import sketch_city
from vw_runtime.city.transit.loading import load_feed

pytestmark = pytest.mark.rule("IN3")

DAY = datetime.date(2026, 6, 10)
SLICES = {
    "may take 16 MiB": "#" * (16 << 20) + "\n",
    "nested more than 16": "[tuning]\n" + "a." * 1000 + "a = 1",
    "its values are nested": "a." * 20 + "a = 1",
    "more than 16 deep": "a = " + "[" * 5000,
    r"line 1: duration: .*\(30 days\)": "duration = 2592001",
    "line 2: start: must be in a year": "duration = 1\nstart = 9999-12-31T23:00:00",
    "line 3: city.radius_m: .*25000": "duration = 1\n[city]\nradius_m = 25001",
    "player: there are 65": "duration = 1\n" + "[[player]]\n" * 65,
    "actor: there are 10,001": f"duration = 1\nactor = [{'1,' * 10_001}]",
    "expect: there are 1,001": "duration = 1\n" + "[[expect]]\n" * 1001,
}


@pytest.mark.parametrize("message", SLICES)
def test_a_slice_beyond_a_limit_is_refused(write_slice, message):
    with pytest.raises(vw.InputError, match=message):
        vw.load_slice(write_slice(text=SLICES[message]))


@pytest.mark.parametrize("form", ["{}a = 1", "[[{}a]]", "a = {{ b = 1, {}a = 1 }}"])
def test_a_key_of_very_many_parts_is_refused_unparsed(write_slice, monkeypatch, form):
    monkeypatch.delattr("tomllib.loads")
    with pytest.raises(vw.InputError, match="nested more than 16"):
        vw.load_slice(write_slice(text=form.format("a.\"b\" . 'c'." * 50_000)))


def test_a_sketch_of_too_many_points_is_refused():
    comb = ", ".join(f"{x / 100} {x % 2 + 1}" for x in range(100_000))
    with pytest.raises(vw.InputError, match="100,003 points"):
        sketch_city(f"POLYGON ((0 0, {comb}, 1000 0, 0 0))", [])


def test_a_map_that_is_too_large_is_refused_packed_or_not(tmp_path, monkeypatch):
    (path := tmp_path / "planet.osm").touch()
    monkeypatch.setattr(limits, "MOST_MAP_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "MOST_PBF_BYTES", 100)
    os.truncate(path, 2 << 20)
    with pytest.raises(vw.InputError, match="takes 2 MiB, and a map may take 1; cut out"):
        load_map(path)
    with pytest.raises(vw.InputError, match="unpacks to more than the 1 MiB"):
        read_map(gzip.compress(xml(" " * (3 << 20)))[:-20])  # Its damaged end is never reached.
    with pytest.raises(vw.InputError, match="a PBF may take"):
        read_map(pbf(tmp_path))


def test_a_map_that_is_too_wide_must_be_cropped():
    nodes = "".join(f'<node id="{10 + n}" lat="51.5" lon="{n / 500 - 0.1}"/>' for n in range(400))
    refs = "".join(f'<nd ref="{10 + n}"/>' for n in range(400))
    wide = xml(f'{nodes}<way id="9">{refs}<tag k="highway" v="path"/></way>')
    with pytest.raises(vw.InputError, match=r"span 5\d km by 0 km.*crop it with radius_m"):
        read_map(wide)
    assert read_map(wide, radius_m=100).ways


def test_a_building_with_a_stray_corner_is_left_out_and_reported():
    city = bake(read_map(xml().replace(b'"6" lat="51.5004"', b'"6" lat="51.6"')))
    assert city.report.skipped["buildings over 5 km across"] == 1
    assert max(map(abs, city.bounds)) < 200


def test_a_feed_with_too_many_trips_or_bytes_is_refused(tmp_path, monkeypatch):
    city, every = street().city(), "trip_id,start_time,end_time,headway_secs\nt,0:00,99:00,1\n"
    with pytest.raises(vw.InputError, match="1,425,600 trips cross this map"):
        load_feed(write_feed(tmp_path, frequencies=every), city, DAY, 1)
    with zipfile.ZipFile(tmp_path / "feed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("stops.txt", tables()["stops"] + "\n" * (2 << 20))
    monkeypatch.setattr(limits, "MOST_TABLE_BYTES", 1 << 20)
    with pytest.raises(vw.InputError, match=r"stops\.txt takes 2 MiB"):
        load_feed(tmp_path / "feed.zip", city, DAY, 1)


def test_a_bake_in_pieces_is_warned_of(cli, tmp_path):
    apart = """<node id="20" lat="51.501" lon="-0.102"/><node id="21" lat="51.501" lon="-0.098"/>
    <way id="20"><nd ref="20"/><nd ref="21"/><tag k="highway" v="path"/></way>"""
    for extra in ("", apart):
        (tmp_path / "map.osm").write_bytes(xml(extra))
        done = cli("bake", tmp_path / "map.osm")
        assert (done.code, "export it again with every highway" in done.err) == (0, bool(extra))
