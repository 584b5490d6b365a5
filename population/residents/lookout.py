"""The index of walks by place and time: which dormant residents may be in a keyhole now."""

import numpy as np

from population.residents.addresses import BLOCK_M
from population.residents.directory import Directory
from population.residents.planning import least_m_of
from vw_runtime.core.draws import mix
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.maths import length

AT_DOOR_S = 1.0  # For so long after their time to leave, someone still comes out by the door.
_WINDOW_S = 60.0
_MOST_WINDOWS_KEPT = 16
_HURRY, _USUAL_DETOUR = 1.1, 1.1
_LEAST_GUESS_M = 200.0  # A guess is too rough for a smaller circle.


class Lookout:
    """Keeps, for each square that a player is in, the walks of this minute that may come near."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._windows: dict[tuple[int, ...], Table] = {}

    def due(
        self,
        x: float,
        y: float,
        radius_m: float,
        now_s: float,
        since_s: float,
        sweep_s: float,
        *,
        thorough: bool,
    ) -> Table:
        """The walks that may be in the circle and whose turn, once in each sweep, has come.

        Unless `thorough`, only those that a straight line from door to door would put near it.
        """
        trips = self.window(x, y, radius_m, now_s)
        found, rows = np.empty(len(trips), np.int64), self._directory.addresses
        count = find_due(trips, rows, x, y, radius_m, now_s, since_s, sweep_s, thorough, found)
        return trips.take(found[:count])

    def window(self, x: float, y: float, radius_m: float, now_s: float) -> Table:
        key = (
            int(x // BLOCK_M),
            int(y // BLOCK_M),
            int(radius_m // BLOCK_M),
            int(now_s // _WINDOW_S),
        )
        if key not in self._windows:
            column, row, rings, minute = key
            if len(self._windows) >= _MOST_WINDOWS_KEPT:
                del self._windows[next(iter(self._windows))]
            x, y, radius_m = (column + 0.5) * BLOCK_M, (row + 0.5) * BLOCK_M, (rings + 2) * BLOCK_M
            from_s, rows = minute * _WINDOW_S, self._directory.addresses
            trips = self._directory.trips_near(x, y, radius_m, from_s, from_s + _WINDOW_S)
            by_way_of_m = np.zeros(len(trips))
            for end in ("start", "end"):
                off_x, off_y = rows["x"][trips[end]] - x, rows["y"][trips[end]] - y
                by_way_of_m += np.sqrt(off_x * off_x + off_y * off_y) - radius_m
            longest_m = (trips["by_s"] - trips["leave_s"]) * trips["speed"] * _HURRY
            self._windows[key] = trips[by_way_of_m <= longest_m]
        return self._windows[key]


@lean_kernel
def find_due(
    trips: Table,
    addresses: Table,
    x: float,
    y: float,
    radius_m: float,
    now_s: float,
    since_s: float,
    sweep_s: float,
    thorough: bool,
    found: Ints,
) -> int:
    """Lists and counts them. It is always the turn of someone who is just leaving."""
    count, into_sweep_s = 0, now_s % sweep_s
    for index in range(len(trips)):
        trip = trips[index]
        walked_s, left_s = now_s - trip["leave_s"], trip["by_s"] - now_s
        if walked_s < 0.0 or left_s <= 0.0:
            continue
        after_turn_s = into_sweep_s - (mix(trip["resident"], 0) & 1023) * sweep_s / 1024.0
        after_turn_s += sweep_s * (after_turn_s < 0.0)
        if after_turn_s >= now_s - since_s and walked_s >= AT_DOOR_S:
            continue
        start, end = addresses[trip["start"]], addresses[trip["end"]]
        walked_m, left_m = walked_s * trip["speed"], left_s * trip["speed"]
        may_be_in = (
            length(start["x"] - x, start["y"] - y) - radius_m <= walked_m * _HURRY
            and length(end["x"] - x, end["y"] - y) - radius_m <= left_m * _HURRY
        )
        share = walked_m / max(least_m_of(trip) * _USUAL_DETOUR, 1.0)
        guess_x = start["x"] + (end["x"] - start["x"]) * share
        guess_y = start["y"] + (end["y"] - start["y"]) * share
        likely = share < 1.0 and length(guess_x - x, guess_y - y) <= max(radius_m, _LEAST_GUESS_M)
        if may_be_in and (likely or thorough):
            found[count] = index
            count += 1
    return count
