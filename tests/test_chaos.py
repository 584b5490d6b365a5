"""The chaos soak draws every command, can fail, and finds nothing in a short run."""

import shlex

import attrs
import pytest

import vw
from population.transit.passengers import Passengers
from soak.chaos.__main__ import main
from soak.chaos.episode import Episode, play
from soak.chaos.loads import SLICES, Load, draw_load
from soak.chaos.monkey import Monkey
from soak.integrity import Integrity
from tests.scenes import actor, sketch
from vw_runtime import Command, Registry, Where
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.commands import Remove
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.stimuli import Stimuli
from vw_runtime.motion.bodies import Bodies

_SMALL = ["--slice", "mugging", "--frames", "150"]


@attrs.frozen
class Whistle(Command):
    at: Where
    notes: tuple[int, ...] = ()


@pytest.mark.rule("CH1")
def test_every_registered_command_is_drawn_with_legal_arguments():
    registry = Registry()
    registry.add(Whistle)
    sim = sketch(actor("ann", 0, 10), registry=registry)
    monkey, missing = Monkey(sim, seed=1), set(sim.world.registry.all("command"))
    assert "whistle" in missing
    for _ in range(10 * len(missing)):
        command, arguments = monkey.deal(sim)
        try:
            sim.do(command, **arguments)
        except vw.InputError:
            continue
        missing.discard(command)
    assert not missing


def test_the_loads_take_in_every_bundled_slice_and_each_map():
    loads = [draw_load(seed, [], ["a.osm", "b.osm"]) for seed in range(400)]
    assert {load.slice for load in loads} == set(SLICES)
    assert {load.map for load in loads} == {None, "a.osm", "b.osm"}


@pytest.mark.rule("CH2")
@pytest.mark.parametrize(("seed", "name"), [(1, "rush-hour"), (2, "manhunt"), (3, "frontier")])
def test_a_short_chaos_soak_breaks_nothing(seed, name):
    tally = play(Episode(seed, Load(name), frames=250))
    assert tally.failures == []
    assert tally.frames == 250
    assert tally.given.total() > tally.refused.total() > 0


def _raises(self, world, cause):
    raise KeyError("planted")


def _forgets_on_restore(self, world):
    self.active.clear()


@pytest.mark.rule("CH3")
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ((Remove, "apply", _raises), "KeyError in _raises (test_chaos.py)"),
        ((Bodies, "position", lambda self, row: 1 / 0), "ZeroDivisionError in <lambda>"),
        ((Stimuli, "attach", _forgets_on_restore), "a restore diverged in "),
    ],
)
def test_a_planted_fault_is_found_and_its_line_replays_it(fault, kind, monkeypatch, capsys):
    monkeypatch.setattr(*fault)
    monkeypatch.setattr("soak.chaos.episode._RESTORE_EVERY", 20)
    for seed in range(1, 9):
        if main(["--replay", "--seed", str(seed), *_SMALL]) == 1:
            break
    *_, told = found = capsys.readouterr().out.partition(kind)
    assert "1 failed, the earliest in frame" in told, found
    (line,) = (line for line in told.splitlines() if "tools/dev.py chaos" in line)
    assert main(shlex.split(line)[3:]) == 1
    assert capsys.readouterr().out.partition(kind)[2].split("CPU")[0][:80] == told[:80]


@pytest.mark.rule("CH3")
def test_the_runner_goes_on_after_a_failure_and_groups_its_kind(tmp_path, capsys):
    (tmp_path / "bad.osm").write_text("not a map")
    words = ["--slice", "street", "--map", str(tmp_path / "bad.osm"), "--minutes", "10"]
    assert main([*words, "--episodes", "2", "--jobs", "1"]) == 1
    out, err = capsys.readouterr()
    assert out.splitlines()[-1].endswith("2 failed, in 1 ways")
    assert "--seed 1 " in err
    assert "--seed 2 " in err


def test_bad_input_is_refused_before_anything_runs(capsys):
    assert main(["--slice", "stret"]) == 2
    assert "did you mean 'street'" in capsys.readouterr().err


def _ann(sim, column, value):
    bodies = sim.world.get(Bodies)
    bodies.rows[column][bodies.row_of["ann"]] = value


def _write_to_a_free_row(sim):
    bodies = sim.world.get(Bodies)
    bodies.rows["pace"][bodies.free_rows[0]] = 1.0


@pytest.mark.rule("CH2")
@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda sim: _ann(sim, "y", float("nan")), "a person's y is not finite"),
        (lambda sim: _ann(sim, "x", 50.0), "a rider was left behind"),
        (lambda sim: _ann(sim, "riding", 0), "a rider is not in their vehicle"),
        (_write_to_a_free_row, "a free person row's pace was written"),
        (lambda sim: sim.world.get(Bodies).free_rows.clear(), "person rows leaked"),
        (lambda sim: sim.world.get(Cabins).vehicle_of.clear(), "someone rides with no seat"),
        (lambda sim: sim.world.get(Reservations).reserve("bench", "bob"), "leaked"),
        (lambda sim: setattr(sim.world.find(sim.world.named("ann")), "row", 0), "an entity has"),
    ],
)
def test_each_spoilt_book_is_noticed(spoil, kind):
    sim = sketch(actor("ann", 0, 10), actor("bob", 0, 20))
    sim.do("add_vehicle", name="van", at=(0, 10), driver="ann")
    sim.do("remove", target="bob")
    sim.step()
    integrity = Integrity(sim)
    assert integrity.look() == []
    spoil(sim)
    assert any(breach.startswith(kind) for breach in integrity.look())


def test_a_bus_passenger_is_held_to_their_place_in_the_cabin():
    sim = vw.Simulation(vw.load_slice("last-bus"))
    sim.until("transit.boarded", entity="player")
    bodies, passenger = sim.world.get(Bodies), sim.world.get(Passengers).by_name["player"]
    passenger.at, passenger.path = (-4.2, 0.0), []
    sim.step()
    integrity = Integrity(sim)
    assert integrity.look() == []
    bodies.cells.x[bodies.row_of["player"]] += 3.5
    assert integrity.look() == [f"a rider was left behind: player of {passenger.vehicle}"]
