"""What counts as a crime, what each kind costs, and the truth about one that was committed."""

from typing import ClassVar

import attrs

from vw_runtime import setting
from vw_runtime.navigation.answers import Position


@attrs.frozen
class CrimeKind:
    category: ClassVar[str] = "crime"

    name: str
    bounty: float = setting(0.0, "What a report adds to the bounty. With none, nobody reports it.")
    heat: float = setting(0.0, "The heat that a report brings.")
    honor: float = setting(0.0, "What the act does to honor.", low=-200, high=200)
    violent: bool = setting(False, "Whether it is violent, and so frightens and brings more heat.")
    severity: float = setting(0.5, "How gravely witnesses and the police take it.", high=1)
    damage: float = setting(0.0, "What the `crime` command does to its target. 1 kills.", high=1)


CRIME_KINDS = (
    CrimeKind("trespass", 5.0, 10.0, -1.0, False, 0.2),
    CrimeKind("looting", 10.0, 10.0, -3.0, False, 0.3),
    CrimeKind("theft", 10.0, 12.0, -2.0, False, 0.4),
    CrimeKind("cruelty", 10.0, 12.0, -12.0, True, 0.5, 0.25),
    CrimeKind("assault", 15.0, 15.0, -8.0, True, 0.6, 0.25),
    CrimeKind("mugging", 20.0, 18.0, -8.0, True, 0.6, 0.1),
    CrimeKind("robbery", 30.0, 22.0, -8.0, True, 0.7),
    CrimeKind("murder", 60.0, 35.0, -20.0, True, 1.0, 1.0),
    CrimeKind("train_robbery", 120.0, 45.0, -15.0, True, 1.0),
)


@attrs.frozen
class Crime:
    id: int
    kind: str  # The name of a `CrimeKind`.
    by: str
    victim: str | None
    at: Position  # Where the culprit stood.
    record: int  # Its `crime.committed`.
    frame: int = 0
    key: int = 0  # For draws. Unlike `id`, it does not depend on what happened elsewhere.

    @property
    def about(self) -> str:
        """The key on which all word of it merges."""
        return f"crime:{self.id}"
