"""NaN and infinity are refused at every door, by the name of the key or the flag."""

import math
import re

import pytest
import typer

import vw
from tests.vw.scenes import YARD
from vw.cli.app import app
from vw.slices.loading import complete_registry
from vw.slices.values import fields_of, parse_setting
from vw_runtime.core.tuning import Tuning

pytestmark = [pytest.mark.rule("IN2"), pytest.mark.parametrize("bad", [math.nan, math.inf])]

OPERANDS = {
    "run": "yard.toml",
    "sweep": "yard.toml",
    "serve": "yard.toml --no-open --no-record --port 0",
    "bake": "map.osm",
    "why": "yard.vwr ann",
    "why-not": "yard.vwr ann flee",
    "export": "yard.vwr -o out.csv",
    "view": "yard.vwr --no-open",
    "picture": "yard.vwr -o out.png",
}
PAIRS = ("X,Y", "LAT,LON")


def numeric_flags():
    for name, command in typer.main.get_command(app).commands.items():
        for option in command.params:
            if option.metavar in ("T", "S", "M", "N", "X", "PX", "ID", *PAIRS):
                yield name, option.opts[0], option.metavar


def test_every_flag_that_takes_a_number(cli, tmp_path, monkeypatch, bad):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yard.toml").write_text(YARD)
    vw.Simulation(vw.load_slice("yard.toml"), "yard.vwr").close()
    flags, missed = [*numeric_flags()], []
    for command, flag, form in flags:
        operands = OPERANDS.get(command, "yard.vwr")
        if flag in ("--from", "--to", "--fps", "--speed"):
            operands = operands.replace(".png", ".gif")
        done = cli(command, *operands.split(), flag, f"0,{bad}" if form in PAIRS else bad)
        if done.code != 2 or flag not in done.err:
            missed.append((command, flag, done.code, done.err[-200:]))
    assert len(flags) > 20
    assert missed == []


def test_every_tuning_key(bad):
    defaults = Tuning(complete_registry())
    for key in defaults:
        if defaults.describe(key).type is not str:
            with pytest.raises(vw.InputError) as raised:
                parse_setting(f"{key}={bad}", defaults)
            assert key in str(raised.value)


def test_every_field_of_every_command(simulate, bad):
    sim = simulate()
    for name, command in sim.world.registry.all("command").items():
        fields = fields_of(command)
        for field in fields:
            others = {key: None for key, (_, needed) in fields.items() if needed and key != field}
            for value in (bad, [0, bad]):
                with pytest.raises(vw.InputError, match=rf"\): {field}\b"):
                    sim.do(name, **{field: value, **others})


def test_the_python_api(simulate, bad):
    sim = simulate()
    calls = {
        "duration": lambda: vw.load_slice("street", duration=bad),
        "seed": lambda: vw.load_slice("street", seed=bad),
        "world.hz": lambda: vw.load_slice("street", tuning={"world.hz": bad}),
        "seconds": lambda: sim.run(bad),
        "within": lambda: sim.until("task.started", within=bad),
        "distance_m": lambda: sim.until("event.perceived", distance_m=bad),
        "at[1]": lambda: sim.field("light", (bad, 0)),
        "goal[2]": lambda: sim.find_path((0, 0), (0, bad)),
        "at:": lambda: sim.why("ann", at=bad),
        "fraction": lambda: vw.interpolate(sim.poses(), sim.poses(), bad, 1),
        "span_s": lambda: vw.interpolate(sim.poses(), sim.poses(), 0.5, bad),
    }
    for name, call in calls.items():
        with pytest.raises(vw.InputError, match=re.escape(name)):
            call()
