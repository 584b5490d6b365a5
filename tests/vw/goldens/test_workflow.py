"""A user's project, from its first goldens through a change to the review."""

import json
import os
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

import vw
from tests.conftest import ROOT
from tests.manual import examples

(YARD,) = examples("testing.md", "toml")
SHOT = """
def test_shot(vw_simulate, vw_golden):
    sim = vw_simulate("yard.slice.toml").fork()
    sim.do("gunshot", at="player")
    sim.until("task.started", task="flee")
    sim.run(seconds=0.5)
    vw_golden.exact(sim)
"""
CHIME = """
import attrs
from vw_runtime import Settings, StoryEvent, System, setting

@attrs.frozen
class ChimeSettings(Settings):
    registered_as = "chime"
    colour: int = setting(1, "Changes nothing.")
    first: int = setting(3, "A frame.")
    second: int = setting(6, "Another.")

@attrs.define(eq=False)
class Chime(System):
    def control(self, world):
        settings = world.get(ChimeSettings)
        if world.frame in (settings.first, settings.second):
            world.journal.story("chime.rang", None, "on_time")

def register(registry):
    registry.add(ChimeSettings, Chime, StoryEvent("chime.rang", "It rang."))
"""


@pytest.fixture
def project(tmp_path, monkeypatch, capsys, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name, text):
        (tmp_path / name).write_text(text)

    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        write(name, text.replace(old, new))

    def run(*arguments):
        code = pytest.main(["-p", "vw.pytest_plugin", "--import-mode=importlib", *arguments])
        sys.modules.pop("test_shot", None)
        return SimpleNamespace(code=code, out=capsys.readouterr().out)

    def review(*arguments):
        groups = json.loads(cli("golden", "review", "--json", *arguments).out)["groups"]
        return [
            SimpleNamespace(group=group, first=one["first_difference"], **one["cause"] or {})
            for group, members in groups.items()
            for one in members
        ]

    write("pyproject.toml", "[tool.pytest.ini_options]\n")
    write("yard.slice.toml", YARD.replace("duration = 3", "duration = 1"))
    return SimpleNamespace(write=write, edit=edit, pytest=run, review=review, path=tmp_path)


@pytest.fixture
def chime(project):
    project.write("chime.py", CHIME)
    project.edit("pyproject.toml", "\n", '\nvw_plugins = ["chime.py"]\nvw_exact = true\n')
    assert project.pytest("--vw-accept").code == 0
    return project


@pytest.mark.rule("G1")
def test_loading_the_plugin_loads_nothing_of_the_simulator(run_python):
    script = "import sys, vw.pytest_plugin; print(*sorted(sys.modules))"
    loaded = run_python(script, PYTHONPATH=str(ROOT / "tools")).split()
    assert not {"numpy", "numba", "vw_runtime", "vw.simulation"} & set(loaded)


@pytest.mark.rule("G1")
def test_slices_are_collected_by_name_or_pattern_and_other_toml_never_is(project):
    project.write("named.toml", "\ufeffduration = 1\r\n")
    project.write("ruff.toml", "[timer]\nduration = 1\n")

    def collected(*arguments):
        return set(re.findall(r"(\S+)::slice", project.pytest("--co", "-q", *arguments).out))

    assert collected() == {"yard.slice.toml"}
    assert collected("named.toml") == {"named.toml"}
    assert collected("ruff.toml") == set()
    assert collected("-o", "vw_slices=*.toml") == {"yard.slice.toml", "named.toml"}


@pytest.mark.rule("G2", "G5", "G7")
def test_the_manuals_goldens_fail_until_they_are_accepted(project, cli):
    project.write("test_shot.py", *examples("testing.md", "python"))
    assert "4 failed, 1 passed" in project.pytest().out
    assert cli("golden", "review").out.startswith("new (8)")
    assert cli("golden", "accept", "new", "moton").code == 2
    assert "0 accepted, 8 left" in cli("golden", "accept", "motion").out
    assert "1 accepted, 7 left" in cli("golden", "accept", "test_shot.*-seed2.exact").out
    assert "7 accepted, 0 left" in cli("golden", "accept", "all").out
    assert "5 passed" in project.pytest().out
    assert cli("golden", "review").code == 0
    assert not list(project.path.rglob("*.vwr"))
    texts = {file.read_text() for file in project.path.glob("goldens/*seed?.exact.golden")}
    assert len({text.rpartition("state")[2] for text in texts}) == 3
    assert max(map(len, texts)) < 3000


@pytest.mark.rule("G5")
def test_a_failure_gives_the_link_a_recording_and_a_command_that_reproduces_it(project):
    project.edit("yard.slice.toml", "never = {", 'sequence = ["stimulus.raised"]\n#')
    out = project.pytest().out
    assert "link 1 of 1" in out
    vw.verify(re.search(r"^recording  (.*)", out, re.MULTILINE)[1])
    words = shlex.split(re.search(r"^reproduce  (.*)", out, re.MULTILINE)[1])
    assert "link 1 of 1" in project.pytest(*words[3:]).out


