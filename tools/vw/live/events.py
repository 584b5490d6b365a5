"""Which of the story's records one client is sent."""

from collections import Counter
from collections.abc import Collection

from vw.live.chronicle import Chronicle, Entry, Point
from vw.live.protocol import ProtocolError, encode
from vw_runtime.core.errors import unknown_name

MOST_RECORDS = 256  # In one message.
_ONLY_IF_NAMED = "ownership"  # Bookkeeping between the server and its peers.


def events_meant(chronicle: Chronicle, wanted: bool | Collection[str]) -> frozenset[str]:
    """Each name is an event, or a group: the word before the dot."""
    groups = {
        name: name.partition(".")[0]
        for name, term in chronicle.terms.events.items()
        if not term.trace_only
    }
    if isinstance(wanted, bool):
        return frozenset(n for n, group in groups.items() if wanted and group != _ONLY_IF_NAMED)
    known = {*groups, *groups.values()}
    for name in wanted:
        if name not in known:
            raise ProtocolError("unknown_name", unknown_name("event", name, sorted(known)))
    return frozenset(name for name, group in groups.items() if name in wanted or group in wanted)


class EventFeed:
    def __init__(self, chronicle: Chronicle, player: str | None) -> None:
        self.wanted = events_meant(chronicle, True)
        self._chronicle, self._player = chronicle, player
        self._last_id = chronicle.last_id

    def news(self, frame: int, centre: Point, radius_m: float) -> list[str]:
        chronicle = self._chronicle
        after, self._last_id = self._last_id, chronicle.last_id
        if after == self._last_id or not self.wanted:
            return []
        fresh = chronicle.since(after)
        forgotten = self._last_id - after - len(fresh)
        chosen = [entry for entry in fresh if self._wants(entry, centre, radius_m)]
        dropped = forgotten + max(0, len(chosen) - MOST_RECORDS)
        if len(chosen) > MOST_RECORDS:
            chosen = self._foremost(chosen)
        if not chosen and not dropped:
            return []
        records = [chronicle.as_json(entry) for entry in chosen]
        return [encode("events", frame=frame, records=records, dropped=dropped)]

    def _wants(self, entry: Entry, centre: Point, radius_m: float) -> bool:
        if entry.record.event not in self.wanted:
            return False
        if entry.is_city_wide or self._player in entry.players:
            return True
        if entry.place is None:
            return False
        east, north = entry.place[0] - centre[0], entry.place[1] - centre[1]
        return east * east + north * north <= radius_m * radius_m

    def _foremost(self, entries: list[Entry]) -> list[Entry]:
        """The player's own, then the rarest: a thousand flights must not hide one witness."""
        counts = Counter(entry.record.event for entry in entries)

        def rank(entry: Entry) -> tuple[bool, int, int]:
            is_own = self._player is not None and entry.record.entity == self._player
            return not is_own, counts[entry.record.event], -entry.id

        return sorted(sorted(entries, key=rank)[:MOST_RECORDS], key=lambda entry: entry.id)
