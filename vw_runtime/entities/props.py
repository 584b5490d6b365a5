"""Props. One that is awake is a row of `Props`: a dummy is only that, and a real one also has an
entity. What has happened to a prop is kept by name, so it outlasts every representation.
"""

import enum

import attrs
import numpy as np

from vw_runtime.city.model import FURNITURE_KINDS, City
from vw_runtime.core.codec import derived
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.entity import Entity, System
from vw_runtime.core.jit import Ints, Table, helper
from vw_runtime.core.phases import Phase
from vw_runtime.core.records import NameStem
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.prop_sites import SITE, Furnishing, Sites, model_of
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

FIRST_PROP_ID = 1 << 30  # People's ids count up from 1.
ASLEEP, REMOVED = -1, -2  # In `Props.row_of`.
DRAWN = Phase.PRE_RENDER.value
_ADDED_STEM = "prop"
_FIRST_CAPACITY = 16
PROP_STEMS = tuple(NameStem(stem) for stem in (*FURNITURE_KINDS, _ADDED_STEM))


class Representation(enum.IntEnum):
    REAL = 0
    DUMMY = 1
    NONE = 2


REAL, DUMMY = Representation.REAL.value, Representation.DUMMY.value

PROP = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("representation", "i8"),
        ("needed", "i8"),  # By a script or a carrier: it stays awake, and should be real.
        ("wait_until", "i8"),  # The frame before which the scheduler leaves it alone.
        ("site", "i8"),  # Those that scripts add are numbered after the city's.
        ("serial", "i8"),  # Of the request that stands, or 0.
        ("phases", "i8"),  # The dummy's flags. A real prop's are its entity's.
        ("level", "i8"),
        ("east", "f8"),
        ("north", "f8"),
    ]
)


@attrs.frozen
class PropSettings(Settings):
    registered_as = "props"

    spacing_m: float = setting(8.0, "Between generated props (1 at least); 0 for only the map's.")
    rattle_s: float = setting(2.0, "How long a real prop rattles after a blow.")


@attrs.frozen
class Condition:
    """What has happened to one prop."""

    damage: float = 0.0  # From 0 to 1.
    flags: frozenset[str] = frozenset()
    carrier: str | None = None


_UNTOUCHED = Condition()


@attrs.define(eq=False)
class Prop(Entity):
    """A real prop. It is in the control bucket while it rattles, and post-physics while carried."""

    site: int = 0
    update_every: int = 1  # Frames in its timeslice.
    updated_frame: int = 0
    rattling_s: float = 0.0

    def strike(self, world: World) -> None:
        self.rattling_s, self.updated_frame = world.get(PropSettings).rattle_s, world.frame
        world.enable(self.handle, Phase.CONTROL)

    def control(self, world: World) -> bool:
        frames = world.frame - self.updated_frame
        if frames >= self.update_every:
            self.rattling_s = max(self.rattling_s - frames * world.dt, 0.0)
            self.updated_frame = world.frame
        return self.rattling_s > 0.0

    def post_physics(self, world: World) -> None:
        props, bodies = world.get(Props), world.get(Bodies)
        carrier = bodies.row_of.get(props.condition(self.name).carrier or "")
        if carrier is None:
            props.set_condition(self.site, attrs.evolve(props.condition(self.name), carrier=None))
            world.disable(self.handle, Phase.POST_PHYSICS)
        else:
            row = props.rows[props.row_of[self.site]]
            at = bodies.position(carrier)
            row["x"], row["y"], row["level"] = at.x, at.y, at.level

    def retire(self, world: World) -> None:
        props = world.get(Props)
        converted = props.representation(self.site) is not Representation.REAL
        if not converted and not world.is_shut_down:
            props.discard(self.site)


