import numpy as np
import pytest

import vw

COLUMNS = [("id", "i8"), ("x", "f8"), ("y", "f8"), ("heading", "f8"), ("speed", "f8")]


def table(*rows):
    return np.array(list(rows), COLUMNS)


@pytest.mark.rule("XC1")
def test_poses_are_joined_on_id_whatever_their_order():
    before = table((1, 0, 0, 0, 1), (2, 10, 10, 90, 1), (3, 5, 5, 0, 0))
    after = table((4, 7, 7, 45, 0), (2, 10, 11, 90, 1), (1, 1, 0, 0, 2))
    between = vw.interpolate(before, after, 0.25, 1.0)
    assert between.tolist() == [(4, 7, 7, 45, 0), (2, 10, 10.25, 90, 1), (1, 0.25, 0, 0, 1.25)]
    assert after[2].tolist() == (1, 1, 0, 0, 2)


@pytest.mark.parametrize(("start", "end", "middle"), [(350, 20, 5), (10, 340, 355), (80, 100, 90)])
@pytest.mark.rule("XC1")
def test_a_heading_turns_the_short_way(start, end, middle):
    between = vw.interpolate(table((1, 0, 0, start, 0)), table((1, 0, 0, end, 0)), 0.5, 0.1)
    assert between["heading"][0] == pytest.approx(middle)


@pytest.mark.rule("XC1")
def test_a_teleport_is_not_smeared_but_a_fast_car_is_no_teleport():
    before = table((1, 0, 0, 0, 1.4), (2, 0, 0, 0, 30))
    after = table((1, 6, 0, 0, 1.4), (2, 6, 0, 0, 30))
    assert vw.interpolate(before, after, 0.5, 0.2)["x"].tolist() == [6, 3]


def test_nobody_is_placed_beyond_either_frame_and_tables_may_be_empty():
    before, after = table((1, 0, 0, 0, 1)), table((1, 1, 0, 0, 1))
    assert [vw.interpolate(before, after, part, 1.0)["x"][0] for part in (-1, 2)] == [0, 1]
    assert vw.interpolate(table(), after, 0.5, 1.0).tolist() == after.tolist()
    assert len(vw.interpolate(before, table(), 0.5, 1.0)) == 0
