"""The population's tuning."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class PopulationSettings(Settings):
    registered_as = "population"

    ambient: bool = setting(True, "Whether anyone exists besides players and actors.")
    core_radius_m: float = setting(100.0, "The radius that core_people fill.", low=1)
    core_people: int = setting(250, "People wanted within the core radius of a player.")
    outer_people: int = setting(2000, "People wanted beyond it, out to the spawn range.")
    core_most_per_m: float = setting(0.3, "The most people per metre of pavement in the core.")
    outer_most_per_m: float = setting(0.15, "The same beyond it, so small maps are not packed.")
    surplus_people: int = setting(40, "How far the total may pass its target before culling.")

    spawn_in_view_m: float = setting(80.0, "Nobody appears or vanishes in sight nearer than this.")
    spawn_out_of_view_m: float = setting(25.0, "Nobody appears nearer than this, even unseen.")
    spawn_far_m: float = setting(360.0, "Nobody appears farther than this out of view.", low=1)
    extra_frustum_m: float = setting(30.0, "How much farther spawning reaches in view.")
    cull_out_of_view_m: float = setting(400.0, "The unseen are culled beyond this.", low=1)
    cull_in_view_m: float = setting(440.0, "Those in view are culled beyond this.", low=1)
    sidewall_m: float = setting(8.0, "The strip beside the view cone that counts as in view.")
    view_margin_m: float = setting(1.0, "Slack around a camera and a body when judging sight.")
    personal_space_m: float = setting(1.0, "Nobody appears this close to someone else.")
    keep_to_side: float = setting(
        0.35, "Walkers' bias to the right (or left, if negative).", low=-1, high=1
    )

    lod_scale: float = setting(1.0, "Scales every range, for weaker or stronger machines.", low=0.1)
    speed_scale_per_mps: float = setting(0.01, "How much each m/s of the focus widens ranges.")
    most_speed_scale: float = setting(1.5, "The most that speed widens them.", low=1)
    aircraft_scale: float = setting(1.6, "Scales ranges from an aircraft.", low=0.1)
    shallow_interior_scale: float = setting(0.8, "Scales ranges just indoors.", low=0.1)
    deep_interior_scale: float = setting(0.5, "Scales ranges deep indoors.", low=0.1)

    cycle_s: float = setting(0.13, "How often it culls and spawns.", low=0.001, high=1)
    spawns_per_cycle: int = setting(16, "The most people spawned for each player in a cycle.")
    culls_per_cycle: int = setting(24, "The most people culled in a cycle.")
    places_per_cycle: int = setting(64, "Places examined for each player in a cycle.")
    opening_s: float = setting(2.0, "How long opening mode lasts after a start or a teleport.")
    opening_rate_scale: float = setting(10.0, "How much faster it spawns and culls.", low=1)
    opening_out_of_view_m: float = setting(3.0, "How near it spawns, unseen.")
    fill_places: int = setting(2500, "Places examined in a frame that is faded out.")
    blocked_retry_s: float = setting(1.0, "The wait to retry a place that another player saw.")
