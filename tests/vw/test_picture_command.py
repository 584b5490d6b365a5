"""`vw picture`: overlays, the view and animations."""

import json

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

import vw
from tests.vw.scenes import SHOT, YARD
from vw.picture import draw, palette
from vw.recording.moments import moments_at
from vw.recording.reader import Recording

WALKER = '[[actor]]\nname = "bob"\npersonality = "stoic"\nat = [-20, 20]\ngoal = [40, 20]\n'
PLUGIN = """
from vw_runtime.core.display import Overlay, Shape

def draw(world):
    yield Shape("dot", "halo", [(0, -8)], follows="bob")

def register(registry):
    registry.add(Overlay("halos", "South of Bob.", {"halo": "orange"}, draw))
"""
VIEW = ("--centre", "0,0", "--radius", 40, "--size", 400)  # 5 pixels to the metre.


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "yard.toml").write_text(YARD + WALKER + SHOT.replace("time = 1", "time = 3"))
    (folder / "halos.py").write_text(PLUGIN)
    with vw.Simulation(vw.load_slice(folder / "yard.toml"), record=folder / "run.vwr") as sim:
        sim.run()
    return folder / "run.vwr"


def bob_at(run, *times):
    with Recording(run) as recording:
        moments = list(moments_at(recording, times, 0))
    return [next((p.x, p.y) for p in each.poses if p.name == "bob") for each in moments]


def has(image, x, y, colour):
    pixel = image.convert("RGB").getpixel((round(200 + 5 * x), round(200 - 5 * y)))
    return np.abs(np.subtract(pixel, ImageColor.getrgb(colour))).max() < 40


@pytest.mark.rule("B1")
def test_overlays_are_the_shown_ones_unless_others_are_named(cli, run, tmp_path):
    def drawn(*flags):
        result = cli("picture", run, "-o", tmp_path / "a.png", *VIEW, "--json", *flags)
        return set(json.loads(result.out)["overlays"]), (tmp_path / "a.png").read_bytes()

    none, usual, every = drawn("--overlay", "none"), drawn(), drawn("--overlay", "all")
    assert set() == none[0] < usual[0] < every[0]
    assert len({none[1], usual[1], every[1]}) == 3
    assert drawn(*(f"--overlay={name}" for name in usual[0])) == usual


@pytest.mark.rule("B1")
def test_a_plugins_shape_is_drawn_beside_whoever_it_follows(cli, run, tmp_path):
    own = ("--plugin", run.with_name("halos.py"), "--overlay", "halos")
    assert cli("picture", run, "-o", tmp_path / "a.png", "--at", 2, *VIEW, *own).code == 0
    ((x, y),) = bob_at(run, 2)
    with Image.open(tmp_path / "a.png") as image:
        assert has(image, x, y - 8, palette.OVERLAY["orange"])


@pytest.mark.rule("B2")
def test_people_move_evenly_between_samples(run):
    steps = np.diff([x for x, _ in bob_at(run, *np.arange(2, 2.5, 0.05))])
    assert steps == pytest.approx([steps.mean()] * len(steps), rel=0.2)
    assert steps.mean() > 0.04


@pytest.mark.rule("B2")
@pytest.mark.parametrize("view", [("--centre", "0,0"), ("--follow", "bob")])
def test_a_gif_plays_the_stretch_over_one_painting_of_the_map(
    cli, run, tmp_path, monkeypatch, view
):
    paintings, paint = [], draw.draw_city
    monkeypatch.setattr(draw, "draw_city", lambda *given: paintings.append(paint(*given)))
    clip = ("--from", 0.5, "--to", 2.5, "--fps", 4, "--speed", 2, "--overlay", "none")
    assert "5 frames" in cli("picture", run, "-o", tmp_path / "a.gif", *VIEW[2:], *view, *clip).out
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    assert len(paintings) == 1
    for (image, ms), (x, y) in zip(frames, bob_at(run, 0.5, 1, 1.5, 2, 2.5), strict=True):
        left, down = (x, y) if "--follow" in view else (0, 0)
        assert ms == 250
        assert has(image, x - left, y - down, palette.GROUPS["actor"])
        assert has(image, -left, -down, palette.GROUPS["player"])
    assert len({image.getpixel((60, 300)) for image, _ in frames}) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.png --overlay halo", "all, none, "),
        ("a.png --centre 3", "as in --centre 40,-25"),
        ("a.png --centre nan,0", "nowhere near"),
        ("a.png --centre 0,0 --follow bob", "only one"),
        ("a.png --follow bobb", "did you mean 'bob'"),
        ("a.png --size 0", "from 200 to 4000"),
        ("a.png --fps 5", "are for a GIF"),
        ("a.gif --at 1", "--from and --to"),
        ("a.gif --from 3 --to 1", "swap them"),
        ("a.gif --to 9", "from 0 to 4 seconds"),
        ("a.gif --fps 0", "from 1 to 50"),
        ("a.gif --speed nan", "--speed must be"),
        ("a.gif --from 0 --to 4 --speed 0.01", "may have 771"),
    ],
)
def test_a_bad_flag_is_explained_and_writes_nothing(cli, run, tmp_path, words, message):
    name, *flags = words.split()
    result = cli("picture", run, "-o", tmp_path / name, *flags)
    assert result.code == 2
    assert message in result.err
    assert not list(tmp_path.iterdir())
