"""Whatever a file holds, it is read or refused: no other exception, and no warning.

For a long search, set VW_EXAMPLES to a few thousand.
"""

import bz2
import contextlib
import copy
import datetime
import gzip
import io
import json
import lzma
import os
import re
import tomllib
import zipfile

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import vw
from tests.conftest import ROOT
from tests.feeds import street, tables, write_feed
from tests.vw_runtime.city.osm.samples import overpass_json, pbf, xml
from vw.slices.document import from_document, to_document
from vw.slices.loading import complete_registry
from vw.slices.positions import line_of
from vw.slices.source import Source
from vw.slicing.text import slice_text
from vw_runtime import InputError
from vw_runtime.city.bake import bake
from vw_runtime.city.osm import read_map
from vw_runtime.city.sketch import sketch_city
from vw_runtime.city.transit.gtfs import read_journeys
from vw_runtime.city.transit.laying import lay
from vw_runtime.city.transit.tables import open_tables
from vw_runtime.city.transit.timetable import timetable_from_bytes

pytestmark = [pytest.mark.rule("IN1"), pytest.mark.filterwarnings("error")]
EXAMPLES = int(os.environ.get("VW_EXAMPLES", "20"))


def searching(share=1.0):
    return settings(derandomize=True, deadline=None, max_examples=round(EXAMPLES * share))


WORDS = st.sampled_from(
    [
        *("", " ", "0", "-1", "1", "0.5", "1e400", "-1e-400", "nan", "inf", "9" * 19, "9" * 5000),
        *("90", "-180", "²", "٣", "\0", '"', "\n", "é", "999:59:59", "00010101", "99991231"),
        *("player", "ann", "town", "way", "task.started", "t", "w", "far"),
    ]
)
VALUES = st.recursive(
    st.one_of(WORDS, st.booleans(), st.integers(), st.floats(), st.datetimes()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)
PLACES = st.randoms(use_true_random=True)  # Seeded. Hypothesis itself favours the first places.


def damaged(data, random, inserted):
    start = random.randrange(len(data))
    return data[:start] + inserted + data[start + random.choice([0, 1, 1, 3, len(inserted)]) :]


def with_word(text, pattern, random, word):
    found = random.choice([*re.finditer(pattern, text)])
    return text[: found.start()] + word + text[found.end() :]


def with_value(document, random, value):
    def slots(part):
        for key in part if isinstance(part, dict) else range(len(part)):
            yield part, key
            if isinstance(part[key], dict | list):
                yield from slots(part[key])

    document = copy.deepcopy(document)
    part, key = random.choice([*slots(document)])
    part[key] = value
    return document


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.fixture(scope="module")
def registry():
    return complete_registry()


SLICES = [path.read_text("utf-8") for path in sorted(ROOT.glob("tools/vw/bundled/*.toml"))]


@searching()
@given(PLACES, VALUES)
def test_any_value_anywhere_in_a_slice_is_refused_or_survives_being_stored(registry, random, value):
    document = with_value(tomllib.loads(random.choice(SLICES)), random, value)
    try:
        scene = from_document(document, Source("it"), registry)
    except InputError:
        return
    stored = json.loads(json.dumps(to_document(scene), allow_nan=False))
    assert from_document(stored, Source("it"), registry) == scene


@searching(0.5)
@given(PLACES, st.binary(max_size=3) | WORDS.map(str.encode))
def test_a_damaged_slice_is_read_or_refused_by_name(folder, random, inserted):
    path = folder / "it.toml"
    path.write_bytes(damaged(random.choice(SLICES).encode(), random, inserted))
    try:
        vw.load_slice(path)
    except InputError as error:
        assert str(error).startswith(str(path))  # noqa: PT017 (Either outcome is right.)


@searching()
@given(st.text("\"'[]{}#\\\n=a"), st.sampled_from(["{}", "'''{}'''", '"""{}"""', "1 # {}"]))
def test_a_key_is_found_on_its_line_whatever_text_comes_before(text, quoting):
    before = slice_text({"a": text}, []) + f"b = [\n{quoting.format(text)}\n]\n"
    with contextlib.suppress(tomllib.TOMLDecodeError):
        tomllib.loads(before + "z = 1")["z"]
        assert line_of(before + "z = 1", ("z",)) == before.count("\n") + 1


COORDINATES = st.integers(-9, 9) | st.floats(-9, 9)
SHAPES = st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=5).map(
    lambda corners: shapely.MultiPoint(corners).convex_hull.wkt
)
YARD = "POLYGON ((-9 -9, 9 -9, 9 9, -9 9, -9 -9), (1 1, 2 1, 2 2, 1 1))"
MISTYPED = st.builds(with_word, st.just(YARD), st.just(r"[-\w]+|[(),]"), PLACES, WORDS)


