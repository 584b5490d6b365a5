import csv
import shutil
from pathlib import Path

import attrs
import pytest

import vw
from tests.vw.scenes import YARD
from vw.cli import sweeping
from vw.sweep.parcel import Unwrapped
from vw.sweep.worker import carry_out

ROLL = """
[[cue]]
time = 0.1
do = "roll"

[[expect]]
name = "it is rolled"
count = "die.rolled"
at_least = 1

[[expect]]
name = "=no one"
never = { event = "die.rolled", face = 1 }
"""
GAME = YARD.replace("duration = 4", "duration = 0.3") + ROLL


@attrs.frozen
class Game:
    """A slice and its plugin, in a folder whose name a shell must quote."""

    slice: Path
    plugin: Path
    out: Path

    def words(self, *more):
        return ["sweep", self.slice, "--plugin", self.plugin, "-o", self.out, *more]

    def rows(self, table="runs.csv"):
        with (self.out / table).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def digests(self):
        return [row["digest"].removeprefix("'") for row in self.rows()]

    def serial_digest(self, seed, **dice):
        """By the public API alone."""
        tuning = {f"dice.{name}": value for name, value in dice.items()}
        registry = vw.load_plugins(self.plugin)
        scene = vw.load_slice(self.slice, seed=seed, tuning=tuning, registry=registry)
        with vw.Simulation(scene) as sim:
            sim.run()
            return sim.digest()


@pytest.fixture
def game(tmp_path):
    folder = tmp_path / "ann's games"
    folder.mkdir()
    (folder / "game.toml").write_text(GAME)
    plugin = shutil.copy(Path(__file__).with_name("dice.py"), folder)
    return Game(folder / "game.toml", Path(plugin), tmp_path / "out")


@pytest.fixture
def ran(monkeypatch):
    """Spares the cost of new processes. Lists the runs that were carried out."""
    runs = []

    def run_here(jobs, data, requests):
        parcel = Unwrapped(data, beside_caller=False)
        try:
            for request in requests:
                runs.append(request.run)
                yield carry_out(parcel, request)
        finally:
            parcel.close()

    monkeypatch.setattr(sweeping, "run_locally", run_here)
    return runs
