"""Who someone is. The population draws it; the AI reads it."""

from typing import ClassVar

import attrs

from vw_runtime.core.tuning import setting
from vw_runtime.core.world import World


@attrs.frozen
class Personality:
    """How strongly each drive pulls when something happens. Only the proportions matter."""

    category: ClassVar[str] = "personality"

    name: str
    share: float = setting(0.0, "How common this personality is in the crowd.")
    fear: float = setting(0.0, "The pull to flee or flinch.")
    curiosity: float = setting(0.0, "The pull to stop and look.")
    calm: float = setting(0.0, "The pull to do nothing.")
    reports: float = setting(0.0, "The chance that they report a middling crime.", high=1)
    intervenes: float = setting(0.0, "The chance that they step in, if they do not.", high=1)


@attrs.frozen
class Archetype:
    """A sort of person. Members of one `group` are allies, and fear each other's acts less."""

    category: ClassVar[str] = "archetype"

    name: str
    group: str = ""
    senses: str = attrs.field(default="civilian", kw_only=True)  # Its class, for perception.
    walk_speed: float = setting(1.34, "Mean unhurried speed, in m/s.", low=0.1, high=10)
    walk_speed_spread: float = setting(0.15, "Its deviation, as a share of the mean.", high=0.3)


@attrs.frozen
class Identity:
    name: str
    archetype: str
    personality: str
    walk_speed: float


PERSONALITIES = (
    Personality(
        "ordinary", share=0.5, fear=0.45, curiosity=0.25, calm=0.3, reports=0.3, intervenes=0.04
    ),
    Personality("timid", share=0.15, fear=1.0),
    Personality("dutiful", share=0.1, fear=0.5, curiosity=0.5, reports=1.0),
    Personality(
        "curious", share=0.13, fear=0.15, curiosity=0.75, calm=0.1, reports=0.15, intervenes=0.04
    ),
    Personality("stoic", share=0.12, calm=1.0),
)

ARCHETYPES = (
    Archetype("civilian"),
    Archetype("keeper", senses="keeper"),
    Archetype("lookout", group="guards", senses="lookout", walk_speed=1.2),
    Archetype("guard", group="guards", senses="guard", walk_speed=1.2),
    Archetype("police", group="police", senses="police"),
    Archetype("elite_guard", group="guards", senses="elite_guard", walk_speed=1.2),
    *(
        Archetype(name, group="police", senses="police")  # The law, in other roles and eras.
        for name in (
            *("tactical", "constable", "marshal", "deputy", "watchman", "man_at_arms", "trooper"),
        )
    ),
    Archetype("bounty_hunter", group="hunters", senses="guard"),
)


def identity_of(world: World, name: str, archetype: str) -> Identity:
    sort = world.tuning.all(Archetype)[archetype]
    spread = sort.walk_speed_spread * world.draws.bell("walk speed", name)
    return Identity(name, archetype, _personality_of(world, name), sort.walk_speed * (1.0 + spread))


def _personality_of(world: World, name: str) -> str:
    personalities = list(world.tuning.all(Personality).values())
    shares = [personality.share for personality in personalities]
    return personalities[world.draws.weighted(shares, "personality", name) or 0].name
