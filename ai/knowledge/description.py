"""What someone is said to look like, and how well two such accounts agree. No truth is in here."""

import math
from collections.abc import Iterable

import attrs

_ROUNDING = 1e-9  # Keeps a trait at the very limit of a look inside it.


@attrs.frozen
class Trait:
    key: str
    value: str
    observability: float = 0.8  # 1 is plain at any distance; 0 takes a perfect look.


def _plainest_first(traits: Iterable[Trait]) -> tuple[Trait, ...]:
    by_key = {trait.key: trait for trait in traits}
    return tuple(sorted(by_key.values(), key=lambda trait: (-trait.observability, trait.key)))


@attrs.frozen
class Description:
    """Traits, the most observable first. Of two with one key, the later is kept."""

    traits: tuple[Trait, ...] = attrs.field(default=(), converter=_plainest_first)

    def __len__(self) -> int:
        return len(self.traits)

    def __str__(self) -> str:
        return ", ".join(f"{trait.value} {trait.key}" for trait in self.traits)

    def as_dict(self) -> dict[str, str]:
        return {trait.key: trait.value for trait in self.traits}

    def updated_by(self, newer: "Description") -> "Description":
        return Description((*self.traits, *newer.traits))

    def after_losing(self, share: float) -> "Description":
        """The least observable go first, and one always remains."""
        kept = math.floor(len(self) * (1.0 - share) + 0.5 + _ROUNDING)
        return Description(self.traits[: max(kept, 1)])


@attrs.frozen
class Match:
    score: float
    shared: int  # How many keys both sides have.


def notice(signature: Description, quality: float) -> Description:
    """What a look of that quality takes in."""
    count = count_noticed(signature, quality)
    return signature if count == len(signature.traits) else Description(signature.traits[:count])


def count_noticed(signature: Description, quality: float) -> int:
    least = 1.0 - quality - _ROUNDING
    return len([trait for trait in signature.traits if trait.observability >= least])


def match(one: Description, other: Description) -> Match:
    """Agreeing over shared observability, halved for each contradiction. A key weighs the mean of
    its two observabilities, so the order of the two does not matter."""
    theirs = {trait.key: trait for trait in other.traits}
    pairs = [(trait, theirs[trait.key]) for trait in one.traits if trait.key in theirs]
    shared = [a.observability + b.observability for a, b in pairs]
    agreeing = [a.observability + b.observability for a, b in pairs if a.value == b.value]
    if not any(agreeing):
        return Match(0.0, len(pairs))
    contradictions = len(shared) - len(agreeing)
    return Match(math.ldexp(math.fsum(agreeing) / math.fsum(shared), -contradictions), len(pairs))
