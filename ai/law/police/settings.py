"""The numbers of the police, and each era's force."""

from collections.abc import Iterator
from typing import ClassVar

import attrs

from vw_runtime import Settings, setting
from vw_runtime.entities.call_outs import UnitKind


@attrs.frozen
class PoliceSettings(Settings):
    registered_as = "police"

    respond: bool = setting(True, "Whether anyone is sent. Turn it off to field your own police.")
    most_units: int = setting(
        16, "The most units out at once; the gravest cases come first.", low=1
    )
    replacements: int = setting(4, "How many lost units a manhunt replaces.")
    review_s: float = setting(
        0.5, "How often each manhunt is reviewed; and whenever a unit arrives.", low=0.01, high=1
    )
    think_s: float = setting(0.2, "How often an officer in pursuit acts.", low=0.01)
    priority: int = setting(60, "The priority of an officer's duty.", low=12)
    run_speed: float = setting(4.0, "How fast they make for a place, in m/s.", low=0.1, high=12)
    chase_speed: float = setting(4.6, "How fast they pursue, in m/s.", low=0.1, high=12)
    search_speed: float = setting(2.0, "How fast they search, in m/s.", low=0.1, high=12)
    there_within_m: float = setting(2.5, "How near a place counts as being there.", low=0.2)
    at_someone_m: float = setting(5.0, "Coming this near someone who fits counts as arriving.")
    snap_m: float = setting(6.0, "A reported place this near open ground is taken to be on it.")
    fresh_lead_m: float = setting(10.0, "News that moves the place this far redirects them.")
    drive_from_m: float = setting(70.0, "A crew this far from the place go back to their car.")
    look_round_s: float = setting(3.0, "How long they look all round at each place.", low=0.1)
    search_from_m: float = setting(8.0, "How far from the believed place a search begins.")
    search_mps: float = setting(0.6, "What that grows by, with each second of the belief's age.")
    search_to_m: float = setting(45.0, "The most that it grows to.")
    search_s: float = setting(60.0, "How long they search with no contact, once there.", low=0.1)
    search_s_per_star: float = setting(15.0, "What each star adds to that.")
    disturbance_s: float = setting(25.0, "How long they search when there is no suspect.", low=0.1)
    longest_s: float = setting(300.0, "They give up this long after the last report or name.")
    most_on_one: int = setting(3, "The most officers who go after one stranger.", low=1)
    aside_m: float = setting(12.0, "They stop strangers this near the place, or their post.")
    close_in: float = setting(0.5, "The share of their reach to which they close.", low=0.1, high=1)
    question_s: float = setting(2.0, "How long they stay with someone whom they have stopped.")
    join_from: float = setting(0.6, "The look with which an officer nearby joins in.", high=2)
    cordon_m: float = setting(70.0, "How far from the believed place the ways out are held.", low=5)
    leash_m: float = setting(20.0, "How far a checkpoint's keeper follows someone.", low=1)
    recheck_s: float = setting(5.0, "Someone away from a checkpoint this long is checked again.")


@attrs.frozen
class Force:
    """One line of an era's response."""

    category: ClassVar[str] = "force"

    era: str
    role: str  # Tells the lines of one era apart.
    unit: str  # The name of a `UnitKind`.
    from_stars: int = setting(0, "The stars at which these units are sent.", high=6)
    count: int = setting(1, "How many are sent.", high=8)
    covers: bool = False  # They hold the ways out, and do not search.

    @property
    def name(self) -> str:
        return f"{self.era}.{self.role}"


def _ladder(era: str, first: str, second: str, cordon: str, *gravest: str) -> Iterator[Force]:
    yield Force(era, "first", first)
    yield Force(era, "second", second, 2)
    yield Force(era, "cordon", cordon, 3, count=2, covers=True)
    for role, stars, unit in zip(("fourth", "fifth", "last"), (4, 5, 5), gravest, strict=False):
        yield Force(era, role, unit, stars)


DEPUTIES = UnitKind("deputies", "deputy", 2, stem="deputy")
FORCES = (
    *_ladder("modern", "patrol_car", "patrol_car", "patrol_car", "helicopter", "armour", "vtol"),
    *_ladder("1940s", "squad_car", "constable", "squad_car", "squad_car", "riot_van"),
    *_ladder("steam", "constable", "steam_wagon", "constable", "airship", "steam_wagon"),
    *_ladder("1890s", "marshal", "posse", "deputies", "deputies", "posse"),
    *_ladder("medieval", "village_watch", "lords_guard", "village_watch", *["lords_guard"] * 2),
    *_ladder("future", "trooper", "trooper", "trooper", "cruiser", "cruiser", "trooper"),
)
