import pytest

from tests.vw_runtime.core.probes import Probe, Script, scripted_world
from vw_runtime import Phase


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def world(script):
    with scripted_world(script) as world:
        yield world


@pytest.fixture
def add(world):
    return lambda name, phases=Phase.NONE: world.add(Probe(name=name), phases)
