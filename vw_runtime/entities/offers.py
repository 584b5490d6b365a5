"""Finds free slots at smart objects. `Reservations` says who holds each."""

from collections.abc import Callable, Iterator
from itertools import islice

import attrs
import numpy as np

from vw_runtime.city.model import FURNITURE_KINDS, City
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.entities.props import Props, PropSettings
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.smart_objects import (
    BENCH,
    Grid,
    MapObjects,
    ObjectKind,
    SmartObject,
    bench_at,
    cells_near,
    is_handy,
    lay_out,
)
from vw_runtime.entities.underfoot import UnderfootSettings
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground

_MOVED_M = 0.1
_ELBOW_M = 0.38  # Each way: less than the least gap between the slots of one object.
_MOST_TRIED = 4
_LAYOUTS_KEPT = 4096


@attrs.frozen
class Offer:
    """One slot of one object. Finding it reserves nothing."""

    object: SmartObject
    number: int
    at: Position

    @property
    def slot(self) -> str:
        return f"{self.object.name}/{self.number}"


@attrs.define(eq=False)
class Offers(System):
    added: dict[str, SmartObject] = attrs.Factory(dict)
    reserved_at: dict[str, Position] = attrs.Factory(dict)  # By slot; some have since been freed.

    _grids: dict[str, Grid] = derived(dict)  # By kind.
    _slots: dict[SmartObject, list[Offer]] = derived(dict)
    _ground_version: int = derived(int)

    def attach(self, world: World) -> None:
        city, spacing_m = world.get(City), world.get(PropSettings).spacing_m
        self._grids = {
            name: city.derived(MapObjects(name, kind.places, spacing_m))
            for name, kind in world.tuning.all(ObjectKind).items()
        }

    def fingerprint(self) -> object:
        return len(self.added)  # Who holds what is in `Reservations`.

    def nearest(
        self,
        world: World,
        offer: str,
        at: Position,
        within_m: float,
        suits: Callable[[SmartObject], bool] | None = None,
    ) -> Offer | None:
        """A free slot at the nearest object that offers this, such as `"sit"`, and is not
        across a road or behind a building."""
        kinds = world.tuning.all(ObjectKind).values()
        offering = [kind.name for kind in kinds if offer in kind.offers]
        if not offering:
            raise InputError(unknown_name("offer", offer, [o for k in kinds for o in k.offers]))
        near = [
            (length(each.at.x - at.x, each.at.y - at.y), each.name, each)
            for kind in offering
            for each in self.around(world, kind, at.x, at.y, within_m)
            if each.at.level == at.level
        ]
        suitable = filter(suits, (each for _, _, each in sorted(near, key=lambda f: f[:2])))
        free = filter(None, (self.free_slot(world, each, at) for each in suitable))
        mesh = world.get(Ground).mesh
        return next((o for o in islice(free, _MOST_TRIED) if is_handy(mesh, at, o.at)), None)

    def around(
        self, world: World, kind: str, x: float, y: float, within_m: float
    ) -> Iterator[SmartObject]:
        grid = self._grids[kind]
        mapped = (each for cell in cells_near(x, y, within_m) for each in grid.get(cell, ()))
        added = (each for each in self.added.values() if each.kind == kind)
        for each in (*mapped, *added, *(_added_benches(world) if kind == BENCH else ())):
            if length(each.at.x - x, each.at.y - y) <= within_m:
                yield each

    def free_slot(self, world: World, thing: SmartObject, near: Position) -> Offer | None:
        """The nearest that is free; or in a queue, the one behind whoever is last."""
        if not self.is_usable(world, thing):
            return None
        slots, held = self.slots(world, thing), world.get(Reservations).holders
        if "queue" in world.tuning.all(ObjectKind)[thing.kind].offers:
            last = max((each.number for each in slots if each.slot in held), default=-1)
            slots = [each for each in slots if each.number == last + 1]
        free = (o for o in slots if self.is_free(world, o) and _is_bearable(world, o.at))
        return min(free, key=lambda o: length(o.at.x - near.x, o.at.y - near.y), default=None)

    def is_free(self, world: World, offer: Offer) -> bool:
        """Neighbouring objects' slots may overlap, and then only one can be used."""
        held, at = world.get(Reservations).holders, offer.at
        return offer.slot not in held and not any(
            abs(other.x - at.x) < _ELBOW_M > abs(other.y - at.y) and slot in held
            for slot, other in self.reserved_at.items()
        )

    def first_if_unused(self, world: World, thing: SmartObject) -> Offer | None:
        slots, held = self.slots(world, thing), world.get(Reservations).holders
        unused = slots and not any(each.slot in held for each in slots)
        return slots[0] if unused and self.is_usable(world, thing) else None

    def slots(self, world: World, thing: SmartObject) -> list[Offer]:
        ground = world.get(Ground)
        if self._ground_version != ground.version or len(self._slots) > _LAYOUTS_KEPT:
            self._ground_version, self._slots = ground.version, {}
        if thing not in self._slots:
            laid = lay_out(ground.mesh, thing, world.tuning.all(ObjectKind)[thing.kind])
            self._slots[thing] = [Offer(thing, number, at) for number, at in laid.items()]
        return self._slots[thing]

    def is_usable(self, world: World, thing: SmartObject) -> bool:
        """A prop is, whether real, dummy or asleep, until it is broken, moved or removed."""
        if not thing.is_prop:
            return True
        props = world.get(Props)
        site, condition = props.site_named(thing.name), props.condition(thing.name)
        if site is None or condition.damage >= 1.0 or condition.carrier is not None:
            return False
        now = props.position(site)
        return length(now.x - thing.at.x, now.y - thing.at.y) < _MOVED_M

    def reserve(self, world: World, offer: Offer, name: str) -> bool:
        reservations = world.get(Reservations)
        if offer.slot in reservations.holders or not self.is_free(world, offer):
            return reservations.holders.get(offer.slot) == name
        kept = {s: at for s, at in self.reserved_at.items() if s in reservations.holders}
        self.reserved_at = kept | {offer.slot: offer.at}
        return reservations.reserve(offer.slot, name)

    def release(self, world: World, offer: Offer, name: str) -> None:
        world.get(Reservations).release(offer.slot, name)


def _is_bearable(world: World, at: Position) -> bool:
    fields = world.get(Fields)
    is_wet = fields.at(world, "water_depth", at.x, at.y) > world.get(UnderfootSettings).puddle_m
    return at.level != 0 or not (is_wet or fields.at(world, "heat", at.x, at.y))


def _added_benches(world: World) -> Iterator[SmartObject]:
    props = world.get(Props)
    for index in np.flatnonzero(props.added["archetype"] == FURNITURE_KINDS.index(BENCH)).tolist():
        yield bench_at(props.names[len(props.sites.names) + index], props.added[index].item())
