import json

import numpy as np
import pytest

import vw
from tests.live.listening import Listener
from tests.scenes import actor, box, sketch
from vw.live import chronicle, events, inspection, overlays, roster
from vw.live.feed import Feeds
from vw.live.protocol import ProtocolError, View, encode
from vw_runtime import Inspector, Overlay, Registry, Shape, StoryEvent

WIDE = box(-400, -100, 400, 100)


class Client(Listener):
    def __init__(self, feeds, player="player", **view):
        super().__init__()
        self.sim, self.feed = feeds.sim, feeds.open(player, View(**{"pose_hz": 30, **view}))

    def slot_of(self, name):
        return next((slot for slot, entry in self.roster.items() if entry["name"] == name), None)

    def ask(self):
        return self.hear(self.feed.news())

    def step(self, frames=1):
        types = []
        for _ in range(frames):
            self.sim.step()
            types += self.ask()
        return types


def own(*definitions):
    registry = Registry()
    for definition in definitions:
        registry.add(definition)
    return registry


def inspected(feeds, name):
    found = json.loads(encode("inspection", **feeds.inspect(name)))
    return {**found, "rows": {section: dict(rows) for section, rows in found["rows"]}}


@pytest.fixture(scope="module")
def mugging():
    """The playground, watched in every way that there is, and a twin that nobody watched."""
    sim = vw.Simulation(vw.load_slice("playground"))
    twin, feeds = sim.fork(), Feeds(sim)
    client = Client(feeds, radius_m=100, pose_hz=5, overlays=tuple(feeds.layers))
    for each in (sim, twin):
        each.do("crime", crime="mugging", target="bob")
    for _ in range(3):
        client.step(30)
        for name in ("player", "ann", "coupe"):
            feeds.inspect(name)
    twin.run(seconds=3)
    return feeds, client, twin


@pytest.mark.rule("NF2")
def test_a_client_is_sent_all_that_a_renderer_would_draw_within_its_radius(mugging):
    feeds, client, _ = mugging
    truth, camera, rows = feeds.sim.poses(), feeds.sim.camera, client.poses.rows
    away_m = np.hypot(truth["x"] - camera.x, truth["y"] - camera.y)
    names, words = client.names(), feeds.describe()["words"]
    assert set(truth["name"][away_m <= 100]) <= set(names) <= set(truth["name"][away_m <= 110])
    assert len(names) == len(client.roster) > 200
    index_of = {name: index for index, name in enumerate(truth["name"].tolist())}
    truth = truth[[index_of[name] for name in names]]
    for column, step in (("x", 0.01), ("y", 0.01), ("speed", 0.2), ("level", 0)):
        assert np.abs(rows[column] - truth[column]).max() <= step * 0.501
    assert np.abs((rows["heading"] - truth["heading"] + 180) % 360 - 180).max() < 0.003
    for column in ("activity", "tier", "representation", "overlay"):
        assert np.array(words[column])[rows[column]].tolist() == truth[column].tolist()
    assert [client.roster[slot]["kind"] for slot in rows["slot"]] == truth["kind"].tolist()
    coupe = client.roster[client.slot_of("coupe")]
    assert coupe["length"] > coupe["width"] > 1


@pytest.mark.rule("NF2")
def test_someone_enters_at_the_radius_and_leaves_only_beyond_the_margin():
    client, held = Client(Feeds(sketch(actor("ann", 55, 0))), radius_m=50), []
    for x in (55, 49, 59, 49, 61, 55, 49):
        client.sim.do("teleport", target="ann", to=(x, 0))
        client.step()
        held.append(client.slot_of("ann"))
        assert ("ann" in client.names()) == (held[-1] is not None)
    assert held == [None, 1, 1, 1, None, None, 2]


