"""Playing in real headless Chromium, by keys and clicks. The test steps the city.

Any console error, or a request to anywhere but the server, fails a test.
"""

import contextlib
import math

import pytest
import shapely
from playwright.sync_api import expect

import vw
from tests.live.serving import serving
from tests.vw.scenes import bells
from vw.live.codes import Close
from vw.recording.replay import verify
from vw.viewer.live_page import render

PATIENCE_MS = 60_000
YARD = """\
seed = 7
duration = 1

[city]
walkable = "POLYGON ((-70 -50, 70 -50, 70 50, -70 50, -70 -50))"
buildings = ["POLYGON ((-30 6, -4 6, -4 24, -30 24, -30 6))"]

[population]
ambient = false

[player]
at = [0, 0]
facing = 0
traits = { coat = "red" }

[[actor]]
name = "victim"
personality = "timid"
at = [4, 0]
facing = 180

[[actor]]
name = "ann"
personality = "dutiful"
at = [14, 4]
facing = 195
"""
CAR = '[[actor]]\nname = "coupe"\nkind = "vehicle"\nat = [0, -6]\nfacing = 0\n'
MARKUP = "</script><b>"
NOTE_WHAT_IS_WRITTEN = """
window.written = new Set();
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  written.add(text);
  fillText.call(this, text, ...place);
};
"""
PLATES = """() => {
  const pen = document.getElementById("map-0").getContext("2d"), plates = [];
  const { left, top } = pen.canvas.getBoundingClientRect();
  pen.roundRect = (x, y, width, height) => {
    const { e, f } = pen.getTransform();
    plates.push([left + e + x, top + f + y, left + e + x + width, top + f + y + height]);
  };
  viewer.drawNow();
  delete pen.roundRect;
  return plates;
}"""


class Player:
    """Someone at a browser, who can also make time pass."""

    def __init__(self, page, served):
        self.page, self.served, self.keys = page, served, page.keyboard

    def settle(self):
        self.page.evaluate("viewer.settle()")

    def wait(self, seconds):
        """The last frame waits for the page, since a client that is behind is sent nothing."""
        for frames in (round(30 * seconds) - 1, 1):
            self.settle()
            self.served.step(frames)
        self.settle()

    def until(self, event, within_s):
        for _ in range(0, within_s, 2):
            if found := self.records(event):
                return found[0]
            self.wait(2)
        pytest.fail(f"no {event} within {within_s} s")

    def hold(self, keys, seconds):
        for key in keys:
            self.keys.down(key)
        self.wait(seconds)
        for key in keys:
            self.keys.up(key)

    def records(self, event):
        return self.served.call(lambda sim: list(sim.journal.find(event=event)))

    def commands(self):
        return [record.fields["command"] for record in self.records("command.received")]

    def sees(self, name):
        return next(each for each in self.page.evaluate("viewer.poses()") if each["name"] == name)

    def click(self, name, **how):
        pose = self.sees(name)
        self.page.mouse.click(pose["pageX"], pose["pageY"], **how)

    def part(self, id):
        return expect(self.page.locator(f"#{id}"))


def city(tmp_path, text, registry=None):
    (tmp_path / "yard.toml").write_text(text, encoding="utf-8")
    sim = vw.Simulation(
        vw.load_slice(tmp_path / "yard.toml", registry=registry), tmp_path / "game.vwr"
    )
    sim.step()
    return sim


@contextlib.contextmanager
def playing(browser, served, more=""):
    faults, own = [], (f"http://127.0.0.1:{served.port}/", "blob:")
    with browser.new_context(viewport={"width": 900, "height": 520}) as context:
        context.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        context.add_init_script(NOTE_WHAT_IS_WRITTEN)
        context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        context.on("console", lambda said: said.type == "error" and faults.append(said.text))
        context.on("weberror", lambda thrown: faults.append(str(thrown.error)))
        player = Player(context.new_page(), served)
        player.page.goto(served.page_url + more)
        served.wait(lambda _: served.game.visits)
        served.step()
        player.settle()
        yield player
    assert faults == []


@pytest.mark.rule("B7")
def test_a_witnessed_crime_brings_the_police_and_the_recording_verifies(browser, tmp_path):
    with city(tmp_path, YARD) as sim, serving(sim) as served, playing(browser, served) as me:
        me.keys.press("c")
        me.part("notices").to_contain_text("Click someone first")
        me.hold(["d"], 1.5)
        me.wait(0.5)
        assert 1.5 < me.sees("player")["x"] < 3.5
        me.part("stars").to_have_text("☆☆☆☆☆")

        me.page.get_by_label("Crime", exact=True).select_option("mugging")
        me.click("victim")
        me.keys.press("c")
        me.wait(2)
        me.part("notices").to_contain_text("player committed mugging")
        me.part("calls").to_contain_text("ann reports by phone")
        me.part("stars").to_have_text("☆☆☆☆☆")
        me.part("facts").to_contain_text("mugging (victim)")
        me.part("chain").to_contain_text("flee")
        assert any(text.startswith("“") for text in me.page.evaluate("[...written]"))

        me.until("police.dispatched", 20)
        me.part("stars").to_contain_text("★")
        me.part("calls").not_to_contain_text("ann")
        officer = me.until("police.arrived", 60).entity
        assert math.hypot(*(me.sees(officer)[axis] for axis in "xy")) < 40
        me.page.get_by_role("tab", name="Story").click()
        me.page.get_by_label("Which events").select_option("police.arrived")
        me.part("records").to_contain_text(officer)
        assert me.commands() == ["move", "move", "crime"]
    assert verify(tmp_path / "game.vwr").digest == sim.digest()


