import json
import tomllib

import pytest

import vw
from tests.conftest import ROOT
from tests.vw.scenes import YARD, tamper
from tests.vw_runtime.city.osm import samples
from vw.slicing import writing
from vw.slicing.text import seconds_for, slice_text
from vw_runtime.core.clock import Clock

GUEST = 'Zoë "z" \\ [[cue]]'
OWN_CUES = """
[[cue]]
time = 0.1
do = "look"
facing = 10

[[cue]]
when = "stimulus.raised"
do = "phone"

[[cue]]
time = 0.1
only_if = { compass_from = 0.9 }
do = "remove"
target = "ann"

[[expect]]
name = "one shot"
count = "stimulus.raised"
exactly = 1

[[expect]]
name = "nobody runs"
never = { event = "task.started", task = "flee" }
"""


def digest_of(path, **options):
    with vw.Simulation(vw.load_slice(path, **options)) as sim:
        sim.run()
        sim.check()
    return sim.digest()


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Played past the slice's end, in the same frames as its own cues, with a guest."""
    folder = tmp_path_factory.mktemp("game")
    (folder / "yard.toml").write_text(YARD.replace("duration = 4", "duration = 1") + OWN_CUES)
    scene = vw.load_slice(folder / "yard.toml", seed=3, tuning={"reaction.run_speed": 4.5})
    with vw.Simulation(scene, folder / "game.vwr") as sim:
        sim.run(seconds=2 / 30)
        sim.do("look", facing=10)
        sim.do("add_player", name=GUEST, at=[0, 9])
        sim.do("move", heading=-0.0, speed=1 / 3)
        for frame in range(10):
            sim.do("place", at=[frame / 7, 9], target=GUEST)
            sim.step()
        sim.do("gunshot", by=GUEST)
        sim.step()
        sim.do("remove", target=GUEST)
        sim.run(seconds=1.5)
    return folder / "game.vwr", sim.digest()


@pytest.mark.rule("I3")
def test_a_played_game_becomes_a_slice_that_repeats_it(game, cli, tmp_path):
    (recording, digest), path = game, tmp_path / "game.slice.toml"
    result = cli("slice", recording, "-o", path, "--json")
    report, document = json.loads(result.out), tomllib.loads(path.read_text(encoding="utf-8"))
    assert digest_of(path) == report["digest"] == digest
    assert (report["cues"], report["played"], report["left_out"]) == (18, 15, ["nobody runs"])
    assert "nobody runs" in result.err
    assert document["cue"][3] == {"time": 0.1, "do": "look", "facing": 10.0}
    assert report["expectations"][:2] == ["one shot", "what comes of gunshot"]
    assert document["expect"][1]["sequence"][2]["entity"] == "ann"
    assert cli("run", path).code == 0
    assert cli("run", path, "--set", "stimulus.gunshot.radius_factor=0.01").code == 1


def test_slicing_the_slice_again_adds_nothing(game, cli, tmp_path):
    first, again = tmp_path / "first.toml", tmp_path / "again.vwr"
    cli("slice", game[0], "-o", first)
    cli("run", first, "--record", again)
    assert cli("slice", again).code == 0
    second = tmp_path / "again.slice.toml"
    assert tomllib.loads(second.read_text("utf-8")) == tomllib.loads(first.read_text("utf-8"))


def test_a_game_can_be_cut_short(game, cli, tmp_path):
    report = json.loads(
        cli("slice", game[0], "-o", tmp_path / "a.toml", "--to", "0.2", "--json").out
    )
    assert (report["frames"], report["played"]) == (6, 7)
    assert digest_of(tmp_path / "a.toml") == report["digest"]
    assert "runs from 0 to 1.93 s" in cli("slice", game[0], "--to", "9").err


def test_a_plugins_commands_are_kept_and_it_is_never_loaded_unasked(cli, tmp_path):
    plugin, path = ROOT / "examples" / "dog.py", tmp_path / "dog.vwr"
    registry = vw.load_plugins(plugin)
    with vw.Simulation(vw.load_slice(plugin.with_suffix(".toml"), registry=registry), path) as sim:
        sim.do("add_dog", name="fido", at=[1, 1])
        sim.run(seconds=1.2)
    refused = cli("slice", path)
    assert (refused.code, "needs the plugin dog" in refused.err) == (2, True)
    assert cli("slice", path, "--plugin", plugin).code == 0
    assert digest_of(tmp_path / "dog.slice.toml", registry=registry) == sim.digest()


@pytest.fixture
def on_a_map(tmp_path):
    (tmp_path / "lane.osm").write_bytes(samples.xml())
    (tmp_path / "lane.toml").write_text('duration = 0.2\n[city]\nmap = "lane.osm"\nradius_m = 90\n')
    with vw.Simulation(vw.load_slice(tmp_path / "lane.toml"), tmp_path / "run.vwr") as sim:
        sim.do("move", heading=0)
        sim.run()
    return sim.digest()


@pytest.mark.rule("I4")
@pytest.mark.parametrize("fate", ["kept", "gone", "edited"])
def test_the_city_goes_with_the_slice(on_a_map, cli, tmp_path, fate):
    if fate == "gone":
        (tmp_path / "lane.osm").unlink()
    if fate == "edited":
        (tmp_path / "lane.osm").write_bytes(samples.xml().replace(b"51.5004", b"51.5005"))
    assert cli("slice", tmp_path / "run.vwr").code == 0
    path = tmp_path / "run.slice.toml"
    named = tomllib.loads(path.read_text())["city"]["map"]
    assert (named, digest_of(path)) == ("lane.osm" if fate == "kept" else "run.vwcity", on_a_map)


@pytest.mark.rule("I4")
@pytest.mark.usefixtures("on_a_map")
def test_nothing_is_lost_and_a_failure_leaves_nothing(cli, tmp_path, monkeypatch):
    recording = tmp_path / "run.vwr"

    def refused(*arguments):
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        result = cli("slice", recording, *arguments)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        return f"{result.code} {result.err}"

    for name in ("run.vwr", "lane.osm", "lane.toml"):
        assert "is an input" in refused("-o", tmp_path / name)
    (tmp_path / "run.slice.toml").write_text("mine")
    assert "exists already" in refused()
    (tmp_path / "lane.osm").unlink()
    (tmp_path / "other.vwcity").write_text("mine")
    assert "holds another city" in refused("-o", tmp_path / "other.toml")
    monkeypatch.setattr(writing, "MOST_BYTES", 50)
    assert "--to T" in refused("-o", tmp_path / "long.toml")
    tamper(recording, """UPDATE commands SET arguments = '{"heading": 180}'""")
    assert refused("-o", tmp_path / "new.toml").startswith("1 vw: diverged at frame 1")


def test_a_cues_time_names_its_frame():
    for hz in (1, 30, 60, 144):
        for frame in (*range(300), 10**7 + 1):
            assert Clock(hz).frames_in(seconds_for(frame, hz)) == frame
    assert [seconds_for(frame, 30) for frame in (30, 31, 33)] == [1, 1.03, 1.1]


def test_any_value_reads_back_as_it_was_and_a_comment_stays_one():
    text = "".join(map(chr, [*range(0x200), 0x2028, 0xFEFF, 0x1F600]))
    numbers = [1 / 3, 1e-300, 1e22, -(2**63), True]
    cue = {"text": text, "long": [numbers] * 3, "traits": {text: "", "a.b": {}, "": []}}
    document = {"duration": 1.0, "cue": [cue]}
    assert tomllib.loads(slice_text(document, [f"{text}\nseed = 1"])) == document
