import os
import subprocess
import sys

import pytest

from tests.vw_runtime.city.osm.samples import xml
from vw_runtime.city.loading import load_map, load_town
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.core.errors import InputError

LOAD = """
import hashlib, pathlib, sys
from vw_runtime.city.loading import load_map
from vw_runtime.city.storage import city_to_bytes
print(hashlib.sha256(city_to_bytes(load_map(pathlib.Path(sys.argv[1])))).hexdigest())
print(*sorted({"shapely", "osmium", "pyproj"} & set(sys.modules)))
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VW_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "cities"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "village.PBF").write_bytes(xml())
    return tmp_path / "village.PBF"


def bakes(path, **options):
    stages = []
    load_map(path, progress=lambda *stage: stages.append(stage), **options)
    return bool(stages)


def load_elsewhere(path, **environment):
    command, environment = [sys.executable, "-c", LOAD, path], {**os.environ, **environment}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def test_a_bake_is_reused_until_the_content_or_the_options_change(path):
    assert bakes(path)
    path = path.rename(path.with_name("moved.osm"))
    assert not bakes(path)
    assert bakes(path, radius_m=60)
    assert bakes(path, centre=(51.5, -0.1))
    path.write_bytes(xml().replace(b"residential", b"tertiary"))
    assert bakes(path)


def test_a_damaged_cache_entry_is_baked_again(path, cache):
    sound = city_to_bytes(load_map(path))
    [entry] = cache.iterdir()
    entry.write_bytes(sound[:-9])
    assert city_to_bytes(load_map(path)) == sound
    assert entry.read_bytes() == sound


def test_a_map_loads_where_there_can_be_no_cache(path, monkeypatch):
    monkeypatch.setenv("VW_CACHE_DIR", str(path))
    assert len(load_map(path).buildings) == 1


def test_a_cache_hit_imports_no_geometry_or_map_library(path):
    cold, warm = load_elsewhere(path), load_elsewhere(path)
    assert cold[1] == "osmium pyproj shapely"
    assert warm == [cold[0], ""]


def test_the_hash_seed_does_not_change_a_bake(real_data, tmp_path):
    path = real_data("maps/seattle-roosevelt.osm")
    first, second = (
        load_elsewhere(path, PYTHONHASHSEED=seed, VW_CACHE_DIR=str(tmp_path / seed))
        for seed in "12"
    )
    assert first == second


def test_a_baked_city_is_known_by_its_content_and_cannot_be_cropped_again(path):
    baked = city_to_bytes(load_map(path))
    path.write_bytes(baked)
    assert city_to_bytes(load_map(path)) == baked
    with pytest.raises(InputError, match="leave out centre and radius_m"):
        load_map(path, radius_m=50)


def test_a_missing_file_is_answered_with_the_nearest_name(path):
    with pytest.raises(InputError, match=r"vilage.pbf: no such file; did you mean 'village.PBF'"):
        load_map(path.with_name("vilage.pbf"))
    with pytest.raises(InputError, match="there is no folder"):
        load_map(path.parent / "maps" / "village.pbf")


def test_a_faulty_map_is_named_in_the_error(path):
    path.write_bytes(b"")
    with pytest.raises(InputError, match=r"village.PBF: the file is empty"):
        load_map(path)


@pytest.mark.parametrize("options", [{"radius_m": 0}, {"centre": (95, 0)}])
def test_impossible_options_are_refused_by_name(path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        load_map(path, **options)


def test_the_town_can_be_cropped():
    nodes = load_town(1, radius_m=150).graph.nodes
    assert 140 < abs(nodes["x"]).max() < 170
