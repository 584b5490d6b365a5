"""The recent crimes, and what each witness took in at the moment of each."""

import attrs

from ai.knowledge.description import Description
from ai.law.crimes.kinds import Crime
from vw_runtime import System
from vw_runtime.navigation.answers import Position


@attrs.define
class Testimony:
    witness: str
    person: int  # The id of their body.
    description: Description
    quality: float
    distance_m: float
    at: Position  # Where the culprit stood,
    frame: int  # and when: a later blow may be the first that they saw.
    had_line_of_sight: bool = True  # Only a victim can be a witness without.
    record: int | None = None  # Its `crime.witnessed`: none yet for a player, or the unconscious.


@attrs.define
class Scene:
    crime: Crime
    band: str  # Of the culprit's honor, before the act.
    testimonies: dict[str, Testimony] = attrs.Factory(dict)
    ambient: int = 0  # How many of those count toward `witness.most_ambient`.
    reported: bool = False

    def as_seen_by(self, witness: str) -> Crime:
        testimony = self.testimonies[witness]
        return attrs.evolve(self.crime, at=testimony.at, frame=testimony.frame)


@attrs.frozen
class Reaction:
    """What a witness who does not report will do, once their reaction delay is over."""

    frame: int
    choice: str
    crime: Crime
    witness: str
    person: int
    record: int  # Their `crime.witnessed`.


@attrs.define(eq=False)
class Crimes(System):
    scenes: dict[int, Scene] = attrs.Factory(dict)  # By the crime's id, oldest first.
    last_id: int = 0
    reactions: list[Reaction] = attrs.Factory(list)
    sleepers: dict[str, list[int]] = attrs.Factory(dict)  # The crimes that each may wake to.

    def fingerprint(self) -> object:
        return self.last_id  # The rest is in the story.

    def latest_against(self, victim: str) -> Scene | None:
        return next((s for s in reversed(self.scenes.values()) if s.crime.victim == victim), None)
