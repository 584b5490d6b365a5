"""Observers: the door from what is true to what a faction believes."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from ai.knowledge.channels import Messages, send
from ai.knowledge.factions import POLICE, Factions
from ai.knowledge.observing.evidence import find_evidence
from ai.knowledge.observing.likeness import Likenesses
from ai.knowledge.observing.looking import Briefing, look_round, lose
from ai.knowledge.observing.reporting import worth_reporting
from ai.knowledge.observing.sightings import Observer, ObserverSettings, Sighting
from ai.knowledge.observing.view import is_passing_by
from ai.perception.senses import rows_of
from vw_runtime import System, World
from vw_runtime.core.codec import derived
from vw_runtime.core.draws import key_of
from vw_runtime.core.jit import Ints
from vw_runtime.entities.harm import Harm
from vw_runtime.entities.identity import Archetype
from vw_runtime.motion.bodies import Bodies

_RADIO = "radio"


@attrs.define(eq=False)
class Observers(System):
    """It runs before `Messages`, so that no report revives an entry that has been dropped."""

    posts: dict[str, Observer] = attrs.Factory(dict)  # By name.
    ruled_out: list[tuple[int, int]] = attrs.Factory(list)  # An entry's id, and who it is not.
    updates: dict[int, int] = attrs.Factory(dict)  # By a message in flight: its entry's id.
    filed: dict[str, list[str]] = attrs.Factory(dict)  # By faction: the keys of its evidence.
    halted: dict[int, int] = attrs.Factory(dict)  # `contact`'s. By person: until which frame.
    is_alert: bool = False  # Whether there was anything to look for, when that was last asked.
    last_rows: dict[int, int] = derived(dict)  # `contact`'s guesses at where people are.
    _likenesses: dict[str, Likenesses] = derived(dict)  # By faction.
    _police: Ints = derived()  # The keys of their archetypes.
    _rota: dict[int, list[str]] | None = derived()  # Names, by the frames at which they may look.

    def attach(self, world: World) -> None:
        self._likenesses, self._rota = {}, None
        sorts = world.tuning.all(Archetype).values()
        self._police = np.array([key_of(s.name) for s in sorts if s.group == POLICE], np.int64)

    def fingerprint(self) -> object:
        return len(self.posts)  # Each sighting and report is in the story.

    def watch(
        self, world: World, name: str, faction: str = POLICE, channel: str = _RADIO
    ) -> Observer:
        """Make someone an observer. One who is already keeps what they have in sight."""
        bodies, observer = world.get(Bodies), self.posts.get(name)
        person = bodies.cells.id[bodies.row_of[name]]
        if observer is None or (observer.id, observer.faction) != (person, faction):
            observer = self.posts[name] = Observer(person, faction, channel)
            self._rota = None
        observer.channel, observer.on = channel, True
        return observer

    def unwatch(self, name: str) -> None:
        """Even a police officer stays off watch, until `watch`."""
        if (observer := self.posts.get(name)) is not None:
            observer.on, observer.tracks = False, {}

    def sightings(self, name: str) -> list[Sighting]:
        """Whom an observer had in sight at their last look, the best fit first."""
        observer = self.posts.get(name)
        return [] if observer is None else [each.sighting for each in observer.tracks.values()]

    def rule_out(self, world: World, sighting: Sighting) -> None:
        """An observer has learnt that someone is not the person whose entry they fit."""
        if sighting.entry_id is None:
            return
        self.ruled_out.append((sighting.entry_id, sighting.person))
        for each, observer in self.posts.items():
            track = observer.tracks.get(sighting.person)
            if track is not None and track.sighting.entry_id == sighting.entry_id:
                lose(world, each, observer.tracks.pop(sighting.person), "ruled_out")

    def control(self, world: World) -> None:
        if not (self.posts or world.get(Factions).beliefs or world.get(Harm).down):
            return
        if self.updates:
            self._withdraw_stale_reports(world)
        settings = world.get(ObserverSettings)
        every = world.clock.frames_in(settings.look_every_s)
        seldom = world.clock.frames_in(settings.ambient_look_every_s)
        if world.frame % every == 0:
            self._call_the_roll(world)
        if not self.is_alert:
            return
        bodies, briefings = world.get(Bodies), dict[str, Briefing]()
        frame, row_of = world.frame, bodies.row_of
        for name in self._whose_turn(frame, math.gcd(every, seldom)):
            observer, row = self.posts[name], row_of.get(name)
            if row is None or frame < observer.may_look_from or not observer.on:
                continue
            if (frame + bodies.cells.key[row]) % (seldom if is_passing_by(world, row) else every):
                continue
            if observer.faction not in briefings:
                briefings[observer.faction] = self._briefing(world, observer.faction)
            self._take_turn(world, row, observer, briefings[observer.faction])

    def _whose_turn(self, frame: int, period: int) -> Sequence[str]:
        if self._rota is None:
            self._rota = {}
            for name in self.posts:
                self._rota.setdefault(-key_of(name) % period, []).append(name)
        return self._rota.get(frame % period, ())

    def _call_the_roll(self, world: World) -> None:
        bodies, factions, down = world.get(Bodies), world.get(Factions), world.get(Harm).down
        for name, observer in list(self.posts.items()):
            if name not in bodies.row_of or bodies.cells.id[bodies.row_of[name]] != observer.id:
                del self.posts[name]
                self._rota = None
        held = ((factions.entry(entry_id), person) for entry_id, person in self.ruled_out)
        self.ruled_out = [(entry.id, person) for entry, person in held if entry is not None]
        self.filed = self.filed if down else {}
        if POLICE in factions.beliefs or down:
            for row in rows_of(world, self._police):
                if bodies.names[row] not in self.posts:
                    self.watch(world, bodies.names[row])
        busy = any(each.subject or each.tracks for each in self.posts.values())
        self.is_alert = bool(factions.beliefs or down or busy)

    def _briefing(self, world: World, faction: str) -> Briefing:
        entries = [each for each in world.get(Factions).entries(faction) if each.description]
        sought = {each.id: each.description for each in entries}
        if faction not in self._likenesses:
            self._likenesses[faction] = Likenesses(sought)
        self._likenesses[faction].seek(sought)
        row_of, posts = world.get(Bodies).row_of, self.posts.items()
        own = {row_of[name] for name, each in posts if each.faction == faction and name in row_of}
        return Briefing(entries, self.ruled_out, own, self._likenesses[faction])

    def _take_turn(self, world: World, row: int, observer: Observer, briefing: Briefing) -> None:
        name = world.get(Bodies).names[row]
        if world.get(Bodies).cells.condition[row]:
            for track in observer.tracks.values():
                lose(world, name, track, "is_down")
            observer.tracks = {}
            return
        if briefing.entries or observer.subject or observer.tracks:
            look_round(world, row, observer, briefing)
            if not _is_intent(observer, settings := world.get(ObserverSettings)):
                pause = world.clock.frames_in(settings.idle_look_every_s)
                observer.may_look_from = world.frame + pause
        if observer.tracks and observer.reports and world.frame >= observer.may_report_from:
            self._report(world, name, observer)
        if observer.finds_evidence and world.get(Harm).down:
            self._gather_evidence(world, row, observer)

    def _report(self, world: World, name: str, observer: Observer) -> None:
        pause = world.clock.frames_in(world.get(ObserverSettings).report_every_s)
        for sighting, tip, entry_id in list(worth_reporting(world, name, observer)):
            observer.may_report_from = world.frame + pause
            message = send(world, name, observer.faction, observer.channel, tip, sighting.record)
            if entry_id is not None:
                self.updates[message.record] = entry_id

    def _gather_evidence(self, world: World, row: int, observer: Observer) -> None:
        name = world.get(Bodies).names[row]
        for tip, told in find_evidence(world, row, observer):
            filed = self.filed.setdefault(observer.faction, [])
            if observer.files_evidence and tip.about and tip.about not in filed:
                filed.append(tip.about)
                send(world, name, observer.faction, observer.channel, tip, told)

    def _withdraw_stale_reports(self, world: World) -> None:
        messages, factions = world.get(Messages), world.get(Factions)
        for record, entry_id in list(self.updates.items()):
            message = messages.in_flight.get(record)
            if message is None:
                del self.updates[record]
            elif world.frame >= message.due_frame and factions.entry(entry_id) is None:
                messages.cancel(world, message, "withdrawn", record)


def _is_intent(observer: Observer, settings: ObserverSettings) -> bool:
    """A coat of the right colour, far off in a crowd, does not hold anyone's eye."""
    return any(
        observer.subject or track.changed or track.sighting.quality >= settings.reports_from
        for track in observer.tracks.values()
    )
