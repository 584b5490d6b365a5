"""Gives near people their turns to speak. Only a line's id goes into the story."""

from functools import partial

import attrs
import numpy as np

from ai.barks.catalogue import Catalogue, Line, OwnLines, built_in
from ai.barks.rules import BarkRule, Speaker, choose
from ai.memory import MEMORABLES, Memories
from ai.mood import mood_of
from ai.perception.senses import senses_of
from vw_runtime import Settings, StoryEvent, System, World, compared, setting
from vw_runtime.city.model import City
from vw_runtime.core.codec import derived
from vw_runtime.core.draws import mix
from vw_runtime.core.jit import Floats
from vw_runtime.core.records import Link
from vw_runtime.entities.backdrop import backdrop_of
from vw_runtime.entities.people import Activity
from vw_runtime.fields.kinds import FieldKind
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import NEAR, PED, SCRIPT, Bodies

_ZONES = ("square", "park", "pub", "shop", "station", "stadium", "worship", "school")
_SILENT = (Activity.UNCONSCIOUS, Activity.DEAD)
BARK_EVENTS = (
    StoryEvent(
        "bark.spoken",
        "Someone said a line of the catalogue.",
        ("concept", "line", "mood"),
        reasons=("news", "small_talk"),
        says="{entity} said {line}",
        follows=tuple(Link(each.event, each.where, anyone=bool(each.whose)) for each in MEMORABLES),
    ),
    StoryEvent(
        "bark.withheld",
        "Someone had news, or a turn to speak, and said nothing.",
        ("concept",),
        reasons=("not_near", "no_rule", "just_spoke", "just_said", "no_line"),
        trace_only=True,
        says="{entity} said nothing",
        instead_of=("bark.spoken",),
    ),
)


@attrs.frozen
class BarkSettings(Settings):
    registered_as = "barks"

    on: bool = setting(True, "Whether people speak.")
    cycle_s: float = setting(0.3, "How often people get a turn to speak.", low=0.01)
    small_talk_every_s: float = setting(
        150.0, "How often each near person makes small talk.", low=1
    )
    recent_s: float = setting(20.0, "How long a fact colours what is said.")
    news_s: float = setting(1.5, "How long news waits for a mood that has a line for it.")
    speaker_gap_s: float = setting(2.0, "The least time between one person's lines.")
    concept_gap_s: float = setting(1.5, "The same between lines on one concept, near one player.")
    zone_m: float = setting(15.0, "How near a place must be to count as the speaker's zone.")


@attrs.frozen
class Said:
    speaker: str
    concept: str
    line: str
    time: float
    player: int


