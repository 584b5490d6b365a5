import gc

import pytest

import vw
from vw.readying import get_ready
from vw_runtime.city.model import City


@pytest.mark.rule("J8")
def test_getting_ready_changes_nothing_and_leaves_the_first_frame_nothing_to_index(monkeypatch):
    scene = vw.load_slice("rush-hour")
    with vw.Simulation(scene) as plain, vw.Simulation(scene) as ready:
        get_ready(ready.world)
        gc.unfreeze()
        assert ready.digest() == plain.digest()
        known, asked, derived = set(ready.city._derived), set(), City.derived
        with monkeypatch.context() as patch:
            patch.setattr(City, "derived", lambda city, b: asked.add(b) or derived(city, b))
            ready.step()
        assert asked
        assert asked - known == set()
        plain.step()
        assert ready.digest() == plain.digest()
