"""What people really look like, and how good a look one gets at another."""

from typing import ClassVar

import attrs

from ai.knowledge.description import Description, Trait
from ai.perception.nearby import gap_m
from vw_runtime import Settings, World, setting
from vw_runtime.core.maths import clamp
from vw_runtime.entities.people import ped_of
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies


@attrs.frozen
class SignatureSettings(Settings):
    registered_as = "signature"

    observability: float = setting(0.8, "That of a trait that is of no registered kind.", high=1)
    perfect_within_m: float = setting(6.0, "Up to here, a look in daylight has quality 1.")
    useless_from_m: float = setting(40.0, "From here, a look has quality 0.")
    dark_factor: float = setting(0.4, "Scales the quality of a look at someone unlit.", high=1)


@attrs.frozen
class TraitKind:
    """A key of a signature. If it has `values`, everyone starts with one of them."""

    category: ClassVar[str] = "trait"

    name: str
    values: tuple[str, ...] = ()
    observability: float = setting(0.8, "A look of quality 1 less this notices it.", high=1)


_COATS = ("black", "grey", "brown", "navy", "beige", "green", "blue", "white", "yellow", "red")
STARTER_SET = (
    TraitKind("coat", _COATS, 0.9),
    TraitKind("build", ("slight", "average", "tall", "heavy"), 0.7),
    TraitKind("hair", ("black", "brown", "fair", "grey", "red"), 0.6),
    TraitKind("trousers", ("black", "blue", "grey", "brown"), 0.5),
    TraitKind("shoes", ("black", "brown", "white"), 0.3),
)


def observability_of(world: World, key: str) -> float:
    kind = world.tuning.all(TraitKind).get(key)
    return (kind or world.get(SignatureSettings)).observability


def signature_of(world: World, row: int) -> Description:
    """The starter set is drawn by name, so it needs no state and is the same in every tier."""
    name, kinds = world.get(Bodies).names[row], world.tuning.all(TraitKind)
    values: dict[str, str | None] = {
        key: _drawn(world, kind, name) for key, kind in kinds.items() if kind.values
    }
    own: dict[str, float] = {}
    if (ped := ped_of(world, row)) is not None:
        values, own = values | ped.traits, ped.observability
    return Description(
        Trait(key, value, own.get(key, observability_of(world, key)))
        for key, value in values.items()
        if value is not None
    )


def plainest_drawn(world: World, row: int) -> Trait | None:
    """The first trait of the signature of someone on whom nothing has been set."""
    kinds = [kind for kind in world.tuning.all(TraitKind).values() if kind.values]
    if not kinds:
        return None
    kind = min(kinds, key=lambda each: (-each.observability, each.name))
    return Trait(kind.name, _drawn(world, kind, world.get(Bodies).names[row]), kind.observability)


def _drawn(world: World, kind: TraitKind, name: str) -> str:
    return kind.values[world.draws.below(len(kind.values), f"trait {kind.name}", name)]


def quality_at(settings: SignatureSettings, distance_m: float, light: float = 1.0) -> float:
    near_m, far_m = settings.perfect_within_m, settings.useless_from_m
    lit = 1.0 - (1.0 - settings.dark_factor) * (1.0 - clamp(light, 0.0, 1.0))
    if distance_m <= near_m:
        return lit
    return 0.0 if distance_m >= far_m else lit * (far_m - distance_m) / (far_m - near_m)


def look_quality(world: World, observer_row: int, row: int) -> float:
    """By distance and the light on `row`. Whether they can be seen at all is for `look` to say."""
    cells = world.get(Bodies).cells
    light = world.get(Fields).at(world, "light", cells.x[row], cells.y[row])
    return quality_at(world.get(SignatureSettings), gap_m(world, row, observer_row), light)
