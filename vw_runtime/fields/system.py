"""The owner of every field. Others lay patches on one, lift them, and sample it."""

import attrs
import numpy as np
import numpy.typing as npt

from vw_runtime.core.clock import FOR_EVER
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.errors import InputError
from vw_runtime.core.jit import Table
from vw_runtime.core.records import Link, Named, StoryEvent
from vw_runtime.core.world import World
from vw_runtime.fields.kinds import NO_PATCHES, PATCH, Field, FieldKind, patch_at
from vw_runtime.fields.probe import value_at
from vw_runtime.fields.weather import Sky

Circle = tuple[float, float, float]
"""x, y and radius."""

_LAYING = ("power_cut", "flood", "set_field")
_ENDING = ("restore_power", "drain", "clear_field", *_LAYING)  # What is laid may be timed.
FIELD_EVENTS = (
    StoryEvent(
        "field.changed",
        "A field took another value within a circle.",
        ("field", "x", "y", "radius_m", "becomes"),
        reasons=(),
        choices={"field": Named(FieldKind.category)},
        says="{field} became {becomes} within {radius_m} m of [{x}, {y}]",
        follows=(Link("command.received", {"command": _LAYING}, anyone=True),),
    ),
    StoryEvent(
        "field.restored",
        "A change to a field is over.",
        ("field", "x", "y", "radius_m"),
        reasons=("expired", "command"),
        choices={"field": Named(FieldKind.category)},
        says="the change to {field} within {radius_m} m of [{x}, {y}] ended",
        follows=(Link("command.received", {"command": _ENDING}, anyone=True),),
    ),
)
_MOST_WANING = 48  # Of one field. Each sample looks at every patch.


