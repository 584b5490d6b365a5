"""A slice's text: decoding it however it was saved, and finding the line that a key is on."""

import codecs
import contextlib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from vw.wording import printable
from vw_runtime import InputError

KeyPath = tuple[str | int, ...]

MOST_BYTES = 16 << 20
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_QUOTED_MAP = re.compile(r'(\bmap\s*=\s*")([^"\n]*)"')
_PATH_ESCAPE = re.compile(r"\\(\\|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_AT_LINE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)", re.DOTALL)
_MOST_QUOTED = 80


class FieldError(Exception):
    """A bad value at a key path. `Source.explaining` turns it into the user's message."""

    def __init__(self, path: KeyPath, problem: str) -> None:
        super().__init__(path, problem)
        self.path = path
        self.problem = problem


@attrs.frozen
class Source:
    """Where values came from: a file, or just a name such as `--set`."""

    name: str
    text: str = attrs.field(default="", repr=False)
    path: Path | None = None

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: cannot read this slice: {error.strerror}") from None
        text = _decode(data) if len(data) <= MOST_BYTES else None
        if text is None or "\0" in text or text.lstrip().startswith("<"):
            raise InputError(
                f"{path}: this is not a slice, which is a TOML text file; "
                "a map goes after --map, and a recording after verify, log or picture"
            )
        text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        return cls(printable(str(path)), _QUOTED_MAP.sub(_keep_backslashes, text), path.absolute())

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text + "\n")
        except RecursionError:
            raise InputError(f"{self.name}: its values are nested too deeply") from None
        except ValueError as error:
            raise InputError(self._syntax_message(str(error))) from None

    def _syntax_message(self, complaint: str) -> str:
        lines = self.text.split("\n")
        found = _AT_LINE.match(complaint)
        if found is None:
            return f"{self.name}: not valid TOML: {complaint}; close any open bracket or quote"
        line = lines[int(found[2]) - 1].strip()
        hint = _syntax_hint(found[1], line)
        return (
            f"{self.name}, line {found[2]}: not valid TOML at column {found[3]} "
            f"of `{line[:_MOST_QUOTED]}`: {found[1]}; {hint}"
        )

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except FieldError as error:
            line = self._line_of(error.path)
            where = f"{self.name}, line {line}" if line else self.name
            parts = (where, _spell(error.path), error.problem)
            raise InputError(": ".join(filter(None, parts))) from None

    def _line_of(self, path: KeyPath) -> int | None:
        """The line of the statement that sets the longest part of `path`."""
        wanted = _comparable(path)
        best, best_length = None, 0
        for number, lines, keys, value in _statements(self.text):
            for given in map(_comparable, keys):
                shared = min(len(given), len(wanted))
                if shared > best_length and given[:shared] == wanted[:shared]:
                    best, best_length = number + _offset(lines, value, wanted[shared:]), shared
        return best


def _decode(data: bytes) -> str | None:
    marked = [encoding for mark, encoding in _MARKED_ENCODINGS if data.startswith(mark)]
    if not marked and b"\0" in data[:2]:
        marked = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    for encoding in marked[:1] or ("utf-8", "cp1252"):
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return None


def _keep_backslashes(match: re.Match[str]) -> str:
    """Nobody means a line break by the `\\n` in "maps\\newport.osm"."""
    if "\\" not in _PATH_ESCAPE.sub("", match[2]):
        return match[0]
    return match[1] + match[2].replace("\\", "\\\\") + '"'


def _syntax_hint(complaint: str, line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return 'use straight quotes (")'
    if re.search("[\u00a0\u200b\u202f]", line):
        return "the line holds an invisible or no-break space, so type it again"
    if re.search("overwrite|twice|Duplicate|immutable", complaint):
        return "it is given twice, so remove one (for several, write [[actor]], not [actor])"
    if re.search(r"=\s*-?\d+,\d+\s*(#|$)", line):
        return "write decimals with a point, as in 1.5"
    return 'write key = value, with text in "quotes" and true or false in lower case'


def _spell(path: KeyPath) -> str:
    """`cue[2].target`, counting from 1."""
    spelt = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)
    return spelt.removeprefix(".")


def _comparable(path: KeyPath) -> KeyPath:
    """Dotted names are split, and a lone [player] is the first of [[player]]."""
    if path[:2] == ("player", 0):
        path = ("player", *path[2:])
    return tuple(
        part for key in path for part in (key.split(".") if isinstance(key, str) else [key])
    )


def _statements(text: str) -> Iterator[tuple[int, list[str], list[KeyPath], Any]]:
    """Each header and assignment: its first line's number, its lines, key paths and value.

    tomllib keeps no positions, so a statement is the shortest run of lines that it can parse.
    """
    table: KeyPath = ()
    counts: dict[KeyPath, int] = {}
    lines: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        lines.append(line)
        if len(lines) > 1 and not re.search(r"""[]}"']""", line):
            continue
        try:
            leaves = list(_leaves(tomllib.loads("\n".join(lines)), ()))
        except tomllib.TOMLDecodeError:
            continue
        if lines[0].lstrip().startswith("["):
            table = leaves[0][0]
            if lines[0].lstrip().startswith("[["):
                counts[table] = counts.get(table, -1) + 1
            if table[:1] in counts:
                table = (table[0], counts[table[:1]], *table[1:])
            yield number, lines, [table], None
        elif leaves:
            yield number - len(lines) + 1, lines, [table + k for k, _ in leaves], leaves[0][1]
        lines = []


def _leaves(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif path:
        yield path, value


def _offset(lines: list[str], value: Any, rest: KeyPath) -> int:
    """In a list written over several lines, the line that shows the text or key at `rest`."""
    with contextlib.suppress(LookupError, TypeError):
        for key in rest:
            value = value[key]
    for shown in (value, *rest[-1:]) if rest else ():
        for offset, line in enumerate(lines):
            if isinstance(shown, str) and re.search(rf"\b{re.escape(shown)}(?!\w)", line):
                return offset
    return 0
