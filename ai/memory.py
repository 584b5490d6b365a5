"""What people remember. Facts come from the story about them, so any tier keeps them."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from string import Formatter
from typing import ClassVar

import attrs

from vw_runtime import InputError, NameStem, Record, Settings, StoryEvent, System, World, setting
from vw_runtime.core.errors import unknown_name
from vw_runtime.motion.bodies import Bodies


@attrs.frozen
class MemorySettings(Settings):
    registered_as = "memory"

    facts: int = setting(16, "How many facts one person holds; the oldest makes way.", low=1)
    dormant: int = setting(1000, "How many residents keep their facts while they have no body.")


@attrs.frozen
class Memorable:
    """Whoever a record of `event` is about remembers a fact. `kind` may have `{reason}` and
    `{field}` gaps, and `where` lists the values that the reason or a field must have. With
    `whose`, it is the person named in that field who remembers."""

    category: ClassVar[str] = "memorable"

    event: str
    kind: str
    where: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict, kw_only=True, hash=False)
    whose: str | None = attrs.field(default=None, kw_only=True)

    @property
    def name(self) -> str:
        return f"{self.event}.{self.kind}"

    def check(self, declared: StoryEvent) -> None:
        known = ("reason", *declared.fields)
        gaps = [gap for _, gap, _, _ in Formatter().parse(self.kind) if gap is not None]
        for part in (*gaps, *self.where, *filter(None, [self.whose])):
            if part not in known:
                raise InputError(f"memorable {self.name}: {unknown_name('field', part, known)}")

    def kind_of(self, record: Record) -> str | None:
        if self.where and not record.fits(self.where):
            return None
        return self.kind.format_map({"reason": record.reason, **record.fields})


@attrs.frozen
class LongMemory:
    """People with this `NameStem` come back as themselves. They keep their facts while they have no
    body, if one is of a `lasting` kind, which may have wildcards."""

    category: ClassVar[str] = "long_memory"

    name: str
    lasting: tuple[str, ...]

    def keeps(self, person: str, kinds: Iterable[str]) -> bool:
        stem, _, number = person.rpartition("-")
        if stem != self.name or not number.isdecimal():
            return False
        return any(fnmatchcase(kind, pattern) for kind in kinds for pattern in self.lasting)


@attrs.frozen
class Fact:
    kind: str
    time: float
    record: int  # Of the story: the cause of whatever this fact leads to.


@attrs.define(eq=False)
class Memories(System):
    facts: dict[str, list[Fact]] = attrs.Factory(dict)  # By name, oldest first; one of each kind.
    news: dict[str, int] = attrs.Factory(dict)  # By name: their first record since `take_news`.
    dormant: dict[str, list[Fact]] = attrs.Factory(dict)  # Residents', the longest gone first.

    def attach(self, world: World) -> None:
        by_event: dict[str, list[Memorable]] = {"entity.removed": [], "entity.spawned": []}
        for memorable in world.registry.all(Memorable.category).values():
            memorable.check(world.registry.find(StoryEvent.category, memorable.event))
            by_event.setdefault(memorable.event, []).append(memorable)
        long_memories = list(world.registry.all(LongMemory.category).values())
        for each in long_memories:
            world.registry.find(NameStem.category, each.name)
        settings, people = world.get(MemorySettings), world.get(Bodies)
        world.journal.subscribe(partial(self._hear, by_event, long_memories, settings, people))

    def fingerprint(self) -> object:
        return len(self.facts)  # Each is in the story already.

    def take_news(self) -> dict[str, int]:
        news, self.news = self.news, {}
        return news

    def _hear(
        self,
        by_event: Mapping[str, Sequence[Memorable]],
        long_memories: Sequence[LongMemory],
        settings: MemorySettings,
        people: Bodies,
        record: Record,
    ) -> None:
        memorables, name = by_event.get(record.event), record.entity
        if memorables is None or record.id is None:
            return
        if record.event == "entity.removed" and name is not None:
            self._put_by(name, long_memories, settings.dormant)
        elif record.event == "entity.spawned" and name in self.dormant:
            self.facts[name] = self.dormant.pop(name)
        for memorable in memorables:
            name = record.fields.get(memorable.whose) if memorable.whose else record.entity
            if name in people.row_of and (kind := memorable.kind_of(record)) is not None:
                others = [fact for fact in self.facts.get(name, ()) if fact.kind != kind]
                self.facts[name] = [*others, Fact(kind, record.time, record.id)][-settings.facts :]
                self.news.setdefault(name, record.id)

    def _put_by(self, name: str, long_memories: Sequence[LongMemory], most: int) -> None:
        facts = self.facts.pop(name, [])
        self.news.pop(name, None)
        if facts and any(each.keeps(name, (f.kind for f in facts)) for each in long_memories):
            self.dormant[name] = facts
            if len(self.dormant) > most:
                del self.dormant[next(iter(self.dormant))]


def recall(world: World, name: str, kind: str) -> Fact | None:
    """The latest fact of a kind, such as "gunshot" or "fled", if that person still holds it."""
    return next((f for f in world.get(Memories).facts.get(name, ()) if f.kind == kind), None)


# Only what befell them in person is worth the room.
RESIDENTS_MEMORY = LongMemory("resident", lasting=("saw_crime", "hurt", "greeted_*"))

_ROUSINGS = ("sight", "hearing", "damage", "ally", "environment")
_INTRUDERS = ("suspect", "trespasser", "foe", "attack")
_NOT_WANTED = ("innocent", "no_longer_wanted")
MEMORABLES = (
    Memorable("event.perceived", "{stimulus}"),
    Memorable("task.started", "fled", where={"task": ("flee", "evacuate")}),
    Memorable("task.ended", "got_away", where={"task": ("flee",), "reason": ("completed",)}),
    Memorable("task.started", "stopped_short", where={"task": ("watch", "startle")}),
    Memorable("task.started", "looked_on", where={"task": ("look_on",)}),
    Memorable("seat.taken", "sat"),
    Memorable("purchase.made", "bought"),
    Memorable("keeper.opened", "opened"),
    Memorable("keeper.closed", "closed"),
    Memorable("keeper.stepped_out", "blackout", where={"reason": ("no_power",)}),
    Memorable("person.hurt", "hurt"),
    Memorable("person.fell", "fell", where={"reason": ("slipped",)}),
    Memorable("person.got_up", "came_round", where={"reason": ("woke",)}),
    Memorable("alert.changed", "{to}", where={"reason": _ROUSINGS}),
    Memorable("person.sighted", "intruder", where={"reason": _INTRUDERS}),
    Memorable("person.sighted", "body", where={"reason": ("body",)}),
    Memorable("combat.left", "subdued", where={"reason": ("target_down",)}),
    Memorable("reinforcements.called", "called_allies"),
    Memorable("investigation.ended", "gave_up", where={"reason": ("nothing_found", "timed_out")}),
    Memorable("crime.witnessed", "saw_crime"),
    Memorable("report.started", "went_to_report", where={"means": ("phone", "on_foot")}),
    Memorable("task.started", "stepped_in", where={"task": ("intervene",)}),
    Memorable("police.arrived", "reached_scene", where={"reason": ("at_the_place",)}),
    Memorable("pursuit.begun", "gave_chase"),
    Memorable("pursuit.ended", "lost_suspect", where={"reason": ("lost_sight",)}),
    Memorable("person.halted", "made_stop", whose="by"),
    Memorable("person.questioned", "let_go", where={"reason": _NOT_WANTED}, whose="by"),
    Memorable("person.arrested", "made_arrest", whose="by"),
    Memorable("greeting.given", "greeted_{greeting}"),
    Memorable("encounter.met", "met_for_{kind}"),
    Memorable("plea.answered", "was_helped"),
)
