"""Commands for deeds, honor, the compass, experience and encounters."""

from typing import Annotated, ClassVar, Literal

import attrs
from attrs.validators import ge, gt, le

from ai.law.standing import compass, honor
from ai.law.standing.director import Director
from ai.law.standing.encounter_kinds import BOUNTY_HUNTER
from ai.law.wanted.ledger import wanted_of
from vw_runtime import Command, Named, RefusalError, Who, World
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.motion.bodies import Bodies

REFUSALS = ("in_encounter", "no_bounty")


def _name(world: World, who: str | None) -> str:
    return world.get(Bodies).names[target_row(world, who)]


@attrs.frozen
class Deed(Command):
    """Do a deed, which moves honor and nothing else. `help` also answers a plea at hand."""

    deed: Annotated[str, Named(honor.DeedKind.category)]
    by: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_up(world, target_row(world, self.by))
        name = _name(world, self.by)
        record = honor.deed(world, name, self.deed, cause)
        if self.deed == "help" and (encounter := world.get(Director).current(name)) is not None:
            encounter.answer_plea(world, record or cause)


@attrs.frozen
class SetHonor(Command):
    """Set someone's honor, from -100 to 100."""

    honor: float = attrs.field(validator=[ge(-honor.MOST_HONOR), le(honor.MOST_HONOR)])
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        honor.set_honor(world, _name(world, self.target), self.honor, "command", cause)


@attrs.frozen
class SetCompass(Command):
    """Set one of the scores behind someone's moral compass, such as `humanity`, from 0 to 1."""

    score: Annotated[str, Named(compass.Score.category)]
    value: float = attrs.field(validator=[ge(0), le(1)])
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        compass.set_score(world, _name(world, self.target), self.score, self.value, cause)


@attrs.frozen
class AwardExperience(Command):
    """Give someone experience, which their moral compass multiplies."""

    points: float = attrs.field(validator=gt(0))
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        compass.award_experience(world, _name(world, self.target), self.points, cause)


@attrs.frozen
class StartEncounter(Command):
    """Send someone a stranger with a plea, an ambush or a bounty hunter, whatever their honor."""

    registered_as: ClassVar[str] = "encounter"

    kind: Literal["plea", "ambush", "bounty_hunter"]
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_up(world, target_row(world, self.target))
        director, name = world.get(Director), _name(world, self.target)
        if (current := director.current(name)) is not None:
            raise RefusalError("in_encounter", f"{name} is in an encounter ({current.kind})")
        if self.kind == BOUNTY_HUNTER and not wanted_of(world, name).bounty:
            raise RefusalError("no_bounty", f"there is no bounty on {name}")
        director.begin(world, self.kind, name, "command", cause)


COMMANDS = (Deed, SetHonor, SetCompass, AwardExperience, StartEncounter)
