"""Paths, and the ground that a bus sweeps along them. A point is a complex number, x + iy."""

import math

import numpy as np
import numpy.typing as npt
import shapely

from vw_runtime.city.bake.geometry import Geometries
from vw_runtime.city.model import Flags, Floats, Ints, Table

Path = npt.NDArray[np.complex128]  # Its points, or *stations*, are about a metre apart.
# Rows of points, station for station with a path, which is the first row. A vehicle's middle line
# stays among them.
Sweep = npt.NDArray[np.complex128]

BUS_M = 12
CLEAR_M = 2.7  # Between two sweeps: a bus's width, and a little for the gaps between stations.
_BULB_M = 3.0
_SLOWEST_MPS, _U_TURN_MPS = 5.0, 3.0
_CAR = 5  # Stations.
_FOLDED_M = 3.5  # With less between its bumpers, a car's tail swings round faster than it drives.
_WIDEST_FOLD = 16  # Stations to each side, in which to find room to turn.
_SWING_S, _CRAWL_MPS = 1.0, 1.0  # At a fold, a car takes this long to cover that distance.


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1 + 0j


def bend_degrees(before: complex, after: complex) -> float:
    """Positive to the left."""
    turn = after * before.conjugate()
    return round(math.degrees(math.atan2(turn.imag, turn.real)), 6)


def along_m(path: Path) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.abs(path[1:] - path[:-1]))])


def resampled(points: Path) -> Path:
    at_m = along_m(points)
    steps = max(1, math.ceil(at_m[-1] - 1e-6))
    return np.asarray(np.interp(np.arange(steps + 1) * (at_m[-1] / steps), at_m, points))


def smoothed(path: Table, reach: int) -> Table:
    """With its corners rounded over `reach` stations each way, and its ends where they were."""
    reach = min(reach, len(path) - 1)
    before, after = 2 * path[0] - path[reach:0:-1], 2 * path[-1] - path[-2 : -reach - 2 : -1]
    weights = reach + 1.0 - np.abs(np.arange(-reach, reach + 1))
    return np.convolve(np.concatenate([before, path, after]), weights / weights.sum(), "valid")


def units(vectors: Path) -> Path:
    return np.asarray(vectors / np.maximum(np.abs(vectors), 1e-9))


def tangents(path: Path) -> Path:
    padded = np.concatenate([path[:1], path, path[-1:]])
    return units(padded[2:] - padded[:-2])


def spread(values: Floats, reach: int) -> Floats:
    """The greatest within `reach` of each."""
    padded = np.concatenate([np.zeros(reach), values, np.zeros(reach)])
    return np.asarray(
        padded[np.arange(2 * reach + 1)[:, None] + np.arange(len(values))].max(axis=0)
    )