@searching(0.5)
@given(st.just(YARD) | SHAPES | MISTYPED, st.lists(SHAPES | MISTYPED, max_size=2))
def test_any_sketch_is_refused_or_starts_on_its_ground(walkable, buildings):
    try:
        city = sketch_city(walkable, buildings)
    except InputError:
        return
    start = shapely.Point(city.start)
    assert shapely.from_wkt(walkable).contains(start)
    assert not any(shapely.from_wkt(building).contains(start) for building in buildings)


def bake_or_refuse(content):
    with contextlib.suppress(InputError):
        assert len(bake(read_map(content)).graph.links)


SHAPED_WAY = (
    '<way id="9"><nd lat="51.5" lon="-0.1"/><nd lat="51.499" lon="-0.1"/>'
    '<tag k="highway" v="primary"/><tag k="lanes" v="2"/><tag k="width" v="7"/>'
    '<tag k="maxspeed" v="30"/><tag k="layer" v="1"/><tag k="bridge" v="yes"/></way>'
)


@searching(0.4)
@given(PLACES, WORDS)
def test_any_attribute_in_an_xml_map_is_baked_or_refused(random, word):
    bake_or_refuse(with_word(xml(SHAPED_WAY).decode(), r'(?<==")[^"]*', random, word).encode())


@searching(0.4)
@given(PLACES, VALUES, st.booleans())
def test_any_value_in_a_json_map_is_baked_or_refused(random, value, geometry):
    document = with_value(json.loads(overpass_json(geometry=geometry)), random, value)
    bake_or_refuse(json.dumps(document, default=str).encode())


@pytest.fixture(scope="module")
def packed_maps(folder):
    packed = gzip.compress(xml(), mtime=0), bz2.compress(xml()), lzma.compress(xml())
    return [pbf(folder), *packed, xml(), overpass_json()]


@searching()
@given(PLACES, st.binary(max_size=3))
def test_a_damaged_map_is_read_or_refused(packed_maps, random, inserted):
    with contextlib.suppress(InputError):
        assert read_map(damaged(random.choice(packed_maps), random, inserted)).credit


FEED = tables(
    frequencies="trip_id,start_time,end_time,headway_secs\nt,13:00:00,13:20:00,600\n",
    calendar_dates="service_id,date,exception_type\ndaily,20260611,2\n",
)


@pytest.fixture(scope="module")
def city():
    return street().city()


def lay_or_refuse(path, city):
    with contextlib.suppress(InputError), open_tables(path) as feed:
        timetable = lay(read_journeys(feed, city, datetime.date(2026, 6, 10), 1), city)
        assert timetable_from_bytes(timetable.to_bytes(), "it").trips == timetable.trips
        assert all(trip.departs_s == sorted(trip.departs_s) for trip in timetable.trips)


@searching()
@given(PLACES, WORDS)
def test_any_cell_in_a_feed_is_laid_or_refused(folder, city, random, word):
    name = random.choice([*FEED])
    heading, rows = FEED[name].split("\n", 1)
    changed = {name: f"{heading}\n" + with_word(rows, r"[^,\n]+", random, word)}
    lay_or_refuse(write_feed(folder / "feed", **FEED | changed), city)


@searching()
@given(PLACES, st.binary(max_size=3), st.sampled_from([0, 8, 12, 14]))
def test_a_damaged_zip_is_laid_or_refused(folder, city, random, inserted, compression):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in FEED.items():
            archive.writestr(zipfile.ZipInfo(f"é/{name}.txt"), text, compression)
    (folder / "feed.zip").write_bytes(damaged(data.getvalue(), random, inserted))
    lay_or_refuse(folder / "feed.zip", city)
