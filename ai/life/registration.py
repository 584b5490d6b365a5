"""Registers everyday life."""

from ai.life.commands import AddObject, LiveFreely
from ai.life.deliberation import URGE, Appetite
from ai.life.display import DISPLAY
from ai.life.explaining import URGE_UNMET
from ai.life.habits import HABITS, URGES, KeepAway
from ai.life.pastimes import Sightsee, Sit, Smoke
from ai.life.shopping import PURCHASE_MADE, Buy, BuyAt, Queue
from ai.life.urge import LifeSettings
from ai.life.using import Shelter
from vw_runtime import Reason, Registry
from vw_runtime.entities.offers import Offer
from vw_runtime.entities.smart_objects import OBJECT_KINDS, SmartObject

_REASONS = (
    *(URGE, "slot_taken", "object_gone", "displaced", "gave_up", "would_be_late", "shut"),
    *("turned_away", "passed"),
)


def register(registry: Registry) -> None:
    registry.add(Offer, SmartObject, *OBJECT_KINDS, AddObject, LiveFreely, BuyAt)
    registry.add(Appetite, LifeSettings, *HABITS, *URGES)
    registry.add(Sit, Queue, Buy, Smoke, Sightsee, Shelter, KeepAway)
    registry.add(PURCHASE_MADE, URGE_UNMET, *map(Reason, _REASONS), *DISPLAY)
