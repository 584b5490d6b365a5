"""The owner of every field. Others lay patches on one, lift them, and sample it."""

import attrs
import numpy as np
import numpy.typing as npt

from vw_runtime.core.entity import System
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.jit import Table
from vw_runtime.core.records import Link, Named, StoryEvent
from vw_runtime.core.world import World
from vw_runtime.fields.kinds import PATCH, Field, FieldKind, sample

_ENDING = ("restore_power", "drain", "power_cut", "flood")  # The last two may be timed.
FIELD_EVENTS = (
    StoryEvent(
        "field.changed",
        "A field took another value within a circle.",
        ("field", "x", "y", "radius_m", "becomes"),
        reasons=(),
        choices={"field": Named(FieldKind.category)},
        says="{field} became {becomes} within {radius_m} m of [{x}, {y}]",
        follows=(Link("command.received", {"command": ("power_cut", "flood")}, anyone=True),),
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
_FOR_EVER = 1 << 62
_NO_PATCHES = np.zeros(0, PATCH)


@attrs.define(eq=False)
class Fields(System):
    patches: dict[str, Table] = attrs.Factory(dict)  # By field.
    version: int = 0  # Counts changes.
    lifted_by: dict[str, int | None] = attrs.Factory(dict)  # The cause of each field's last relief.
    next_expiry_frame: int = _FOR_EVER

    def fingerprint(self) -> object:
        return self.version

    def control(self, world: World) -> None:
        if world.frame >= self.next_expiry_frame:
            for name, patches in list(self.patches.items()):
                self._lift(world, name, patches["until_frame"] <= world.frame, "expired", None)

    def field(self, world: World, name: str) -> Field:
        """What a kernel takes. It holds until `version` changes."""
        kinds = world.registry.all(FieldKind.category)
        if name not in kinds:
            raise InputError(unknown_name("field", name, kinds))
        return Field(float(kinds[name].usual), self.patches.get(name, _NO_PATCHES))

    def at(self, world: World, name: str, x: float, y: float) -> float:
        return sample(self.field(world, name), x, y)

    def lay(
        self,
        world: World,
        name: str,
        value: float,
        circle: tuple[float, float, float],
        seconds: float | None,
        cause: int | None,
    ) -> None:
        """Give a field a value within a circle (x, y, radius), for a time or until lifted."""
        before, (x, y, radius_m) = self.field(world, name).patches, circle
        until = (
            _FOR_EVER if seconds is None else world.frame + max(world.clock.frames_in(seconds), 1)
        )
        world.journal.story(
            "field.changed", None, None, cause, field=name, becomes=value, **_told(*circle)
        )
        patch = np.array([(x, y, radius_m, value, until, cause or 0)], PATCH)
        self._replace(name, np.concatenate([before, patch]))

    def lift(self, world: World, name: str, x: float, y: float, cause: int | None) -> bool:
        """End every patch that covers a place. Returns whether there was one."""
        patches = self.field(world, name).patches
        east, north, radius_m = patches["x"] - x, patches["y"] - y, patches["radius_m"]
        covering = east * east + north * north <= radius_m * radius_m
        self._lift(world, name, covering, "command", cause)
        return bool(covering.any())

    def _lift(
        self, world: World, name: str, over: npt.NDArray[np.bool_], reason: str, cause: int | None
    ) -> None:
        if not over.any():
            return
        for x, y, radius_m, _, _, laid_by in self.patches[name][over].tolist():
            why = self.lifted_by[name] = cause or laid_by or None
            told = _told(x, y, radius_m)
            world.journal.story("field.restored", None, reason, why, field=name, **told)
        self._replace(name, self.patches[name][~over])

    def _replace(self, name: str, patches: Table) -> None:
        self.patches[name] = patches
        self.version += 1
        self.next_expiry_frame = min(
            int(each["until_frame"].min(initial=_FOR_EVER)) for each in self.patches.values()
        )


def _told(x: float, y: float, radius_m: float) -> dict[str, float]:
    return {"x": round(x, 2), "y": round(y, 2), "radius_m": radius_m}
