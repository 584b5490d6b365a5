"""Seats, commands and limits, with no socket."""

import gc
import random
import sys
import typing

import pytest

import vw
from tests.live.lines import Guest, Table
from tests.scenes import actor, people, place, sketch
from vw.live.allowed import ALLOWED
from vw.live.codes import Close
from vw.live.limits import Rate
from vw.slices.values import fields_of
from vw_runtime import Order


@pytest.fixture
def sim():
    with sketch(actor("ann", 5, 5)) as sim:
        yield sim


def names(sim):
    return set(sim.poses()["name"].tolist())


@pytest.mark.rule("X3")
def test_a_client_takes_a_free_player_or_else_adds_one_where_it_asks(sim):
    game = Table(sim)
    first, second, third = game.join(), game.join(at=[40, 0]), game.join(player="Zoë")
    game.run(1)
    assert [one.welcome["player"] for one in (first, second, third)] == ["player", "guest1", "Zoë"]
    assert place(sim, "guest1") == (40, 0)
    assert [camera.name for camera in sim.cameras] == ["player", "guest1", "Zoë"]


@pytest.mark.rule("X3")
@pytest.mark.parametrize(
    ("hello", "code", "close"),
    [
        ({"protocol": 2}, "bad_version", Close.BAD_VERSION),
        ({"player": "player"}, "name_taken", Close.BAD_HELLO),
        ({"player": "ann"}, "name_taken", Close.BAD_HELLO),
        ({"player": "visitor-7"}, "name_taken", Close.BAD_HELLO),
        ({"player": "<b>"}, "bad_field", Close.BAD_HELLO),
        ({"at": [1e6, 0]}, "bad_arguments", Close.BAD_HELLO),
        ({"at": "Atlantis"}, "bad_field", Close.BAD_HELLO),
        ({"events": ["no.such"]}, "unknown_name", Close.BAD_HELLO),
    ],
)
def test_a_hello_that_is_refused_takes_no_seat(sim, hello, code, close):
    game = Table(sim)
    game.join()
    refused = game.join(**hello)
    game.run(1)
    assert (refused.welcome["code"], refused.closed) == (code, close)
    assert (len(game.seats), len(sim.cameras)) == (1, 1)


@pytest.mark.rule("X3")
def test_a_dropped_player_stops_waits_for_its_client_and_is_removed_in_the_end(sim):
    game = Table(sim, grace_s=1.0)
    game.join()
    guest = game.join(at=[0, 20])
    guest.do("move", heading=90, speed=3)
    game.run(15)
    guest.drop()
    game.run(10)
    stopped = place(sim, "guest1")
    assert game.join(player="guest1").welcome["code"] == "name_taken"
    back = game.join(resume=guest.welcome["resume"])
    game.run(40)
    assert back.welcome["player"] == "guest1"
    assert place(sim, "guest1") == stopped != (0, 20)
    back.drop()
    game.run(29)
    assert "guest1" in names(sim)
    game.run(3)
    assert "guest1" not in names(sim)
    assert game.join(resume=guest.welcome["resume"]).welcome["resume"] != guest.welcome["resume"]


@pytest.mark.rule("X3")
def test_resuming_replaces_a_connection_that_still_seems_alive(sim):
    game = Table(sim, clients=1)
    old = game.join()
    new = game.join(resume=old.welcome["resume"])
    old.game.close(old.visit, for_good=True)  # Its socket's end is noticed late.
    assert (old.closed, new.do("stand"), len(game.seats)) == (Close.REPLACED, "done", 1)


@pytest.mark.rule("X5")
def test_coming_and_going_for_ever_leaves_nobody_behind(sim):
    game = Table(sim, players=2, names=3, joins=Rate(30, 1))
    game.join()
    for turn in range(30):
        guest = game.join()
        assert guest.welcome["player"] == f"guest{turn % 2 + 1}"
        assert game.join().closed is Close.FULL
        game.run(2)
        guest.drop(for_good=True)
    game.join(player="bo").drop(for_good=True)
    assert game.join().closed is Close.FULL  # Too soon.
    game.run(2)
    assert "too many names" in game.join(player="cy").welcome["message"]
    assert (len(people(sim)), len(sim.cast)) == (2, 5)
    assert not sim.journal.find(event="command.refused")


@pytest.mark.rule("X3")
def test_a_guest_may_rejoin_at_once_and_nobody_is_given_a_dead_player(sim):
    game = Table(sim)
    game.join(player="bo").drop(for_good=True)
    assert game.join(player="bo").do("crime", crime="murder", target="player") == "done"
    game.run(2)
    assert "bo" in names(sim)
    assert game.join().welcome["player"] == "guest1"


