"""The residents' tuning."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class ResidentSettings(Settings):
    registered_as = "residents"

    scale: float = setting(1.0, "Scales how many people live in each home; 0 for none.", high=50)
    reach_m: float = setting(900.0, "How far from home people's places lie.", low=1, high=3000)
    most_awake: int = setting(250, "With so many awake for each player, only the core gets more.")
    sweep_s: float = setting(4.0, "How often each dormant walker is looked for.", low=0.1, high=60)
    search_work: int = setting(3000, "Route search nodes that a cycle may spend on them.", low=1)
