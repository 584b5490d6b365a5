"""The world: it owns every entity, and everyone else holds a handle.

During a frame, additions, removals and flag changes wait for the safe point at the frame's end,
so no bucket changes while it runs. Between frames they take effect at once.
"""

import enum
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar

import attrs

from vw_runtime.core.clock import Clock
from vw_runtime.core.codec import Buffer, digest_of
from vw_runtime.core.commands import COMMAND_EVENTS, Order
from vw_runtime.core.draws import Draws
from vw_runtime.core.entity import Entity, System
from vw_runtime.core.errors import MISSHAPEN, HookError, InputError, WorldError
from vw_runtime.core.handles import NO_HANDLE, Handle
from vw_runtime.core.journal import Journal, JournalSettings
from vw_runtime.core.packing import unpack
from vw_runtime.core.phases import Answer, Contact, Phase, phase_bits
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.registry import Registry, registered_name
from vw_runtime.core.roster import Roster
from vw_runtime.core.scheduler import Scheduler, blame, in_frame_order
from vw_runtime.core.state import SNAPSHOT_KIND, SNAPSHOT_VERSION, Capture, State
from vw_runtime.core.statistics import Statistics
from vw_runtime.core.tuning import Settings, Tuning, setting
from vw_runtime.core.vocabulary import Vocabulary

T = TypeVar("T")


@attrs.frozen
class WorldSettings(Settings):
    registered_as = "world"

    hz: int = setting(30, "Frames in a simulated second.", low=10, high=240)
    max_substeps: int = setting(4, "Physics steps that one entity may take in a frame.", low=1)


def with_core(registry: Registry | None) -> Registry:
    """A copy of `registry` that also holds what every world needs."""
    complete = registry.copy() if registry else Registry()
    complete.add(Entity, Phase, Contact, WorldSettings, JournalSettings, *COMMAND_EVENTS)
    complete.add(
        StoryEvent(
            "entity.spawned",
            "Someone or something came to be.",
            ("kind", "x", "y"),
            usual_reasons=("added", "script", "ambient", "instant_fill", "scenario_point", "door"),
            says="{entity} appeared",
            lifetime="begins",
        ),
        StoryEvent(
            "entity.removed",
            "Someone or something left the world.",
            ("kind", "x", "y", "value", "limit", "key"),
            usual_reasons=(
                *("requested", "command", "left", "door", "deletable", "surplus", "surplus_police"),
                *("too_far_out_of_view", "too_far_in_view"),
                *("pool_pressure", "pool_pressure_over_task"),
            ),
            says="{entity} was removed",
            lifetime="ends",
        ),
    )
    return complete


class _Condition(enum.Enum):
    BETWEEN_FRAMES = "between frames"
    IN_FRAME = "in the middle of a frame"
    RETIRING = "retiring an entity between frames"
    FAILED = "stopped part-way through a frame by an exception"
    SHUT_DOWN = "shut down"


_AT_ONCE = (_Condition.BETWEEN_FRAMES, _Condition.RETIRING)


