"""The viewer, in real headless Chromium. Any console error or request fails a test."""

import html
import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import vw
from tests.formats.make import MAP
from tests.vw.scenes import SHOT, YARD, ring
from vw.recording.reader import Recording
from vw.viewer.page import build_page

WALKER = '[[actor]]\nname = "bob"\npersonality = "stoic"\nat = [0, 40]\ngoal = [50, 40]\n'
PLUGIN = """
from vw_runtime import Inspector, Overlay
from vw_runtime.core.display import Shape

def register(registry):
    bed = Shape("cell", "roses", [(-30, -30)], 8)
    registry.add(Overlay("gardens", "Flower beds.", {"roses": "purple"}, lambda world: [bed]))
    registry.add(Inspector("gardening", lambda world: {"ann": {"grows": "marrows"}}))
"""
MARKUP = "</script><b>"
PIXELS = "document.getElementById('map-0').toDataURL()"


@pytest.fixture
def visit(browser):
    """Opens a file, and gives the page once its viewer is ready."""
    context = browser.new_context(viewport={"width": 1020, "height": 600}, offline=True)
    context.set_default_timeout(15_000)
    faults, files = [], set()

    def note_request(request):
        if request.url.partition("#")[0] not in files and not request.url.startswith("blob:"):
            faults.append(f"requested {request.url}")

    context.on("request", note_request)
    context.on("console", lambda said: said.type == "error" and faults.append(said.text))
    context.on("weberror", lambda thrown: faults.append(str(thrown.error)))

    def open_page(path, link=""):
        files.add(path.as_uri())
        page = context.new_page()
        page.goto(path.as_uri() + link)
        page.frames[-1].evaluate("viewer.ready")
        return page

    yield open_page
    context.close()
    assert faults == []


def record(path, text, registry=None):
    path.with_suffix(".toml").write_text(text, encoding="utf-8")
    with vw.Simulation(vw.load_slice(path.with_suffix(".toml"), registry=registry), path) as sim:
        sim.run()
    return sim


def write_page(path, *sims, registry=None):
    recordings = [Recording(sim.recording) for sim in sims]
    path.write_text(build_page(recordings, registry), encoding="utf-8")
    for recording in recordings:
        recording.close()
    return path