@pytest.mark.rule("X4")
def test_a_client_acts_only_as_its_own_player_and_within_the_list(sim):
    game = Table(sim)
    game.join()
    guest, watcher = game.join(at=[0, 20]), game.join(mode="watch")
    refused = [
        guest.do("teleport", to=[9, 9], target="player"),
        guest.do("crime", crime="theft", by="ann"),
        guest.do("add_actor", name="x", at=[0, 0]),
        guest.do("os.system"),
        watcher.do("gunshot"),
        watcher.say("pause", paused=True)["code"],
        guest.send(b"\x03")["code"],
    ]
    assert set(refused) == {"not_allowed"}
    assert guest.do("fire", at=[9, 9], radius_m=13) == "bad_arguments"
    assert guest.do("teleport", to=[0, 1e5]) == "bad_arguments"
    assert guest.do("look", facing="north") == "bad_arguments"
    assert guest.do("teleport", to=[9, 9]) == guest.do("power_cut", at=[0, 0], radius_m=9) == "done"
    game.run(1)
    assert (place(sim, "guest1"), place(sim, "player")) == ((9, 9), (0, 0))
    (cut,) = sim.journal.find(event="command.received", command="power_cut")
    assert cut.fields["arguments"]["seconds"] == 120


@pytest.mark.rule("X4")
def test_each_allowance_fits_its_command(sim):
    for name, allowance in ALLOWED.items():
        fields = fields_of(sim.world.registry.find("command", name))
        assert {allowance.own, *allowance.most} - {None} <= fields.keys(), name
        assert allowance.own or not {"target", "by"} & fields.keys(), name
        assert allowance.own == "by" or "by" not in fields, name
        places = {field for field, (hint, _) in fields.items() if "'where'" in repr(hint)}
        assert places <= {"at", "to", "about"}, name


@pytest.mark.rule("X4")
def test_dear_commands_are_rationed_and_rejoining_earns_no_more(sim):
    game = Table(sim)
    guest = game.join()
    assert [guest.do("teleport", to=[n, 0]) for n in range(5)] == ["done"] * 4 + ["rationed"]
    guest.drop(for_good=True)
    guest = game.join()
    assert guest.do("teleport", to=[1, 1]) == "rationed"
    game.run(61)
    assert guest.do("teleport", to=[1, 1]) == "done"


@pytest.mark.rule("X4")
def test_all_players_together_have_a_ration_too(sim):
    game = Table(sim)
    guests = [game.join() for _ in range(3)]
    answers = [guest.do("teleport", to=[n, 0]) for guest in guests for n in range(3)]
    assert answers == ["done"] * 8 + ["rationed"]


@pytest.mark.rule("X4")
def test_a_fade_cannot_be_held_for_long_or_by_a_client_that_has_gone(sim):
    game = Table(sim)
    guest = game.join()
    assert [guest.do("set_camera", faded=True) for _ in range(5)] == ["done"] * 4 + ["rationed"]
    game.run(89)
    assert sim.camera.faded
    game.run(3)
    assert not sim.camera.faded
    assert guest.do("set_camera", faded=True) == "done"
    guest.drop()
    game.run(1)
    assert not sim.camera.faded


@pytest.mark.rule("X3", "X5")
def test_a_pause_holds_few_commands_and_ends_when_its_client_goes(sim):
    game = Table(sim)
    guest = game.join()
    guest.say("pause", paused=True)
    answers = [(guest.do("look", facing=n), game.tick())[0] for n in range(100)]
    assert (sim.frame, answers.count("done"), guest.closed) == (0, 32, None)
    guest.drop()
    game.run(1)
    assert (sim.frame, sim.camera.facing) == (1, 31)


@pytest.mark.rule("X5")
def test_one_who_is_behind_is_sent_nothing_and_then_the_present(sim):
    game = Table(sim)
    slow, other = game.join(), game.join()
    slow.unsent_bytes = game.limits.behind_bytes + 1
    game.run(60)
    assert len(slow.heard) == 1 < 30 < len(other.heard)
    slow.unsent_bytes = 0
    game.run(1)
    (poses,) = (vw.live.protocol.decode_poses(m) for m in slow.heard if isinstance(m, bytes))
    assert poses.frame == 61
    slow.unsent_bytes = game.limits.unsent_bytes + 1
    assert (slow.say("inspect", name="ann"), slow.closed) == (None, Close.STALLED)


