"""The one pass over everybody: it picks out the few who need more than a glance."""

from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.motion.bodies import FLOW, FREE, PED
from vw_runtime.motion.driving.crossings_state import LOOKS_A_RETHINK, moved_since, was_put_there

_OWN_WAY_M = 3.0  # Whoever picks their own way meets longer boxes, and looks out for queues.


@lean_kernel
def glance_at_all(
    rows: Table,
    glances: Table,
    stirred: Ints,
    wary: Ints,
    has_crossings: bool,
    now: int,
    by_frame: int,
) -> tuple[int, int]:
    """Lists, and counts, those who must think about crossings in this look, and those whom a
    vehicle could reach by a frame."""
    stirred_count, wary_count = 0, 0
    for row in range(len(rows)):
        body, glance = rows[row], glances[row]
        moved_m, slack_m = moved_since(body, glance), glance["slack_m"]
        if has_crossings and was_put_there(body, glance):
            glance["exposed"] |= body["kind"] == PED  # A player may be flying past.
            glance["safe_until"] = 0
        moved_m += _OWN_WAY_M * (
            (slack_m > 0.0) & ((body["steered"] != 0) | (body["mode"] == FLOW))
        )
        rethinks = (slack_m == 0.0) & ((now + row) % LOOKS_A_RETHINK == 0)
        minds = (glance["exposed"] | body["steered"]) != 0
        # With no branches, many rows are fetched at once.
        stirred[stirred_count], wary[wary_count], lives = row, row, body["kind"] != FREE
        stirred_count += lives & ((moved_m > slack_m) | rethinks)
        wary_count += lives & minds & (glance["safe_until"] < by_frame)
    return stirred_count, wary_count
