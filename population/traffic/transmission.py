"""The cell transmission model, in whole vehicles.

What passes between two cells is the least of what one can send, the road can carry and the other
can take. A seeded draw rounds it, so the flow is right on average and no vehicle is ever split.
"""

import numpy as np

from vw_runtime.city.roads.model import NONE
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.motion.driving.conditions import DARK
from vw_runtime.motion.driving.scene import UNLIMITED

ENTERED, LEFT = range(2)
_ROUNDS_A_DEPARTURE = 8  # Parking is looked at this seldom, so an empty road costs next to nothing.
_ROUNDING, _PARKING, _TURNING, _ENTERING, _DEPARTING, _SPOT, _DRAWS = range(7)

LOAD = np.dtype(  # Row for row with the roads.
    [
        ("vehicles", "i8"),  # In all its cells.
        ("awake", "i8"),  # Its vehicles are driven. Any in its cells wait to materialise.
        ("blocked", "i8"),  # The cell that nothing can leave, plus one; or 0.
        ("fresh", "i8"),  # Came in earlier in this round, and so may not move again yet.
        ("turn", "i8"),  # The road that its head waits for, plus one; or 0.
        ("waited", "i8"),  # Steps for which it has.
    ]
)


@lean_kernel
def transmit(
    links: Table,
    turns: Table,
    loads: Table,
    counts: Ints,
    driven: Ints,
    closed: Ints,
    lights: Table,
    room: Ints,
    ledger: Ints,
    settings: Row,
    demand: float,
    stream: int,
    first: int,
    last: int,
) -> None:
    """Steps roads `first` up to `last`, counting on round after round. Writes `loads`, `counts`,
    `room` and `ledger`. `counts` is by cell; `driven` and `closed` by road."""
    step, road = first // len(links), first % len(links) - 1
    for _ in range(first, last):
        road += 1
        if road == len(links):
            step, road = step + 1, 0
        link, load, draws = links[road], loads[road], step * _DRAWS
        # On an awake road, those who could not materialise go on, but never through driven ones.
        if load["vehicles"] and not driven[road]:
            head = link["first_cell"] + link["cell_count"] - 1
            is_dark = link["signals"] != NONE and lights[link["signals"]]["aspect"] == DARK
            passes = link["passes"] * (settings["dark_share"] if is_dark else link["end_share"])
            wish = _sending(link, load, counts, head, passes, settings["step_s"])
            for place in range(int(wish + unit(stream, head, draws + _ROUNDING))):
                subject = head + place * len(counts)
                to = load["turn"] - 1
                parks = trip_ends(link, settings, unit(stream, subject, draws + _PARKING))
                if parks and not load["waited"]:
                    ledger[LEFT] += 1
                else:
                    if to == NONE or closed[to]:
                        to = next_road(link, turns, closed, unit(stream, subject, draws + _TURNING))
                    space = 0 if to == NONE else _space(links[to], loads[to], counts, driven[to])
                    if space == 1:  # Or else the road that is stepped first would take every gap.
                        tries = max(load["waited"], settings["merge_after_s"] / settings["step_s"])
                        space -= _is_owed(to, tries, links, turns, loads, counts, driven)
                    if space <= 0:
                        load["waited"] += 1
                        if load["waited"] * settings["step_s"] >= settings["patience_s"]:
                            other = _emptiest(link, links, turns, loads, counts, driven, closed)
                            to = to if other == NONE else other
                        load["turn"] = to + 1
                        break
                    counts[links[to]["first_cell"]] += 1
                    loads[to]["vehicles"] += 1
                    loads[to]["fresh"] += to >= road
                    room[to] = room_on(links[to], loads[to], counts)
                counts[head] -= 1
                load["vehicles"] -= 1
                load["turn"], load["waited"] = 0, 0
            for cell in range(head - 1, link["first_cell"] - 1, -1):
                if counts[cell]:
                    wish = _sending(link, load, counts, cell, link["passes"], settings["step_s"])
                    wave = min(settings["wave_mps"] * settings["step_s"] / link["cell_m"], 1.0)
                    wish = min(wish, max(link["holds"] - counts[cell + 1], 0) * wave)
                    moved = int(wish + unit(stream, cell, draws + _ROUNDING))
                    counts[cell] -= moved
                    counts[cell + 1] += moved
            room[road] = room_on(link, load, counts)
        load["fresh"] = 0
        departs = (step + road) % _ROUNDS_A_DEPARTURE == 0
        if (departs or link["from_portal"]) and not closed[road]:
            wanted = link["sets_out"] * demand * settings["step_s"]
            entering = int(wanted * link["from_portal"] + unit(stream, road, draws + _ENTERING))
            entering = max(min(entering, _space(link, load, counts, driven[road])), 0)
            counts[link["first_cell"]] += entering
            wanted *= departs * _ROUNDS_A_DEPARTURE * _parking_odds(link, settings)
            for place in range(int(wanted + unit(stream, road, draws + _DEPARTING))):
                spot = unit(stream, road + place * len(links), draws + _SPOT)
                cell = link["first_cell"] + int(spot * link["cell_count"])
                # Nobody pulls out into a queue, so the network always keeps gaps that can move.
                if 2 * (counts[cell] + driven[road] // link["cell_count"]) < link["holds"]:
                    counts[cell] += 1
                    entering += 1
            load["vehicles"] += entering
            ledger[ENTERED] += entering
            room[road] = room_on(link, load, counts)


@inlined
def _sending(link: Row, load: Row, counts: Ints, cell: int, passes: float, step_s: float) -> float:
    ready = counts[cell] - (load["fresh"] if cell == link["first_cell"] else 0)
    flowing = max(ready, 0) * min(link["limit_mps"] * step_s / link["cell_m"], 1.0)
    return float(min(flowing, passes)) if cell + 1 != load["blocked"] else 0.0


@inlined
def _space(link: Row, load: Row, counts: Ints, driven: int) -> int:
    """For vehicles of the cell model. An awake road takes them one abreast, as it finds room."""
    if not load["awake"]:
        return int(link["holds"] - counts[link["first_cell"]])
    unfilled = link["holds"] * link["cell_count"] - driven - load["vehicles"]
    return int(min(link["lanes"] - counts[link["first_cell"]], unfilled))


@helper
def _is_owed(
    to: int, tries: float, links: Table, turns: Table, loads: Table, counts: Ints, driven: Ints
) -> bool:
    """Whether a queue's head that could take a place on `to` has tried more often than that."""
    index = links[to]["turn_in"]
    while index != NONE:
        road, index = turns[index]["source"], turns[index]["next_in"]
        load = loads[road]
        if load["waited"] > tries and load["turn"] == to + 1:
            head = links[road]["first_cell"] + links[road]["cell_count"] - 1
            if counts[head] and not driven[road] and load["blocked"] != head + 1:
                return True
    return False


@helper
def _emptiest(
    link: Row, links: Table, turns: Table, loads: Table, counts: Ints, driven: Ints, closed: Ints
) -> int:
    """Of the open roads that follow; NONE if none has space."""
    chosen, most = NONE, 0
    for index in range(link["first_turn"], link["first_turn"] + link["turn_count"]):
        to = turns[index]["road"]
        space = 0 if closed[to] else _space(links[to], loads[to], counts, driven[to])
        if space > most:
            chosen, most = to, space
    return int(chosen)


@inlined
def room_on(link: Row, load: Row, counts: Ints) -> int:
    """For driven vehicles."""
    return UNLIMITED if load["awake"] else int(link["holds"] - counts[link["first_cell"]])


@helper
def _parking_odds(link: Row, settings: Row) -> float:
    return float(min(link["cell_m"] * link["cell_count"] / settings["trip_m"], 1.0))


@helper
def trip_ends(link: Row, settings: Row, draw: float) -> bool:
    return bool(link["turn_count"] == 0 or draw < _parking_odds(link, settings))


@helper
def next_road(link: Row, turns: Table, closed: Ints, draw: float) -> int:
    """NONE if every way on is closed."""
    first, total, chosen = link["first_turn"], 0.0, NONE
    for index in range(first, first + link["turn_count"]):
        total += 0.0 if closed[turns[index]["road"]] else turns[index]["weight"]
    left = draw * total
    for index in range(first, first + link["turn_count"]):
        if left >= 0.0 and not closed[turns[index]["road"]]:
            chosen, left = turns[index]["road"], left - turns[index]["weight"]
    return int(chosen)


@helper
def speed_at(link: Row, count: int, settings: Row) -> float:
    """Of a cell with this many in it: the triangular fundamental diagram."""
    return float(min(link["limit_mps"], settings["wave_mps"] * max(link["holds"] / count - 1, 0.0)))
