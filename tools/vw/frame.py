"""The whole frame, top to bottom. In each phase, the systems that have its hook run in this order.

- control: commands; weather; obstacles expire; cameras turn; harm; cull and spawn people, keepers,
  traffic and responders; tiers; props; reflexes; hearing, panic, fire and other hazards; alertness;
  beliefs, witnesses, reports, heat and dispatch; buses and trains; fields; venues; signals; then
  the brains that are due
- pre-physics: crowds; errands' and other path searches; passengers; kerbs
- physics: trains; walking on the graph; peers' reports; steering on the navmesh; dodging vehicles;
  driving
- post-physics: steered vehicles and their riders; cameras follow; arrivals and doors; residents go
  in; old stimuli go; crashes and wrecks; barks; gulls
- pre-render: appearances, if a host is reading them
- post-pre-render: the far give up their entities; looks and hands
- safe point: removals, additions, flag changes
"""

import functools

import ai.alert.display
import ai.alert.registration
import ai.barks.display
import ai.barks.registration
import ai.display
import ai.knowledge.display
import ai.knowledge.observing.registration
import ai.knowledge.registration
import ai.law.checkpoint_command
import ai.law.crimes.registration
import ai.law.display
import ai.law.police.registration
import ai.law.standing.registration
import ai.law.wanted.registration
import ai.life.registration
import ai.life.weather
import ai.perception.casualties
import ai.perception.display
import ai.perception.fire
import ai.perception.registration
import ai.registration
import population.conversion.display
import population.conversion.registration
import population.crowds.display
import population.crowds.registration
import population.display
import population.keepers.registration
import population.lod.display
import population.registration
import population.residents.display
import population.responders.registration
import population.traffic.registration
import population.transit.registration
import population.wildlife.registration
import vw_runtime.entities.display
import vw_runtime.entities.field_registration
import vw_runtime.entities.fires_registration
import vw_runtime.entities.harm_registration
import vw_runtime.entities.ownership_commands
import vw_runtime.entities.registration
import vw_runtime.entities.vehicle_registration
import vw_runtime.entities.venues_registration
import vw_runtime.motion.display
import vw_runtime.motion.driving.registration
import vw_runtime.motion.driving.signals_registration
import vw_runtime.navigation.display
from ai.alert.lookout import Lookouts
from ai.alert.system import Alertness
from ai.alert.wariness import Suspicions
from ai.barks.system import Barks
from ai.bridge import Bridge
from ai.knowledge.channels import Messages
from ai.knowledge.factions import Factions
from ai.knowledge.observing.system import Observers
from ai.law.crimes.reports import Reports
from ai.law.crimes.scenes import Crimes
from ai.law.crimes.witnessing import Witnessing
from ai.law.manhunts import Manhunts
from ai.law.police.cases import Cases
from ai.law.police.dispatcher import Dispatcher
from ai.law.standing.director import Director
from ai.law.standing.honor import Standings
from ai.law.wanted.ledger import Ledger
from ai.life.explaining import UnmetUrges
from ai.memory import Memories
from ai.perception.casualties import BodySightings
from ai.perception.contagion import Contagion
from ai.perception.earshot import Earshot
from ai.perception.fire import Onlookers
from ai.perception.hazards import Hazards
from ai.perception.nearby import NearbyGrid
from ai.perception.runners import Runners
from ai.perception.senses import Faculties
from ai.perception.sight import Eyes
from ai.perception.system import Perception
from ai.perception.walls import Walls
from ai.reflexes import Reflexes
from ai.tasks.down import Collapses
from ai.tasks.guarding import Rounds
from population.census import Census
from population.conversion.converter import Converter
from population.crowd_source import CrowdSource
from population.crowds.alarms import Alarms
from population.crowds.fixtures import Fixtures
from population.crowds.manager import Crowds
from population.keepers.manager import Keepers
from population.lod.manager import LodManager
from population.manager import Population
from population.requests import SpawnRequests
from population.residents.manager import Residents
from population.responders.manager import Responders
from population.scenario_points import ScenarioPoints
from population.traffic.boundary import Boundary
from population.traffic.cells import Cells
from population.traffic.emergency import Dispatch
from population.traffic.manager import Traffic
from population.transit.passengers import Passengers
from population.transit.system import Transit
from population.transit.track_walks import TrackWalks
from population.wildlife.computed import Wildlife
from population.wildlife.gulls import Gulls
from population.zones import Zones
from vw_runtime import Registry
from vw_runtime.entities.appearance import Appearances
from vw_runtime.entities.arrivals import Arrivals
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.call_outs import CallOuts
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.crashes import Crashes
from vw_runtime.entities.field_feeds import FieldFeeds
from vw_runtime.entities.fires import Fires
from vw_runtime.entities.fires_heat import Heat
from vw_runtime.entities.food import Scraps
from vw_runtime.entities.harm import Harm
from vw_runtime.entities.harm_blasts import Blasts
from vw_runtime.entities.offers import Offers
from vw_runtime.entities.parking import Parking
from vw_runtime.entities.ped import PedPool
from vw_runtime.entities.props import Props
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.stimuli import Stimuli
from vw_runtime.entities.underfoot import Underfoot
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.wrecks import Wrecks
from vw_runtime.fields.system import Fields
from vw_runtime.fields.weather import Sky
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.crossings import Crossings
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving
from vw_runtime.motion.driving.wheel import Wheel
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.ownership import Ownership
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.navigator import Pathfinder

