"""Response rules: what someone remembers, feels and stands in decides what they talk about."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

import attrs

from ai.barks.catalogue import MOODS
from ai.memory import Fact
from vw_runtime import InputError, setting
from vw_runtime.core.errors import unknown_name
from vw_runtime.entities.people import Activity

_ACTIVITIES = tuple(activity.name.lower() for activity in Activity)


@attrs.frozen
class Speaker:
    mood: str
    activity: str
    news: Mapping[str, Fact]  # What they have only just learned, by kind.
    recent: Mapping[str, Fact]  # What is still on their mind.
    field: Callable[[str], float]
    armed: bool = False


@attrs.frozen
class BarkRule:
    """Its name is the concept that it chooses. With `after` it answers news; otherwise it is small
    talk. A criterion that lists several things is met by any of them."""

    category: ClassVar[str] = "bark"

    name: str
    after: tuple[str, ...] = ()  # Kinds of fact.
    remembers: tuple[str, ...] = ()
    moods: tuple[str, ...] = ()
    activities: tuple[str, ...] = ()
    unless: tuple[str, ...] = attrs.field(default=(), kw_only=True)  # Kinds of recent fact.
    armed: bool | None = attrs.field(default=None, kw_only=True)
    urgent: bool = attrs.field(default=False, kw_only=True)  # It cuts their last line short.
    field: str | None = None
    field_from: float = setting(-1e9, "The least value of its field, if it has one.", low=-1e9)
    field_below: float = setting(1e9, "The value at which it stops applying.", low=-1e9)
    chance: float = setting(1.0, "How often it is taken when it fits.", high=1)

    def __attrs_post_init__(self) -> None:
        for part in ("after", "remembers", "unless", "moods", "activities"):
            if isinstance(given := getattr(self, part), str):
                raise InputError(f"bark {self.name}: {part} must be a tuple, such as ({given!r},)")
        for kind, named, known in (
            ("mood", self.moods, MOODS),
            ("activity", self.activities, _ACTIVITIES),
        ):
            for name in named:
                if name not in known:
                    raise InputError(f"bark {self.name}: {unknown_name(kind, name, known)}")

    @property
    def criteria(self) -> int:
        listed = (self.after, self.remembers, self.unless, self.moods, self.activities, self.field)
        return len([*filter(None, listed)]) + (self.armed is not None)

    def fits(self, speaker: Speaker) -> bool:
        if self.after and not any(kind in speaker.news for kind in self.after):
            return False
        if self.remembers and not any(kind in speaker.recent for kind in self.remembers):
            return False
        if any(kind in speaker.recent for kind in self.unless):
            return False
        if self.armed not in (None, speaker.armed):
            return False
        if self.moods and speaker.mood not in self.moods:
            return False
        if self.activities and speaker.activity not in self.activities:
            return False
        return self.field is None or self.field_from <= speaker.field(self.field) < self.field_below

    def prompt(self, speaker: Speaker) -> Fact | None:
        return next((speaker.news[kind] for kind in self.after if kind in speaker.news), None)


def choose(
    rules: Iterable[BarkRule], speaker: Speaker, draw: Callable[[str], float]
) -> BarkRule | None:
    """The fitting rule with the most criteria, and then the first, that its chance allows."""
    news = speaker.news.keys()
    apt = [rule for rule in rules if (not news.isdisjoint(rule.after) if news else not rule.after)]
    fitting = [rule for rule in apt if rule.fits(speaker)]
    fitting.sort(key=lambda rule: -rule.criteria)
    return next((rule for rule in fitting if draw(rule.name) < rule.chance), None)


_AT_EASE = ("ambient",)
_NOISES = ("gunshot", "crash", "alarm", "explosion", "monster")
_GREETINGS = ("hostile", "wary", "plain", "warm", "admiring")
RULES = (
    BarkRule("hurt", after=("hurt",), urgent=True),
    BarkRule("fall", after=("fell",)),
    BarkRule("come_round", after=("came_round",)),
    BarkRule("call_allies", after=("called_allies",), armed=True, urgent=True),
    BarkRule("challenge", after=("alert", "hostile"), remembers=("intruder",), urgent=True),
    BarkRule("suspicious", after=("curious",), moods=("alerted",), armed=True),
    BarkRule("give_up", after=("gave_up",), unless=("subdued", "body")),
    BarkRule("officer_arrest", after=("made_arrest",), urgent=True),
    BarkRule("officer_pursue", after=("gave_chase",), urgent=True),
    BarkRule("officer_release", after=("let_go",), urgent=True),
    BarkRule("officer_stop", after=("made_stop",), urgent=True),
    BarkRule("officer_search", after=("reached_scene",)),
    BarkRule("officer_give_up", after=("lost_suspect",)),
    BarkRule("intervene", after=("stepped_in",), urgent=True),
    BarkRule("report", after=("went_to_report",), urgent=True),
    BarkRule("witness", after=("saw_crime",), urgent=True),
    BarkRule("ambush", after=("met_for_ambush",), urgent=True),
    BarkRule("claim_bounty", after=("met_for_bounty_hunter",), urgent=True),
    BarkRule("plea", after=("met_for_plea",), urgent=True),
    BarkRule("thanks", after=("was_helped",), urgent=True),
    BarkRule("fire_panic", after=("fled",), remembers=("fire", "smoke"), urgent=True),
    BarkRule("rumour", after=("fled",), remembers=("panic",), urgent=True),
    BarkRule("flee", after=("fled",), urgent=True),
    BarkRule("aftermath", after=("got_away",)),
    BarkRule("body", after=("body",)),
    BarkRule("onlooker", after=("looked_on",)),
    BarkRule("blackout", after=("blackout",)),
    BarkRule("flood", after=("water",)),
    BarkRule("noise", after=("stopped_short",), remembers=_NOISES),
    *(BarkRule(f"greet_{each}", after=(f"greeted_{each}",)) for each in _GREETINGS),
    BarkRule("open_shop", after=("opened",)),
    BarkRule("close_shop", after=("closed",)),
    BarkRule("buy", after=("bought",), chance=0.5),
    BarkRule("sit", after=("sat",), chance=0.3),
    BarkRule("queue", moods=_AT_EASE, activities=("queue",)),
    BarkRule("smoke", moods=_AT_EASE, activities=("smoke",)),
    BarkRule("rain", moods=_AT_EASE, field="rain", field_from=0.1, chance=0.6),
    BarkRule("cold", moods=_AT_EASE, field="temperature", field_below=3.0, chance=0.4),
    BarkRule("warm", moods=_AT_EASE, field="temperature", field_from=23.0, chance=0.4),
    BarkRule("night", moods=_AT_EASE, field="light", field_below=0.5, chance=0.4),
    BarkRule("chatter", moods=_AT_EASE),
)
