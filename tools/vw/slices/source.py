"""A slice's text: reading it however it was saved, and saying where in it a mistake is."""

import contextlib
import io
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from vw.slices.limits import MOST_BYTES, MOST_DEPTH
from vw.slices.positions import KeyPath, line_of
from vw.wording import printable
from vw_runtime import InputError
from vw_runtime.core.spreadsheets import encoding_of

_QUOTED_PATH = re.compile(r'(\b(?:map|gtfs|barks)\s*=\s*")([^"\n]*)"')
_PATH_ESCAPE = re.compile(r"\\(\\|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_AT_LINE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)", re.DOTALL)
_LONG_DOTTED_KEY = re.compile(
    r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""", re.M
)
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
        text = data.decode(encoding_of(io.BytesIO(data)), errors="replace")
        if "\0" in text or text.lstrip().startswith("<"):
            raise InputError(
                f"{path}: this is not a slice, which is a TOML text file; "
                "a map goes after --map, and a recording after verify, log or picture"
            )
        if len(data) > MOST_BYTES:
            raise InputError(f"{path}: a slice may take {MOST_BYTES >> 20} MiB; shorten this one")
        text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        return cls(printable(str(path)), _QUOTED_PATH.sub(_keep_backslashes, text), path.absolute())

    def parse(self) -> dict[str, Any]:
        try:
            # tomllib takes time and memory by the square of a key's length.
            if not _LONG_DOTTED_KEY.search(self.text):
                document = tomllib.loads(self.text + "\n")
                if _depth(document) <= MOST_DEPTH:
                    return document
        except RecursionError:
            pass
        except ValueError as error:
            raise InputError(self._syntax_message(str(error))) from None
        raise InputError(f"{self.name}: its values are nested more than {MOST_DEPTH} deep")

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
            line = line_of(self.text, error.path)
            where = f"{self.name}, line {line}" if line else self.name
            parts = (where, _spell(error.path), error.problem)
            raise InputError(": ".join(filter(None, parts))) from None


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [v for each in level for v in (each.values() if isinstance(each, dict) else each)]
    return depth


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
    if re.match(r"start\s*=", line):
        return "write the date and time as in start = 2026-06-12T18:30:00"
    if re.search(r"=\s*[\d.]+(:\d| ?[a-z]+\s*(#|$))", line):
        return "write seconds or metres as a bare number, as in 90"
    return 'write key = value, with text in "quotes" and true or false in lower case'


def _spell(path: KeyPath) -> str:
    """`cue[2].target`, counting from 1."""
    spelt = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)
    return spelt.removeprefix(".")
