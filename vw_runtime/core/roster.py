"""Who is in the world, under what name and in which buckets, and the changes that are waiting.

The roster calls no hooks. The world decides when its changes land.
"""

import operator

from sortedcontainers import SortedKeyList

from vw_runtime.core.entity import Entity
from vw_runtime.core.errors import WorldError
from vw_runtime.core.handles import NO_HANDLE, Handle
from vw_runtime.core.phases import Phase
from vw_runtime.core.registry import registered_name

Bucket = SortedKeyList[Entity, int]


class Gap(Entity):
    """Takes a marked entity's place in a line, so that the hook loops need no test for marks."""

    def __init__(self) -> None:
        self._marked_for_removal = True
        self.passed = 0

    def _pass(self, world: object) -> None:
        self.passed += 1

    control = pre_physics = post_physics = pre_render = post_pre_render = _pass


class Roster:
    def __init__(self) -> None:
        self.token = object()
        self.last_serial = 0
        self.name_counts: dict[str, int] = {}
        self.entities: dict[int, Entity] = {}  # By serial, and so in handle order.
        self.by_name: dict[str, Entity] = {}
        self.phase_bits: dict[int, int] = {}
        self.buckets: dict[int, Bucket] = {
            phase.value: SortedKeyList(key=operator.attrgetter("handle.serial")) for phase in Phase
        }
        self.lines: dict[int, list[Entity]] = {}  # Each bucket as a list, until it changes.
        self.watched: dict[int, Entity] = {}  # Those in a bucket whom each frame digests.
        self.gap = Gap()
        self.wanted_bits: dict[int, int] = {}
        self.marked: list[Entity] = []
        self.retired: list[Entity] = []

    def find(self, handle: Handle) -> Entity | None:
        return self.entities.get(handle.serial) if handle.token is self.token else None

    def admit(self, entity: Entity) -> Handle:
        """Issue a handle and a name. The entity is in no bucket yet."""
        if not isinstance(entity, Entity) or not hasattr(entity, "handle"):
            raise WorldError(f"a world holds Entity subclasses made with attrs, not {entity!r}")
        if entity.handle != NO_HANDLE:
            raise WorldError(f"{entity.name!r} belongs to a world until it has been released")
        if entity.name in self.by_name:
            raise WorldError(f"the name {entity.name!r} is taken; names are unique in a world")
        entity.name = entity.name or self._fresh_name(registered_name(type(entity)))
        self.last_serial += 1
        entity.handle = Handle(self.last_serial, self.token)
        entity._marked_for_removal = False
        self.enlist(entity)
        return entity.handle

    def enlist(self, entity: Entity) -> None:
        self.entities[entity.handle.serial] = self.by_name[entity.name] = entity
        self.phase_bits[entity.handle.serial] = 0

    def _fresh_name(self, stem: str) -> str:
        while True:
            self.name_counts[stem] = self.name_counts.get(stem, 0) + 1
            if (name := f"{stem}-{self.name_counts[stem]}") not in self.by_name:
                return name

    def request_bits(self, serial: int, on: int = 0, off: int = 0) -> None:
        self.wanted_bits[serial] = self.wanted_bits.get(serial, self.phase_bits[serial]) & ~off | on

    def land_flag_changes(self) -> None:
        for serial, bits in self.wanted_bits.items():
            self.place(self.entities[serial], bits)
        self.wanted_bits.clear()

    def place(self, entity: Entity, bits: int) -> None:
        changed = self.phase_bits[entity.handle.serial] ^ bits
        self.phase_bits[entity.handle.serial] = bits
        if changed:
            if bits and entity.digested_each_frame:
                self.watched[entity.handle.serial] = entity
            else:
                self.watched.pop(entity.handle.serial, None)
            for bit, bucket in self.buckets.items():
                if changed & bit:
                    self.lines.pop(bit, None)
                    if bits & bit:
                        bucket.add(entity)
                    else:
                        del bucket[_position(bucket, entity)]

    def line_up(self) -> None:
        for bit, bucket in self.buckets.items():
            if bit not in self.lines:
                self.lines[bit] = list(bucket)

    def mark(self, entity: Entity) -> None:
        self.marked.append(entity)
        for bit, line in self.lines.items():
            if bit & self.phase_bits[entity.handle.serial]:
                line[_position(self.buckets[bit], entity)] = self.gap

    def retire(self, entity: Entity) -> None:
        serial = entity.handle.serial
        self.place(entity, 0)
        self.wanted_bits.pop(serial, None)
        del self.entities[serial], self.phase_bits[serial], self.by_name[entity.name]
        self.retired.append(entity)


def _position(bucket: Bucket, entity: Entity) -> int:
    # By key, because `index` would compare entities, and attrs makes fresh ones equal.
    return bucket.bisect_key_left(entity.handle.serial)