@attrs.define(eq=False)
class Props(System):
    """The first `count` rows are in use. Rows move, so hold a prop's site or its name."""

    rows: Table = attrs.Factory(lambda: np.zeros(_FIRST_CAPACITY, PROP))
    count: int = 0
    real: int = 0
    added: Table = attrs.Factory(lambda: np.zeros(0, SITE))
    removed: list[int] = attrs.Factory(list)
    conditions: dict[str, Condition] = attrs.Factory(dict)

    sites: Sites = derived()
    names: list[str] = derived(list)  # By site.
    row_of: Ints = derived()  # By site.

    def attach(self, world: World) -> None:
        self.sites = world.get(City).derived(Furnishing(world.get(PropSettings).spacing_m))
        added = [f"{_ADDED_STEM}-{number}" for number in self.added["number"].tolist()]
        self.names = self.sites.names + added
        self.row_of = np.full(len(self.names), ASLEEP, np.int64)
        self.row_of[self.rows["site"][: self.count]] = np.arange(self.count)
        self.row_of[self.removed] = REMOVED

    def fingerprint(self) -> object:
        return self.count

    def site_named(self, name: str) -> int | None:
        site, first_added = self.sites.index_of.get(name), len(self.sites.names)
        if site is None and name in self.names[first_added:]:
            site = self.names.index(name, first_added)
        return None if site is None or self.row_of[site] == REMOVED else site

    def require(self, name: str) -> int:
        if (site := self.site_named(name)) is None:
            raise RefusalError("not_a_prop", f"there is no prop called {name!r}")
        return site

    def representation(self, site: int) -> Representation:
        row = self.row_of[site]
        return Representation.NONE if row < 0 else Representation(self.rows["representation"][row])

    def represent(self, site: int, representation: Representation) -> None:
        """Change an awake prop between dummy and real, which settles its request."""
        row = self.rows[self.row_of[site]]
        row["representation"], row["serial"] = representation.value, 0
        self.real += 1 if representation is Representation.REAL else -1

    def position(self, site: int) -> Position:
        row = self.row_of[site]
        place = self._home(site) if row < 0 else self.rows[row]
        return Position(float(place["x"]), float(place["y"]), int(place["level"]))

    def identity(self, site: int) -> tuple[str, int]:
        """Its archetype and model id."""
        *_, archetype, number = self._home(site).item()
        return FURNITURE_KINDS[archetype], model_of(archetype, number)

    def condition(self, name: str) -> Condition:
        return self.conditions.get(name, _UNTOUCHED)

    def set_condition(self, site: int, condition: Condition) -> None:
        """A prop that this makes needed wakes, however far away it is."""
        self.conditions[self.names[site]] = condition
        needed = "needed_by_script" in condition.flags or condition.carrier is not None
        if needed and self.row_of[site] == ASLEEP:
            self._wake(site)
        if (row := self.row_of[site]) >= 0:
            self.rows["needed"][row] = needed

    def entity(self, world: World, site: int) -> Prop | None:
        found = world.find(world.named(self.names[site]))
        return found if isinstance(found, Prop) else None

    def add(self, archetype: str, at: Position, facing: tuple[float, float]) -> int:
        """A new dummy, which never sleeps. Returns its site."""
        number, site = len(self.added) + 1, len(self.names)
        home = (at.x, at.y, *facing, at.level, FURNITURE_KINDS.index(archetype), number)
        self.added = np.concatenate([self.added, np.array([home], SITE)])
        self.names.append(f"{_ADDED_STEM}-{number}")
        self.row_of = np.append(self.row_of, ASLEEP)
        self._wake(site)
        return site

    def remove(self, world: World, site: int, cause: int | None) -> None:
        """Take it out of the world for good."""
        if (entity := self.entity(world, site)) is not None:
            world.remove(entity.handle, reason=None)
        at, name = self.position(site), self.names[site]
        world.journal.story("entity.removed", name, "command", cause, kind="prop", x=at.x, y=at.y)
        self.discard(site)

    def discard(self, site: int) -> None:
        self.real -= self.representation(site) is Representation.REAL
        if self.row_of[site] >= 0:
            self.count = free_row(self.rows, self.count, self.row_of, site)
        self.row_of[site] = REMOVED
        self.removed.append(site)
        self.conditions.pop(self.names[site], None)

    def grow(self) -> None:
        self.rows = np.concatenate([self.rows, np.zeros(len(self.rows), PROP)])

    def _wake(self, site: int) -> None:
        if self.count == len(self.rows):
            self.grow()
        self.count = fill_row(self.rows, self.count, self.row_of, site, self._home(site))

    def _home(self, site: int) -> np.void:
        mapped = self.sites.grid.spots
        home: np.void = mapped[site] if site < len(mapped) else self.added[site - len(mapped)]
        return home


@helper
def fill_row(rows: Table, count: int, row_of: Ints, site: int, home: np.void) -> int:
    """Wake a prop as a dummy, at its home. Returns the new count."""
    row = rows[count]
    row["x"], row["y"], row["level"] = home["x"], home["y"], home["level"]
    row["east"], row["north"] = home["east"], home["north"]
    row["site"], row["representation"], row["phases"] = site, DUMMY, DRAWN
    row["needed"], row["wait_until"], row["serial"] = 0, 0, 0
    row_of[site] = count
    return count + 1


@helper
def free_row(rows: Table, count: int, row_of: Ints, site: int) -> int:
    """Put a prop to sleep; the last row takes its place. Returns the new count."""
    row = row_of[site]
    rows[row] = rows[count - 1]
    row_of[rows[row]["site"]] = row
    row_of[site] = ASLEEP
    return count - 1
