"""The population's tuning."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class PopulationSettings(Settings):
    registered_as = "population"

    ambient: bool = setting(True, "Whether anyone exists besides players and actors.")
    core_radius_m: float = setting(100.0, "The radius that a profile's people fill.", low=1)
    profile: str = setting("urban", "The density profile, outside any zone that names another.")
    hardware_throttle: float = setting(1.0, "Scales every head count.", high=1)
    damp_from_mps: float = setting(8.0, "The speed from which a hurrying focus gets fewer people.")
    damp_per_mps: float = setting(0.015, "The share lost for each m/s above it.")
    least_damper: float = setting(0.6, "The least share that hurrying leaves.", high=1)
    indoors_scale: float = setting(0.9, "Scales the head counts while the focus is indoors.")
    core_most_per_m: float = setting(0.5, "The most people per metre of pavement in the core.")
    outer_most_per_m: float = setting(0.15, "The same beyond it, so small maps are not packed.")
    core_surplus_share: float = setting(0.06, "How far the core may pass its target.")
    surplus_people: int = setting(20, "How far the total may pass its target before culling.")
    headroom_people: int = setting(45, "How far the target stays below what the tiers can hold.")
    cull_surplus_police: bool = setting(False, "Whether police beyond most_police are culled.")
    most_police: int = setting(12, "The most ambient police that are then left alone.")
    requested_hold_s: float = setting(60.0, "How long those who were asked for are kept.")
    most_bodyguards: int = setting(8, "The bodyguards' own budget.")
    facing_cosine: float = setting(
        0.7, "How squarely one faces the player to be culled last.", high=1
    )
    rest_s: float = setting(90.0, "How long people stay at a scenario point, on average.", low=0.1)

    spawn_in_view_m: float = setting(80.0, "Nobody appears or vanishes in sight nearer than this.")
    spawn_out_of_view_m: float = setting(25.0, "Nobody appears nearer than this, even unseen.")
    spawn_far_m: float = setting(360.0, "Nobody appears farther than this out of view.", low=1)
    extra_frustum_m: float = setting(30.0, "How much farther spawning reaches in view.")
    cull_out_of_view_m: float = setting(400.0, "The unseen are culled beyond this.", low=1)
    cull_in_view_m: float = setting(440.0, "Those in view are culled beyond this.", low=1)
    sidewall_m: float = setting(8.0, "The strip beside the view cone that counts as in view.")
    view_margin_m: float = setting(1.0, "Slack around a camera and a body when judging sight.")
    spacing_share: float = setting(0.09, "The share of the mean spacing kept around a spawn.")
    most_space_m: float = setting(3.0, "The most that is kept, however empty the street.")
    keep_to_side: float = setting(
        0.35, "Walkers' bias to the right (or left, if negative).", low=-1, high=1
    )

    lod_scale: float = setting(1.0, "Scales every range, for weaker or stronger machines.", low=0.1)
    speed_scale_per_mps: float = setting(0.01, "How much each m/s of the focus widens ranges.")
    most_speed_scale: float = setting(1.5, "The most that speed widens them.", low=1)
    aircraft_scale: float = setting(1.6, "Scales ranges from an aircraft.", low=0.1)
    shallow_interior_scale: float = setting(0.8, "Scales ranges just indoors.", low=0.1)
    deep_interior_scale: float = setting(0.5, "Scales ranges deep indoors.", low=0.1)

    cycle_s: float = setting(0.2, "How often it culls and spawns.", low=0.001, high=1)
    spawns_per_cycle: int = setting(24, "The most people spawned for each player in a cycle.")
    culls_per_cycle: int = setting(36, "The most people culled in a cycle.")
    places_per_cycle: int = setting(96, "Places examined for each player in a cycle.", high=100_000)
    deletions_per_cycle: int = setting(96, "Queued entities destroyed in a cycle that culled none.")
    opening_s: float = setting(2.0, "How long opening mode lasts after a start or a teleport.")
    opening_rate_scale: float = setting(10.0, "How much faster it spawns and culls.", low=1)
    opening_out_of_view_m: float = setting(3.0, "How near it spawns, unseen.")
    fill_places: int = setting(2500, "Places examined in a frame that is faded out.", high=100_000)
    blocked_retry_s: float = setting(1.0, "The wait to retry a place that another player saw.")
