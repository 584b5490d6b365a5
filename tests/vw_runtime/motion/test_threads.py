import os
import threading

import pytest

from bench import experiments as ex
from tests.scenes import actor, sketch
from vw_runtime import InputError
from vw_runtime.motion import steering, threads, walking
from vw_runtime.motion.bodies import Bodies, Status
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.threads import Threads
from vw_runtime.motion.walking import Walking

pytestmark = pytest.mark.rule("N5")


def counterflow(two_threads):
    """So dense that people block each other. Some soon arrive, and the rest are still at it."""
    starts = [(0.5 * column, 0.5 * line) for column in range(12) for line in range(10)]
    trips = [((x, y), (x + (1 + n % 9) * (-1) ** (n // 3), y)) for n, (x, y) in enumerate(starts)]
    with ex.staged(ex.boxes((-10, -0.4, 16, 4.9)), trips) as sim:
        sim.world.get(Walking).threads = Threads(two_threads, steered_from=1)
        sim.run(seconds=5)
        assert sim.world.get(Steering).walkers["blocked_s"].any()
        assert sim.journal.find("entity.removed")
        return sim.digest()


def far_walkers(two_threads):
    """Nobody is steered, and everyone arrives."""
    actors = [actor(f"p{n}", 50, n, goal=[52 + n % 3, n], tier="far") for n in range(9)]
    with sketch(*actors) as sim:
        sim.world.get(Walking).threads = Threads(two_threads, bodies_from=1)
        sim.run(seconds=5)
        rows = sim.world.get(Bodies).rows[1:]
        assert not rows["steered"].any()
        assert rows["x"].tolist() == [52, 53, 54] * 3
        assert Status.MOVING not in rows["status"]
        return sim.digest()


def overlapping(here, there):
    """The real thing, but never taken back from a busy core."""
    began = threading.Event()
    threads.side_by_side(lambda: (began.wait(), here()), lambda: (began.set(), there()))


@pytest.mark.parametrize("run", [overlapping, lambda here, there: (there(), here())])
@pytest.mark.parametrize(("module", "scene"), [(steering, counterflow), (walking, far_walkers)])
def test_halves_give_the_digest_of_one_thread_in_any_order(monkeypatch, module, scene, run):
    handed = []
    monkeypatch.setattr(module, "side_by_side", lambda *halves: handed.append(run(*halves)))
    alone = scene(two_threads=False)
    assert not handed
    assert scene(two_threads=True) == alone
    assert len(handed) > 100


def test_a_half_that_the_other_thread_has_not_begun_is_done_by_the_caller():
    done_by, is_free = [], threading.Event()

    def while_it_is_busy():
        threads.side_by_side(list, lambda: done_by.append(threading.current_thread()))
        is_free.set()

    overlapping(while_it_is_busy, is_free.wait)
    assert done_by == [threading.current_thread()]


def test_an_error_in_the_other_half_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        overlapping(list, lambda: 1 / 0)


@pytest.mark.parametrize(
    ("variables", "cores", "uses_two"),
    [
        ({}, 2, True),
        ({}, 1, False),
        ({"VW_THREADS": "1"}, 2, False),
        ({"NUMBA_NUM_THREADS": "1"}, 2, False),
        ({"NUMBA_NUM_THREADS": "1", "VW_THREADS": "2"}, 1, True),
    ],
)
def test_the_environment_says_how_many_threads(monkeypatch, variables, cores, uses_two):
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    assert Threads().may_use_two is uses_two


def test_any_other_number_of_threads_is_refused(monkeypatch):
    monkeypatch.setenv("VW_THREADS", "many")
    with pytest.raises(InputError, match="VW_THREADS is 'many'; give 1 or 2"):
        Threads()
