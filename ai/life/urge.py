"""An urge: something that people may take it into their heads to do."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

import attrs

from ai.task import Task, Tree
from vw_runtime import Settings, setting

if TYPE_CHECKING:
    from ai.agent import Agent

PASTIME_PRIORITY = 20


@attrs.frozen
class Urge:
    """`score` times `weight` is its pull: how many times a second it would be acted on.

    `task` answers None if it cannot be done here. Neither may change anything: a task takes what
    it needs in `start`. Above the default priority an urge is pressing, and interrupts pastimes.
    """

    category: ClassVar[str] = "urge"

    name: str
    score: Callable[["Agent"], float]
    task: Callable[["Agent"], Task | None]
    tree: Tree = Tree.PRIMARY
    priority: int = setting(PASTIME_PRIORITY, "A higher one pre-empts a lower one.", low=11)
    weight: float = setting(1.0, "How often a score of 1 is acted on, each second.")
    starts: str = attrs.field(default="", kw_only=True)  # For why-not: its task, if not its name.


@attrs.frozen
class LifeSettings(Settings):
    registered_as = "life"

    scale: float = setting(1.0, "Scales the pull of every pastime; 0 for none.")
    most_idle: float = setting(0.3, "The share of near people who may be at a pastime.", high=1)
    rescore_s: float = setting(2.0, "How often the pastimes are scored; other urges, every think.")
    engrossed_m: float = setting(60.0, "Within this of a player, a pastime keeps someone near.")
    between_s: float = setting(20.0, "The least time from one pastime to the next.")
    spare_s: float = setting(30.0, "The time in hand that a resident needs, to stop at all.")
    reach_m: float = setting(25.0, "How far people go out of their way for a slot.", high=200)
    give_up_s: float = setting(45.0, "How long they try to get to it.", low=1)
    check_s: float = setting(1.0, "How often they see whether they can stay.", low=0.05)
    sit_s: float = setting(60.0, "How long people sit, on average.", low=1)
    smoke_s: float = setting(50.0, "How long they smoke.", low=1)
    phone_s: float = setting(35.0, "How long a call lasts.", low=1)
    watch_s: float = setting(20.0, "How long they look at a sight.", low=1)
    buy_s: float = setting(10.0, "How long being served takes.", low=1)
    patience_s: float = setting(90.0, "How long they queue.", low=1)
    shelter_s: float = setting(300.0, "The longest that they shelter.", low=1)
    keep_away_s: float = setting(15.0, "How long they walk away from a place of fear.", low=1)
    duration_spread: float = setting(0.5, "How much those vary, either way, as a share.", high=0.9)
    smokers: float = setting(0.2, "The share of people who smoke.", high=1)
    drops_food: float = setting(0.15, "The share of food bought that is dropped.", high=1)
