"""What an observer makes of someone in view. Nothing here leads back to the truth about them."""

import attrs

from ai.knowledge.description import Description
from vw_runtime import Settings, setting
from vw_runtime.navigation.answers import Position


@attrs.frozen
class ObserverSettings(Settings):
    registered_as = "observer"

    look_every_s: float = setting(0.4, "How often an observer looks round.", low=0.01)
    idle_look_every_s: float = setting(0.8, "The same, with no good look at anyone.", low=0.01)
    ambient_look_every_s: float = setting(2.0, "The same, for police who are passing by.", low=0.01)
    ambient_sight_m: float = setting(15.0, "How near someone must be for those to heed them.")
    most_in_sight: int = setting(3, "The most people whom one observer follows at once.", low=1)
    report_every_s: float = setting(2.0, "How often an observer reports.", low=0.01)
    reports_from: float = setting(0.45, "The least confidence worth reporting unasked.", high=1)
    names_from: float = setting(0.75, "The quality of look that gives a name.", high=1)
    ambient_shared: int = setting(4, "The traits that police passing by need to report a stranger.")
    plausible_m: float = setting(20.0, "A look-alike this near a believed place is reported.")
    plausible_mps: float = setting(6.0, "What that grows by, with each second of the belief's age.")
    plausible_driving_mps: float = setting(25.0, "The same, for someone in a vehicle.")
    evidence_m: float = setting(12.0, "How near an observer must be to find a body.")
    air_sight_m: float = setting(80.0, "How far along the ground an aircraft's crew see.")
    air_zoom: float = setting(2.0, "Their lenses divide distances by this.", low=0.1)
    air_quality: float = setting(0.6, "The best look that they get.", high=1)

    def plausible_within_m(self, age_s: float, *, in_vehicle: bool) -> float:
        """How far someone could have come from where a belief of that age puts them."""
        speed = self.plausible_driving_mps if in_vehicle else self.plausible_mps
        return self.plausible_m + speed * max(age_s, 0.0)


@attrs.frozen
class Sighting:
    """One person, as one observer last saw them."""

    registered_as = "observer_sighting"

    person: int  # Opaque: the same for one person, and good only for `contact`.
    at: Position
    description: Description
    quality: float
    subject: str | None  # Their name, from a close look.
    in_vehicle: bool
    frame: int
    entry_id: int | None = None  # The belief that they fit,
    fit: float = 0.0  # and how well.
    record: int | None = None  # The `observer.sighted` with which this unbroken sight began.
    is_down: bool = False


@attrs.frozen
class Track:
    """An unbroken sight of someone."""

    sighting: Sighting
    first_looks: Description  # Each trait as it was when first noticed.
    changed: bool = False  # They were seen to put something on or take it off.
    shed: Description = attrs.Factory(Description)  # What they were seen to take off.


@attrs.define(eq=False)
class Observer:
    id: int  # Of the body, since a name can be used again.
    faction: str
    channel: str
    subject: str | None = None  # Someone to keep an eye on, whatever they look like.
    on: bool = True
    reports: bool = True  # Unasked.
    finds_evidence: bool = True
    files_evidence: bool = True
    record: int | None = None  # What posted them.
    tracks: dict[int, Track] = attrs.Factory(dict)  # By person, the best fit first.
    last_of_subject: Sighting | None = None
    may_look_from: int = 0  # A frame.
    may_report_from: int = 0  # A frame.
    found: list[int] = attrs.Factory(list)  # The records of the casualties that they have seen.
