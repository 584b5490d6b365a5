import codecs
from datetime import datetime

import attrs
import pytest

import vw
from tests.vw.scenes import YARD, bells, ring
from vw_runtime.city.projection import to_degrees
from vw_runtime.city.storage import city_to_bytes


def place_of(sim, name):
    (pose,) = sim.poses()[sim.poses()["name"] == name]
    return pose["x"], pose["y"]


def test_only_the_duration_is_required(write_slice):
    scene = vw.load_slice(write_slice(text="duration = 3"))
    assert (scene.duration, scene.city.map, scene.start.weekday()) == (3.0, "town", 2)
    assert [player.name for player in scene.players] == ["player"]


def test_keywords_override_the_file(write_slice):
    path = write_slice(text="seed = 1\nstart = 2026-06-12T18:30:00\n" + YARD)
    scene = vw.load_slice(path, seed=9, duration=2, map="town", tuning={"world": {"hz": 60}})
    assert (scene.seed, scene.duration, scene.start) == (9, 2.0, datetime(2026, 6, 12, 18, 30))
    assert scene.tuning == {"population.ambient": False, "world.hz": 60}
    assert not scene.city.is_sketch


CUE = '[[cue]]\ntime = 1\ndo = "gunshot"\n'
BOB = '[[actor]]\nname = "bob"\n'


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("facng = 3 #!", ["actor[1].facng", "did you mean 'facing'"]),
        ("[[actors]] #!", ["unknown key 'actors'", "'actor'"]),
        ('facing = "3" #!', ["actor[1].facing", "must be a number, not the text '3'"]),
        ("facing = true #!", ["must be a number, not true"]),
        ("facing = nan #!", ["finite"]),
        ("goal = [1, inf] #!", ["actor[1].goal[2]", "finite"]),
        ("goal = [1, 2, 3] #!", ["must be a place"]),
        ('goal = "plyer" #!', ["actor[1].goal", "'player'"]),
        ("goal = { lat = 91, lon = 0 } #!", ["goal.lat", "90"]),
        ("goal = { lat = 60, lon = 24 } #!", ["no latitude and longitude"]),
        ("leave = true #!", ["give goal"]),
        ("speed = -1 #!", ["actor[1].speed", "> 0"]),
        ('tier = "neer" #!', ["'near'"]),
        ("traits = { coat = 3 } #!", ["traits.coat", "must be text"]),
        ("at = [1, 1] #!", ["not valid TOML", "given twice"]),
        ("facing = 1,5 #!", ["with a point"]),
        ("tier = \u201cnear\u201d #!", ["straight quotes"]),
        ('[[actor]]\nat = [1, 1]\nname = "ann" #!', ["actor[2].name", "given twice"]),
        ('[[actor]] #!\nname = "bob"', ["actor[2]", "'at' is missing"]),
        (BOB + 'at = "bob" #!', ["circle"]),
        (BOB + 'at = [1, 1]\npersonality = "timmid" #!', ["'timid'"]),
        ('[[cue]]\ntime = 1\ndo = "gunshoot" #!', ["cue[1].do", "'gunshot'"]),
        (CUE + CUE + 'by = "anne" #!', ["cue[2].by", "unknown actor 'anne'", "'ann'"]),
        (CUE + "att = [0, 0] #!", ["'at'"]),
        (CUE + "delay = 1 #!", ["goes with when"]),
        ('[[cue]] #!\ndo = "gunshot"', ["either time"]),
        ('[[cue]]\ndo = "gunshot"\ntime = -1 #!', ["cue[1].time", ">= 0"]),
        ('[[cue]]\ndo = "gunshot"\nwhen = "task.startd" #!', ["'task.started'"]),
        ('[[expect]]\nnever = { event = "task.ended", tsak = "flee" } #!', ["field", "'task'"]),
        ('[[expect]]\nnever = { event = "task.ended", task = "fle" } #!', ["'flee'"]),
        ('[[expect]]\nnever = { event = "task.ended", entity = "an" } #!', ["'ann'"]),
        ('[[expect]]\nsequence = [\n"task.ended",\n"bell.rang", #!\n]', ["sequence[2]", "rung"]),
        ("[[expect]]\nsequence = [] #!", ["expect[1].sequence"]),
        ('[[expect]]\nnevr = "task.ended" #!', ["'never'"]),
        ('[[expect]] #!\ncount = "task.ended"', ["give exactly"]),
        ("[tuning]\nworld.hz = 30\nworld.max_substep = 2 #!", ["'world.max_substeps'"]),
        ('[tuning]\n"world.hz" = "fast" #!', ["whole number"]),
        ('[tuning]\nworld.hz = 30 #!\n"world.hz" = 60', ["given twice"]),
        ('[[cue]]\ntime = 1\ndo = "ring"\nstrokes = 0 #!', ["cue[1].strokes", ">= 1"]),
        ('[[cue]]\ntime = 1\ndo = "ring"\nbell = "hihg" #!', ["'high'"]),
    ],
)
def test_a_mistake_is_named_with_its_line_and_a_fix(simulate, more, expected):
    line = (YARD + more).partition("#!")[0].count("\n") + 1
    with pytest.raises(vw.InputError) as raised:
        simulate(more)
    for part in (f"yard.toml, line {line}: ", *expected):
        assert part in str(raised.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "'duration' is missing"),
        ("duraton = 3", "line 1: duraton: .*'duration'"),
        ("duration = -1", "line 1: duration: must be from 0 to"),
        ("duration = 1:30", "line 1: not valid TOML.*a bare number"),
        ("start = 12/06/2026 18:30", "line 1: not valid TOML.*2026-06-12T18:30:00"),
        ("duration = 1\nstart = 2026-06-12T18:30:00Z", "line 2: start: .*no time zone"),
        ("duration = 1\nseed = 1.5", "line 2: seed: must be a whole number"),
        ("duration = 1\n[player]\nfov = 0", "line 3: player.fov"),
        ('duration = 1\n[city]\nmap = "yard.tom"', "line 3: city.map: .*'yard.toml'"),
        ('duration = 1\n[city]\nwalkable = "POLYGON ((0 0"', "line 3: city.walkable: .*WKT"),
        ("duration = 1\ncity = 3", "line 2: city: must be a table"),
        (YARD + "[tuning]\npopulation.ambient = true", r"line 8: .*also under \[tuning\]"),
    ],
)
def test_a_mistake_in_the_setting_is_explained(write_slice, text, expected):
    with pytest.raises(vw.InputError, match=expected):
        vw.Simulation(vw.load_slice(write_slice(text=text)))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
    ],
    ids=["bom", "crlf", "utf-16", "utf-16 without a mark", "windows-1252"],
)
def test_a_slice_reads_the_same_however_it_was_saved(write_slice, save):
    text = YARD.replace("ann", "Väinö")
    path = write_slice(text=text)
    expected = vw.load_slice(path)
    path.write_bytes(save(text))
    assert vw.load_slice(path) == expected
    assert expected.actors[0].name == "Väinö"


