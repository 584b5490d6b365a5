"""A world's whole state as a codec tree, and the way back."""

import functools
from collections.abc import Mapping
from typing import Any

import attrs

from vw_runtime.core.clock import Clock
from vw_runtime.core.codec import Buffer, Decoder, Encoder, digest_of
from vw_runtime.core.entity import System
from vw_runtime.core.fingerprints import SystemDigests, quick_digests
from vw_runtime.core.journal import Journal
from vw_runtime.core.packing import pack
from vw_runtime.core.phases import HOOK_NAMES
from vw_runtime.core.registry import Registry
from vw_runtime.core.roster import Roster

_BIT_OF_HOOK = {hook: phase.value for phase, hook in HOOK_NAMES.items()}

SNAPSHOT_KIND = "world snapshot"
SNAPSHOT_VERSION = 1


@attrs.frozen
class Capture:
    """An encoded state. Its buffers are views of the world's arrays, unless it is `detached`."""

    tree: dict[str, Any]
    buffers: list[Buffer]
    tuning: Mapping[str, object]

    def detached(self) -> "Capture":
        """A copy that stays as it is while the world goes on."""
        return attrs.evolve(self, buffers=[bytes(buffer) for buffer in self.buffers])

    def digest(self) -> str:
        return digest_of(self.tree, self.buffers).hexdigest()

    def snapshot(self) -> bytes:
        tree = {**self.tree, "tuning": dict(self.tuning)}
        return pack(SNAPSHOT_KIND, SNAPSHOT_VERSION, tree, self.buffers)


@attrs.frozen
class State:
    """The parts of a world that change. Only meaningful between frames."""

    registry: Registry
    clock: Clock
    journal: Journal
    roster: Roster
    systems: dict[str, System]

    def encode(self) -> tuple[dict[str, Any], list[Buffer]]:
        roster, encoder = self.roster, Encoder(self.registry, self.roster.token)
        tree = {
            "frame": self.clock.frame,
            "story": [self.journal.last_id, self.journal.digest],
            "last_serial": roster.last_serial,
            "name_counts": dict(roster.name_counts),
            "entities": {e.name: encoder.encode(e, e.name) for e in roster.entities.values()},
            "buckets": {
                hook: [entity.handle.serial for entity in roster.buckets[bit]]
                for hook, bit in _BIT_OF_HOOK.items()
            },
            "retired": [encoder.encode(entity, entity.name) for entity in roster.retired],
            "systems": {name: encoder.encode(s, name) for name, s in self.systems.items()},
        }
        return tree, encoder.buffers

    def load(self, tree: Mapping[str, Any], buffers: list[Buffer]) -> None:
        """Fill a new world's parts. Systems that the tree lacks keep their fresh state."""
        roster, decoder = self.roster, Decoder(self.registry, self.roster.token, buffers)
        self.clock.frame = tree["frame"]
        self.journal.last_id, self.journal.digest = tree["story"]
        roster.last_serial = tree["last_serial"]
        roster.name_counts = dict(tree["name_counts"])
        for stored in tree["entities"].values():
            roster.enlist(decoder.decode(stored))
        for hook, serials in tree["buckets"].items():
            for serial in serials:
                roster.request_bits(serial, on=_BIT_OF_HOOK[hook])
        roster.land_flag_changes()
        roster.retired = decoder.decode(tree["retired"])
        for name, stored in tree["systems"].items():
            self.systems[name] = decoder.decode(stored)

    def digested(self) -> list[str]:
        """What `frame_digests` covers, in its order."""
        return ["story", "world", "entities", *self.systems]

    def frame_digests(self) -> list[int]:
        roster = self.roster
        counts = [self.clock.frame, roster.last_serial, len(roster.entities)]
        counts += map(len, roster.buckets.values())
        parts: list[object] = [counts, sorted(roster.watched.items())]
        try:
            return [self.journal.digest, *quick_digests(parts), *self._system_digests.now()]
        except TypeError:
            parts += [system.fingerprint() for system in self.systems.values()]
            return [self.journal.digest, *map(self._careful_digest, parts, self.digested()[1:])]

    @functools.cached_property
    def _system_digests(self) -> SystemDigests:
        return SystemDigests(self.systems.values())

    def _careful_digest(self, part: object, name: str) -> int:
        try:
            return quick_digests([part])[0]
        except TypeError:
            encoder = Encoder(self.registry, self.roster.token)
            return digest_of(encoder.encode(part, name), encoder.buffers).intdigest() >> 64
