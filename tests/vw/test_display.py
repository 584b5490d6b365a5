"""Gathering overlays, inspector rows and charts from a recording."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import vw
from tests.conftest import ROOT
from tests.vw.scenes import SHOT, YARD
from vw.display.gathering import gather
from vw.recording.reader import Recording
from vw_runtime import Chart, Inspector, Overlay, Registry, Shape
from vw_runtime.core.display import Mark, StoryRow
from vw_runtime.motion.bodies import Bodies

DOG = ROOT / "examples" / "dog.py"
MORE = """
[[actor]]
name = "bob"
at = [12, -38]
goal = [12, -58]

[[cue]]
time = 2
do = "place_obstacle"
at = [-20, 20]
radius_m = 2
seconds = 1
"""


def record(folder, text, registry=None):
    (folder / "scene.toml").write_text(text, encoding="utf-8")
    scene = vw.load_slice(folder / "scene.toml", registry=registry)
    with vw.Simulation(scene, record=folder / "run.vwr") as sim:
        sim.run()
    return sim.recording


def display(path, *definitions, registry=None, **options):
    registry = registry or Registry()
    registry.add(*definitions)
    with Recording(path) as recording:
        return gather(recording, registry, **options)


def shapes(shown, name, style=None):
    (layer,) = (layer for layer in shown.layers if layer.name == name)
    return [each for each in layer.shapes if style in (None, each.shape.style)]


def spans(shown, name):
    return [(each.first_frame, each.last_frame) for each in shapes(shown, name)]


def rows_at(shown, name, section, frame):
    past = [each for each in shown.rows[name] if each.section == section and each.frame <= frame]
    return past[-1].rows


def own(draw=None, **options):
    return Overlay("own", "A test's.", {"plain": "ink", "other": "red"}, draw, **options)


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    return record(tmp_path_factory.mktemp("yard"), YARD + MORE + SHOT)


@pytest.fixture(scope="module")
def whole(yard):
    return display(yard)


@pytest.mark.rule("O1")
def test_looking_leaves_every_digest_as_recorded_and_meddling_does_not(yard, whole):
    def meddle(world):
        world.get(Bodies).rows["x"] += world.frame == 60
        return ()

    assert whole.notes == []
    assert spans(whole, "tiers") == [(0, 120)] * 2
    (note,) = display(yard, own(meddle)).notes
    assert "From 2.0 s" in note
    assert "digests differ" in note


@pytest.mark.rule("O2")
def test_an_overlay_is_asked_at_its_interval_and_only_changes_are_kept(yard):
    def draw(world):
        yield Shape("line", "plain", np.array([[0, 0], [1.004, 1]]))
        yield Shape("dot", "other", [(world.time, 0)])

    shown = display(yard, own(draw, every_s=2), overlays=["own"])
    assert sorted(spans(shown, "own")) == [(0, 59), (0, 120), (60, 119), (120, 120)]
    assert shapes(shown, "own", "plain")[0].shape.points == ((0, 0), (1, 1))
    assert (len(shown.layers), shown.rows, shown.plots) == (1, {}, [])


@pytest.mark.rule("O2")
def test_an_overlay_with_a_version_is_drawn_only_when_that_changes(yard):
    drawn = []
    overlay = own(lambda w: drawn.append(w.frame) or (), version=lambda w: w.time >= 3)
    display(yard, overlay, overlays=["own"])
    assert drawn == [0, 90]


@pytest.mark.rule("O2")
def test_a_window_shows_what_the_whole_run_shows_then(yard, whole):
    window = display(yard, frames=range(90, 91))
    for layer in whole.layers:
        then = {each.shape for each in layer.shapes if each.first_frame <= 90 <= each.last_frame}
        if layer.name != "density":  # Its turn is every other second.
            assert {each.shape for each in shapes(window, layer.name)} == then, layer.name
    assert rows_at(window, "ann", "tasks", 90) == rows_at(whole, "ann", "tasks", 90)


@pytest.mark.rule("O3")
def test_marks_are_filtered_styled_sized_and_labelled_from_their_records(yard):
    mark = Mark(
        "task.started",
        "circle",
        "plain",
        by_reason={"gunshot": "other"},
        where={"task": ("flee",), "entity": ("ann",)},
        stays_s=1,
        label="{entity}: {task}",
        radius=(0.5, "lod.near_radius_m"),
    )
    (shown,) = shapes(display(yard, own(marks=[mark]), overlays=["own"]), "own")
    assert shown.shape == Shape("circle", "other", ((0, 0),), 30, label="ann: flee", follows="ann")
    assert shown.last_frame - shown.first_frame == 29


@pytest.mark.rule("O6")
def test_a_shot_shows_its_radii_and_whom_it_reached_or_was_hidden_from(whole):
    assert [each.shape.radius_m for each in shapes(whole, "sound")] == [50, 27.5, 0]
    assert [each.shape.points for each in shapes(whole, "sight", "perceived")] == [
        ((0, 0), (10, 0))
    ]
    (hidden,) = shapes(whole, "sight", "occluded")
    assert hidden.shape.points[1] == pytest.approx((12, -39), abs=1)


@pytest.mark.rule("O6")
def test_the_camera_the_ground_and_routes_are_shown(whole):
    assert {each.shape.follows for each in shapes(whole, "camera")} == {"player"}
    assert len({each.shape.style for each in shapes(whole, "keyholes")}) == 3
    assert spans(whole, "obstacles") == [(60, 89)]
    assert (12, -58) in [each.shape.points[-1] for each in shapes(whole, "paths", "route")]
    mesh = [each.shape.points for each in shapes(whole, "navmesh") if each.first_frame == 0]
    rings = [np.array(ring) @ (1, 1j) for ring in mesh]
    area = sum((ring.conj() * np.roll(ring, -1)).imag.sum() / 2 for ring in rings)
    assert area == pytest.approx(120 * 120, rel=0.02)


@pytest.mark.rule("O6")
def test_the_inspector_tells_who_someone_is_and_follows_their_mood_and_tasks(whole):
    assert rows_at(whole, "ann", "identity", 0)["personality"] == "timid"
    assert [rows_at(whole, "ann", "mood", f)["mood"] for f in (0, 90)] == ["ambient", "panicked"]
    tasks = rows_at(whole, "ann", "tasks", 90)
    assert list(tasks)[:4] == ["primary", "secondary", "movement", "motion"]
    assert (tasks["primary"], tasks["movement"]) == ("flee", "move_away, for the primary task")
    assert rows_at(whole, "ann", "level of detail", 90)["tier"] == "near"


@pytest.mark.rule("O6")
def test_a_crowd_shows_its_density_and_a_field_that_leads_to_its_goal(tmp_path):
    actors = "".join(f'[[actor]]\nname = "a{i}"\nat = [{0.5 + i}, 4]\n' for i in range(3))
    leave = '[[cue]]\ntime = 0\ndo = "evacuate"\nat = [0, 0]\nradius_m = 20\nexits = [[50, 0]]\n'
    shown = display(record(tmp_path, YARD.replace("= 4", "= 1") + actors + leave))
    assert shapes(shown, "density")[0].shape.points == ((1.5, 4.5),)
    arrows = [(point, a.shape.facing) for a in shapes(shown, "flow") for point in a.shape.points]
    assert {facing for (x, y), facing in arrows if 10 < x < 30 and abs(y) < 2} == {180}


@pytest.mark.rule("O7")
def test_charts_give_head_counts_and_the_recorded_cost_of_each_phase(yard, whole):
    plots = {plot.name: plot for plot in whole.plots}
    heads, cost = plots["head count"], plots["frame cost"]
    assert (heads.series["near"][-1], heads.limits["near"][-1]) == (2, 48)
    with Recording(yard) as recording:
        spent_s = recording.costs(60, 60)[60]["control"]
    assert (cost.frames, cost.stacked, len(cost.series)) == ([60, 90, 120], True, 6)
    assert 0 < cost.series["control"][0] == pytest.approx(spent_s * 1000 / 30, abs=0.001)


@pytest.mark.rule("O4")
def test_a_plugin_shows_itself_and_without_it_the_story_still_shows(tmp_path):
    text = DOG.with_suffix(".toml").read_text(encoding="utf-8").replace("= 10", "= 2")
    registry = vw.load_plugins(DOG)
    registry.add(own(marks=[Mark("dog.barked", "dot", "plain")]))
    registry.add(Inspector("own", story=[StoryRow("dog.barked", "bark", "no. {count}")]))
    path = record(tmp_path, text, registry)
    full, bare = display(path, registry=vw.load_plugins(DOG)), display(path)
    assert (full.notes, shapes(full, "dogs")[-1].shape.label) == ([], "barks: 1")
    assert rows_at(full, "rex", "dog", 60) == {"barks": "1"}
    assert "--plugin dog.py" in bare.notes[0]
    assert "--plugin dog.py" in display(path, overlays=["dogs"]).notes[0]
    assert str(tmp_path) not in bare.notes[0]
    assert shapes(bare, "dogs") == []
    assert shapes(bare, "own")[0].shape.follows == "rex"
    assert rows_at(bare, "rex", "own", 60) == {"bark": "no. 1"}
    assert rows_at(bare, "ann", "tasks", 60)["primary"] == "walk_to"


@pytest.mark.rule("O4")
def test_after_a_divergence_only_what_the_story_tells_goes_on(yard, tmp_path):
    path = tmp_path / "edited.vwr"
    path.write_bytes(yard.read_bytes())
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("DELETE FROM commands WHERE command = 'gunshot'")
    shown = display(path)
    assert [note[:10] for note in shown.notes] == ["From 1.0 s"]
    assert spans(shown, "tiers") == [(0, 29)] * 2
    assert shapes(shown, "sight", "perceived")
    assert rows_at(shown, "ann", "mood", 90) == {}
    assert rows_at(shown, "ann", "tasks", 90)["primary"] == "flee"


@pytest.mark.rule("O5")
@pytest.mark.parametrize(
    ("faulty", "says"),
    [
        (own(lambda w: [1 / 0]), "overlay 'own' is missing: ZeroDivisionError.*test_display.py"),
        (own(lambda w: [Shape("dot", "plan", [(0, 0)])]), "overlay 'own'.*'plan'.*plain"),
        (own(lambda w: [Shape("dot", "plain", [(np.nan, 0)])]), "overlay 'own'.*finite"),
        (own(marks=[Mark("stimulus.rased", "dot", "plain")]), "overlay 'own'.*stimulus.raised"),
        (Inspector("own", lambda w: {}["x"]), "inspector 'own' is missing: KeyError"),
        (Chart("own", "m", lambda w: {"x": np.inf}), "chart 'own'.*finite"),
    ],
)
def test_a_faulty_definition_gives_a_note_and_costs_nothing_else(yard, faulty, says):
    shown = display(yard, faulty, frames=range(5))
    (note,) = shown.notes
    assert re.search(says, note)
    assert spans(shown, "tiers") == [(0, 4)] * 2


def test_a_misspelt_overlay_colour_or_style_is_an_error(yard):
    with pytest.raises(vw.InputError, match="navmesh"):
        display(yard, overlays=["navmsh"])
    with pytest.raises(vw.InputError, match="grey"):
        Overlay("own", "", {"plain": "gray"})
    with pytest.raises(vw.InputError, match="plain"):
        own(marks=[Mark("door.used", "dot", "plan")])


def test_the_manual_lists_what_is_built_in_and_its_example_works(yard, whole):
    page, example = (ROOT / "docs" / "overlays.md").read_text(encoding="utf-8"), {}
    assert all(f"| `{layer.name}` |" in page for layer in whole.layers)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], example)
    shown = display(yard, registry=example["registry"], frames=range(5))
    assert (shown.notes, shapes(shown, "curfew")[0].shape.radius_m) == ([], 20)
