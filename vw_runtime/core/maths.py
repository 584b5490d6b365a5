"""Maths that gives the same bits on every CPU and Python version, compiled or not.

The platform's own `sin`, `exp` and the like do not. These use only `+ - * /`, `sqrt` and exact
scaling, which IEEE 754 fixes. They are accurate to about 1e-15, and kernels may call them.
"""

import math

PI = 3.141592653589793
_LN2_HIGH = 0.6931471803691238  # Few enough bits that small multiples are exact.
_LN2_LOW = 1.9082149292705877e-10
_SQRT_HALF = 0.7071067811865476


def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def direction(degrees: float) -> tuple[float, float]:
    """The unit vector (cosine, sine) of a heading; exact at right angles."""
    quarter = math.floor(degrees / 90.0 + 0.5)
    angle = (degrees - 90.0 * quarter) * (PI / 180.0)
    square = angle * angle
    sine = cosine = 1.0
    for term in range(18, 0, -2):
        sine = 1.0 - sine * square / (term * (term + 1))
        cosine = 1.0 - cosine * square / (term * (term - 1))
    sine *= angle
    if quarter % 4 == 0:
        return cosine, sine
    if quarter % 4 == 1:
        return 0.0 - sine, cosine
    if quarter % 4 == 2:
        return -cosine, 0.0 - sine
    return sine, -cosine


def heading(x: float, y: float) -> float:
    """Degrees anticlockwise from east, in [0, 360); 0 for the zero vector."""
    if x == 0.0 and y == 0.0:
        return 0.0
    slope = min(abs(x), abs(y)) / max(abs(x), abs(y))
    # Halving the angle twice makes the series converge quickly.
    slope /= 1.0 + math.sqrt(1.0 + slope * slope)
    slope /= 1.0 + math.sqrt(1.0 + slope * slope)
    series = 0.0
    for term in range(23, 0, -2):
        series = 1.0 / term - slope * slope * series
    degrees = 4.0 * slope * series * (180.0 / PI)
    if abs(y) > abs(x):
        degrees = 90.0 - degrees
    if x < 0.0:
        degrees = 180.0 - degrees
    if y < 0.0:
        degrees = 360.0 - degrees
    return degrees if degrees < 360.0 else 0.0


def turn_between(from_degrees: float, to_degrees: float) -> float:
    """The shorter turn from one heading to another, in [-180, 180)."""
    turn = to_degrees - from_degrees
    return turn - 360.0 * math.floor(turn / 360.0 + 0.5)


def exp(value: float) -> float:
    """e to the power of `value`, which is clamped to +-700."""
    value = clamp(value, -700.0, 700.0)
    doublings = math.floor(value / _LN2_HIGH + 0.5)
    rest = value - doublings * _LN2_HIGH - doublings * _LN2_LOW
    series = 1.0
    for term in range(14, 0, -1):
        series = 1.0 + series * rest / term
    return math.ldexp(series, doublings)


def log(value: float) -> float:
    """The natural logarithm of a positive value."""
    if value <= 0.0:
        raise ValueError("log needs a positive value")
    fraction, doublings = math.frexp(value)
    if fraction < _SQRT_HALF:
        fraction, doublings = fraction * 2.0, doublings - 1
    ratio = (fraction - 1.0) / (fraction + 1.0)
    series = 0.0
    for term in range(21, 0, -2):
        series = 1.0 / term + ratio * ratio * series
    return doublings * _LN2_HIGH + (doublings * _LN2_LOW + 2.0 * ratio * series)
