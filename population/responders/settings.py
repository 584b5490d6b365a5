"""The tuning of units that are called out."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class ResponderSettings(Settings):
    registered_as = "responders"

    check_every_s: float = setting(0.5, "How often units are looked after.", low=0.001, high=1)
    ground_within_m: float = setting(80.0, "How far from a place its ground may be.", low=1)
    give_up_s: float = setting(20.0, "How long a unit looks for a way in on foot.")
    run_mps: float = setting(4.0, "How fast they come in, or go to their car.", low=0.5, high=5.5)

    foot_from_m: float = setting(60.0, "How far off those on foot set out, if they can.", low=5)
    foot_station_m: float = setting(150.0, "They leave a police station that is within this.")
    detour: float = setting(2.0, "The longest way in that is liked, over the straight line.", low=1)

    road_station_m: float = setting(250.0, "A car starts at a police station within this drive.")
    road_from_m: float = setting(120.0, "How far off a car otherwise sets out, if it can.", low=30)
    roads_tried: int = setting(80, "The most roads on which a car looks for a start.")
    pace: float = setting(1.5, "The share of the speed limit that a car wants.", low=0.1, high=4)
    get_out_within_m: float = setting(20.0, "A car that is this near to the place stops.")
    short_cut_m: float = setting(80.0, "From within this, a crew run if that is quicker.")
    drive_mps: float = setting(7.0, "The mean speed that they then reckon on by road.", low=1)
    priority_within_m: float = setting(90.0, "How far ahead a car has signals change for it.")
    least_green_s: float = setting(3.0, "The green that other stages are then left with.", low=1)
    reroute_beyond_m: float = setting(15.0, "How far the place must move to change a route.")
    patience_s: float = setting(3.0, "How long a crew sit in a standing car before they get out.")
    patience_s_per_m: float = setting(0.1, "How much longer, for each metre still to go.")
    longest_drive_s: float = setting(90.0, "They get out after this long on the way to one place.")
    car_within_m: float = setting(40.0, "A crew go back to their car only from within this.")
    board_s: float = setting(25.0, "How long they try to get back into it.")

    air_from_m: float = setting(400.0, "How far from the place and the cameras aircraft appear.")
    stand_off_m: float = setting(15.0, "How far to one side of the place an aircraft hovers.")
    overhead_m: float = setting(30.0, "How near to where it will hover counts as there.", low=1)

    linger_s: float = setting(5.0, "The least time between being released and being removed.")
