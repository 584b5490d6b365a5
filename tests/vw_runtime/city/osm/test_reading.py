import bz2
import codecs
import gzip
import lzma

import pytest

from tests.vw_runtime.city.osm.samples import overpass_json, pbf, xml
from vw_runtime.city.bake import bake
from vw_runtime.city.osm import read_map
from vw_runtime.city.osm.osm_json import read_json
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.core.errors import InputError

DELETED = """
<way id='-9' action='delete'><nd ref='2'/><nd ref='8'/><tag k='highway' v='path'/></way>
<node id='-9' action='delete' lat='51.5' lon='-0.1'><tag k='shop' v='books'/></node>"""
TIMEOUT = "runtime error: Query timed out"
FORMS = {
    "gzip": gzip.compress(xml()),
    "bzip2": bz2.compress(xml()),
    "xz": lzma.compress(xml()),
    "bom": codecs.BOM_UTF8 + xml(),
    "utf-16": xml().decode().encode("utf-16"),
    "unsorted": xml(backwards=True),
    "josm deletions": xml(DELETED),
    "negative ids": xml().replace(b'id="', b'id="-').replace(b'ref="', b'ref="-'),
    "overpass json": overpass_json(),
    "overpass json with a bom": codecs.BOM_UTF8 + overpass_json(),
    "overpass json with geometry": overpass_json(geometry=True),
}
FAULTS = {
    "is empty": b" \n",
    "line 4: the XML is cut short": xml()[:130],
    "gzip data is damaged or cut short": gzip.compress(xml())[:-20],
    "bzip2 data is damaged or cut short": bz2.compress(xml())[:-20],
    "JSON is damaged or cut short": overpass_json()[:-20],
    "Overpass said 'runtime error": xml(f"<remark>{TIMEOUT}</remark>"),
    "download is incomplete": overpass_json(remark=TIMEOUT),
    "line 3: node 1 is not on Earth": xml().replace(b"51.5", b"151.5"),
    "line 3: an element lacks 'lon'": xml().replace(b"lon=", b"lng="),
    r"elements\[0\] is not an OSM element": b'{"elements": [7]}',
    "line 10: the text is not UTF-8": xml().decode().encode("cp1252"),
    "a point is not on Earth": xml('<way id="9"><nd lat="inf" lon="0"/></way>'),
    "a web page": b"<!DOCTYPE html><html><body>Too many requests</body></html>",
    "<gpx> XML": b"<gpx/>",
    "GeoJSON": b'{"type": "FeatureCollection", "features": []}',
    "zip archive": b"PK\x03\x04",
    "no nodes or ways": b"<osm/>",
    "not a map": b"\x89PNG",
}


def baked(content):
    return city_to_bytes(bake(read_map(content)))


def test_a_map_is_read_in_metres_from_its_centre():
    data = read_map(xml(), centre=(51.5, -0.1))
    assert data.points[3] == pytest.approx((69.44, 0), abs=0.02)
    assert data.points[5] == pytest.approx((0, 22.25), abs=0.02)
    assert "OpenStreetMap" in data.credit
    assert [place.name for place in bake(data).places] == ["Café"]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_map_bakes_to_the_same_bytes(form):
    assert baked(FORMS[form]) == baked(xml())


def test_a_pbf_bakes_to_the_same_bytes_as_its_xml(tmp_path):
    assert baked(pbf(tmp_path)) == baked(xml())


def test_a_bus_route_opens_a_closed_road_in_a_pbf_as_in_xml(tmp_path):
    road = """<node id="9" lat="51.499" lon="-0.1"/><way id="3"><nd ref="2"/><nd ref="9"/>
        <tag k="highway" v="residential"/><tag k="motor_vehicle" v="no"/></way>"""
    route = """<relation id="2"><member type="way" ref="3" role=""/>
        <tag k="type" v="route"/><tag k="route" v="bus"/></relation>"""
    assert baked(pbf(tmp_path, road + route)) == baked(xml(road + route)) != baked(xml(road))


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_file_is_refused_with_the_cause(message):
    with pytest.raises(InputError, match=message):
        read_map(FAULTS[message])


def test_a_pbf_cut_inside_a_block_or_before_its_ways_is_refused(tmp_path):
    content = pbf(tmp_path)
    after_nodes = content.index(b"OSMData", content.index(b"OSMData") + 1) - 6
    with pytest.raises(InputError, match="damaged or cut short"):
        read_map(content[:-10])
    with pytest.raises(InputError, match="ends before the ways"):
        read_map(content[:after_nodes])


def test_ways_without_their_nodes_are_refused_for_that_reason():
    ways = b'<osm><way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="path"/></way></osm>'
    with pytest.raises(InputError, match="has ways, but not their nodes"):
        baked(ways)


def test_a_stray_way_does_not_stretch_the_city():
    stray = """<node id="20" lat="52" lon="0"/><node id="21" lat="52" lon="0.01"/>
    <way id="20"><nd ref="20"/><nd ref="21"/><tag k="highway" v="path"/></way>"""
    city = bake(read_map(xml(stray)))
    assert max(map(abs, city.bounds)) < 200
    assert city.report.skipped["ways outside the crop"] == 1


def test_a_centre_off_the_map_is_refused_with_one_that_is_on_it():
    with pytest.raises(InputError, match=r"km from the nearest street.*own centre is lat 51\.5"):
        read_map(xml(), centre=(-0.1, 51.5))


def test_a_json_tag_that_is_null_is_no_tag():
    way = b'{"type": "way", "id": 1, "nodes": [1, 2], "tags": {"highway": "path", "name": null}}'
    assert read_json(b'{"elements": [%s]}' % way).ways[1].tags == {"highway": "path"}


@pytest.mark.parametrize("radius_m", [None, 1000])
def test_a_wide_map_of_motorways_is_refused_as_that_whatever_the_crop(radius_m):
    nodes = "".join(f'<node id="{n}" lat="51.5" lon="{n / 500}"/>' for n in range(400))
    refs = "".join(f'<nd ref="{n}"/>' for n in range(400))
    wide = f'<osm>{nodes}<way id="1">{refs}<tag k="highway" v="motorway"/></way></osm>'
    with pytest.raises(InputError, match="only motorways"):
        read_map(wide.encode(), radius_m=radius_m)
