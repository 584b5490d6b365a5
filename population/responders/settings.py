"""The tuning of units that are called out."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class ResponderSettings(Settings):
    registered_as = "responders"

    check_every_s: float = setting(0.25, "How often units are looked after.", low=0.001, high=1)
    ground_within_m: float = setting(80.0, "How far from a place its ground may be.", low=1)
    give_up_s: float = setting(20.0, "How long a unit looks for a way in on foot.")
    run_mps: float = setting(4.0, "How fast they come in, or go to their car.", low=0.5, high=5.5)

    foot_from_m: float = setting(60.0, "How far off those on foot set out, if they can.", low=5)
    foot_station_m: float = setting(150.0, "They leave a police station that is within this.")
    detour: float = setting(2.0, "The longest way in that is liked, over the straight line.", low=1)

    road_station_m: float = setting(350.0, "A car sets out by a police station within this.")
    find_road_s: float = setting(4.0, "How long a car looks for a road to set out on.")
    pace: float = setting(1.5, "The share of the speed limit that a car wants.", low=0.1, high=4)
    get_out_within_m: float = setting(20.0, "A car that is this near to the place stops.")
    reroute_beyond_m: float = setting(15.0, "How far the place must move to change a route.")
    patience_s: float = setting(3.0, "How long a crew sit in a standing car before they get out.")
    patience_s_per_m: float = setting(0.1, "How much longer, for each metre still to go.")
    longest_drive_s: float = setting(120.0, "They get out after this long on the way to one place.")
    car_within_m: float = setting(40.0, "A crew go back to their car only from within this.")
    board_s: float = setting(25.0, "How long they try to get back into it.")

    air_from_m: float = setting(400.0, "How far from the place and the cameras aircraft appear.")
    stand_off_m: float = setting(15.0, "How far to one side of the place an aircraft hovers.")
    overhead_m: float = setting(30.0, "How near to where it will hover counts as there.", low=1)

    linger_s: float = setting(5.0, "The least time between being released and being removed.")