@pytest.mark.parametrize(
    "typed",
    ['"maps/new.vwcity"', r'"maps\new.vwcity"', r'"maps\\new.vwcity"', r"'maps\new.vwcity'"],
)
def test_a_map_is_found_relative_to_the_slice_with_either_slash(tmp_path, write_slice, typed):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "new.vwcity").touch()
    scene = vw.load_slice(write_slice(text=f"duration = 1\n[city]\nmap = {typed}"))
    assert scene.city.map == str(tmp_path / "maps" / "new.vwcity")


def test_a_feed_is_found_with_backslashes_too(tmp_path, write_slice):
    (tmp_path / "feeds" / "newport").mkdir(parents=True)
    text = 'duration = 1\n[city]\ngtfs = "feeds\\newport"'
    assert vw.load_slice(write_slice(text=text)).city.gtfs == str(tmp_path / "feeds" / "newport")


def test_a_name_is_found_however_its_accents_are_typed(simulate):
    actor = '[[actor]]\nname = "V\u00e4in\u00f6"\nat = [1, 1]\n'
    sim = simulate(actor + ring(1, more='target = "Va\u0308ino\u0308"'))
    assert sim.until("bell.rung").entity == "V\u00e4in\u00f6"


def test_an_actor_may_stand_at_one_declared_later(simulate):
    sim = simulate(BOB + 'at = "cy"\n[[actor]]\nname = "cy"\nat = [-7, 3]')
    assert place_of(sim, "bob") == place_of(sim, "cy") == (-7, 3)


