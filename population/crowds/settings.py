"""The tuning of crowds."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class CrowdSettings(Settings):
    registered_as = "crowd"

    door_flow: float = setting(1.3, "People a second through each metre of a gate.", low=0.01)
    door_width_m: float = setting(1.8, "The width of a door with no way mapped to it.", low=0.5)
    open_width_m: float = setting(4.0, "The width of a gate in the open.", low=0.5, high=100)
    platform_width_m: float = setting(20.0, "The same at a station.", low=0.5, high=100)
    room_density: float = setting(1.0, "People per m2 outside that keep the next in.", low=0.1)
    detour_m: float = setting(40.0, "The extra walk that makes a goal e times rarer.", low=0.1)
    margin_m: float = setting(150.0, "How far a field's raster reaches beyond its gates.", low=5)
    report_every_s: float = setting(30.0, "How often a crowd's counts are told.", low=0.1)
    fixture_draw: float = setting(2.0, "Scales the population around a match in play.", high=5)
    fixture_radius_m: float = setting(250.0, "How far around it.", low=1, high=5000)
    heat_delay: float = setting(60.0, "What full heat adds to the cost of a metre.")
    reroute_in_heat_s: float = setting(10.0, "How often fields take in a fire.", low=1)
    alarm_heat: float = setting(0.2, "The heat that empties a building.", low=0.01, high=1)
    muster_m: float = setting(40.0, "How far from the heat its people run.", low=1, high=500)