@pytest.mark.rule("NF2")
def test_a_slot_in_use_is_passed_over_when_the_numbers_come_round(monkeypatch):
    monkeypatch.setattr(roster, "_SLOTS", 3)
    client, slots = Client(Feeds(sketch(actor("ann", 90, 0))), radius_m=50), []
    for x in (20, 90) * 3:
        client.sim.do("teleport", target="ann", to=(x, 0))
        client.step()
        slots.append(client.slot_of("ann"))
    assert slots[::2] == [1, 2, 1]
    assert client.roster[0]["name"] == "player"


@pytest.mark.parametrize(("pose_hz", "sent"), [(1, 2), (20, 40), (60, 60)])
def test_poses_come_at_the_rate_asked_for_and_nothing_else_comes_in_a_still_city(pose_hz, sent):
    client = Client(Feeds(sketch()), pose_hz=pose_hz, events=False)
    assert client.ask() == ["status", "roster", "poses"]
    assert client.ask() == []
    types = client.step(60)
    assert types.count("poses") == sent
    assert len(types) <= sent + 1  # The wind may veer by a degree.


def test_a_pause_shows_its_own_frame_and_a_new_view():
    feeds = Feeds(sketch(actor("ann", 55, 0)))
    client = Client(feeds, radius_m=20, pose_hz=1)
    client.step(3)
    feeds.paused = True
    assert client.ask() == ["status", "poses"]
    assert (client.status["paused"], client.poses.frame) == (True, 3)
    client.feed.set_view(View(radius_m=60))
    assert (client.ask(), client.names()) == (["roster", "poses"], ["player", "ann"])


def test_a_guest_has_no_poses_until_they_have_a_camera_and_a_watcher_looks_where_it_likes():
    feeds = Feeds(sketch(actor("ann", 300, 0), walkable=WIDE))
    guest, watcher = Client(feeds, "guest"), Client(feeds, None)
    assert guest.ask() == ["status"]
    feeds.sim.do("add_player", name="guest", at=(-300, 0))
    guest.step()
    watcher.ask()
    assert (guest.names(), watcher.names()) == (["guest"], ["player"])
    watcher.feed.set_view(View(centre=(290, 0)))
    watcher.ask()
    assert watcher.names() == ["ann"]


def test_those_whom_a_client_moves_itself_keep_their_slots_and_get_no_pose():
    client = Client(Feeds(sketch(actor("ann", 5, 0))))
    client.feed.leave_out = frozenset(client.sim.poses()["id"][1:].tolist())
    client.step()
    assert (client.names(), len(client.roster)) == (["player"], 2)


@pytest.mark.parametrize(
    ("view", "says"),
    [
        ({"events": ("barks",)}, "did you mean 'bark'"),
        ({"events": False, "overlays": ("crime",)}, "did you mean 'crimes'"),
        ({"centre": (0, 0)}, "for watchers"),
    ],
)
def test_a_view_that_is_refused_changes_nothing(view, says):
    client = Client(Feeds(sketch(actor("ann", 50, 0))))
    with pytest.raises(ProtocolError, match=says) as caught:
        client.feed.set_view(View(id=4, radius_m=10, **view))
    client.sim.do("gunshot", by="player")
    client.step()
    assert caught.value.id == 4
    assert client.heard("stimulus.raised")
    assert "ann" in client.names()


@pytest.mark.rule("NF3")
def test_records_reach_those_near_those_they_stem_from_and_if_placeless_everyone():
    players = [{"name": "west", "at": [-300, 0]}, {"name": "east", "at": [300, 0]}]
    players += [{"name": "middle", "at": [0, 0]}]
    sim = sketch(actor("ann", 290, 0), walkable=WIDE, player=players)
    feeds = Feeds(sim)
    clients = [Client(feeds, name, radius_m=50) for name in ("west", "east", "middle")]
    clients.append(Client(feeds, "east", events=("weather", "stimulus.raised")))
    sim.do("gunshot", by="west", at=(280, 0))
    sim.do("set_weather", rain=1)
    sim.run(seconds=2)
    for client in clients:
        client.ask()
    fled = [any(r["entity"] == "ann" for r in each.heard("task.started")) for each in clients]
    assert fled == [True, True, False, False]
    assert all(each.heard("weather.changed") for each in clients)
    assert all(each.status["weather"]["rain"] == round(sim.weather.rain, 2) > 0 for each in clients)
    assert {r["event"] for r in clients[3].records} == {"weather.changed", "stimulus.raised"}


