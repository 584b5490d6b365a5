"""A slice's document as TOML, laid out as one would write it by hand."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from vw.wording import printable
from vw_runtime.core.clock import Clock

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*")
_WIDEST_LINE = 100


def seconds_for(frame: int, hz: int) -> float:
    """The time with the fewest decimals that a slice reads as this frame."""
    scale = 1
    while Clock(hz).frames_in(seconds := math.floor(frame * scale / hz) / scale) != frame:
        scale *= 10
    return seconds


def slice_text(document: Mapping[str, Any], comments: Sequence[str]) -> str:
    """Plain values first, then tables and lists of tables in the document's order."""
    given = {key: value for key, value in document.items() if value not in ({}, [])}
    head = {key: value for key, value in given.items() if not isinstance(value, dict | list)}
    blocks = [[*(f"# {printable(comment)}" for comment in comments), *_lines(head)]]
    for key, value in given.items():
        if isinstance(value, dict):
            blocks.append([f"[{key}]", *_lines(value)])
        elif isinstance(value, list):
            blocks += [[f"[[{key}]]", *_lines(table)] for table in value]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _lines(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        line = f"{key if _BARE_KEY.fullmatch(key) else _value(key)} = {_value(value)}"
        if len(line) > _WIDEST_LINE and isinstance(value, list):
            items = "".join(f"  {_value(item)},\n" for item in value)
            line = f"{_key(key)} = [\n{items}]"
        yield line


def _key(key: str) -> str:
    """A dot would nest it, which only tuning keys may do."""
    return key if _BARE_KEY.fullmatch(key) and "." not in key else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float):
        return repr(value)
    # JSON spells text, whole numbers and booleans as TOML does, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
