import attrs
import numpy as np
import pytest
import shapely
from PIL import ImageColor, ImageFont

from vw.picture import Figure, Marks, Scene, Trail, draw_scene, palette
from vw.picture.canvas import Canvas
from vw.picture.fonts import legible
from vw.picture.furniture import scale_bar_m
from vw_runtime.city.model import Place, Surface
from vw_runtime.city.shapes import Shape, make_shapes
from vw_runtime.city.sketch import sketch_city
from vw_runtime.core import display
from vw_runtime.core.errors import InputError

GROUND = shapely.box(-40, -40, 40, 40) - shapely.box(-30, 10, -20, 20)
COURT = shapely.box(10, 10, 30, 30) - shapely.box(15, 15, 25, 25)
CITY = sketch_city(GROUND.wkt, [COURT.wkt])


def drawn(city=CITY, **scene):
    """At 4 pixels to the metre."""
    return draw_scene(city, Scene(**scene), centre=(0, 0), radius_m=50, size_px=400)


def colour_at(image, x, y):
    return "#{:02x}{:02x}{:02x}".format(*image.getpixel((200 + 4 * x, 200 - 4 * y)))


def shows(image, colour):
    return (np.asarray(image) == ImageColor.getrgb(colour)).all(axis=2).any()


def test_a_sketch_shows_its_ground_holes_buildings_and_courtyards_north_up():
    image = drawn()
    assert image.size == (400, 400)
    assert colour_at(image, 0, 0) == colour_at(image, 20, 20) == palette.PAVING
    assert colour_at(image, -25, 15) == colour_at(image, 45, 0) == palette.VOID
    assert colour_at(image, 12, 20) in palette.ROOFS


def test_the_default_view_holds_the_whole_city():
    image = draw_scene(sketch_city(shapely.box(900, 0, 990, 40).wkt, []), Scene(), size_px=200)
    row = ["#{:02x}{:02x}{:02x}".format(*image.getpixel((x, 100))) for x in (3, 25, 175, 196)]
    assert row == [palette.VOID, palette.PAVING, palette.PAVING, palette.VOID]


def test_a_bridge_covers_the_river_and_a_tunnel_is_only_dashed():
    lines = [
        Shape([[(-10, -30), (-10, 0)]], Surface.ROAD, level=1, width_m=6),
        Shape([[(10, -30), (10, 0)]], Surface.ROAD, level=-1, width_m=6),
        Shape([[(-40, -15), (40, -15)]], Surface.WATER, width_m=12),
    ]
    image = drawn(attrs.evolve(CITY, lines=make_shapes(lines)))
    assert colour_at(image, 0, -15) == palette.WATER
    assert colour_at(image, -10, -15) == palette.ROAD
    tunnel = {colour_at(image, 10, y) for y in range(-19, -10)}
    assert palette.WATER in tunnel
    assert palette.ROAD not in tunnel
    assert len(tunnel) > 1


def test_each_group_has_its_own_colour_where_its_people_stand():
    groups = ["player", "actor", "near", "mid", "far", "fleeing", "police", "dogs"]
    image = drawn(people=[Figure(8 * i - 35, 0, 90, group) for i, group in enumerate(groups)])
    colours = {colour_at(image, 8 * i - 35, 0) for i in range(len(groups))}
    assert colours == set(palette.group_colours(groups).values())
    assert len(colours) == len(groups)


def layer(form, points, *more, **fields):
    shape = display.Shape(form, "it", points, *more, **fields)
    return [Marks("own", {"it": "blue"}, {}, [shape])]


