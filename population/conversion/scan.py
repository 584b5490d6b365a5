"""The kernels: which props wake and sleep, and which of a batch should change representation."""

import numpy as np

from population.keyhole import in_cone, would_show
from vw_runtime.city.sight import SightGrid, first_blocker
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.props import ASLEEP, REAL, fill_row, free_row
from vw_runtime.navigation.spots import SpotGrid, rows_near, spots_in_row

WHYS = ("needed_by_script", "near", "potentially_visible", "unwanted")
_NEEDED, _NEAR, _VISIBLE, _UNWANTED = range(len(WHYS))
CANDIDATE = np.dtype([("rank", "f8"), ("site", "i8"), ("why", "i8")])  # The lowest rank is first.
_NOWHERE_M = 1e9


@helper
def _shows(keyholes: Table, sight: SightGrid, x: float, y: float) -> bool:
    shows = False
    for index in range(len(keyholes)):
        shows = shows or would_show(keyholes[index], sight, x, y)
    return shows


@helper
def _outside_m(circles: Floats, x: float, y: float) -> float:
    """How far outside the nearest circle (x, y, radius); negative inside."""
    least_m = _NOWHERE_M
    for index in range(len(circles)):
        away_m = length(x - circles[index, 0], y - circles[index, 1])
        least_m = min(least_m, away_m - circles[index, 2])
    return least_m


@lean_kernel
def stream(
    rows: Table,
    count: int,
    row_of: Ints,
    grid: SpotGrid,
    circles: Floats,
    slack_m: float,
    keyholes: Table,
    sight: SightGrid,
) -> int:
    """Unseen, dummies outside the circles sleep and sites inside wake, until `rows` is full."""
    for index in range(count - 1, -1, -1):
        row = rows[index]
        if row["representation"] == REAL or row["needed"] or row["site"] >= len(grid.spots):
            continue
        x, y = row["x"], row["y"]
        if _outside_m(circles, x, y) > slack_m and not _shows(keyholes, sight, x, y):
            count = free_row(rows, count, row_of, row["site"])
    for index in range(len(circles)):
        x, y, radius_m = circles[index, 0], circles[index, 1], circles[index, 2]
        first_row, last_row = rows_near(grid, y, radius_m)
        for grid_row in range(first_row, last_row):
            first, last = spots_in_row(grid, grid_row, x, y, radius_m)
            for site in range(first, last):
                if row_of[site] != ASLEEP or count == len(rows):
                    continue
                home = grid.spots[site]
                inside = length(home["x"] - x, home["y"] - y) <= radius_m
                if inside and not _shows(keyholes, sight, home["x"], home["y"]):
                    count = fill_row(rows, count, row_of, site, home)
    return count


@helper
def _offer(best: Table, rank: float, site: int, why: int) -> None:
    """Keep `best` sorted, dropping its last."""
    place = len(best)
    while place > 0 and (best[place - 1]["site"] < 0 or rank < best[place - 1]["rank"]):
        place -= 1
        if place + 1 < len(best):
            best[place + 1] = best[place]
    if place < len(best):
        best[place]["rank"], best[place]["site"], best[place]["why"] = rank, site, why


@lean_kernel
def scan(
    rows: Table,
    frames: tuple[int, int],
    centres: Floats,
    spheres: Floats,
    keyholes: Table,
    sight: SightGrid,
    tuning: Row,
    to_real: Table,
    to_dummy: Table,
) -> None:
    """Rank a batch into the two lists; unused places get the site -1.

    `frames` is this one, and the one until which a real prop that is wanted now stays real.
    """
    for best in (to_real, to_dummy):
        for index in range(len(best)):
            best[index]["site"] = -1
    for index in range(len(rows)):
        row = rows[index]
        x, y, is_real = row["x"], row["y"], row["representation"] == REAL
        slack_m = tuning["slack_m"] if is_real else 0.0
        focus_m, camera_m, why = _outside_m(centres, x, y), _NOWHERE_M, _UNWANTED
        if row["needed"] or _outside_m(spheres, x, y) <= 0.0:
            why = _NEEDED
        elif focus_m <= tuning["real_m"] + slack_m:
            why = _NEAR
        for camera in range(len(keyholes)):
            eye = keyholes[camera]
            away_m = length(x - eye["x"], y - eye["y"])
            camera_m = min(camera_m, away_m)
            in_range = why == _UNWANTED and away_m <= tuning["visible_m"] + slack_m
            if (
                in_range
                and in_cone(eye, x, y)
                and first_blocker(sight, eye["x"], eye["y"], x, y) < 0
            ):
                why = _VISIBLE
        if is_real and why != _UNWANTED:
            row["wait_until"] = frames[1]
        elif (is_real or why != _UNWANTED) and row["wait_until"] <= frames[0]:
            rank = focus_m + camera_m - (_NOWHERE_M if why == _NEEDED else 0.0)
            _offer(to_dummy if is_real else to_real, -rank if is_real else rank, row["site"], why)
