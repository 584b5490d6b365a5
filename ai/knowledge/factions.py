"""What each faction believes, and how alert it is. It knows only what it has been told."""

import math
from typing import ClassVar

import attrs

from ai.knowledge.description import Description, Match, match
from ai.places import place_fields
from vw_runtime import Settings, System, World, compared, setting
from vw_runtime.core.maths import clamp, exp, log
from vw_runtime.navigation.answers import Position

_FADE_EVERY_S = 1.0


@attrs.frozen
class KnowledgeSettings(Settings):
    registered_as = "knowledge"

    fits_above: float = setting(0.5, "Someone fits a description at a match above this.", high=1)
    half_life_s: float = setting(180.0, "An entry's confidence halves in this time.", low=0.1)
    dropped_below: float = setting(0.05, "The confidence below which an entry goes.", high=1)
    alert_per_report: float = setting(0.15, "What each tip adds to a faction's alert.", high=1)
    alert_decay: float = setting(0.01, "What a faction's alert loses each second.", high=1)
    alert_step: float = setting(
        0.25, "A decaying alert is announced at each multiple of this.", low=0.01, high=1
    )


@attrs.frozen
class Faction:
    """People who share what they know."""

    category: ClassVar[str] = "faction"

    name: str


POLICE, TOWNSFOLK = "police", "townsfolk"
FACTIONS = (Faction(POLICE), Faction("guards"), Faction("gang"), Faction(TOWNSFOLK))


@attrs.frozen
class Tip:
    """One thing that someone has to tell."""

    subject: str | None  # Their name, if the teller knows it.
    description: Description
    at: Position
    confidence: float
    about: str | None = None  # An opaque key, such as a crime's. Tips that share one merge.
    kind: str = attrs.field(default="sighting", kw_only=True)  # For recipients to tell theirs by.
    seen_frame: int | None = attrs.field(default=None, kw_only=True)  # By default, when it is sent.


@attrs.frozen
class Entry:
    """A belief about one person or matter. It is replaced as it changes, so hold its `id`."""

    id: int
    subject: str | None
    description: Description
    at: Position
    confidence: float
    source: str  # Who gave the place.
    frame: int  # When they were there, which is earlier than when word came.
    record: int  # The arrival of that word.
    about: str | None = None
    also_about: tuple[str, ...] = ()  # Keys of later tips that were merged in.
    absorbed: tuple[int, ...] = ()  # Ids of entries that proved to be of the same person.

    def is_about(self, key: str | None) -> bool:
        return key is not None and (key == self.about or key in self.also_about)


@attrs.frozen
class Fit:
    entry: Entry
    match: Match


