"""The tuning of buses, trains and their passengers."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class TransitSettings(Settings):
    registered_as = "transit"

    cycle_s: float = setting(0.25, "How often trips and passengers are looked at.", low=0.001)
    body_within_m: float = setting(260.0, "A trip this near a player gets a vehicle.")
    body_kept_m: float = setting(60.0, "How much farther off it must be to lose it.")
    hold_back_s: float = setting(45.0, "How long a trip waits for a place to get its vehicle.")
    lead_s: float = setting(180.0, "The longest before its first call that a trip sets out.")
    lead_m: float = setting(320.0, "How far before its first call it does so.")
    lead_signal_s: float = setting(35.0, "What a bus allows for each set of lights on that way.")
    lead_junction_s: float = setting(8.0, "And for each junction, with lights or without.")
    bus_mps: float = setting(9.0, "A far bus's speed when it is late.", low=0.1)
    train_mps: float = setting(18.0, "The same for a train, and a near one's speed.", low=0.1)
    priority_within_m: float = setting(120.0, "A late bus asks lights this near to hurry.")
    least_green_s: float = setting(5.0, "The green that other stages are then left with.", low=1)
    dwell_s: float = setting(6.0, "The least time for which doors are open.")
    dwell_each_s: float = setting(1.0, "Added for each passenger through each door.")
    hold_doors_s: float = setting(20.0, "How long doors are held for someone on their way.")
    boarding_share: float = setting(0.025, "Of its places, the mean share that boards at a stop.")
    alighting_share: float = setting(0.2, "Of its load, the mean share that alights.", high=0.5)
    watched_within_m: float = setting(80.0, "Passengers are people at a stop this near a player.")
    most_agents: int = setting(6, "The most people who board, or alight, at one call.")
    gather_s: float = setting(90.0, "How long before a call passers-by start to wait for it.")
    gather_within_m: float = setting(45.0, "How far from a stop they may come from.")
    board_within_m: float = setting(60.0, "How far off a vehicle may be for `board`.")
    step_m: float = setting(3.0, "How far from a door the ground may be.", low=0.1)
    longest_wait_s: float = setting(7200.0, "How far ahead `ride` looks for a trip.")
    farthest_stop_m: float = setting(1000.0, "How far `ride` will walk to a stop.")
    least_power: float = setting(0.5, "With less power than this, a train stalls.")
    lead_off_s: float = setting(20.0, "How long it stands before its passengers are led off.")
    lead_each_s: float = setting(1.25, "The time between two who step down to the track.")
    most_led: int = setting(12, "The most of its count who are then people, near a player.")
    track_walk_mps: float = setting(1.1, "Their pace along the track.", low=0.1, high=5)
