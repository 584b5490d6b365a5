"""Finds the line of a TOML text that a key is on, since tomllib keeps no positions."""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from typing import Any

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:\\.|[^"\\])*"'
    r"|'[^']*'"
    r"|#[^\n]*"
    r"|[][{}\n]",
    re.DOTALL,
)


def line_of(text: str, path: KeyPath) -> int | None:
    """The line of the statement that sets the longest part of `path`. `text` is valid TOML."""
    wanted = _comparable(path)
    best, best_length = None, 0
    for number, lines, keys, value in _statements(text):
        for given in map(_comparable, keys):
            shared = min(len(given), len(wanted))
            if shared > best_length and given[:shared] == wanted[:shared]:
                best, best_length = number + _offset(lines, value, wanted[shared:]), shared
        if best_length == len(wanted):
            break
    return best


def _comparable(path: KeyPath) -> KeyPath:
    """Dotted names are split, and a lone [player] is the first of [[player]]."""
    if path[:2] == ("player", 0):
        path = ("player", *path[2:])
    return tuple(
        part for key in path for part in (key.split(".") if isinstance(key, str) else [key])
    )


def _statements(text: str) -> Iterator[tuple[int, list[str], list[KeyPath], Any]]:
    """Each header and assignment: its first line's number, its lines, key paths and value."""
    table: KeyPath = ()
    counts: dict[KeyPath, int] = {}
    number = 1
    for statement in _split(text):
        lines, leaves = statement.split("\n"), list(_leaves(tomllib.loads(statement), ()))
        if statement.lstrip().startswith("["):
            table = leaves[0][0]
            if statement.lstrip().startswith("[["):
                counts[table] = counts.get(table, -1) + 1
            if table[:1] in counts:
                table = (table[0], counts[table[:1]], *table[1:])
            yield number, lines, [table], None
        elif leaves:
            yield number, lines, [table + key for key, _ in leaves], leaves[0][1]
        number += len(lines)


def _split(text: str) -> Iterator[str]:
    """At each line break that is outside brackets and quotes."""
    start = depth = 0
    for token in _TOKEN.finditer(text + "\n"):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            yield text[start : token.start()]
            start = token.end()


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
        if isinstance(shown, str):
            word = re.compile(rf"\b{re.escape(shown)}(?!\w)")
            for offset, line in enumerate(lines):
                if word.search(line):
                    return offset
    return 0