@attrs.define(eq=False)
class Factions(System):
    beliefs: dict[str, dict[int, Entry]] = attrs.Factory(dict)  # By faction, then id; oldest first.
    alerts: dict[str, float] = attrs.Factory(dict)  # Those above 0.
    alerted_by: dict[str, int] = attrs.Factory(dict)  # The record of each one's last change.
    last_id: int = 0

    def fingerprint(self) -> object:
        return self.last_id, len(self.beliefs), len(self.alerts)  # The rest is in the story.

    def entries(self, faction: str) -> list[Entry]:
        """Strongest first."""
        held = self.beliefs.get(faction, {}).values()
        return sorted(held, key=lambda entry: (-entry.confidence, entry.id))

    def entry(self, entry_id: int) -> Entry | None:
        """As it stands now, even if it was merged into another. None once it has been dropped."""
        for held in self.beliefs.values():
            for entry in held.values():
                if entry.id == entry_id or entry_id in entry.absorbed:
                    return entry
        return None

    def best_fit(self, faction: str, description: Description, minimum: float) -> Fit | None:
        """The entry that matches best, if above `minimum`. Ties go to more shared keys, and then
        to the stronger entry."""
        return _best_fit(self.entries(faction), description, minimum)

    def alert(self, faction: str) -> float:
        return self.alerts.get(faction, 0.0)

    def learn(
        self, world: World, faction: str, tip: Tip, source: str, cause: int | None, channel: str
    ) -> tuple[Entry, int]:
        """File a tip that has arrived. Returns the entry, and the record of the arrival."""
        settings = world.get(KnowledgeSettings)
        reason, same = self._same_as(faction, tip, settings.fits_above)
        if not same:
            self.last_id += 1
        entry_id = same[0].id if same else self.last_id
        told = world.journal.story(
            "tip.arrived",
            source,
            reason,
            cause,
            faction=faction,
            channel=channel,
            entry=entry_id,
            **fields_of(tip),
        )
        frame = world.frame if tip.seen_frame is None else tip.seen_frame
        said = (tip.subject, tip.description, tip.at, tip.confidence)
        news = Entry(entry_id, *said, source, frame, told, tip.about)
        held = self.beliefs.setdefault(faction, {})
        for other in same[1:]:
            del held[other.id]
        entry = held[entry_id] = _merged([*same, news])
        raised = self.alert(faction) + settings.alert_per_report
        self.set_alert(world, faction, raised, told, "tip")
        return entry, told

    def join(self, faction: str, one: Entry, other: Entry) -> Entry:
        """Take two entries that are held to be of one person. The older id lives on."""
        if one.id == other.id:
            return one
        older, newer = sorted((one, other), key=lambda entry: entry.id)
        held = self.beliefs[faction]
        del held[newer.id]
        held[older.id] = _merged([older, newer])
        return held[older.id]

    def forget(
        self,
        world: World,
        faction: str,
        entry_id: int | None = None,
        cause: int | None = None,
        reason: str = "asked",
    ) -> int:
        """Drop one entry, or all of a faction's. Returns how many went."""
        gone = [
            entry
            for entry in self.entries(faction)
            if entry_id in (None, entry.id, *entry.absorbed)
        ]
        for entry in gone:
            self._drop(world, faction, entry, reason, cause)
        return len(gone)

    def set_alert(
        self, world: World, faction: str, level: float, cause: int | None, reason: str = "set"
    ) -> None:
        was, level = self.alert(faction), _level(level)
        if level == was:
            return
        self.alerts[faction] = level
        fields = {"faction": faction, "to": round(level, 3), "was": round(was, 3)}
        self.alerted_by[faction] = world.journal.story(
            "faction.alert_changed", None, reason, cause, **fields
        )
        if not level:
            del self.alerts[faction], self.alerted_by[faction]

    def control(self, world: World) -> None:
        if not (self.beliefs or self.alerts):
            return
        every = world.clock.frames_in(_FADE_EVERY_S)
        if world.frame % every == 0:
            self._fade(world, every * world.dt)
            self._calm(world, every * world.dt)

    def _same_as(self, faction: str, tip: Tip, fits_above: float) -> tuple[str, list[Entry]]:
        """Why a tip is taken for news of entries already held, and those, oldest first."""
        held = self.beliefs.get(faction, {}).values()
        named = [entry for entry in held if tip.subject and entry.subject == tip.subject]
        if same := [entry for entry in held if entry in named or entry.is_about(tip.about)]:
            return ("same_subject" if named else "same_matter"), same
        if tip.about is None:
            strangers = [e for e in self.entries(faction) if not (tip.subject and e.subject)]
            if (fit := _best_fit(strangers, tip.description, fits_above)) is not None:
                return "same_description", [fit.entry]
        return "new", []

    def _fade(self, world: World, seconds: float) -> None:
        settings = world.get(KnowledgeSettings)
        kept = exp(log(0.5) * seconds / settings.half_life_s)
        for faction, held in list(self.beliefs.items()):
            for entry in list(held.values()):
                left = entry.confidence * kept
                held[entry.id] = attrs.evolve(entry, confidence=left)
                if left < settings.dropped_below:
                    numbers = compared(left, settings.dropped_below, "knowledge.dropped_below")
                    self._drop(world, faction, entry, "faded", entry.record, **numbers)

    def _calm(self, world: World, seconds: float) -> None:
        settings = world.get(KnowledgeSettings)
        for faction, was in list(self.alerts.items()):
            level, step = _level(was - settings.alert_decay * seconds), settings.alert_step
            if level and math.ceil(round(level / step, 6)) == math.ceil(round(was / step, 6)):
                self.alerts[faction] = level
            else:
                self.set_alert(world, faction, level, self.alerted_by[faction], "decayed")

    def _drop(
        self,
        world: World,
        faction: str,
        entry: Entry,
        reason: str,
        cause: int | None,
        **numbers: object,
    ) -> None:
        del self.beliefs[faction][entry.id]
        if not self.beliefs[faction]:
            del self.beliefs[faction]
        fields = {"faction": faction, "entry": entry.id, "description": str(entry.description)}
        world.journal.story("belief.dropped", entry.subject, reason, cause, **fields, **numbers)


def fields_of(tip: Tip) -> dict[str, object]:
    """A tip, for a record."""
    return {
        "kind": tip.kind,
        "subject": tip.subject,
        "description": str(tip.description),
        "confidence": round(tip.confidence, 3),
        **place_fields(tip.at),
    }


def _level(alert: float) -> float:
    return clamp(round(alert, 9), 0.0, 1.0)  # Rounded, so that a hundred steps of 0.01 make 1.


def _best_fit(entries: list[Entry], description: Description, minimum: float) -> Fit | None:
    fits = (Fit(entry, match(entry.description, description)) for entry in entries)
    best = max(fits, key=lambda fit: (fit.match.score, fit.match.shared), default=None)
    return best if best is not None and best.match.score > minimum else None


def _merged(accounts: list[Entry]) -> Entry:
    """One entry with the first's id. What was seen last wins, whichever word came last."""
    first, in_order = accounts[0], sorted(accounts, key=lambda entry: (entry.frame, entry.record))
    subject, description = None, Description()
    for account in in_order:
        is_someone_else = subject and account.subject and account.subject != subject
        description = (Description() if is_someone_else else description).updated_by(
            account.description
        )
        subject = account.subject or subject
    keys = [*dict.fromkeys(k for e in accounts for k in (e.about, *e.also_about) if k is not None)]
    ids = [each for entry in accounts for each in (entry.id, *entry.absorbed) if each != first.id]
    return attrs.evolve(
        in_order[-1],
        id=first.id,
        subject=subject,
        description=description,
        confidence=max(entry.confidence for entry in accounts),
        about=keys[0] if keys else None,
        also_about=tuple(keys[1:]),
        absorbed=tuple(ids),
    )