@pytest.fixture(scope="module")
def yard(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("yard")
    (folder / "gardens.py").write_text(PLUGIN)
    sim = record(folder / "yard.vwr", YARD + WALKER + SHOT)
    registry = vw.load_plugins(folder / "gardens.py")
    return SimpleNamespace(sim=sim, page=write_page(folder / "yard.html", sim, registry=registry))


def state(page):
    return page.evaluate("viewer.settle().then(viewer.state)")


def pose(page, name, run=0):
    poses = page.evaluate("(run) => viewer.settle().then(() => viewer.poses(run))", run)
    return next(each for each in poses if each["name"] == name)


def pixels(page):
    return page.evaluate(f"viewer.settle().then(() => {PIXELS})")


def search(page, words):
    page.get_by_label("Search", exact=True).fill(words)
    page.keyboard.press("Enter")


@pytest.mark.rule("B4")
def test_scrubbing_stepping_and_playing_move_the_time_and_the_people(visit, yard):
    page = visit(yard.page, "#t=0")
    before, drawn = pose(page, "bob"), pixels(page)
    assert (page.title(), before["x"], before["y"]) == ("yard", 0, 40)
    scrubber = page.get_by_label("Time", exact=True)
    scrubber.click(position={"x": 0.75 * scrubber.bounding_box()["width"], "y": 10})
    scrubbed = state(page)["time"]
    assert scrubbed == pytest.approx(3, abs=0.15)
    assert pose(page, "bob")["x"] > before["x"] + 2
    assert pixels(page) != drawn
    page.get_by_label("Previous frame").click()
    assert state(page)["time"] == pytest.approx(scrubbed - 1 / 30)
    page.get_by_label("Play", exact=True).click()
    expect(page.locator("#frame")).to_have_text("frame 120", timeout=15_000)


@pytest.mark.rule("B4")
def test_a_click_or_a_search_selects_and_a_cause_leads_to_its_moment(visit, yard):
    page = visit(yard.page, "#t=3")
    bob = pose(page, "bob")
    page.mouse.click(bob["pageX"], bob["pageY"])
    expect(page.locator("#selected")).to_have_text("bob")
    search(page, "an")
    expect(page.locator("#selected")).to_have_text("ann")
    for words in ("near tier", "mood", "flee", "marrows"):
        expect(page.locator("#facts")).to_contain_text(words)
    expect(page.locator("#chain")).to_contain_text("ann started the task flee")
    (fled,) = yard.sim.journal.find("task.started", entity="ann", task="flee")
    (cause,) = yard.sim.journal.find(id=fled.cause)
    page.locator(f'#life [data-record="{fled.id}"] .cause').click()
    assert state(page)["record"] == cause.id
    assert state(page)["time"] == pytest.approx(cause.time)
    expect(page.locator("#chain")).to_contain_text("the command gunshot")


@pytest.mark.rule("B4")
def test_every_overlay_toggles_and_a_plugins_is_among_them(visit, yard):
    page = visit(yard.page, "#t=2&overlay=")
    legend, ground = (page.locator(each).bounding_box() for each in ("#layers", "#map-0"))
    assert legend["x"] + legend["width"] <= ground["x"]
    bare, painted = pixels(page), set()
    boxes = page.locator("#overlays").get_by_role("checkbox").all()
    assert len(boxes) == len(yard.sim.slice.registry.all("overlay")) + 1
    for box in boxes:
        box.evaluate("(box) => box.click()")
        (name,) = state(page)["overlays"]
        if pixels(page) != bare:
            painted.add(name)
        box.evaluate("(box) => box.click()")
    assert pixels(page) == bare
    assert painted >= {"camera", "tiers", "sound", "sight", "paths", "navmesh", "gardens"}


@pytest.mark.rule("B5")
def test_the_link_restores_the_time_and_the_selection(visit, yard):
    page = visit(yard.page)
    (shot,) = yard.sim.journal.find("stimulus.raised")
    assert state(page)["time"] > shot.time  # Without a link, it opens on the reaction.
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    search(page, "bob")
    state(page)
    restored = state(visit(yard.page, page.evaluate("location.hash")))
    assert (restored["time"], restored["selected"]) == (2, "bob")


@pytest.mark.rule("B5")
def test_two_runs_open_at_their_first_difference(visit, yard, tmp_path):
    quiet = record(tmp_path / "quiet.vwr", YARD + WALKER)
    page = visit(write_page(tmp_path / "both.html", yard.sim, quiet))
    assert state(page)["time"] == vw.diff(yard.sim.recording, quiet.recording).time > 0
    expect(page.locator("#difference")).to_contain_text("gunshot")
    page.keyboard.press("End")
    assert pose(page, "ann", 0)["x"] > pose(page, "ann", 1)["x"] + 2


@pytest.mark.rule("B3")
def test_a_notebook_cell_holds_a_working_viewer_of_the_run_so_far(visit, simulate, tmp_path):
    sim = simulate(ring(1))
    sim.run(seconds=1)
    sim.do("gunshot", at="player")
    sim.run(seconds=2)
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{sim._repr_html_()}", "utf-8")
    page = visit(tmp_path / "cell.html")
    cell = page.frames[-1]
    cell.get_by_label("Search", exact=True).fill("ann")
    page.keyboard.press("Enter")
    page.keyboard.press("End")
    assert (state(cell)["time"], state(cell)["selected"]) == (3, "ann")
    (ann,) = sim.poses()[sim.poses()["name"] == "ann"]
    assert pose(cell, "ann")["x"] == pytest.approx(ann["x"], abs=0.05)
    assert cell.locator("#notes").inner_text() == ""
    assert ".vwr" not in cell.locator("header").inner_text()
    expect(cell.locator("#copy-link")).to_be_hidden()
    assert cell.evaluate("origin") == "null"


@pytest.mark.rule("B6")
def test_names_from_a_map_and_a_slice_stay_text(visit, tmp_path):
    place, actor = f"{MARKUP}cafe", f"{MARKUP}ann"
    tags = f'<tag k="amenity" v="cafe"/><tag k="name" v="{html.escape(place)}"/>'
    cafe = f'<node id="9" lat="51.50015" lon="-0.10005">{tags}</node>'
    (tmp_path / "lane.osm").write_text(MAP.replace('<way id="1">', f'{cafe}<way id="1">'))
    text = f"""duration = 2
        city = {{ map = "lane.osm", centre = {{ lat = 51.5, lon = -0.1 }} }}
        population = {{ ambient = false }}
        player = {{ at = [0, 0] }}
        actor = [{{ name = {json.dumps(actor)}, personality = "timid", at = [4, 0] }}]
        cue = [{{ time = 0.2, do = "gunshot", at = "player" }}]
        expect = [{{ never = {{ event = "task.started", entity = {json.dumps(actor)} }} }}]"""
    page = visit(write_page(tmp_path / "lane.html", record(tmp_path / "<b>lane.vwr", text)), "#t=2")
    expect(page.locator("#title")).to_have_text("<b>lane")
    expect(page.locator("#expectations")).to_contain_text(actor)
    page.get_by_label("Search", exact=True).fill(MARKUP)
    expect(page.locator("#results button")).to_contain_text([actor, place])
    page.keyboard.press("Enter")
    expect(page.locator("#selected")).to_have_text(actor)
    expect(page.locator("#life")).to_contain_text(actor)
    page.get_by_role("tab", name="Story").click()
    expect(page.locator("#records")).to_contain_text(actor)
    assert page.locator("b:not(#clock)").count() == 0


def test_signs_are_counted_in_the_legend(visit, tmp_path):
    kill = '[[cue]]\ntime = 1\ndo = "kill"\ntarget = "bob"\n'
    sim = record(tmp_path / "death.vwr", YARD + WALKER + kill)
    page = visit(write_page(tmp_path / "death.html", sim), "#t=2")
    assert pose(page, "bob")["activity"] == "dead"
    expect(page.locator("#legend .key", has_text="dead")).to_have_text("dead1")
