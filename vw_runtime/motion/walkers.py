"""What steering keeps for each body, and its tuning."""

import attrs
import numpy as np

from vw_runtime.core.tuning import Settings, setting

MOST_NEIGHBOURS = 6
MOST_WALLS = 3
NO_CELL = -1  # The ground has changed under it.

# A body's part in avoidance.
PASSIVE, ACTIVE = 0, 1

# What a kernel has to tell Python about a row, as bits.
ARRIVED, LOST, GOING_IN, GOING_OUT = 1, 2, 4, 8

WALKER = np.dtype(
    [
        # What neighbours read, kept together for the cache's sake.
        ("x", "f8"),
        ("y", "f8"),
        ("vx", "f8"),
        ("vy", "f8"),
        ("wish_x", "f8"),  # The way it wants to go: a unit vector, or zero.
        ("wish_y", "f8"),
        ("part", "i8"),
        ("frame", "i8"),  # In which it last took part.
        ("was_blocked_s", "f8"),  # `blocked_s`, as the frame began.
        ("onward_x", "f8"),  # The way it will go after its next corner.
        ("onward_y", "f8"),
        ("square", "i8"),  # Of the neighbour grid; includes the level.
        ("next_in_bucket", "i8"),
        # Its own.
        ("id", "i8"),  # Of the body that this row was last filled for.
        ("cell", "i8"),
        ("next_vx", "f8"),
        ("next_vy", "f8"),
        ("stride", "f8"),  # The speed that it is trying for, after easing.
        ("stalled_s", "f8"),
        ("blocked_s", "f8"),  # How long someone who will not follow it has been in its way.
        ("gained_m", "f8"),  # Toward its target, since `waited_s` began.
        ("waited_s", "f8"),
        ("blind_looks", "i8"),  # Looks in a row in which a wall hid its target.
        # The watchdog's.
        ("watched_x", "f8"),  # The end of the route.
        ("watched_y", "f8"),
        ("least_left_m", "f8"),
        ("unchecked_s", "f8"),
        ("futile_s", "f8"),
        ("exact_m", "f8"),  # How much farther it follows its route exactly.
        ("awaits_route", "i8"),
        # From its last look round.
        ("in_company", "i8"),
        ("hemmed_in", "i8"),  # The walls leave no room to pass someone.
        ("density", "f8"),
        ("sidestep", "f8"),
        ("berth_m", "f8"),  # How wide it takes its next corner, beyond the usual.
        ("neighbour_count", "i8"),
        ("wall_count", "i8"),
        ("neighbours", "i8", (MOST_NEIGHBOURS,)),
        ("walls", "i8", (MOST_WALLS,)),
    ]
)


@attrs.frozen
class SteeringSettings(Settings):
    registered_as = "steering"

    look_every_s: float = setting(0.2, "How often a walker looks round.", low=0.001, high=1)
    apart_m: float = setting(0.42, "The distance that people keep, centre to centre.", low=0.1)
    horizon_s: float = setting(1.0, "How far ahead collisions with people are avoided.", low=0.1)
    parting_s: float = setting(0.3, "How quickly people who touch draw apart.", low=0.05)
    wall_horizon_s: float = setting(0.3, "How far ahead walls are avoided.", low=0.05)
    turn_cost: float = setting(1.4, "How much more a sidestep costs than slowing down.", low=1)
    headway_s: float = setting(0.42, "The time gap kept to the person directly ahead.", low=0.01)
    half_speed_density: float = setting(2.05, "People per m2 ahead that halve the speed.", low=0.1)
    least_speed_share: float = setting(0.2, "The speed left in the densest crowd.", high=1)
    window_length_m: float = setting(2.2, "How far ahead density is felt.", low=0.5, high=4)
    window_half_width_m: float = setting(0.9, "How far to each side.", low=0.2, high=2)
    most_oncoming_density: float = setting(1.0, "The most that oncoming people add to the density.")
    jammed_sidestep: float = setting(
        1.5, "How hard someone stuck against them turns aside.", high=5
    )
    anticipate_m: float = setting(
        3.5, "How far ahead oncoming people are noticed.", low=0.5, high=8
    )
    sidestep: float = setting(0.35, "The most that a walker veers from oncoming people.", high=1)
    keep_right_m: float = setting(0.2, "The bias to pass on the right; negative for left.", low=-1)
    overtake_above: float = setting(0.12, "How much slower, in m/s, someone must be to be passed.")
    passing_m: float = setting(0.5, "The room left when passing them.")
    spill: float = setting(0.5, "How hard people veer from the denser side of a crowd.", high=5)
    patience_s: float = setting(5.0, "How long until someone blocked brushes past.", low=0.1)
    squeeze_apart_m: float = setting(0.24, "The distance kept while brushing past.")
    last_resort_s: float = setting(
        12.0, "How long until they pass however close it takes.", low=0.1
    )
    narrow_haste: float = setting(6.0, "How many times sooner, with no room to pass.", low=1)
    longest_wait_s: float = setting(
        25.0, "How long until someone edges forward in a queue.", low=0.1
    )
    stalled_speed: float = setting(0.12, "Slower progress than this is being stuck, in m/s.")
    corner_room_m: float = setting(0.15, "How wide a corner is taken.")
    spread_from_density: float = setting(0.6, "In a denser crowd, corners are taken in lanes.")
    node_reach_m: float = setting(1.2, "How near a pavement junction counts as reached.", low=0.1)
    sight_m: float = setting(8.0, "How far the way ahead is checked for walls.", low=1)
    lost_after_looks: int = setting(3, "Looks with a wall in the way before re-planning.", low=1)
    replan_after_s: float = setting(3.0, "Time stuck alone before re-planning.", low=1)
    fastest: float = setting(8.0, "Above this pace, in m/s, a body is taken to be riding.", low=1)
