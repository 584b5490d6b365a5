import hashlib
import math

import numpy as np
import pytest

from vw_runtime.core.draws import unit
from vw_runtime.core.jit import kernel
from vw_runtime.core.maths import direction, exp, heading, length, log, turn_between

EDGES = [(x, y) for x in (0.0, -0.0, 1e-300, 45.0, -90.0, 180.0) for y in (0.0, -1e-300, 45.0)]
POINTS = EDGES + [(1400 * unit(1, n, 0) - 700, 1400 * unit(1, n, 1) - 700) for n in range(3000)]


def evaluate(points, out):
    for row in range(len(points)):
        x, y = points[row][0], points[row][1]
        out[row, 0], out[row, 1] = direction(x)
        out[row, 2], out[row, 3] = heading(x, y), turn_between(x, y)
        out[row, 4], out[row, 5], out[row, 6] = exp(x), log(exp(y) + abs(x)), length(x, y)


def bits_from(function, points):
    out = np.zeros((len(points), 7), "<f8")
    function(points, out)
    return out.tobytes()


def test_direction_agrees_with_the_platforms_cosine_and_sine():
    for degrees, _ in POINTS:
        radians = math.radians(math.remainder(degrees, 360))
        expected = math.cos(radians), math.sin(radians)
        assert math.dist(direction(degrees), expected) < 1e-15


def test_direction_is_exact_at_right_angles_and_has_no_negative_zero():
    found = [direction(degrees) for degrees in (0.0, 90.0, 180.0, -90.0, 720.0)]
    assert repr(found) == "[(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0), (1.0, 0.0)]"


def test_heading_agrees_with_the_platforms_arc_tangent_and_stays_below_360():
    for x, y in POINTS:
        expected = math.degrees(math.atan2(y, x)) if x or y else 0.0
        assert 0 <= heading(x, y) < 360
        assert abs(math.remainder(heading(x, y) - expected, 360)) < 2e-13


def test_exp_and_log_agree_with_the_platforms():
    for x, y in POINTS:
        assert math.isclose(exp(x), math.exp(x), rel_tol=1e-15)
        for value in (math.exp(y), 1 + y / 1000):
            assert math.isclose(log(value), math.log(value), rel_tol=1e-15)


def test_exp_saturates_and_log_refuses_what_is_not_positive():
    assert 0 < exp(-1e9) == exp(-700.0) < exp(700.0) == exp(math.inf) < math.inf
    with pytest.raises(ValueError, match="positive"):
        log(0.0)


@pytest.mark.parametrize(
    ("start", "end", "turn"), [(350, 10, 20), (10, 350, -20), (0, 180, -180), (90, 810, 0)]
)
def test_a_turn_takes_the_shorter_way_round(start, end, turn):
    assert turn_between(start, end) == turn


@pytest.mark.rule("D1")
def test_the_bits_are_pinned():
    assert (
        hashlib.sha256(bits_from(evaluate, POINTS)).hexdigest()[:24] == "e9b9668b250be6d15c4dbdf5"
    )


@pytest.mark.rule("D1")
def test_compiled_maths_has_the_same_bits_as_pythons():
    assert bits_from(kernel(evaluate), np.array(POINTS)) == bits_from(evaluate, POINTS)
