"""Registers everyday life."""

from ai.life.deliberation import URGE, Appetite
from ai.life.urge import LifeSettings
from ai.life.using import Shelter
from vw_runtime import Reason, Registry
from vw_runtime.entities.offers import Offer, Offers
from vw_runtime.entities.smart_objects import OBJECT_KINDS, SmartObject


def register(registry: Registry) -> None:
    registry.add(Offers, Offer, SmartObject, *OBJECT_KINDS)
    registry.add(Appetite, LifeSettings, Shelter, Reason(URGE))