_STATE_WITHOUT_HOOKS = (
    *(Bodies, Fleet, Props, PedPool, Reservations, Parking, Pathfinder, Bridge),
    *(Faculties, Eyes, Walls, Runners, Memories, Suspicions, Lookouts, Rounds),
    *(Offers, Scraps, Wildlife, CallOuts),
    Manhunts,
    Cases,
    Crimes,
    Standings,
    *(Census, CrowdSource, ScenarioPoints, SpawnRequests, Zones, Cells, Boundary),
)
_IN_FRAME_ORDER = (
    Sky,
    Ground,
    Wheel,
    Cabins,
    Cameras,
    Blasts,
    Harm,
    Collapses,
    Population,
    Keepers,
    Traffic,
    Dispatch,
    Responders,
    LodManager,
    Converter,
    Reflexes,
    NearbyGrid,
    Earshot,
    Contagion,
    Fixtures,
    Fires,
    Heat,
    Alarms,
    Hazards,
    BodySightings,
    Perception,
    Alertness,
    Factions,
    Observers,
    Witnessing,
    Reports,
    Messages,
    Ledger,
    Dispatcher,
    Director,
    Crowds,
    Errands,
    Transit,
    Passengers,
    TrackWalks,
    Walking,
    Ownership,
    Steering,
    Arrivals,
    Onlookers,
    Residents,
    FieldFeeds,
    Stimuli,
    Fields,
    Underfoot,
    Venues,
    Signals,
    Crossings,
    Crashes,
    Wrecks,
    Driving,
    Barks,
    UnmetUrges,
    Gulls,
    Appearances,
)
_TYPES_AND_DATA = (
    vw_runtime.entities.registration,
    vw_runtime.entities.field_registration,
    vw_runtime.entities.harm_registration,
    vw_runtime.entities.ownership_commands,
    population.registration,
    population.conversion.registration,
    ai.registration,
    ai.perception.casualties,
    ai.perception.registration,
    ai.alert.registration,
    ai.knowledge.registration,
    ai.knowledge.observing.registration,
    ai.law.wanted.registration,
    ai.life.registration,
    ai.life.weather,
    ai.barks.registration,
    ai.law.crimes.registration,
    ai.law.police.registration,
    ai.law.checkpoint_command,
    ai.law.standing.registration,
    vw_runtime.motion.driving.signals_registration,
    population.traffic.registration,
    population.responders.registration,
    population.transit.registration,
    population.keepers.registration,
    population.wildlife.registration,
    population.crowds.registration,
    vw_runtime.entities.fires_registration,
    ai.perception.fire,
    vw_runtime.entities.vehicle_registration,
    vw_runtime.entities.venues_registration,
    vw_runtime.motion.driving.registration,
)
_IN_DISPLAY_ORDER = (
    population.display,
    population.lod.display,
    ai.perception.display,
    vw_runtime.motion.display,
    vw_runtime.navigation.display,
    population.crowds.display,
    ai.alert.display,
    ai.knowledge.display,
    ai.law.display,
    ai.barks.display,
    ai.display,
    vw_runtime.entities.display,
    population.residents.display,
    population.conversion.display,
)


def standard_registry() -> Registry:
    """A new registry that holds everything built in. Add your own types to it."""
    return _built_in().copy()


@functools.cache
def _built_in() -> Registry:
    registry = Registry()
    registry.add(*_STATE_WITHOUT_HOOKS, *_IN_FRAME_ORDER)
    for module in _TYPES_AND_DATA:
        module.register(registry)
    for module in _IN_DISPLAY_ORDER:
        registry.add(*module.DISPLAY)
    return registry