def outlasting(levels: Ints) -> Ints:
    """Each bridge and tunnel made half a bus longer, so that a bus is off it when its middle is."""
    if not levels.any():
        return levels
    up, down = (spread(np.maximum(sign * levels, 0.0), BUS_M // 2) for sign in (1, -1))
    return np.where(levels, levels, np.where(up, up, -down)).astype(np.int64)


def sweep(path: Path) -> Sweep:
    """The path, the line to which a bus cuts its corners, and the line of the bus's tail.

    The bus has its nose on the path, and points there from the path a bus's length behind.
    """
    count, steps = len(path), np.arange(1, BUS_M + 1)
    forward = tangents(path)
    long = np.concatenate(
        [path[0] - forward[0] * steps[::-1], path, path[-1] + forward[-1] * steps]
    )
    behind = np.arange(2, BUS_M, 2)[:, None]
    rear = np.arange(count) + BUS_M - behind
    on_body = long[rear] + (long[rear + BUS_M] - long[rear]) * (behind / BUS_M)
    aside = ((on_body - path) * forward.conj()).imag
    most = aside[np.abs(aside).round(6).argmax(axis=0), np.arange(count)]
    nose = long[2 * BUS_M :]
    chord = nose - path
    tail = path - units(chord) * np.maximum(BUS_M - np.abs(chord), 0)
    return np.array([path, path + 1j * forward * most, tail])


def touching(these: Path, those: Path) -> Flags:
    """For each pair of points, whether bodies round them could touch."""
    origin = these[0] if len(these) else 0  # Single precision is enough from here, and quicker.
    these, those = these - origin, those - origin
    x = these.real.astype(np.float32)[:, None] - those.real.astype(np.float32)
    y = these.imag.astype(np.float32)[:, None] - those.imag.astype(np.float32)
    x *= x
    y *= y
    x += y
    return np.asarray(x < np.float32(CLEAR_M * CLEAR_M))


def distinct(swept: Sweep) -> tuple[Path, Ints]:
    """A sweep's points, less those that only repeat its path, and the station of each."""
    wanted = np.abs(swept - swept[0]) > 0.04
    wanted[0] = True
    return swept[wanted], wanted.nonzero()[1]


def in_reach(points: Path, of: Sweep) -> Flags:
    """Which points are in or near the box round a sweep."""
    x, y = points.real, points.imag
    across = (x > of.real.min() - CLEAR_M) & (x < of.real.max() + CLEAR_M)
    return np.asarray(across & (y > of.imag.min() - CLEAR_M) & (y < of.imag.max() + CLEAR_M))


def curve(start: complex, out: complex, end: complex, into: complex) -> Path:
    """From `start`, heading `out`, to `end`, heading `into`."""
    gap, turn = end - start, into * out.conjugate()
    first = last = abs(gap) * (0.35 if turn.real > -0.5 else 0.65)
    if abs(turn.imag) > 0.3:
        to_corner = (into * gap.conjugate()).imag / turn.imag
        from_corner = (gap * out.conjugate()).imag / turn.imag
        if to_corner > 0.5 and from_corner > 0.5:
            first, last = (0.62 * min(leg, 1.2 * abs(gap)) for leg in (to_corner, from_corner))
    t = np.arange(25) / 24
    s = 1 - t
    near, far = start + out * first, end - into * last
    points = s * s * (s * start + 3 * t * near) + t * t * (3 * s * far + t * end)
    return resampled(points.astype(np.complex128))


def bulb(start: complex, out: complex, end: complex) -> Path:
    """A U-turn in the ten metres or so ahead."""
    side = unit(start - end)
    radius_m = max(_BULB_M, abs(start - end) / 2)
    centre = (start + end) / 2 + out * 7.0
    rim = [unit(side * a + out * b) for a, b in ((1, 0), (2, 1), (1, 2), (-1, 2), (-2, 1), (-1, 0))]
    points = [start, start + out, *(centre + radius_m * each for each in rim), end + out, end]
    return resampled(smoothed(resampled(np.array(points)), 1))


def _tightest(path: Path) -> tuple[float, int]:
    """The least distance between a car's bumpers, up to `_FOLDED_M`, and where its middle is."""
    chords_m = np.append(np.abs(path[_CAR:] - path[:-_CAR]).round(6), _FOLDED_M)
    return float(chords_m.min()), int(chords_m.argmin()) + _CAR // 2


def unfolded(path: Path) -> Path:
    """With its tightest fold, if it has one, cut short where there is room to turn round."""
    best, (best_m, tip), forward = path, _tightest(path), tangents(path)
    for back in range(_CAR // 2 + 1, _WIDEST_FOLD):
        a, b = max(tip - back, 1), min(tip + 1 + back, len(path) - 2)
        if best_m >= _FOLDED_M:
            break
        turn = curve(*(complex(each[at]) for at in (a, b) for each in (path, forward)))
        cut = resampled(np.concatenate([path[:a], turn, path[b + 1 :]]))
        if (cut_m := _tightest(cut)[0]) > best_m:
            best, best_m = cut, cut_m
    return best


def bend_limit_mps(path: Path) -> float:
    """The speed that the tightest bend allows. Drivers take wide bends harder than tight ones."""
    if (chord_m := _tightest(path)[0]) < _FOLDED_M:
        return min(max(round(chord_m / _SWING_S, 1), _CRAWL_MPS), _U_TURN_MPS)
    forward = tangents(path)
    bend = float(np.abs(forward[3:] - forward[:-3]).max(initial=0.0)) / 3
    radius_m = 1 / max(bend, 1e-4)
    turns_back = (forward[0] * forward[-1].conjugate()).real < -0.75
    least_mps = _U_TURN_MPS if turns_back else _SLOWEST_MPS
    return max(least_mps, round(math.sqrt(radius_m * (3.0 + radius_m / 10)), 1))


def xy_of(points: Path) -> Floats:
    return np.column_stack([points.real, points.imag])


def lines_along(paths: list[Path]) -> Geometries:
    """Each point's z is its station."""
    counts = [len(path) for path in paths]
    stations = np.concatenate([np.arange(count) for count in counts])
    xyz = np.column_stack([xy_of(np.concatenate(paths)), stations])
    lines = shapely.linestrings(xyz, indices=np.repeat(np.arange(len(paths)), counts))
    return np.asarray(shapely.simplify(lines, 0.02, preserve_topology=False))
