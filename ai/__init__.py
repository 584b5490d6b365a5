"""What an NPC notices, decides and does."""

from ai.agent import Agent
from ai.alert.ladder import Threat
from ai.barks.rules import BarkRule
from ai.events import Event
from ai.hurting import hurt
from ai.knowledge.channels import Channel
from ai.knowledge.description import Description, Trait, match
from ai.knowledge.factions import Faction, Factions
from ai.knowledge.signature import TraitKind
from ai.law.crimes.kinds import CrimeKind
from ai.life.urge import Urge
from ai.life.using import UseSlot, offer_near
from ai.memory import Memorable, recall
from ai.perception.hazards import Hazard
from ai.responses import Response
from ai.task import Finish, Task, Tree, Wait
from ai.tasks.movement import MoveTo, Pace
from vw_runtime.entities.field_feeds import Imprint
from vw_runtime.entities.identity import Archetype, Personality
from vw_runtime.entities.people import Worth
from vw_runtime.entities.places import locate
from vw_runtime.entities.smart_objects import ObjectKind
from vw_runtime.entities.stimuli import StimulusKind, raise_stimulus
from vw_runtime.fields.climate import Climate
from vw_runtime.fields.kinds import FieldKind
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.answers import Position

__all__ = [
    "Agent",
    "Archetype",
    "BarkRule",
    "Channel",
    "Climate",
    "CrimeKind",
    "Description",
    "Event",
    "Faction",
    "Factions",
    "FieldKind",
    "Fields",
    "Finish",
    "Hazard",
    "Imprint",
    "Memorable",
    "MoveTo",
    "ObjectKind",
    "Pace",
    "Personality",
    "Position",
    "Response",
    "StimulusKind",
    "Task",
    "Threat",
    "Trait",
    "TraitKind",
    "Tree",
    "Urge",
    "UseSlot",
    "Wait",
    "Worth",
    "hurt",
    "locate",
    "match",
    "offer_near",
    "raise_stimulus",
    "recall",
]