@pytest.mark.rule("G5")
def test_it_works_under_xdist_from_another_folder(project, monkeypatch):
    project.write("test_shot.py", SHOT)
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}{os.pathsep}{ROOT / 'tools'}")
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # Quicker than loading kernels, for so few frames.
    flags = ["-p", "xdist", "-p", "vw.pytest_plugin", "-n", "1"]
    command = [sys.executable, "-m", "pytest", *flags, project.path / "test_shot.py"]
    (elsewhere := project.path / "elsewhere").mkdir()
    out = subprocess.run(command, cwd=elsewhere, capture_output=True, text=True).stdout
    assert re.search(r"^recording .*fork-1\.vwr", out, re.MULTILINE), out
    monkeypatch.chdir(elsewhere)
    assert [one.group for one in project.review()] == ["new"]


@pytest.mark.rule("G6")
def test_review_repeats_a_tests_commands_and_forks_to_find_the_key(project):
    project.write("test_shot.py", SHOT)
    project.pytest("--vw-accept", "test_shot.py")
    tuning = '[tuning]\n"flow.half_speed_density" = 3\n"reaction.run_speed" = 1.0\n[player]'
    project.edit("yard.slice.toml", "[player]", tuning)
    assert project.pytest("test_shot.py").code == 1
    (one,) = project.review()
    assert (one.group, one.kind, one.keys) == ("motion", "tuning", ["reaction.run_speed"])
    assert one.first_value.startswith("frame ")


@pytest.mark.rule("G6")
@pytest.mark.parametrize(
    ("change", "blamed"),
    [
        (("seconds=0.5", "seconds=0.6"), "length"),
        (
            ("    sim.do(", '    sim.world.journal.story("walk.arrived")\n    sim.do('),
            "cannot tell",
        ),
    ],
)
def test_a_harmless_key_is_not_blamed_for_a_changed_test(project, change, blamed):
    project.write("test_shot.py", SHOT)
    project.pytest("--vw-accept", "test_shot.py")
    project.edit("test_shot.py", *change)
    project.edit("yard.slice.toml", "[player]", '[tuning]\n"flow.half_speed_density" = 3\n[player]')
    project.pytest("test_shot.py")
    (one,) = project.review()
    assert blamed in one.text


@pytest.mark.rule("G6", "G7", "G8")
def test_changed_defaults_are_found_once_their_plugin_is_named(chime, cli):
    for old, new in ((1, 2), (3, 4), (6, 99)):
        chime.edit("chime.py", f"setting({old},", f"setting({new},")
    assert "chime.rang 2 -> 1 times" in chime.pytest().out
    assert "needs the plugin chime;" in chime.review()[0].text
    (one,) = chime.review("--plugin", "chime.py")
    assert (one.group, one.text) == ("outcome", "chime.first 3 -> 4 and chime.second 6 -> 99")
    cli("golden", "accept", "outcome")
    (defaults,) = chime.path.glob("goldens/*.defaults")
    assert "chime.second 99" in defaults.read_text()


@pytest.mark.rule("G6")
def test_review_tells_changed_code_from_a_changed_slice_and_forgets_what_is_undone(chime):
    chime.edit("chime.py", "on_time", "late")
    chime.pytest()
    assert [(one.group, one.kind) for one in chime.review()] == [("outcome", "code")]
    chime.edit("chime.py", "late", "on_time")
    assert (chime.pytest().code, chime.review()) == (0, [])
    chime.edit("yard.slice.toml", "[10, 0]", "[11, 0]")
    chime.pytest()
    assert [one.text for one in chime.review()] == ["the slice or its test changed (actor)"]


@pytest.mark.rule("G3")
def test_an_outcome_is_an_expectations_result_or_what_happened_to_the_cast(project):
    test = """
def test_shot(vw_simulate, vw_golden):
    for name, event, entity, fields in [
        ("passer_by", "walk.arrived", "ped-12", {}),
        ("tier", "lod.changed", "ann", {}),
        ("gait", "task.started", "ann", {"tree": "motion"}),
        ("cast", "walk.arrived", "ann", {}),
        ("forbidden", "task.started", "ped-12", {"task": "flee"}),
    ]:
        sim = vw_simulate("yard.slice.toml")
        # more
        vw_golden.exact(sim, name=name)
"""
    project.write("test_shot.py", test)
    project.pytest("--vw-accept", "test_shot.py")
    project.edit("test_shot.py", "# more", "sim.journal.story(event, entity, **fields)")
    told = dict(re.findall(r"(\w+)\.exact\.golden: (.*)", project.pytest("test_shot.py").out))
    assert all(told[name].startswith("motion only") for name in ("passer_by", "tier", "gait"))
    assert re.match("outcome changed.*walk.arrived 0 -> 1 times", told["cast"])
    assert re.match("outcome changed.*flee.* now fails", told["forbidden"])


@pytest.mark.rule("G2")
def test_goldens_that_no_test_uses_are_listed_unless_their_test_may_not_have_run(project):
    def listed(*arguments):
        out = project.pytest("-o", "vw_exact=true", *arguments).out
        return re.findall(r"^goldens.(\w+)\S+$", out, re.MULTILINE)

    assert listed("--vw-accept") == []
    for name in ("test_gone.test_a.story.golden", "test_shot.test_shot.exact.golden"):
        project.write(f"goldens/{name}", "")
    project.write("test_shot.py", "import pytest\ndef test_shot(): pytest.skip()")
    assert listed() == ["test_gone"]
    assert listed("-k", "slice") == []
    project.write("test_shot.py", "def test_renamed(): pass")
    assert listed() == ["test_gone", "test_shot"]