@attrs.define(eq=False)
class Fields(System):
    patches: dict[str, Table] = attrs.Factory(dict)  # By field: those that the story tells of,
    untold: dict[str, Table] = attrs.Factory(dict)  # and those that `keep` and `stir` made.
    version: int = 0  # Counts changes to `patches`,
    changes: int = 0  # and to either.
    lifted_by: dict[str, int | None] = attrs.Factory(dict)  # The cause of each field's last relief.
    next_expiry_frame: int = FOR_EVER

    _made: dict[str, Field] = derived(dict)
    _made_for: tuple[int, int, int] = derived(tuple)

    def fingerprint(self) -> object:
        return self.changes

    def control(self, world: World) -> None:
        if world.frame >= self.next_expiry_frame:
            for name, patches in list(self.patches.items()):
                self._lift(world, name, patches["until_frame"] <= world.frame, "expired", None)
            for name, patches in list(self.untold.items()):
                self._store(self.untold, name, patches[patches["until_frame"] > world.frame])

    def field(self, world: World, name: str) -> Field:
        """What a kernel takes. It holds for this frame."""
        clock = world.clock  # The weather moves once a second; a patch may wane in every frame.
        frame = clock.frame if self.untold else clock.frame - clock.frame % clock.hz
        moment = (frame, self.changes, world.get(Sky).changes)
        if moment != self._made_for:
            self._made, self._made_for = {}, moment
        if name not in self._made:
            kind: FieldKind = world.registry.find(FieldKind.category, name)
            patches = self.patches.get(name, NO_PATCHES)
            if name in self.untold:
                patches = np.concatenate([patches, self.untold[name]])
            field = Field(float(kind.usual), patches, world.frame)
            self._made[name] = kind.follows(world, field) if kind.follows else field
        return self._made[name]

    def at(self, world: World, name: str, x: float, y: float) -> float:
        return value_at(self.field(world, name), x, y)

    def cause_at(self, world: World, name: str, x: float, y: float) -> int | None:
        """The record behind the value at a place: a patch's, a power cut's or the weather's."""
        field = self.field(world, name)
        for each in (field, Field(1.0, field.outages)):
            if (index := patch_at(each, x, y)) >= 0:
                return int(each.patches["cause"][index]) or None
        kind: FieldKind = world.registry.find(FieldKind.category, name)
        # The weather moves the usual value, and draws people to places. Roofs are the map's.
        drawn = field.fixture_value > field.usual > 0.0 and value_at(field, x, y) > field.usual
        return world.get(Sky).cause if drawn or field.usual != kind.usual else None

    def lay(
        self,
        world: World,
        name: str,
        value: float,
        circle: Circle,
        seconds: float | None,
        cause: int | None,
        *,
        fades: bool = False,
    ) -> None:
        """Give a field a value within a circle, for a time or until lifted."""
        patch = _patch(world, name, value, circle, seconds, cause)
        patch["fades"] = fades
        world.journal.story(
            "field.changed", None, None, cause, field=name, becomes=value, **_told(*circle)
        )
        self.version += 1
        self._store(self.patches, name, np.concatenate([self.patches.get(name, NO_PATCHES), patch]))

    def keep(
        self, world: World, name: str, value: float, circle: Circle, cause: int, *, fades: bool
    ) -> None:
        """Lay or resize the one patch that `cause` has on a field, until `release`. The caller
        tells the story."""
        patch, others = _patch(world, name, value, circle, None, cause), self._not_of(name, cause)
        patch["fades"] = fades
        self._store(self.untold, name, np.concatenate([others, patch]))

    def release(self, cause: int) -> None:
        """End what `cause` keeps, on every field."""
        for name in list(self.untold):
            self._store(self.untold, name, self._not_of(name, cause))

    def stir(
        self,
        world: World,
        name: str,
        value: float,
        circle: Circle,
        seconds: float,
        cause: int | None,
    ) -> None:
        """Raise a field round a point, and let it die away. The caller tells the story."""
        patch = _patch(world, name, value, circle, seconds, cause)
        patch["fades"], patch["wanes_over"] = True, patch["until_frame"] - world.frame
        patches = np.concatenate([self.untold.get(name, NO_PATCHES), patch])
        waning = np.flatnonzero(patches["wanes_over"])
        if len(waning) > _MOST_WANING:
            patches = np.delete(patches, waning[np.argmin(patches["until_frame"][waning])])
        self._store(self.untold, name, patches)

    def lift(self, world: World, name: str, x: float, y: float, cause: int | None) -> bool:
        """End every laid patch that covers a place. Returns whether there was one."""
        patches = self.patches.get(name, NO_PATCHES)
        east, north, radius_m = patches["x"] - x, patches["y"] - y, patches["radius_m"]
        covering = east * east + north * north <= radius_m * radius_m
        self._lift(world, name, covering, "command", cause)
        return bool(covering.any())

    def _not_of(self, name: str, cause: int) -> Table:
        patches = self.untold.get(name, NO_PATCHES)
        others: Table = patches[(patches["cause"] != cause) | (patches["wanes_over"] > 0)]
        return others

    def _lift(
        self, world: World, name: str, over: npt.NDArray[np.bool_], reason: str, cause: int | None
    ) -> None:
        if not over.any():
            return
        for x, y, radius_m, _, _, laid_by, *_ in self.patches[name][over].tolist():
            why = self.lifted_by[name] = cause or laid_by or None
            told = _told(x, y, radius_m)
            world.journal.story("field.restored", None, reason, why, field=name, **told)
        self.version += 1
        self._store(self.patches, name, self.patches[name][~over])

    def _store(self, among: dict[str, Table], name: str, patches: Table) -> None:
        among[name] = patches
        if not len(patches):
            del among[name]
        self.changes += 1
        every = (*self.patches.values(), *self.untold.values())
        self.next_expiry_frame = min(
            (int(each["until_frame"].min()) for each in every), default=FOR_EVER
        )


def _patch(
    world: World, name: str, value: float, circle: Circle, seconds: float | None, cause: int | None
) -> Table:
    world.registry.find(FieldKind.category, name)
    if not circle[2] > 0.0:
        raise InputError(f"a patch of {name} needs a radius above 0, not {circle[2]!r}")
    until = FOR_EVER if seconds is None else world.frame + max(world.clock.frames_in(seconds), 1)
    return np.array([(*circle, value, until, cause or 0, 0, 0)], PATCH)


def _told(x: float, y: float, radius_m: float) -> dict[str, float]:
    return {"x": round(x, 2), "y": round(y, 2), "radius_m": radius_m}