@pytest.mark.rule("B7")
def test_one_runs_looks_drives_and_changes_the_weather(browser, tmp_path):
    with city(tmp_path, YARD + CAR) as sim, serving(sim) as served, playing(browser, served) as me:
        me.hold(["Shift", "ArrowLeft"], 1.5)
        assert me.sees("player")["speed"] > 4
        me.wait(1)
        shown = me.sees("player")
        assert shown["x"] == pytest.approx(served.call(lambda sim: sim.camera.x), abs=0.01)
        me.page.mouse.click(shown["pageX"], shown["pageY"] - 100, button="right")
        me.keys.press("j")
        me.wait(0.2)
        assert served.call(lambda sim: sim.camera.facing) == pytest.approx(120, abs=2)

        me.keys.press("e")
        me.until("vehicle.entered", 12)
        me.part("doing").to_have_text("in coupe")
        me.hold(["w", "d"], 2)
        assert me.sees("coupe")["x"] > 1
        assert me.sees("coupe")["y"] < -6.5
        me.keys.press("e")
        me.wait(4)
        me.part("notices").to_contain_text("Cannot leave vehicle")
        me.page.get_by_role("button", name="Get out").click()
        me.wait(1)
        me.part("doing").to_be_empty()

        start = me.sees("player")
        me.page.mouse.dblclick(start["pageX"], start["pageY"] + 50)
        me.page.get_by_label("Weather", exact=True).select_option("rain")
        me.keys.press("g")
        me.wait(3)
        assert me.sees("player")["y"] < start["y"] - 2
        me.part("sky").to_contain_text("rain 90%")
        assert me.commands()[-3:] == ["walk_to", "set_weather", "gunshot"]
    assert verify(tmp_path / "game.vwr").digest == sim.digest()


@pytest.mark.rule("B8")
def test_a_pause_a_drop_and_a_reload_lose_neither_the_player_nor_a_release(browser, tmp_path):
    with (
        city(tmp_path, YARD) as sim,
        serving(sim) as served,
        playing(browser, served, "&player=zoe") as me,
    ):
        me.keys.down("s")
        me.wait(1)
        me.keys.press(" ")
        me.settle()
        frame = served.call(lambda sim: sim.frame)
        me.wait(1)
        me.part("banner").to_have_text("Paused")
        me.part("frame").to_have_text(f"frame {frame}")
        me.keys.up("s")
        me.click("ann")
        me.part("facts").to_contain_text("near")
        me.page.get_by_label("Play", exact=True).click()
        me.wait(0.1)
        me.wait(1)
        assert me.sees("zoe")["speed"] == 0

        me.keys.down("s")
        me.wait(0.5)
        (visit,) = served.game.visits
        served.call(lambda _: visit.line.transport.close())
        served.wait(lambda _: served.game.visits and visit not in served.game.visits)
        me.part("banner").to_be_hidden()
        me.wait(1)
        assert me.sees("zoe")["speed"] > 1  # The key is still held.
        me.page.evaluate("dispatchEvent(new Event('blur'))")
        me.wait(1)
        assert me.sees("zoe")["speed"] == 0

        (visit,) = served.game.visits
        me.page.reload()
        served.wait(lambda _: served.game.visits and visit not in served.game.visits)
        me.part("player").to_have_text("zoe")
        assert me.commands().count("add_player") == 1
        served.call(lambda _: served.game.visits[0].line.hang_up(Close.ENDED, "it is over"))
        me.part("banner").to_have_text("Disconnected: it is over")


@pytest.mark.rule("B8")
def test_a_watcher_inspects_and_gives_no_commands_and_names_stay_text(browser, tmp_path):
    text = YARD.replace('"ann"', f'"{MARKUP}"')
    with city(tmp_path, text, bells()) as sim, serving(sim) as served:
        assert MARKUP not in served.call(render)
        with playing(browser, served, "&mode=watch") as me:
            me.hold(["w", "g"], 0.5)
            me.part("commit").to_be_disabled()
            me.click(MARKUP)
            me.part("selected").to_have_text(MARKUP)
            me.part("life").to_contain_text(f"{MARKUP} appeared")
            assert me.page.locator("aside b").count() == 0
            assert me.commands() == []

            for _ in range(26):  # More records than the page keeps.
                served.call(lambda sim: sim.do("ring", strokes=250, target=MARKUP))
                served.step()
                served.wait(lambda _: not served.game.visits[0].line.unsent_bytes)
            me.wait(0.1)
            newest = me.page.locator("#life li").first
            expect(newest).to_have_attribute("data-record", str(me.records("bell.rung")[-1].id))


def test_what_people_say_hides_neither_the_cast_nor_their_names(browser, tmp_path):
    places = {"bob": [7, -2.2], "cy": [4, 6]}  # Bob is just where the victim's words would go.
    more = "".join(
        f'[[actor]]\nname = "{name}"\npersonality = "stoic"\nat = {at}\n'
        for name, at in places.items()
    )
    yard = YARD.replace('"timid"', '"stoic"') + more
    with city(tmp_path, yard) as sim, serving(sim) as served, playing(browser, served) as me:
        served.call(lambda sim: sim.do("crime", crime="assault", by="player", target="victim"))
        me.wait(2)
        plates = shapely.union_all([shapely.box(*each) for each in me.page.evaluate(PLATES)])
        written = set(me.page.evaluate("[...written]"))
        assert {"victim", *places} <= written
        assert any(text.startswith("“") for text in written)
        for pose in map(me.sees, ("player", "victim", "bob")):
            assert not plates.contains(shapely.Point(pose["pageX"], pose["pageY"])), pose["name"]
