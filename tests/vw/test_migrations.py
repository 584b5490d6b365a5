"""A snapshot of an older simulation version restores when its state still fits."""

import attrs
import numpy as np
import pytest

import vw
import vw.migrations
from vw.version import SIMULATION_VERSION
from vw_runtime import Registry, Settings, System, setting

pytestmark = pytest.mark.rule("J7")


def registry_of(*types):
    registry = Registry()
    registry.add(*types)
    return registry


def ledger(row, dtype, **defaults):
    fields = {name: attrs.field(default=value) for name, value in defaults.items()}
    fields["table"] = attrs.field(factory=lambda: np.array([row], dtype))
    return attrs.make_class("Ledger", fields, bases=(System,), slots=True, eq=False)


@attrs.frozen
class Fees(Settings):
    registered_as = "fees"

    toll: int = setting(1, "What crossing costs.")


@attrs.define(eq=False)
class Newcomer(System):
    ticks: int = 0

    def control(self, world):
        self.ticks += 1


def migrating(monkeypatch, migration):
    monkeypatch.setitem(vw.migrations.MIGRATIONS, SIMULATION_VERSION, migration)


@pytest.fixture
def old(write_slice, monkeypatch):
    """A snapshot, after which the simulation version goes up."""
    cls = ledger((0, 0), [("owed", "i8"), ("paid", "i8")], total=0)
    scene = vw.load_slice(write_slice("[tuning]\nfees.toll = 2"), registry=registry_of(cls, Fees))
    sim = vw.Simulation(scene)
    sim.step()
    sim.world.get(cls).total, sim.world.get(cls).table["owed"] = 3, 5
    monkeypatch.setattr(vw.migrations, "SIMULATION_VERSION", SIMULATION_VERSION + 1)
    return sim.snapshot()


def test_what_is_new_takes_its_default_and_lost_tuning_keys_are_named(old):
    cls = ledger((-1, 0, 0), [("rate", "f8"), ("owed", "i8"), ("paid", "i8")], total=0, unit="eur")
    with pytest.warns(UserWarning, match="dropped: fees.toll"):
        sim = vw.Simulation.restore(old, registry=registry_of(cls, Newcomer))
    sim.step()
    found = sim.world.get(cls)
    assert (found.total, found.unit, found.table.tolist()) == (3, "eur", [(-1.0, 5, 0)])
    assert (sim.frame, sim.world.get(Newcomer).ticks) == (2, 1)


def test_a_renamed_field_needs_a_migration(old, monkeypatch):
    cls = ledger((0, 0), [("owed", "i8"), ("paid", "i8")], balance=0)
    with pytest.raises(vw.InputError, match=r"Ledger\.total"):
        vw.Simulation.restore(old, registry=registry_of(cls, Fees))

    migrating(monkeypatch, lambda stored: stored.rename_field("system.ledger", "total", "balance"))
    sim = vw.Simulation.restore(old, registry=registry_of(cls, Fees))
    assert sim.world.get(cls).balance == 3
    sim.run(0.2)
    assert sim.why_not("ann", "flee").verdict  # This runs a twin from the restored state.


def test_a_migration_renames_a_key_a_system_and_a_column_and_drops_a_field(old, monkeypatch):
    def migration(stored):
        stored.rename_key("fees.toll", "tolls.bridge")
        stored.rename_type("system.ledger", "system.book")
        stored.rename_column("system.book", "table", "owed", "due")
        stored.rename_column("system.book", "table", "paid", None)
        stored.rename_field("system.book", "total", None)

    @attrs.frozen
    class Tolls(Settings):
        bridge: int = setting(1, "What crossing costs.")

    book = ledger((0,), [("due", "i8")])
    book.registered_as = "book"
    migrating(monkeypatch, migration)
    sim = vw.Simulation.restore(old, registry=registry_of(book, Tolls))
    assert (sim.tuning["tolls.bridge"], sim.slice.tuning["tolls.bridge"]) == (2, 2)
    assert sim.world.get(book).table.tolist() == [(5,)]


def test_a_system_that_has_gone_needs_a_migration(old, monkeypatch):
    with pytest.raises(vw.InputError, match="needs the system 'ledger'"):
        vw.Simulation.restore(old, registry=registry_of(Fees))
    migrating(monkeypatch, lambda stored: stored.drop_system("ledger"))
    assert vw.Simulation.restore(old, registry=registry_of(Fees)).frame == 1


def test_a_lost_column_is_never_dropped_silently(old):
    cls = ledger((0,), [("due", "i8")], total=0)
    with pytest.raises(vw.InputError, match=r"'owed' of Ledger\.table"):
        vw.Simulation.restore(old, registry=registry_of(cls, Fees))


def test_a_snapshot_of_a_newer_simulation_is_refused(old, monkeypatch):
    monkeypatch.setattr(vw.migrations, "SIMULATION_VERSION", SIMULATION_VERSION - 1)
    with pytest.raises(vw.InputError, match="upgrade vw-runtime"):
        vw.Simulation.restore(old)
