"""The tuning of ambient traffic."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class TrafficSettings(Settings):
    registered_as = "traffic"

    ambient: bool = setting(True, "Whether there is traffic. It also needs population.ambient.")
    vehicles_per_km: float = setting(
        3.8, "Vehicles on a km of minor lane by day, for each 250 of a profile's people.", high=100
    )
    rank_ratio: float = setting(1.2, "How much busier each rank of road is.", low=1, high=3)
    service_share: float = setting(0.05, "What a service road gets of that.", low=0.001, high=1)
    peak_scale: float = setting(2.0, "Scales demand at the height of a peak.", high=10)
    morning_peak_h: float = setting(8.25, "When the morning peak is highest.", high=24)
    evening_peak_h: float = setting(17.25, "When the evening peak is highest.", high=24)
    peak_lasts_h: float = setting(3.0, "How long a peak takes to come and go.", low=0.1, high=24)
    most_scale: float = setting(2.5, "The most that profile and hour together scale demand.")
    busiest_share: float = setting(
        0.2, "The most of a road's capacity that is asked for, before the peak's scale.", high=1
    )
    delay_scale: float = setting(1.25, "How much junctions usually lengthen a trip.", low=1, high=5)
    deterred_from: float = setting(1.2, "Trips are put off at this many times the usual traffic.")
    deterred_over: float = setting(0.6, "With this much more again, none sets out.", low=0.01)
    trip_m: float = setting(1200.0, "How far a vehicle goes before it parks, on average.", low=50)
    u_turn_share: float = setting(0.01, "How likely turning back is, beside going on.", low=1e-6)
    van_share: float = setting(0.12, "The share of ambient vehicles that are vans.", high=1)

    step_s: float = setting(2.0, "The cell model's time step.", low=0.5, high=10)
    slices: int = setting(5, "The parts in which the roads are stepped, to spread the work.", low=1)
    least_cell_m: float = setting(30.0, "Roads are cut into cells no shorter than this.", low=10)
    jam_spacing_m: float = setting(7.5, "The length of lane that a queued vehicle takes.", low=5)
    wave_mps: float = setting(5.5, "How fast a gap travels back along a queue.", low=0.1)
    lane_per_h: float = setting(1800.0, "The most vehicles that a lane passes in an hour.", low=1)
    green_share: float = setting(
        0.8, "The share of a signal's cycle that is green.", low=0.1, high=1
    )
    give_way_share: float = setting(0.45, "What is left to a road that gives way.", low=0.1, high=1)
    dark_share: float = setting(0.3, "What is left at signals with no power.", low=0.1, high=1)
    patience_s: float = setting(60.0, "How long a queue's head waits before it turns elsewhere.")
    merge_after_s: float = setting(10.0, "How long a queue's head tries before others let it in.")
    queued_share: float = setting(0.5, "How full a cell is to count as a queue.", low=0.01, high=1)

    range_m: float = setting(600.0, "The farthest that a keyhole reaches.", low=150)
    least_range_m: float = setting(220.0, "How far it reaches in the thickest traffic.", low=150)
    wanted_in_range: int = setting(66, "The vehicles that it takes in, for each unit of demand.")
    extra_frustum_m: float = setting(20.0, "How much farther that reaches in view.")
    hysteresis_m: float = setting(30.0, "How much farther a road must be to go back to the cells.")
    look_ahead_s: float = setting(3.0, "How far the keyhole runs ahead of a moving player.")
    reclassify_m: float = setting(12.0, "How far the keyhole moves before roads are classed again.")
    reclassify_cosine: float = setting(0.7, "The same for how far it turns.", high=1)
    spawn_in_view_m: float = setting(100.0, "No vehicle comes or goes in sight nearer than this.")
    spawn_out_of_view_m: float = setting(30.0, "Nor nearer than this, even unseen.")
    view_margin_m: float = setting(3.0, "Slack around a camera and a vehicle when judging sight.")
    most_driven: int = setting(
        300, "The most ambient vehicles that are driven, for each player.", high=100_000
    )
    cycle_s: float = setting(0.4, "How often vehicles come and go.", low=0.001, high=0.6)
    spawns_per_cycle: int = setting(24, "The most to materialise in a cycle.", low=1)
    headway_s: float = setting(1.0, "The clear road that one needs ahead of it to materialise.")

    stuck_s: float = setting(300.0, "How long one stands, unexplained, before it is lifted.", low=1)
    count_every_s: float = setting(60.0, "How often the ledger is written to the journal.", low=1)
    dispatch_from_m: float = setting(150.0, "How far off an emergency vehicle sets out, if it can.")
    road_within_m: float = setting(150.0, "How far from a place a command looks for its road.")