@pytest.mark.rule("NF3")
def test_records_come_once_in_order_in_words_and_barks_with_their_text(mugging):
    feeds, client, _ = mugging
    ids = [record["id"] for record in client.records]
    assert ids == sorted(set(ids))
    assert client.heard("crime.committed")[0]["says"].startswith("player committed mugging")
    assert "report 100%" in "".join(r["decided_by"] for r in client.heard("crime.witnessed"))
    bark = client.heard("bark.spoken")[0]
    (record,) = feeds.sim.journal.find(id=bark["id"])
    assert bark["fields"]["text"] == feeds.sim.bark_text(record)
    assert client.status["standing"]["honor"] == feeds.sim.standing().honor < 0


def test_the_status_says_what_the_player_drives(mugging):
    client = Client(Feeds(mugging[2].fork()), pose_hz=1, events=False)
    client.step()
    assert (client.status["vehicle"], client.status["driving"]) == (None, False)
    client.sim.do("enter_vehicle", vehicle="coupe")
    client.sim.until("vehicle.entered", entity="player", within=10)
    client.ask()
    assert (client.status["vehicle"], client.status["driving"]) == ("coupe", True)


@pytest.mark.rule("NF4")
def test_a_client_that_was_long_behind_gets_bounded_news_that_puts_it_right():
    sim = sketch(actor("ann", 5, 0), registry=own(StoryEvent("dog.barked", "Woof.")))
    feeds = Feeds(sim)
    client = Client(feeds, events=("dog",))
    client.step()
    before = sim.journal.last_id
    sim.do("remove", target="ann")
    sim.do("add_actor", name="bob", at=(9, 0))
    sim.step()
    for index in range(chronicle.KEPT_RECORDS + 100):
        sim.journal.story("dog.barked", "player" if index == 200 else "bob")
    client.ask()
    assert client.names() == ["player", "bob"]
    assert len(client.records) == events.MOST_RECORDS
    assert client.dropped == sim.journal.last_id - before - events.MOST_RECORDS
    assert client.records[0]["entity"] == "player"  # Its own, though older than the dropped.
    assert client.records[-1]["id"] == sim.journal.last_id
    assert len(feeds.chronicle.since(0)) == chronicle.KEPT_RECORDS


@pytest.mark.rule("NF4")
def test_of_too_many_people_the_nearest_are_sent_and_newcomers_are_rationed(monkeypatch):
    monkeypatch.setattr(roster, "MOST_POSES", 4)
    monkeypatch.setattr(roster, "ENTRIES_EARNED", 1)
    east = [actor(f"e{n}", 90 - n, 0) for n in range(6)]
    sim = sketch(*east, *(actor(f"w{n}", n - 90, 0) for n in range(6)))
    watcher = Client(Feeds(sim), None, radius_m=20, centre=(95, 0))
    watcher.step(5)
    assert watcher.names() == ["e0", "e1", "e2", "e3"]
    counts = []
    for x in (-95, 95, None, None):
        watcher.feed.set_view(View(centre=x and (x, 0)))
        watcher.step()
        counts.append(len(watcher.names()))
    assert counts == [4, 1, 2, 3]
    assert watcher.names() == ["e0", "e1", "e2"]


