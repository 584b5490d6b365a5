"""Each way of breaking determinism in a plugin is caught, and traced to its entity and field."""

import json
import os

import pytest

import vw
from vw_runtime import StateError

CAT = """\
import itertools, random, time
import attrs
from vw_runtime import Command, Entity, Phase

COUNTER = itertools.count()

@attrs.define(slots=False)
class Cat(Entity):
    mood: object = 0
    tally = 0

    def control(self, world):
        if world.frame == 12:
            {fault}

@attrs.frozen
class AddCat(Command):
    def apply(self, world, cause):
        world.add(Cat(name="tom"), Phase.CONTROL)

def register(registry):
    registry.add(Cat, AddCat)
"""
RANDOM = "self.mood = random.random()"
WALL_CLOCK = "self.mood = time.perf_counter_ns()"
GLOBAL = "self.mood = next(COUNTER)"
CLASS_ATTRIBUTE = "Cat.tally += 1; self.mood = Cat.tally"
SET_ORDER = "self.mood = ''.join({*'abcdefghijklmnop'})"


@pytest.fixture
def plant(tmp_path):
    def write(fault):
        (tmp_path / "cat.py").write_text(CAT.format(fault=fault))
        return tmp_path / "cat.py"

    return write


@pytest.fixture
def run(write_slice, plant, tmp_path):
    def start(fault, synctest=False):
        path = write_slice('[[cue]]\ntime = 0\ndo = "add_cat"\n')
        scene = vw.load_slice(path, registry=vw.load_plugins(plant(fault)), duration=1)
        with vw.Simulation(scene, tmp_path / "cat.vwr", synctest=synctest) as sim:
            sim.run()
        return sim.recording

    return start


def where(error):
    return error.frame, error.difference.place, error.cause


@pytest.mark.rule("D8")
@pytest.mark.parametrize("fault", [RANDOM, WALL_CLOCK, GLOBAL, CLASS_ATTRIBUTE])
def test_a_synctest_names_the_type_and_field(run, fault):
    with pytest.raises(vw.DivergenceError) as raised:
        run(fault, synctest=True)
    assert where(raised.value) == (12, "tom.mood (type cat)", "not_reproducible")


@pytest.mark.rule("D8")
def test_an_attribute_that_is_no_field_is_refused_by_name(run):
    with pytest.raises(StateError, match=r"tom: Cat\.secret is not declared"):
        run("self.secret = 1", synctest=True)


@pytest.mark.rule("D7")
@pytest.mark.parametrize("fault", [RANDOM, WALL_CLOCK])
def test_verify_says_that_a_run_is_not_reproducible(run, plant, fault):
    with pytest.raises(vw.DivergenceError, match="not reproducible") as raised:
        vw.verify(run(fault), registry=vw.load_plugins(plant(fault)))
    assert where(raised.value) == (12, "tom.mood (type cat)", "not_reproducible")


@pytest.mark.rule("D7")
def test_verify_says_that_the_code_differs_when_replays_agree(run, plant, cli):
    recording = run("self.mood = 1")
    options = "--plugin", plant("self.mood = 2"), "--hash-seeds", 0
    result = cli("verify", recording, *options)
    assert result.code == 1
    assert "frame 30, tom.mood (type cat) is 2, but was 1; the code differs" in result.out
    found = json.loads(cli("verify", recording, *options, "--json").out)["divergence"]
    assert (found["frame"], found["cause"]) == (12, "code_differs")
    assert found["difference"]["entity"] == "tom"


@pytest.mark.rule("D9")
def test_verify_finds_set_order_even_in_the_process_that_recorded(run, plant):
    recording = run(SET_ORDER, synctest=True)
    seeds = 2 if os.environ.get("PYTHONHASHSEED") == "1" else 1  # One that is not ours.
    with pytest.raises(vw.DivergenceError, match="loop over a set") as raised:
        vw.verify(recording, registry=vw.load_plugins(plant(SET_ORDER)), hash_seeds=seeds)
    assert where(raised.value) == (12, "tom.mood (type cat)", "hash_order")
