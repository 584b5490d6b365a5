"""Registers the types and data of signatures, factions and channels."""

from ai.knowledge.channels import CHANNELS, Message
from ai.knowledge.commands import KNOWLEDGE_COMMANDS, REFUSALS
from ai.knowledge.description import Description, Trait
from ai.knowledge.events import KNOWLEDGE_EVENTS
from ai.knowledge.factions import FACTIONS, Entry, KnowledgeSettings, Tip
from ai.knowledge.signature import STARTER_SET, SignatureSettings
from vw_runtime import Reason, Registry


def register(registry: Registry) -> None:
    registry.add(Trait, Description, Tip, Entry, Message, SignatureSettings, KnowledgeSettings)
    registry.add(*STARTER_SET, *FACTIONS, *CHANNELS)
    registry.add(*KNOWLEDGE_COMMANDS, *KNOWLEDGE_EVENTS, *map(Reason, REFUSALS))