@pytest.mark.rule("B1")
@pytest.mark.parametrize(
    ("layers", "painted", "bare"),
    [
        (layer("dot", [(0, -10), (-10, 0)]), [(0, -10), (-10, 0)], [(-5, -5)]),
        (layer("cross", [(0, -10)]), [(0, -10)], [(0, -13)]),
        (layer("line", [(0, 0), (0, -20), (-20, -20)]), [(0, -10), (-9, -20)], [(-10, -10)]),
        (layer("area", [(0, 0), (0, -20), (-20, -20)]), [(-4, -14)], [(-14, -4)]),
        (layer("circle", [(0, -10)], 10), [(0, -20), (10, -10)], [(9, -19)]),
        (layer("cell", [(0, -10)], 10), [(9, -19)], [(0, -22)]),
        (layer("cell", [(0, -10)], 10, strength=0), [], [(0, -10)]),
        (
            layer("sector", [(0, 0)], 20, inner_m=6, facing=270, spread=70),
            [(0, -10), (5, -15)],
            [(0, -3), (0, 10), (10, -5), (0, -23)],
        ),
    ],
)
def test_each_form_of_shape_paints_its_own_place(layers, painted, bare):
    image = drawn(layers=layers)
    assert palette.PAVING not in {colour_at(image, *at) for at in painted}
    assert {colour_at(image, *at) for at in bare} == {palette.PAVING}


def test_a_vehicle_is_a_rectangle_of_its_size_along_its_heading():
    image = drawn(people=[Figure(0, -10, 45, "vehicle", length_m=24, width_m=6)])
    assert {colour_at(image, *at) for at in ((-7, -17), (1, -11))} == {palette.GROUPS["vehicle"]}
    assert colour_at(image, 6, -4) == palette.WATER  # The windscreen.
    assert {colour_at(image, *at) for at in ((4, -14), (-10, -20))} == {palette.PAVING}


@pytest.mark.parametrize(
    "change",
    [
        {"caption": "Töölö, São Paulo, 東京\n" + "long " * 200},
        {"layers": layer("circle", [(0, 0)], 30, strength=0, label="30 m")},
        {"layers": [Marks("own", {"it": "blue"}, {"it": "cross"}, [])]},
        {"trails": [Trail([(0, 0), (9, 9)], "near"), Trail([], "far")]},
        {"city": attrs.evolve(CITY, credit="© The mappers")},
        {"city": attrs.evolve(CITY, places=(Place("Kämp", "cafe", 0.0, 0.0, 0, 0, -1),))},
    ],
)
def test_what_is_given_is_drawn(change):
    assert drawn(**change).tobytes() != drawn().tobytes()


def test_the_graph_shows_a_cut_off_piece_in_the_warning_colour():
    pieces = shapely.box(-40, -10, -5, 10) | shapely.box(5, -10, 20, 10)
    image = drawn(sketch_city(pieces.wkt, []), show_graph=True)
    assert shows(image.crop((220, 160, 280, 240)), palette.WARNING)
    assert not shows(image.crop((40, 160, 180, 240)), palette.WARNING)


def test_space_for_a_label_is_given_once():
    canvas = Canvas((0, 0), 10, 200, palette.LAND)
    assert canvas.claim((10, 10, 90, 30))
    assert not canvas.claim((80, 20, 150, 40))
    assert not canvas.claim((-5, 50, 40, 70))


@pytest.mark.parametrize("order", [1, -1])
def test_two_who_stand_side_by_side_are_each_named_on_their_own_side(order, monkeypatch):
    starts = {}
    monkeypatch.setattr(Canvas, "write", lambda _, x, y, text, *a, **k: starts.update({text: x}))
    drawn(people=[Figure(0, 0, 0, "actor", "west"), Figure(1.5, 0, 0, "actor", "east")][::order])
    assert starts["west"] < starts["east"]


def test_letters_that_the_font_lacks_become_plain_ones():
    assert legible("Töölö São\x07 東", ImageFont.load_default(14)) == "Toolo Sao? ?"


def test_the_scale_bar_is_a_round_length():
    assert [scale_bar_m(most) for most in (0.4, 1, 37, 99, 2400)] == [0.2, 1, 20, 50, 2000]


@pytest.mark.parametrize(
    ("view", "flag"),
    [
        ({"radius_m": 0}, "radius"),
        ({"radius_m": np.nan}, "radius"),
        ({"centre": (np.inf, 0)}, "centre"),
        ({"size_px": 0}, "size"),
    ],
)
def test_an_impossible_view_is_refused(view, flag):
    with pytest.raises(InputError, match=f"^--{flag}: "):
        draw_scene(CITY, Scene(), **view)
