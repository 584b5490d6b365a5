import json

import numpy as np
from PIL import Image, ImageColor

from tests.roads import CENTRE, crossroads
from tests.scenes import simulate
from vw.picture import palette
from vw_runtime.entities.display import DISPLAY


def test_bake_reports_and_draws_the_lanes(cli, tmp_path):
    source, picture = (
        crossroads(signals=True, arm_m=40).write(tmp_path / "a.osm"),
        tmp_path / "a.png",
    )
    done = cli("bake", source, "--drive-on", "left", "--lanes", "--picture", picture, "--json")
    report = json.loads(done.out)
    assert (done.code, report["drive_on"], report["found"]["junctions with signals"]) == (
        0,
        "left",
        1,
    )
    pixels = np.array(Image.open(picture).convert("RGB"), int)[500:900, 500:900]
    assert (np.abs(pixels - ImageColor.getrgb(palette.OVERLAY["green"])).sum(axis=2) < 60).any()


def test_bake_refuses_an_unknown_side_and_lanes_with_no_picture(cli):
    for options, advice in ((["--drive-on", "port"], "left or right"), (["--lanes"], "--picture")):
        done = cli("bake", "town", *options)
        assert done.code == 2
        assert advice in done.err


def test_the_overlay_shows_only_the_lanes_near_a_camera(tmp_path):
    plan = crossroads(arm_m=40)
    plan.way((500, 0), (560, 0))
    city = {
        "map": str(plan.write(tmp_path / "a.osm")),
        "centre": {"lat": CENTRE[0], "lon": CENTRE[1]},
    }
    sim = simulate(city=city, population={"ambient": False})
    (overlay,) = (each for each in DISPLAY if each.name == "lanes")
    styles = [shape.style for shape in overlay.draw(sim.world)]
    assert (styles.count("lane"), styles.count("turn")) == (8, 12)