def test_several_players_have_cameras_in_the_order_written(write_slice):
    players = '[[player]]\nname = "one"\nat = "two"\n[[player]]\nname = "two"\nat = [3, 4]\n'
    sim = vw.Simulation(
        vw.load_slice(write_slice(text=YARD.replace("[player]\nat = [0, 0]", players)))
    )
    assert [camera.name for camera in sim.cameras] == ["one", "two"]
    assert (sim.camera.name, sim.camera.x, sim.camera.y) == ("one", 3, 4)


def test_an_actor_walks_to_its_goal_and_leaves(simulate):
    sim = simulate("goal = [50, 0]\nspeed = 4\nleave = true")
    assert 9 < sim.until("walk.arrived", entity="ann", within=20).time < 15
    sim.run(1)
    assert list(sim.poses()["name"]) == ["player"]


def test_a_cue_may_name_someone_whom_another_cue_adds(simulate):
    add = '[[cue]]\ntime = 0\ndo = "add_actor"\nname = "cy"\nat = [1, 1]\n'
    sim = simulate(add + ring(1, more='target = "cy"'))
    assert sim.until("bell.rung").entity == "cy"


def test_numbered_names_are_checked_only_beside_numbered_actors(write_slice):
    more = '[[actor]]\nname = "guard-1"\nat = [1, 1]\n' + ring(1, more='target = "{}"')
    assert vw.load_slice(write_slice(more.format("visitor-7")), registry=bells()).cues
    with pytest.raises(vw.InputError, match="did you mean 'guard-1'"):
        vw.load_slice(write_slice(more.format("guard-2")), registry=bells())


def test_another_map_replaces_a_sketch_and_its_venues(write_slice):
    path = write_slice(
        text="""duration = 1
        [city]
        buildings = ["POLYGON ((4 4, 14 4, 14 12, 4 12, 4 4))"]
        venues = [{ name = "Ada's", door = [8, 4], kind = "cafe" }]"""
    )
    assert vw.load_slice(path).city.venues
    assert not vw.load_slice(path, map="town").city.venues


def test_an_empty_name_is_called_empty(write_slice):
    with pytest.raises(vw.InputError, match="'name' must not be empty"):
        vw.load_slice(write_slice('[[actor]]\nname = ""\nat = [0, 0]'))


def test_places_on_a_map_are_given_by_name_or_by_latitude_and_longitude(tmp_path, write_slice):
    town = vw.Simulation(vw.load_slice(write_slice(), map="town")).city
    town = attrs.evolve(town, origin=(60.17, 24.94))
    place = next(
        p for p in town.places if p.name and [q.name for q in town.places].count(p.name) == 1
    )
    lat, lon = to_degrees(town.origin, 20, -30)
    (tmp_path / "town.vwcity").write_bytes(city_to_bytes(town))

    def start(at):
        path = write_slice(BOB + f"at = {at}")
        return vw.Simulation(vw.load_slice(path, map=tmp_path / "town.vwcity"))

    assert place_of(start(f'"{place.name}"'), "bob") == (place.x, place.y)
    assert place_of(start(f"{{ lat = {lat}, lon = {lon} }}"), "bob") == (20, -30)
    with pytest.raises(vw.InputError, match=f"line 19: actor.2..at: .*{place.name}"):
        start(f'"{place.name}x"')
    with pytest.raises(vw.InputError, match="swapped"):
        start(f"{{ lat = {lon}, lon = {lat} }}")
