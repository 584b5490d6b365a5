"""The LOD manager's tuning."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class LodSettings(Settings):
    registered_as = "lod"

    near_radius_m: float = setting(60.0, "People within this may be near.")
    mid_radius_m: float = setting(250.0, "People within this may be mid.")
    near_budget: int = setting(48, "The most near people for each player.")
    mid_budget: int = setting(300, "The most mid people for each player.")
    far_budget: int = setting(2000, "The most far people for each player.")
    hysteresis_m: float = setting(8.0, "The head start that keeps someone in their tier.")
    rank_every_s: float = setting(0.5, "How often everyone is ranked.", low=0.001)
    near_think_hz: float = setting(4.0, "Full updates a second for a near brain.", low=0.1)
    distant_think_hz: float = setting(1.0, "The same for a mid or far one.", low=0.1)
    settle_s: float = setting(2.0, "How long someone keeps a new tier.")
    promotions_per_ranking: int = setting(
        48, "The most who leave the far tier in one batch.", low=1
    )
    named_radius_m: float = setting(18.0, "How near someone with the named role is promoted.")
    generic_radius_m: float = setting(30.0, "The same for the generic role.")
    vehicle_near_radius_m: float = setting(50.0, "Vehicles within this may be real.")
    vehicle_mid_radius_m: float = setting(150.0, "Vehicles within this may be dummies.")
    vehicle_near_budget: int = setting(12, "The most real vehicles for each player.")
    vehicle_mid_budget: int = setting(80, "The most dummy vehicles for each player.")
    vehicle_hysteresis_m: float = setting(15.0, "The head start that keeps a vehicle in its tier.")
    upkeep_every_frame: bool = setting(False, "Run upkeep in every frame; brains keep their turns.")