@attrs.define(eq=False)
class Barks(System):
    said: list[Said] = attrs.Factory(list)  # Lately, oldest first.
    waiting: dict[str, int] = attrs.Factory(dict)  # By name: the first record of unspoken news.
    _every: int = derived(int)  # Frames in a cycle.

    def attach(self, world: World) -> None:
        self._every = world.clock.frames_in(world.get(BarkSettings).cycle_s)
        for rule in world.tuning.all(BarkRule).values():
            if rule.field is not None:
                world.registry.find(FieldKind.category, rule.field)

    def fingerprint(self) -> object:
        return len(self.said)  # Each is in the story already.

    def post_physics(self, world: World) -> None:
        if world.clock.frame % self._every:
            return
        settings, cycle = world.get(BarkSettings), world.frame // self._every
        news, bodies = world.get(Memories).take_news() | self.waiting, world.get(Bodies)
        self.waiting = {}
        if not settings.on:
            return
        self.said = [said for said in self.said if world.time - said.time < settings.recent_s]
        for name, first in news.items():
            row = bodies.row_of.get(name)
            if row is not None and (
                bodies.cells.tier[row] == NEAR or bodies.cells.owner[row] == SCRIPT
            ):
                self._take_turn(world, row, cycle, first)
            elif name == world.journal.watched:
                world.journal.trace("bark.withheld", name, "not_near", first, key="lod.near_*")
        turns = max(round(settings.small_talk_every_s / settings.cycle_s), 1)
        near = np.flatnonzero(bodies.rows["tier"] == NEAR)
        for row in near[bodies.rows["key"][near] % turns == cycle % turns].tolist():
            if bodies.cells.owner[row] != SCRIPT:
                self._take_turn(world, row, cycle, None)

    def _take_turn(self, world: World, row: int, cycle: int, first_news: int | None) -> None:
        cells, name = world.get(Bodies).cells, world.get(Bodies).names[row]
        if cells.kind[row] != PED or cells.riding[row] or cells.activity[row] in _SILENT:
            return
        speaker = _speaker(world, row, first_news)
        rules = world.tuning.all(BarkRule).values()
        rule = choose(rules, speaker, lambda each: world.draws.unit(f"bark {each}", name, cycle))
        if rule is None:
            latest = max((fact.record for fact in speaker.news.values()), default=None)
            world.journal.trace("bark.withheld", name, "no_rule", latest, key="bark.*.chance")
            return
        prompt, player = rule.prompt(speaker), cells.control_point[row]
        cause = prompt.record if prompt else None
        if self._is_too_soon(world, name, rule, player, cause):
            return
        line = self._line(world, row, rule.name, speaker.mood, cycle)
        if line is None:
            # A sight is news at once, but changes the mood only after the reaction delay.
            if prompt and world.time - prompt.time < world.get(BarkSettings).news_s:
                self.waiting[name] = prompt.record
            world.journal.trace("bark.withheld", name, "no_line", cause, concept=rule.name)
            return
        self.said.append(Said(name, rule.name, line.id, world.time, player))
        fields = {"concept": rule.name, "line": line.id, "mood": speaker.mood}
        world.journal.story(
            "bark.spoken", name, "news" if prompt else "small_talk", cause, **fields
        )

    def _line(self, world: World, row: int, concept: str, mood: str, cycle: int) -> Line | None:
        cells, backdrop = world.get(Bodies).cells, backdrop_of(world)
        seed = abs(mix(mix(world.draws.stream("bark"), cells.key[row]), cycle))
        zone = _zone_at(world, cells.x[row], cells.y[row])
        select = partial(
            catalogue_of(world).select, concept, backdrop.era or "", backdrop.name, mood, zone
        )
        last = next((said.line for said in reversed(self.said) if said.concept == concept), None)
        line = select(seed)
        return select(seed + 1) if line is not None and line.id == last else line

    def _is_too_soon(
        self, world: World, name: str, rule: BarkRule, player: int, cause: int | None
    ) -> bool:
        settings, concept = world.get(BarkSettings), rule.name
        for said in self.said:
            ago_s, is_same = world.time - said.time, said.concept == concept
            cuts_in = rule.urgent and not is_same
            if said.speaker == name and ago_s < settings.speaker_gap_s and not cuts_in:
                reason, gap = "just_spoke", (settings.speaker_gap_s, "barks.speaker_gap_s")
            elif is_same and said.player == player and ago_s < settings.concept_gap_s:
                reason, gap = "just_said", (settings.concept_gap_s, "barks.concept_gap_s")
            else:
                continue
            numbers = compared(ago_s, *gap)
            world.journal.trace("bark.withheld", name, reason, cause, concept=concept, **numbers)
            return True
        return False


def catalogue_of(world: World) -> Catalogue:
    return world.get(OwnLines).catalogue or built_in()


def _speaker(world: World, row: int, first_news: int | None) -> Speaker:
    bodies, since = world.get(Bodies), world.time - world.get(BarkSettings).recent_s
    facts, at = world.get(Memories).facts.get(bodies.names[row], ()), bodies.position(row)
    return Speaker(
        mood=mood_of(world, row).name.lower(),
        activity=Activity(bodies.cells.activity[row]).name.lower(),
        news={f.kind: f for f in facts if first_news is not None and f.record >= first_news},
        recent={fact.kind: fact for fact in facts if fact.time >= since},
        field=lambda field: world.get(Fields).at(world, field, at.x, at.y),
        armed=senses_of(world, row).armed,
    )


def _zones(city: City) -> tuple[Floats, Floats, list[str]]:
    places = [place for place in city.places if place.kind in _ZONES]
    return (
        np.array([p.x for p in places]),
        np.array([p.y for p in places]),
        [p.kind for p in places],
    )


def _zone_at(world: World, x: float, y: float) -> str:
    xs, ys, kinds = world.get(City).derived(_zones)
    if not kinds:
        return ""
    squares, reach_m = (xs - x) * (xs - x) + (ys - y) * (ys - y), world.get(BarkSettings).zone_m
    nearest = int(squares.argmin())
    return kinds[nearest] if squares[nearest] <= reach_m * reach_m else ""