class World:
    """`tuning` overrides defaults by dotted name. `shared` holds read-only objects, such as a
    city, which `get` finds by type and which snapshots leave out."""

    _condition = _Condition.SHUT_DOWN  # Until construction succeeds, there is nothing to release.

    def __init__(
        self,
        seed: int = 0,
        *,
        registry: Registry | None = None,
        tuning: Mapping[str, object] | None = None,
        shared: Iterable[object] = (),
    ) -> None:
        self._build(seed, registry, tuning, shared)
        self._start()

    def _build(
        self,
        seed: int,
        registry: Registry | None,
        tuning: Mapping[str, object] | None,
        shared: Iterable[object],
    ) -> None:
        if type(seed) is not int or not -(1 << 63) < seed < 1 << 63:
            raise InputError(f"a seed is a whole number of up to 63 bits, not {seed!r}")
        self.seed = seed
        self.draws = Draws(seed)
        self.registry = with_core(registry)
        self.tuning = Tuning(self.registry, tuning)
        self._shared = tuple(shared)
        self._by_type: dict[type, Any] = {
            type(thing): thing for thing in (*self._shared, *self.tuning.all(Settings).values())
        }
        self.clock = Clock(self.get(WorldSettings).hz)
        self.dt = 1.0 / self.clock.hz
        keep_records = self.get(JournalSettings).keep_records
        vocabulary = Vocabulary(self.registry)
        vocabulary.check_links()
        self.journal = Journal(self.clock, vocabulary, keep_records)
        self._roster = Roster()
        classes = self.registry.all(System.category)
        systems = {name: classes[name]() for name in in_frame_order(classes)}
        self._state = State(self.registry, self.clock, self.journal, self._roster, systems)

    def _start(self) -> None:
        systems = self._state.systems
        self._by_type.update({type(system): system for system in systems.values()})
        self._scheduler = Scheduler(self._roster, systems, self.get(WorldSettings).max_substeps)
        self._condition = _Condition.BETWEEN_FRAMES
        for system in systems.values():
            system.attach(self)

    @property
    def frame(self) -> int:
        return self.clock.frame

    @property
    def time(self) -> float:
        return self.clock.frame / self.clock.hz

    @property
    def is_shut_down(self) -> bool:
        return self._condition is _Condition.SHUT_DOWN

    @property
    def statistics(self) -> Statistics:
        return self._scheduler.statistics

    def get(self, cls: type[T]) -> T:
        """This world's system, settings or shared object of exactly that class."""
        try:
            found: T = self._by_type[cls]
        except KeyError:
            raise WorldError(f"this world has no {cls.__name__}; register it first") from None
        return found

    def find(self, handle: Handle | None) -> Entity | None:
        if isinstance(handle, Handle):
            return self._roster.find(handle)
        if handle is not None:
            raise WorldError(f"find takes a handle, not {handle!r}; `named` gives one for a name")
        return None

    def named(self, name: str) -> Handle | None:
        entity = self._roster.by_name.get(name)
        return None if entity is None else entity.handle

    def entities(self) -> Iterator[Entity]:
        """Every entity that can be found, in handle order."""
        return iter(list(self._roster.entities.values()))

    def phases(self, handle: Handle) -> Phase:
        """The buckets that the entity is in now. Changes asked for in this frame are not."""
        return Phase(self._roster.phase_bits[handle.serial] if self.find(handle) is not None else 0)

    def add(
        self,
        entity: Entity,
        phases: Phase = Phase.NONE,
        *,
        reason: str | None = "added",
        cause: int | None = None,
    ) -> Handle:
        """Take ownership. With `reason=None` the caller writes the story, if there is one."""
        self._require("add to", *_AT_ONCE, _Condition.IN_FRAME)
        bits = phase_bits(phases)
        handle = self._roster.admit(entity)
        self._change_flags(handle, on=bits)
        self._tell("entity.spawned", entity, reason, cause)
        return handle

    def remove(
        self, handle: Handle, *, reason: str | None = "requested", cause: int | None = None
    ) -> Answer:
        entity = self.find(handle)
        if entity is None:
            return Answer.STALE_HANDLE
        if entity._marked_for_removal:
            return Answer.MARKED_FOR_REMOVAL
        entity._marked_for_removal = True
        self._tell("entity.removed", entity, reason, cause)
        if self._condition in _AT_ONCE:
            self._retire_between_frames(entity)
        else:
            self._roster.mark(entity)
        return Answer.ACCEPTED

    def enable(self, handle: Handle, phases: Phase) -> Answer:
        return self._change_flags(handle, on=phase_bits(phases))

    def disable(self, handle: Handle, phases: Phase) -> Answer:
        return self._change_flags(handle, off=phase_bits(phases))

    def touch(self, handle: Handle, contact: Contact) -> None:
        """Note a contact, which `contacts` reports until post-physics has finished."""
        self._require("note a contact in", _Condition.IN_FRAME)
        if not self._scheduler.takes_contacts:
            raise WorldError("contacts are cleared after post-physics; note this one earlier")
        if self.find(handle) is not None:
            self._scheduler.contacts[handle.serial] = self.contacts(handle) | contact

    def contacts(self, handle: Handle) -> Contact:
        if self.find(handle) is None:
            return Contact.NONE
        return self._scheduler.contacts.get(handle.serial, Contact.NONE)

    def step(self, orders: Sequence[Order] = ()) -> None:
        """Run one frame: the commands, the six phases, then the safe point."""
        self._require("step", _Condition.BETWEEN_FRAMES)
        self._condition = _Condition.IN_FRAME
        self.clock.frame += 1
        try:
            self._scheduler.run_phases(self, orders)
            self._safe_point()
        except BaseException:
            self._condition = _Condition.FAILED
            raise
        self._condition = _Condition.BETWEEN_FRAMES

    def shutdown(self) -> None:
        """Release every entity, once. If a hook raises, the rest are still released."""
        if self._condition is _Condition.SHUT_DOWN:
            return
        self._require("shut down", _Condition.BETWEEN_FRAMES, _Condition.FAILED)
        self._condition = _Condition.SHUT_DOWN
        for entity in self.entities():
            self.remove(entity.handle, reason=None)
        errors = []
        while self._roster.marked or self._roster.retired:
            try:
                self._safe_point()
            except HookError as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()

    def __del__(self) -> None:
        self.shutdown()

    def digest(self) -> str:
        """A hex digest of the whole state."""
        return digest_of(*self.encode_state()).hexdigest()

    def frame_digests(self) -> dict[str, int]:
        """A cheap 64-bit digest for each subsystem, and one for the entities in buckets."""
        return dict(zip(self._state.digested(), self.frame_digest_row(), strict=True))

    def frame_digest_row(self) -> list[int]:
        """The values of `frame_digests` alone."""
        return self._state.frame_digests()

    def encode_state(self) -> tuple[dict[str, Any], list[Buffer]]:
        """The state as a JSON tree, and the array buffers that it refers to by number."""
        self._require("store", _Condition.BETWEEN_FRAMES)
        tree, buffers = self._state.encode()
        return {"seed": self.seed, **tree}, buffers

    def snapshot(self) -> bytes:
        return Capture(*self.encode_state(), self.tuning).snapshot()

    @classmethod
    def restore(
        cls,
        data: bytes,
        *,
        registry: Registry | None = None,
        shared: Iterable[object] = (),
        source: str = "snapshot",
    ) -> Self:
        tree, buffers = unpack(data, SNAPSHOT_KIND, SNAPSHOT_VERSION, source)
        world = cls.__new__(cls)
        try:
            world._build(tree["seed"], registry, tree["tuning"], shared)
            world._state.load(tree, buffers)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        except MISSHAPEN as error:
            raise InputError(f"{source}: its contents do not fit this code ({error!r})") from None
        world._start()
        return world

    def fork(self) -> Self:
        """An independent world in the same state. Handles do not carry over; names do."""
        return self.restore(self.snapshot(), registry=self.registry, shared=self._shared)

    def _require(self, action: str, *allowed: _Condition) -> None:
        if self._condition not in allowed:
            raise WorldError(f"cannot {action} a world that is {self._condition.value}")

    def _tell(self, event: str, entity: Entity, reason: str | None, cause: int | None) -> None:
        if reason is not None:
            self.journal.story(
                event, entity.name, reason, cause, kind=registered_name(type(entity))
            )

    def _change_flags(self, handle: Handle, on: int = 0, off: int = 0) -> Answer:
        entity = self.find(handle)
        if entity is None:
            return Answer.STALE_HANDLE
        if entity._marked_for_removal:
            return Answer.MARKED_FOR_REMOVAL
        self._roster.request_bits(handle.serial, on, off)
        if self._condition in _AT_ONCE:
            self._roster.land_flag_changes()
        return Answer.ACCEPTED

    def _safe_point(self) -> None:
        # The hooks run here may remove or add more, so both lists are drained, not iterated.
        roster = self._roster
        while roster.marked or roster.retired:
            if roster.marked:
                self._retire(roster.marked.pop(0))
            else:
                self._release(roster.retired.pop(0))
        roster.land_flag_changes()

    def _retire_between_frames(self, entity: Entity) -> None:
        before, self._condition = self._condition, _Condition.RETIRING
        try:
            self._retire(entity)
        finally:
            self._condition = before

    def _retire(self, entity: Entity) -> None:
        self._roster.retire(entity)
        try:
            entity.retire(self)
        except Exception as error:
            raise blame(self, "safe point", entity.name, error) from error

    def _release(self, entity: Entity) -> None:
        try:
            entity.release(self)
        except Exception as error:
            raise blame(self, "safe point", entity.name, error) from error
        finally:
            entity.handle = NO_HANDLE
