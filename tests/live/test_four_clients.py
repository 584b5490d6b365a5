import contextlib
import itertools
import math

import numpy as np
import pytest
from websockets.sync.client import connect

from soak.observer import PopObserver
from tests.live.listening import WireJudge
from tests.live.serving import TIMEOUT_S, serving
from tests.scenes import simulate, sketch
from vw.live.feed import Feeds
from vw.live.protocol import View, encode

pytestmark = pytest.mark.rule("NF2")


def far_apart(city, count):
    """Junctions round the centre, each as far as can be from those before."""
    nodes, chosen = city.graph.nodes, [city.start]
    nodes = nodes[(nodes["component"] == 0) & (nodes["level"] == 0)]
    nodes = nodes[np.hypot(nodes["x"] - city.start[0], nodes["y"] - city.start[1]) < 330]
    while len(chosen) < count:
        gaps = np.min([np.hypot(nodes["x"] - x, nodes["y"] - y) for x, y in chosen], axis=0)
        chosen.append(nodes[["x", "y"]][gaps.argmax()].item())
    return chosen


def people_near(judge, radius_m):
    poses = judge.poses
    near = np.hypot(poses.rows["x"] - poses.x, poses.rows["y"] - poses.y) < radius_m
    entries = (judge.roster[slot] for slot in poses.rows["slot"][near].tolist())
    return {entry["name"] for entry in entries if entry["kind"] == "ped"}


@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_four_clients_in_different_streets_get_their_own_people_and_no_pops(city, real_data):
    sim = simulate(seed=3, city={"map": city if city == "town" else str(real_data(city))})
    streets, observer, clients = far_apart(sim.city, 4), PopObserver(sim), {}
    with serving(sim) as served, contextlib.ExitStack() as sockets:
        for frame in range(150):
            if frame in (0, 10, 20, 30):  # Each joins a city that the others are looking at.
                socket = sockets.enter_context(connect(served.url, proxy=None))
                at = streets[len(clients)]
                socket.send(encode("hello", protocol=1, at=at, radius_m=100, pose_hz=30))
                socket.send(encode("do", id=1, command="wander", arguments={"speed": 5}))
                while '"done"' not in socket.recv(TIMEOUT_S):
                    pass
                clients[socket] = WireJudge(sim.city.footprints())
            served.step()
            served.call(lambda _: observer.look())
            for socket, judge in clients.items():
                while judge.hear([socket.recv(TIMEOUT_S)]) != ["poses"]:
                    pass
                assert judge.poses.frame == frame + 1
                judge.look()

    judges = list(clients.values())
    assert observer.pops == []
    assert observer.changes > 500
    assert [judge.pops for judge in judges] == [[]] * 4
    assert min(judge.changes for judge in judges) > 20
    assert min(len(people_near(judge, 100)) for judge in judges) >= 50
    for one, other in itertools.combinations(judges, 2):
        assert math.dist((one.poses.x, one.poses.y), (other.poses.x, other.poses.y)) > 220
        assert not one.met & other.met


def test_the_judge_does_count_pops_when_the_radius_ends_in_plain_view():
    sim = sketch(ambient=True)
    feed, judge = Feeds(sim).open("player", View(radius_m=20, pose_hz=30)), WireJudge([])
    sim.do("walk_to", to=(0, 50), speed=6)
    for _ in range(60):
        sim.step()
        judge.hear(feed.news())
        judge.look()
    assert judge.pops
