"""The props that come with a map."""

import numpy as np
import pytest

import vw
from soak.observer import PopObserver
from tests.scenes import pose, simulate
from vw.recording.moments import moment_at
from vw.recording.reader import Recording
from vw_runtime.city.model import FURNITURE_KINDS

NO_CROWD = {"population.hardware_throttle": 0}


def furnished(tuning=None, **tables):
    sim = simulate(tuning=NO_CROWD | (tuning or {}), **tables)
    sim.step()
    return sim


def props(sim):
    poses = sim.poses()
    return poses[poses["kind"] == "prop"]


def metres_from(table, x, y):
    return np.hypot(table["x"] - x, table["y"] - y)


@pytest.mark.rule("R1")
@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_thousands_are_awake_from_the_first_frame_and_only_the_real_are_entities(city, real_data):
    sim = furnished(city={"map": city if city == "town" else str(real_data(city))})
    poses, awake = sim.poses(), props(sim)
    assert len(awake) >= 2000
    assert len(set(poses["id"])) == len(set(poses["name"])) == len(poses)
    assert {name.partition("-")[0] for name in awake["name"]} == set(FURNITURE_KINDS)
    away_m = metres_from(awake, sim.camera.x, sim.camera.y)
    assert away_m.max() <= 400
    assert set(awake["representation"][away_m < 20]) == {"real"}
    for name, representation in awake[["name", "representation"]].tolist():
        assert (sim.world.named(name) is not None) == (representation == "real")


def test_the_maps_own_props_keep_their_places_and_names_at_any_spacing(real_data):
    def placed(spacing_m):
        city = {"map": str(real_data("maps/helsinki.osm.pbf"))}
        sim = furnished({"props.spacing_m": spacing_m}, city=city)
        return sim, set(props(sim)[["name", "x", "y"]].tolist())

    sim, mapped = placed(0)
    assert mapped < placed(8)[1]
    furniture = sim.city.furniture
    near = furniture[metres_from(furniture, sim.camera.x, sim.camera.y) <= 400].tolist()
    assert {FURNITURE_KINDS[kind] for _, _, kind in near} == {"bench", "bin", "lamp"}
    found = {(x, y, name.partition("-")[0]) for name, x, y in mapped}
    assert {(x, y, FURNITURE_KINDS[kind]) for x, y, kind in near} <= found


@pytest.mark.rule("P5")
def test_no_prop_pops_even_if_they_wake_well_inside_the_view():
    sim = furnished({"conversion.awake_m": 40})
    observer = PopObserver(sim, fastest_mps=1.0)
    sim.do("wander", speed=12)
    for _ in range(400):
        sim.step()
        observer.look()
    assert observer.changes > 100
    assert observer.pops == []


@pytest.mark.rule("R6")
def test_identity_and_damage_survive_round_trips_through_none():
    sim = furnished({"conversion.linger_s": 0, "conversion.awake_m": 100})
    home = (sim.camera.x, sim.camera.y)
    name = str(props(sim)["name"][np.argmin(metres_from(props(sim), *home))])
    before = pose(sim, name)
    sim.do("damage_prop", target=name, amount=0.5)
    for _ in range(3):
        sim.do("teleport", to="Town Stadium")
        sim.run(seconds=4)
        assert name not in sim.poses()["name"]
        sim.do("teleport", to=home)
        sim.step()
        assert pose(sim, name).item() == before.item()
    records = sim.journal.find("prop.converted", entity=name, after="real")
    assert [record.fields["damage"] for record in records] == [0.0, 0.5, 0.5, 0.5]
    assert len({(record.fields["archetype"], record.fields["model"]) for record in records}) == 1


@pytest.mark.rule("R6")
def test_a_sphere_wakes_distant_props_and_keeps_them_real_until_it_goes():
    sim = furnished({"conversion.awake_m": 60})
    sim.do("add_sphere", at=(0, 200), radius_m=40)
    sim.run(seconds=6)
    inside = props(sim)[metres_from(props(sim), 0, 200) <= 40]
    assert len(inside) > 5
    assert set(inside["representation"]) == {"real"}
    sim.do("remove_sphere")
    sim.run(seconds=6)
    assert metres_from(props(sim), 0, 200).min() > 40


@pytest.mark.rule("R3")
def test_a_sleeping_prop_cannot_be_converted_but_wakes_for_a_script_that_needs_it():
    sim = furnished({"conversion.awake_m": 30}, synctest=True)
    sim.do("convert_prop", target="bench-1", action="to_real")
    assert sim.until("prop.judged", within=0.1).reason == "no_representation"
    sim.do("flag_prop", target="bench-1", flag="needed_by_script")
    assert sim.until("prop.converted", entity="bench-1", within=1).reason == "needed_by_script"


def test_the_conversion_slice_passes_and_its_recording_holds_the_props(tmp_path):
    path = tmp_path / "conversion.vwr"
    with vw.Simulation(vw.load_slice("conversion"), record=path) as sim:
        sim.run()
        sim.check()
        truth, end_s = props(sim), sim.time
    with Recording(path) as recording:
        poses = moment_at(recording, end_s, 0.0).poses
    drawn = {(p.name, p.words["representation"]) for p in poses if p.words["kind"] == "prop"}
    assert drawn == set(truth[["name", "representation"]].tolist())