@pytest.mark.rule("NF4")
def test_the_inspector_forgets_the_longest_gone(monkeypatch):
    monkeypatch.setattr(inspection, "KEPT_GONE", 1)
    feeds = Feeds(sketch(actor("ann", 5, 0), actor("bob", 9, 0)))
    for name in ("ann", "bob"):
        feeds.sim.do("remove", target=name)
        feeds.sim.step()
    found = inspected(feeds, "bob")
    assert not found["present"]
    assert "entity.removed" in [record["event"] for record in found["story"]]
    with pytest.raises(ProtocolError, match="nothing is called 'ann'"):
        feeds.inspect("ann")


@pytest.mark.rule("NF5")
def test_being_watched_changes_nothing(mugging):
    feeds, client, twin = mugging
    assert {name: layer["note"] for name, layer in client.layers.items()} == dict.fromkeys(
        feeds.layers
    )
    assert feeds.sim.digest() == twin.digest()


@pytest.mark.rule("NF5")
def test_a_witness_is_inspected_with_the_viewers_sections_and_the_causes_of_her_story(mugging):
    found = inspected(mugging[0], "ann")
    assert found["rows"]["witness"]["chose to"] == "report"  # From the story.
    assert found["rows"]["identity"]["personality"] == "dutiful"  # Asked of her alone.
    assert "saw_crime" in found["rows"]["mood"]["remembers"]  # Asked of everyone.
    story = {record["id"]: record for record in found["story"]}
    witnessed = next(r for r in story.values() if r["event"] == "crime.witnessed")
    assert story[witnessed["cause"]]["event"] == "crime.committed"


@pytest.mark.rule("NF5")
def test_a_mark_shows_when_it_happens_and_goes_at_its_end():
    feeds = Feeds(sketch())
    client = Client(feeds, overlays=("sound",))
    assert client.step(10).count("overlay") == 1
    feeds.sim.do("gunshot", at=(3, 4))
    assert client.step(10).count("overlay") == 1
    first, last, form, _, _, follows, points, radius_m, *_ = client.layers["sound"]["shapes"][0]
    assert (first, form, follows, points) == (11, "circle", None, [3, 4])
    assert radius_m > 10
    client.step(last - 15)
    assert client.layers["sound"]["shapes"] == []


@pytest.mark.rule("NF4")
def test_of_a_large_layer_the_nearest_shapes_are_sent_and_toggling_it_earns_no_more(monkeypatch):
    monkeypatch.setattr(overlays, "MOST_BYTES", 2000)
    monkeypatch.setattr(overlays, "BYTES_EARNED", 100)
    dots = [Shape("dot", "a", [(x, 0)]) for x in range(-300, 300, 2)]
    sim = sketch(registry=own(Overlay("dots", "Many.", {"a": "red"}, lambda _: dots)))
    watcher = Client(Feeds(sim), None, overlays=("dots",))
    for x in (0, 200):
        watcher.feed.set_view(View(centre=(x, 0)))
        watcher.step(3)
        sent = [shape[6][0] for shape in watcher.layers["dots"]["shapes"]]
        assert x - 40 < min(sent) < x - 20 < x + 20 < max(sent) < x + 40
    types = []
    for _ in range(40):
        watcher.feed.set_view(View(overlays=()))
        watcher.feed.set_view(View(overlays=("dots",)))
        types += watcher.step()
    assert 1 <= types.count("overlay") <= 2


@pytest.mark.rule("NF5")
def test_a_plugins_faulty_overlay_or_section_is_reported_and_the_rest_goes_on():
    def fail(*_):
        raise KeyError("oops")

    feeds = Feeds(sketch(registry=own(Overlay("bad", "", {}, fail), Inspector("bad", fail))))
    client = Client(feeds, overlays=("bad", "camera"))
    client.step(20)
    assert "KeyError: 'oops' (test_feed.py" in client.layers["bad"]["note"]
    assert client.layers["camera"]["shapes"]
    rows = inspected(feeds, "player")["rows"]
    assert "KeyError" in rows["bad"]["missing"]
    assert rows["level of detail"]["tier"] == "near"
