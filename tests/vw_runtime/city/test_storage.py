import attrs
import pytest

from tests.vw_runtime.city.osm.samples import xml
from vw_runtime.city.bake import bake
from vw_runtime.city.loading import load_sketch
from vw_runtime.city.osm import read_map
from vw_runtime.city.storage import MAGIC, city_from_bytes, city_to_bytes
from vw_runtime.core.errors import InputError


@pytest.fixture(scope="module")
def city():
    return bake(read_map(xml()))


def contents(city):
    def plain(_, __, value):
        return value.tolist() if hasattr(value, "dtype") else value

    return attrs.asdict(city, value_serializer=plain)


def test_a_city_comes_back_whole_and_read_only(city):
    again = city_from_bytes(city_to_bytes(city), "a.vwcity")
    assert contents(again) == contents(city)
    assert city_to_bytes(attrs.evolve(again)) == city_to_bytes(city)
    assert not again.graph.nodes.flags.writeable
    assert not again.buildings.points.flags.writeable


def test_a_sketch_comes_back_exactly_as_drawn():
    sketch = load_sketch("POLYGON ((0 0, 30.1 0, 30.1 20.7, 0 20.7, 0 0))", [])
    assert contents(city_from_bytes(city_to_bytes(sketch), "sketch")) == contents(sketch)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"<osm/>", "not a baked city"),
        (lambda data: data[:30], "damaged or cut short"),
        (lambda data: data[:-1], "damaged or cut short"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "damaged or cut short"),
        (lambda data: MAGIC + b"99" + data[len(MAGIC) + 1 :], "format 99.*upgrade vw-runtime"),
    ],
)
def test_unsound_bytes_are_refused_with_the_cause(city, spoil, message):
    with pytest.raises(InputError, match=f"^a.vwcity: .*{message}"):
        city_from_bytes(spoil(city_to_bytes(city)), "a.vwcity")
