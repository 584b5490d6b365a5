"""The numbers that vehicles on lanes drive by."""

import attrs

from vw_runtime.core.tuning import Settings, setting


@attrs.frozen
class DrivingSettings(Settings):
    registered_as = "driving"

    acceleration: float = setting(1.8, "IDM's a, in m/s², if the model is able.", low=0.1, high=9)
    braking: float = setting(2.0, "IDM's b: comfortable braking, in m/s².", low=0.5, high=8)
    headway_s: float = setting(1.1, "IDM's T: the time gap that a driver wants.", low=0.3, high=9)
    standing_gap_m: float = setting(2.0, "IDM's s0: the gap in a queue.", low=0.5, high=9)
    hardest_braking: float = setting(8.0, "What brakes can do, in m/s².", low=4, high=20)
    amber_braking: float = setting(3.0, "The most, in m/s², with which one stops for amber.")
    cornering: float = setting(2.5, "Sideways acceleration in a road's bend, in m/s².", low=0.1)
    politeness: float = setting(0.3, "MOBIL's p: the weight of the followers' loss.", high=1)
    safe_braking: float = setting(4.0, "MOBIL's b_safe, in m/s².", low=0.1)
    change_threshold: float = setting(0.2, "The gain, in m/s², that is worth a change of lane.")
    kerb_bias: float = setting(0.3, "The appeal, in m/s², of the lane toward the kerb.")
    change_s: float = setting(2.5, "How long a change of lane takes.", low=0.5, high=10)
    gap_margin_s: float = setting(1.5, "Time to spare in a gap that is accepted.", high=10)
    patience_s: float = setting(10.0, "The wait at a junction that earns the right of way.")
    convoy: int = setting(5, "How many of a queue follow one who has earned the right of way.")
    squeeze_after_s: float = setting(30.0, "The wait that earns a place on a full, undriven road.")
    pass_after_s: float = setting(3.0, "The wait behind an obstacle before going round it.")
    idle_after_s: float = setting(20.0, "When a vehicle that chose to stand becomes an obstacle.")
    reroute_after_s: float = setting(40.0, "The wait before seeking another way.", low=1)
    long_wait_s: float = setting(120.0, "The wait that is worth a story record.", low=1)
    decide_every_s: float = setting(0.1, "Between decisions; twice this if far.", high=0.15)
    search_work: int = setting(1500, "Lanes that a frame's route searches may expand.", low=1)
