"""A fixture raises kick-off and full time."""

import pytest

from population import Census
from tests.scenes import box, sketch
from vw_runtime import InputError

pytestmark = pytest.mark.rule("F2")


def ground(**tables):
    return sketch(walkable=box(-20, -20, 20, 20), **tables)


def test_full_time_follows_kick_off_and_lets_the_spectators_out():
    sim = ground()
    sim.do("fixture", at=[-10, 0], seconds=2, count=5, to=[[10, 0]])
    kick_off = sim.until("fixture.kick_off", within=1)
    sim = sim.fork()
    released = sim.until("crowd.released", within=3)
    (full_time,) = sim.journal.find("fixture.full_time")
    assert full_time.time - kick_off.time == pytest.approx(2)
    assert (full_time.cause, released.cause) == (kick_off.id, full_time.id)
    assert released.fields["count"] == 5


def test_a_fixture_that_could_not_end_is_refused_at_once():
    sim = ground()
    with pytest.raises(InputError, match="both"):
        sim.do("fixture", at=[0, 0], count=5)
    sim.do("fixture", at=[0, 0], count=5, to=[[500, 0]])
    assert sim.until("command.refused", within=1).reason == "not_walkable"
    assert not sim.journal.find("fixture.kick_off")


@pytest.mark.rule("P14")
def test_the_streets_are_busier_from_kick_off_to_full_time():
    sim = sketch(ambient=True, tuning={"profile.urban.people": 40})
    sim.do("fixture", at=[0, 0], seconds=2)
    sim.run(seconds=1.5)
    assert sim.world.get(Census).target == 80 <= sim.world.get(Census).people
    sim.run(seconds=2)
    assert sim.world.get(Census).target == 40
