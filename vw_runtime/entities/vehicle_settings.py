"""The tuning for getting in and out of vehicles, and for crashes."""

import attrs

from vw_runtime.core.tuning import Settings, setting


@attrs.frozen
class VehicleSettings(Settings):
    registered_as = "vehicle"

    standing_below: float = setting(0.3, "The speed at which people can get in or out, in m/s.")
    door_out_m: float = setting(0.7, "How far from its side they stand to do so.", low=0.5)
    reach_m: float = setting(3.0, "How far from it they can get in, or be set down.", low=1)
    look_within_m: float = setting(30.0, "How far away an unnamed vehicle to enter may be.")
    lane_within_m: float = setting(100.0, "How far from a place its lane may be.")
    check_every_s: float = setting(0.25, "How often trips and wrecks are looked at.", low=0.001)


@attrs.frozen
class CrashSettings(Settings):
    registered_as = "crash"

    from_speed: float = setting(4.0, "The impact that makes a wreck, in m/s.")
    bump_from_speed: float = setting(1.0, "The least impact that is told, on a person too.")
    get_out_s: float = setting(1.5, "How long the occupants of a wreck take to get out.")
    clear_after_s: float = setting(120.0, "How long a wreck or a deserted car stays, at least.")
    seen_within_m: float = setting(200.0, "It stays longer while in a view cone, this near.")
    view_margin_degrees: float = setting(20.0, "How much that cone is widened on each side.")
    clear_beyond_m: float = setting(20.0, "It also stays while a camera is this near.")
