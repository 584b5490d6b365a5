"""Loading plugins, and the example dog."""

import ast
import importlib
import json
import re
import shlex
import shutil

import pytest

import vw
from tests.conftest import ROOT

DOG, SCENE = ROOT / "examples" / "dog.py", ROOT / "examples" / "dog.toml"


@pytest.fixture
def start():
    def simulate(record=None, synctest=False, **overrides):
        scene = vw.load_slice(SCENE, registry=vw.load_plugins(DOG), **overrides)
        return vw.Simulation(scene, record, synctest=synctest)

    return simulate


@pytest.fixture
def recorded(start, tmp_path):
    with start(tmp_path / "dog.vwr", duration=3) as sim:
        sim.run()
    return sim.recording


@pytest.mark.rule("U1")
def test_the_dog_barks_and_draws_a_look(cli):
    result = cli("run", SCENE, "--plugin", DOG, "--set", "dog.bark_every_s=1", "--json")
    assert result.code == 0
    assert json.loads(result.out)["events"]["dog.barked"] >= 6


@pytest.mark.parametrize("page", ["extending.md", "divergence.md"])
def test_the_manuals_commands_run_and_print_what_it_shows(page, cli, tmp_path, monkeypatch):
    shutil.copytree(DOG.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for line in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)[0].splitlines():
        _, command, *arguments = shlex.split(line)
        quicker = ["--hash-seeds", 0] if command == "verify" else []
        result = cli(command, *arguments, *quicker)
        assert result.code == (command == "diff")
    for shown in re.findall(r"```text\n(.*?)```", text, re.DOTALL):
        assert shown in result.out


def test_the_example_uses_only_the_public_api():
    imports = [n for n in ast.parse(DOG.read_text()).body if isinstance(n, ast.ImportFrom)]
    for node in imports:
        assert "." not in node.module
        assert {name.name for name in node.names} <= {*importlib.import_module(node.module).__all__}


@pytest.mark.rule("U1")
def test_a_plugins_types_get_snapshots_forks_and_digests(start):
    sim = start(synctest=True, duration=4, tuning={"dog.bark_every_s": 0.5})
    sim.until("task.started", task="look_at_dog")
    twins = sim.fork(), vw.Simulation.restore(sim.snapshot(), registry=vw.load_plugins(DOG))
    for each in (sim, *twins):
        each.run(0.5)
        assert each.digest() == sim.digest()
    sim.world.find(sim.world.named("rex")).barks += 1
    assert sim.digest() != twins[0].digest()


def test_the_dog_is_among_the_poses(start):
    sim = start()
    sim.until("dog.barked")
    (rex,) = sim.poses()[sim.poses()["kind"] == "animal"]
    assert (rex["name"], rex["x"], rex["y"]) == ("rex", 3, 0)


@pytest.mark.rule("U1")
def test_a_plugins_runs_get_verify_and_diff(start, recorded, cli, tmp_path):
    assert cli("verify", recorded, "--plugin", DOG, "--hash-seeds", 0).code == 0
    with start(tmp_path / "b.vwr", duration=3, tuning={"dog.bark_every_s": 9}) as other:
        other.run()
    assert "frame 31 " in (out := cli("diff", recorded, other.recording, "--plugin", DOG).out)
    assert "rex.next_bark_frame (type dog)" in out


@pytest.mark.rule("U1")
def test_why_follows_a_look_back_through_the_bark_to_the_command(start, cli, tmp_path):
    with start(tmp_path / "dog.vwr") as sim:
        sim.until("task.started", task="look_at_dog")
    told = cli("why", sim.recording, "ann").out
    assert all(link in told for link in ("look_at_dog", "rex barked", "add_dog"))


def test_a_run_with_a_plugin_is_compared_with_one_without(write_slice, tmp_path):
    registry = vw.load_plugins(DOG)
    for name, own in (("a", None), ("b", registry)):
        with vw.Simulation(vw.load_slice(write_slice()), tmp_path / name, registry=own) as sim:
            sim.run(0.5)
    found = vw.diff(tmp_path / "a", tmp_path / "b", registry=registry)
    assert (found.frame, found.inputs[0].kind, found.inputs[0].key) == (None, "plugins", "dog")


def test_the_catalogues_list_a_plugins_keys_and_events(cli):
    assert "dog.look_s" in cli("tuning", "dog", "--plugin", DOG).out
    assert "dog.barked" in cli("events", "dog", "--plugin", DOG).out


@pytest.mark.rule("U2")
def test_what_needs_a_plugin_says_which_and_does_not_load_it(start, recorded, cli):
    result = cli("verify", recorded)
    assert (result.code, "--plugin dog.py" in result.err) == (2, True)
    with pytest.raises(vw.InputError, match="snapshot needs the plugin dog"):
        vw.Simulation.restore(start().snapshot())
    result = cli("run", SCENE)
    assert (result.code, "'add_dog'" in result.err, "--plugin" in result.err) == (2, True, True)


@pytest.mark.rule("U2")
def test_a_plugin_may_be_moved_or_named_as_a_module(recorded, tmp_path, monkeypatch):
    (tmp_path / "kennel").mkdir()
    shutil.copy(DOG, tmp_path / "kennel")
    monkeypatch.syspath_prepend(tmp_path)
    assert vw.verify(recorded, registry=vw.load_plugins("kennel.dog"), hash_seeds=0).frames == 90
    with pytest.raises(vw.InputError, match="has the same name"):
        vw.load_plugins(DOG, "kennel.dog")


def test_loading_twice_is_harmless():
    scene = vw.load_slice(SCENE, registry=vw.load_plugins(DOG, DOG))
    vw.Simulation(scene, registry=vw.load_plugins(DOG)).until("dog.barked")


@pytest.mark.rule("U3")
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cats.py", "", "did you mean 'cat.py'"),
        ("no_such_module", "", "no such module"),
        ("cat.py", "x = 1", "no `def register(registry):`"),
        ("cat.py", "x = 1\ndef (", "cat.py, line 2"),
        ("cat.py", "def register(registry): registry.add(1)", "cannot register 1"),
    ],
)
def test_a_plugin_that_cannot_load_is_bad_input(name, text, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cat.py").write_text(text)
    result = cli("run", SCENE, "--plugin", name)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert message in result.err


@pytest.mark.rule("U3")
def test_an_exception_in_a_plugin_keeps_its_traceback(cli, tmp_path):
    (tmp_path / "cat.py").write_text("lives = 9\nlives / 0\n")
    result = cli("run", SCENE, "--plugin", tmp_path / "cat.py")
    assert (result.code, 'cat.py", line 2' in result.err) == (3, True)
