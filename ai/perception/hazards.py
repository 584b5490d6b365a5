"""The environment channel: people feel a field where it is bad enough."""

from typing import ClassVar

import attrs
import numpy as np

from ai.perception.earshot import NOBODY
from ai.perception.panic import is_among
from ai.perception.system import Perception
from vw_runtime import InputError, Settings, System, World, setting
from vw_runtime.core.codec import derived
from vw_runtime.core.decisions import compared
from vw_runtime.core.draws import key_of
from vw_runtime.core.jit import Ints, Table, kernel
from vw_runtime.core.maths import clamp
from vw_runtime.entities.people import Activity
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.fields.kinds import Field, FieldKind, patch_at, sample
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import AMBIENT, PED, Bodies
from vw_runtime.navigation.answers import Position

_FLEE = int(Activity.FLEE)
_FELT = np.dtype([("row", "i8"), ("patch", "i8"), ("value", "f8")])


@attrs.frozen
class Hazard:
    """Makes an event of standing in a patch of a field, at or beyond `from_value` on the way to
    `full_value`. The event is at the patch's centre."""

    category: ClassVar[str] = "hazard"

    stimulus: str  # The name of a `StimulusKind`.
    field: str
    from_value: float = setting(0.5, "The value at which it is felt.", low=-1e9)
    full_value: float = setting(1.0, "The value at which its intensity is 1.", low=-1e9)
    again_s: float = setting(0.0, "How soon someone who stays feels it anew; 0 for never.")
    ambient_only: bool = setting(False, "Whether actors and released crowds are spared.")

    @property
    def name(self) -> str:
        return self.stimulus


HAZARDS = (
    Hazard("water", "water_depth", 0.1, 0.5, ambient_only=True),
    Hazard("blackout", "power", 0.5, 0.0, ambient_only=True),
)


@attrs.frozen
class EnvironmentSettings(Settings):
    registered_as = "environment"

    sweep_every_s: float = setting(0.25, "How often each hazard is looked for.", low=0.001)
    most_per_sweep: int = setting(32, "How many feel one hazard in a sweep. The rest wait.", low=1)
    least_intensity: float = setting(0.25, "A hazard's intensity where it is first felt.", high=1)


@kernel
def _sweep(
    rows: Table,
    field: Field,
    span: tuple[float, float],
    ambient_only: bool,
    known: Ints,
    most: int,
) -> tuple[Table, Ints]:
    """Those who feel it anew, and the ids of all who stand in it and know."""
    fresh, inside = np.empty(min(most, len(rows)), _FELT), np.empty(len(rows), np.int64)
    fresh_count = inside_count = 0
    for row in range(len(rows)):
        body = rows[row]
        if body["kind"] != PED or body["level"] != 0 or body["riding"] or body["condition"]:
            continue
        if ambient_only and body["owner"] != AMBIENT:
            continue
        patch = patch_at(field, body["x"], body["y"])
        if patch < 0:
            continue
        value = sample(field, body["x"], body["y"])
        if (value - span[0]) * (span[1] - span[0]) < 0.0:
            continue
        if not is_among(known, body["id"]):
            if fresh_count == most or body["activity"] == _FLEE:
                continue
            felt = fresh[fresh_count]
            felt["row"], felt["patch"], felt["value"] = row, patch, value
            fresh_count += 1
        inside[inside_count] = body["id"]
        inside_count += 1
    return fresh[:fresh_count], inside[:inside_count]


@attrs.define(eq=False)
class Hazards(System):
    known: dict[str, Ints] = attrs.Factory(dict)  # By hazard: the sorted ids of those in it.
    _every: int = derived(int)  # Frames between sweeps.

    def attach(self, world: World) -> None:
        self._every = world.clock.frames_in(world.get(EnvironmentSettings).sweep_every_s)
        for hazard in world.tuning.all(Hazard).values():
            try:
                world.registry.find(StimulusKind.category, hazard.stimulus)
                world.registry.find(FieldKind.category, hazard.field)
            except InputError as error:
                raise InputError(f"hazard {hazard.name}: {error}") from None
            if hazard.from_value == hazard.full_value:
                raise InputError(f"hazard {hazard.name}: from_value and full_value must differ")

    def fingerprint(self) -> object:
        return [len(ids) for ids in self.known.values()]

    def control(self, world: World) -> None:
        if world.clock.frame % (every := self._every):
            return
        for hazard in world.tuning.all(Hazard).values():
            field = world.get(Fields).field(world, hazard.field)
            known = self.known.pop(hazard.name, NOBODY)
            if len(field.patches):
                if hazard.again_s and world.frame % world.clock.frames_in(hazard.again_s) < every:
                    known = NOBODY
                self.known[hazard.name] = _feel(world, hazard, field, known)


def _feel(world: World, hazard: Hazard, field: Field, known: Ints) -> Ints:
    bodies, settings = world.get(Bodies), world.get(EnvironmentSettings)
    span, least = (hazard.from_value, hazard.full_value), settings.least_intensity
    fresh, inside = _sweep(
        bodies.rows, field, span, hazard.ambient_only, known, settings.most_per_sweep
    )
    patches = field.patches[["x", "y", "cause"]].tolist() if len(fresh) else []
    for row, patch, value in fresh.tolist():
        x, y, cause = patches[patch]
        share = clamp((value - span[0]) / (span[1] - span[0]), 0.0, 1.0)
        world.get(Perception).offer(
            world,
            row,
            hazard.stimulus,
            Position(x, y, 0),
            least + (1.0 - least) * share,
            cause or None,
            channel="environment",
            key=key_of(f"{hazard.name}/{x}/{y}"),
            numbers=compared(value, hazard.from_value, f"hazard.{hazard.name}.from_value"),
        )
    watched = bodies.row_of.get(world.journal.watched or "")
    if world.journal.tracing and watched is not None and bodies.cells.id[watched] not in inside:
        _trace_miss(world, hazard, field, watched)
    return np.sort(inside)


def _trace_miss(world: World, hazard: Hazard, field: Field, row: int) -> None:
    cells, name = world.get(Bodies).cells, world.journal.watched
    value, numbers = sample(field, cells.x[row], cells.y[row]), {}
    if cells.kind[row] != PED:
        reason = "is_player"
    elif cells.condition[row] or cells.riding[row] or cells.level[row]:
        reason = (
            "is_down" if cells.condition[row] else "riding" if cells.riding[row] else "occluded"
        )
    elif (value - hazard.from_value) * (hazard.full_value - hazard.from_value) < 0.0:
        reason = "too_mild"
        numbers = compared(value, hazard.from_value, f"hazard.{hazard.name}.from_value")
    elif hazard.ambient_only and cells.owner[row] != AMBIENT:
        reason, numbers = "not_ambient", {"key": f"hazard.{hazard.name}.ambient_only"}
    else:
        return
    world.journal.trace("event.missed", name, reason, None, stimulus=hazard.stimulus, **numbers)