@pytest.mark.rule("X5")
def test_nonsense_is_answered_until_there_is_too_much_and_changes_nothing(sim):
    twin, game = sim.fork(), Table(sim)
    early, guest = Guest(game), game.join()
    assert (early.do("stand"), early.closed) == ("out_of_turn", Close.BAD_HELLO)
    junk = ["", "[]", "{", '{"type":"hello","protocol":1}', "[" * 4000, b"", "x" * 5000] * 10
    answers = [guest.send(one) for one in junk]
    assert {answer["code"] for answer in answers[:41]} == {
        "bad_json",
        "out_of_turn",
        "not_allowed",
        "too_large",
    }
    assert (answers[41:], guest.closed) == ([None] * 29, Close.NONSENSE)
    game.run(3)
    twin.run(seconds=0.1)
    assert sim.digest() == twin.digest()


@pytest.mark.rule("X5")
def test_a_fault_in_serving_one_client_ends_only_its_connection(sim, caplog):
    game = Table(sim)
    unlucky, other = game.join(), game.join()
    unlucky.post = lambda message: 1 / 0
    game.run(5)
    assert (unlucky.closed, other.closed, sim.frame) == (Close.SERVER_FAULT, None, 5)
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.rule("X5")
def test_commands_are_not_kept_once_they_have_acted(sim):
    def orders():
        return sum(type(one) is Order for one in gc.get_objects())

    game = Table(sim)
    guest, before = game.join(), orders()
    for facing in range(100):
        assert guest.do("look", facing=facing) == "done"
        game.tick()
    assert orders() <= before + 1


def odd_arguments(draw, sim, command, known):
    """Mostly of the right type, and often at an extreme."""
    numbers = [0, 1, -1, 0.5, 1e-300, 2, 7, 40, 360, 1e9, -1e9]
    texts = [*known, "", "../../x.py", "__import__('os')", "'; DROP TABLE story; --"]
    arguments = {}
    for name, (hint, is_required) in fields_of(sim.world.registry.find("command", command)).items():
        point = [draw.uniform(-140, 140), draw.uniform(-140, 140)]
        choices = numbers if "float" in repr(hint) else [True, False]
        if name in ("at", "to", "about"):
            choices = [point, point, draw.choice(texts)]
        elif name == "crime":
            choices = ["theft", "assault", "murder", "robbery", "train_robbery", texts[-1]]
        elif "str" in repr(hint):
            choices = texts
        elif "Literal" in repr(hint):
            choices = typing.get_args(typing.get_args(hint)[0])
        if name != ALLOWED[command].own and (is_required or draw.random() < 0.5):
            arguments[name] = draw.choice(choices)
    return arguments


def play_at_random(sim, seed, frames):
    draw, game, done = random.Random(seed), Table(sim), set()
    guests = [game.join(), game.join(), game.join()]
    for _ in range(frames):
        game.now_s += 10
        for index, guest in enumerate(guests):
            command = draw.choice(sorted(ALLOWED))
            arguments = odd_arguments(draw, sim, command, draw.choices(sorted(names(sim)), k=9))
            if guest.do(command, **arguments) == "done":
                done.add(command)
            if draw.random() < 0.01:
                guest.drop(for_good=draw.random() < 0.5)
                guests[index] = game.join(resume=guest.welcome["resume"])
        game.tick()
    assert not game.faults
    return done


@pytest.mark.rule("X4")
def test_no_command_ends_the_run_opens_a_file_or_loads_code(sim):
    twin, touched, is_watching = sim.fork(), [], False
    play_at_random(twin, 1, 200)  # So that every kernel and module that it needs is loaded.
    watched = ("open", "import", "exec", "os.", "subprocess.", "sqlite3.", "pickle.", "ctypes.")

    def audit(event, arguments):
        if is_watching and event.startswith(watched):
            touched.append((event, arguments))

    sys.addaudithook(audit)
    is_watching = True
    try:
        done = play_at_random(sim, 1, 200)
    finally:
        is_watching = False
    assert not touched
    assert len(done) > len(ALLOWED) * 0.7
    assert sim.digest() == twin.digest()


def test_an_argument_beside_arguments_is_refused_and_another_unknown_key_is_not(sim):
    game = Table(sim)
    guest = game.join()
    refused = guest.say("do", id=1, command="gunshot", at=[9, 9])
    assert (refused["code"], "'at' belongs inside" in refused["message"]) == ("bad_arguments", True)
    assert guest.say("do", id=2, command="gunshot", at=None, colour="red")["type"] == "done"
    game.run(1)
    assert len(sim.journal.find("command.received", command="gunshot")) == 1
