import pytest

from vw_runtime.city.projection import to_degrees, to_metres

HELSINKI = (60.16923, 24.93985)


def test_metres_are_east_and_north_of_the_origin_on_the_grid():
    x, y = to_metres(HELSINKI, 60.17923, 24.92985)
    assert (x, y) == pytest.approx((-555.0, 1114.2), abs=0.2)
    assert (x * 64).is_integer()
    assert (y * 64).is_integer()


def test_degrees_and_metres_convert_back_exactly():
    assert to_metres(HELSINKI, *to_degrees(HELSINKI, 1234.5, -987.25)) == (1234.5, -987.25)
