"""The lines that people can say, and the choice of one."""

import functools
import io
from collections.abc import Iterable
from pathlib import Path

import attrs

from ai.mood import Mood
from vw_runtime import InputError
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.spreadsheets import Sheet, encoding_of
from vw_runtime.entities.backdrop import BACKDROPS, ERAS

BUILT_IN = Path(__file__).with_name("lines.csv")
MOODS = tuple(mood.name.lower() for mood in Mood)
_SETTINGS = tuple(backdrop.name for backdrop in BACKDROPS)
_REQUIRED = ("id", "concept", "era", "mood", "text")
_OPTIONAL = ("setting", "zone")


def _word(text: str) -> str:
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def _words(text: str) -> str:
    return " ".join(text.lower().replace(",", " ").replace(";", " ").split())


@attrs.frozen
class Line:
    id: str
    concept: str = attrs.field(converter=_word)
    era: str = attrs.field(converter=_word)  # Blank for the setting that has none.
    mood: str = attrs.field(converter=_words)  # One or more, with spaces between.
    text: str
    setting: str = attrs.field(default="", converter=_word)
    zone: str = attrs.field(default="", converter=_word)  # A kind of place.

    def __attrs_post_init__(self) -> None:
        for part in ("id", "concept", "mood", "text"):
            if not getattr(self, part):
                raise ValueError(f"{part!r} is blank")
        if "\n" in self.text or "\r" in self.text:
            raise ValueError("'text' runs over several lines; is a quote left open?")
        checks = [("era", self.era, ERAS), ("setting", self.setting, _SETTINGS)]
        for part, given, known in [*checks, *(("mood", m, MOODS) for m in self.mood.split())]:
            if given and given not in known:
                raise ValueError(unknown_name(part, given, known))


class Catalogue:
    """Indexed once, so that a choice costs the same however many lines there are."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.by_id: dict[str, Line] = {}
        self._fitting: dict[tuple[str, ...], list[Line]] = {}
        for line in lines:
            if self.by_id.setdefault(line.id, line) is not line:
                raise InputError(f"the bark id {line.id!r} is given twice; choose another")
            for mood in dict.fromkeys(line.mood.split()):
                for key in _filters(line.concept, line.era, mood, line.setting, line.zone):
                    self._fitting.setdefault(key, []).append(line)

    def select(
        self, concept: str, era: str, setting: str, mood: str, zone: str, seed: int
    ) -> Line | None:
        for key in _filters(concept, era, mood, setting, zone):
            if lines := self._fitting.get(key):
                return lines[abs(seed) % len(lines)]
        return None


def _filters(*parts: str) -> tuple[tuple[str, ...], ...]:
    """Concept, era, mood, setting and zone; then without the zone; then without the setting."""
    return parts, parts[:-1], parts[:-2]


def read_lines(path: Path) -> tuple[Line, ...]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook; save its sheet as CSV")
    sheet, lines = Sheet(str(path), io.BytesIO(data), encoding_of(io.BytesIO(data))), []
    for cells in sheet.rows(_REQUIRED, _OPTIONAL):
        try:
            lines.append(Line(*cells))
        except ValueError as error:
            raise sheet.error(str(error)) from None
    if not lines:
        raise InputError(f"{path}: there are no lines in it")
    return tuple(lines)


@functools.cache
def built_in() -> Catalogue:
    return Catalogue(read_lines(BUILT_IN))


@attrs.frozen
class OwnLines:
    """A slice's replacement for the built-in lines, shared by its worlds."""

    catalogue: Catalogue | None = None
