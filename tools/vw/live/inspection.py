"""What the inspector says of someone in a running city: the viewer's sections, and their story."""

from collections import OrderedDict, deque
from collections.abc import Mapping
from typing import Any

import attrs

from vw.display.sections import set_rows
from vw.display.watchers import as_text
from vw.display.watching import describe_failure
from vw.live.chronicle import Chronicle, Entry, whereabouts
from vw.live.protocol import ProtocolError
from vw_runtime import Inspector, World
from vw_runtime.entities.animals import animals

KEPT_EACH = 10  # Records about one name.
KEPT_PRESENT, KEPT_GONE = 16384, 256  # Names.
_ONLY_AS_A_CAUSE = "command.received"  # A held stick would crowd out all else.


@attrs.define(eq=False)
class _File:
    entries: deque[Entry] = attrs.Factory(lambda: deque(maxlen=KEPT_EACH))
    told: dict[str, dict[str, str]] = attrs.Factory(dict)  # Rows, by section.


class Inspections:
    def __init__(self, world: World) -> None:
        self._world = world
        self._inspectors: Mapping[str, Inspector] = world.registry.all(Inspector.category)
        self._told_by: dict[str, list[Inspector]] = {}
        for inspector in self._inspectors.values():
            for event in dict.fromkeys(row.event for row in inspector.story):
                self._told_by.setdefault(event, []).append(inspector)
        events = world.registry.all("event").items()
        self._endings = {name for name, event in events if event.lifetime == "ends"}
        self._present: OrderedDict[str, _File] = OrderedDict()  # The longest unheard of first.
        self._gone: OrderedDict[str, _File] = OrderedDict()
        self._everyone: dict[str, tuple[int, Mapping[str, Mapping[str, str]]]] = {}

    def note(self, entry: Entry) -> None:
        record, name = entry.record, entry.record.entity
        if name is None or record.event == _ONLY_AS_A_CAUSE:
            return
        file = self._present.pop(name, None) or self._gone.pop(name, None) or _File()
        file.entries.append(entry)
        for inspector in self._told_by.get(record.event, ()):
            set_rows(file.told.setdefault(inspector.name, {}), inspector.story, record)
        has_gone = record.event in self._endings or entry.place is None
        files, most = (self._gone, KEPT_GONE) if has_gone else (self._present, KEPT_PRESENT)
        files[name] = file
        if len(files) > most:
            files.popitem(last=False)

    def inspect(self, name: str, chronicle: Chronicle, is_paused: bool) -> dict[str, Any]:
        world, file = self._world, self._present.get(name) or self._gone.get(name)
        is_present = whereabouts(world, name) is not None
        is_present = is_present or any(animal.name == name for animal in animals(world))
        if file is None and not is_present:
            raise ProtocolError("unknown_name", f"nobody and nothing is called {name!r}")
        file, rows = file or _File(), []
        for section, inspector in self._inspectors.items():
            said = file.told.get(section, {})
            try:
                if is_present:
                    once = inspector.once(world, name) if inspector.once else {}
                    now = self._rows(inspector, is_paused).get(name, {})
                    said = as_text({**once, **said, **now})
            except Exception as error:  # Anyone's code: it must not end the run.
                said = {"missing": describe_failure(error)}
            if said:
                rows.append((section, list(said.items())))
        records = {r.id or 0: r for entry in file.entries for r in (entry.record, *entry.causes)}
        story = [chronicle.worded(records[id]) for id in sorted(records)]
        about = {"name": name, "frame": world.frame, "present": is_present}
        return {**about, "rows": rows, "story": story}

    def _rows(self, inspector: Inspector, is_paused: bool) -> Mapping[str, Mapping[str, str]]:
        """These are about everyone, so they are asked for no oftener than the viewer asks."""
        world = self._world
        if inspector.rows is None:
            return {}
        lasts = 1 if is_paused else max(1, world.clock.frames_in(inspector.every_s))
        kept = self._everyone.get(inspector.name)
        if kept is None or world.frame - kept[0] >= lasts:
            kept = self._everyone[inspector.name] = world.frame, inspector.rows(world)
        return kept[1]
