"""What a caller hands to a simulation: checked at once, and kept until the next frame."""

from collections.abc import Mapping
from typing import Any

import attrs

from vw.slices.document import cast_of, plain, to_document
from vw.slices.model import Call, Slice
from vw.slices.names import Names
from vw.slices.source import Source
from vw.slices.values import Reader
from vw_runtime import Command, Order, World
from vw_runtime.city.model import City
from vw_runtime.core.registry import registered_name
from vw_runtime.core.vocabulary import name_stems
from vw_runtime.entities import places


class Inbox:
    """`progress` is what an earlier inbox's `progress()` gave."""

    def __init__(self, scene: Slice, world: World, progress: Mapping[str, Any] | None) -> None:
        self.cast = set(cast_of(to_document(scene)))  # It grows as commands add people.
        self.names = Names(
            self.cast,
            world.get(City),
            lambda name: places.is_known(world, name) or world.named(name) is not None,
            name_stems(world.registry),
        )
        self._reader = Reader(world.registry, self.names)
        self._pending: list[Call] = []
        if progress is not None:
            self.cast.update(progress["cast"])
            self._pending = [self._reader.call(name, given) for name, given in progress["pending"]]

    def progress(self) -> dict[str, Any]:
        pending = [plain(attrs.astuple(call, recurse=False)) for call in self._pending]
        return {"cast": sorted(self.cast), "pending": pending}

    def read(self, method: str, value: object, hint: Any, *keys: str) -> Any:
        """An argument of `method`, checked as a slice's values are."""
        with Source(method).explaining():
            return self._reader.read(value, hint, *keys)

    def checked(self, command: str | Command, arguments: Mapping[str, Any]) -> Call:
        if isinstance(command, Command):
            arguments = {**plain(command), **arguments}
            command = registered_name(type(command))
        with Source(f"do({command!r})").explaining():
            return self._reader.call(command, arguments)

    def put(self, call: Call) -> None:
        self.cast.update(cast_of({"cue": call.arguments, "player": None}))
        self._pending.append(call)

    def take(self) -> list[Order]:
        calls, self._pending = self._pending, []
        return [Order(call.build(self._reader.registry)) for call in calls]
