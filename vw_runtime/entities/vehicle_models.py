"""The sorts of vehicle: how big, how quick, and how many they seat."""

from typing import ClassVar

import attrs

from vw_runtime.core.draws import key_of
from vw_runtime.core.tuning import setting
from vw_runtime.core.world import World
from vw_runtime.entities.people import with_key
from vw_runtime.motion.driving.fleet import Fleet


@attrs.frozen
class VehicleModel:
    category: ClassVar[str] = "vehicle_model"

    name: str
    crew: str = "civilian"  # The archetype of those who come with it.
    length_m: float = setting(4.5, "From bumper to bumper.", low=1, high=200)
    width_m: float = setting(1.8, "From side to side.", low=0.5, high=4)
    wheelbase_m: float = setting(2.7, "From axle to axle.", low=0.5, high=200)
    acceleration: float = setting(2.0, "How briskly it pulls away in traffic, in m/s2.", low=0.1)
    full_throttle: float = setting(4.0, "The most that it can accelerate, in m/s2.", low=0.1)
    top_speed: float = setting(50.0, "In m/s.", low=1, high=100)
    seats: int = setting(4, "The driver's included.", low=1, high=2000)
    companions: int = setting(3, "The most passengers that come with it.", high=8)
    companion_chance: float = setting(0.12, "The chance that each of those is there.", high=1)
    on_roads: bool = True  # False for what runs on rails, or flies.

    @property
    def key(self) -> int:
        return key_of(self.name)


VEHICLE_MODELS = (
    VehicleModel("car"),
    VehicleModel("van", "civilian", 5.5, 2.0, 3.4, 1.4, 3.0, 40.0, seats=3, companions=1),
    VehicleModel("bus", "civilian", 12.0, 2.5, 6.0, 1.0, 1.5, 25.0, seats=70, companions=0),
    VehicleModel("train", "civilian", 60.0, 2.8, 50.0, 0.8, 1.0, 40.0, 400, 0, on_roads=False),
    VehicleModel("police", "police", 4.8, 1.9, 2.9, 2.2, 5.0, 60.0, 4, 1, companion_chance=1.0),
    VehicleModel("ambulance", "civilian", 6.0, 2.1, 3.7, 1.6, 3.0, 40.0, 4, 1, 1.0),
    VehicleModel("fire_engine", "civilian", 8.5, 2.5, 4.5, 1.2, 2.0, 30.0, 6, 3, 1.0),
    VehicleModel("armoured_van", "tactical", 6.0, 2.2, 3.7, 1.6, 3.0, 35.0, 6, 3, 1.0),
    VehicleModel("squad_car", "constable", 4.6, 1.8, 2.8, 1.6, 2.5, 32.0, 4, 1, 1.0),
    VehicleModel("riot_van", "constable", 5.5, 2.0, 3.4, 1.2, 2.0, 24.0, 6, 3, 1.0),
    VehicleModel("steam_wagon", "constable", 5.5, 2.1, 3.2, 0.9, 1.2, 11.0, 4, 2, 1.0),
    VehicleModel("helicopter", "police", 12.0, 3.0, 3.0, 5.0, 5.0, 45.0, 4, 0, on_roads=False),
    VehicleModel("vtol", "tactical", 16.0, 4.0, 6.0, 8.0, 8.0, 70.0, 8, 0, on_roads=False),
    VehicleModel("airship", "constable", 30.0, 4.0, 6.0, 1.5, 1.5, 16.0, 4, 0, on_roads=False),
    VehicleModel("cruiser", "trooper", 9.0, 3.5, 4.0, 10.0, 10.0, 80.0, 4, 0, on_roads=False),
)


def model_of(world: World, row: int) -> VehicleModel:
    return with_key(world.tuning.all(VehicleModel), world.get(Fleet).cells.model[row])
