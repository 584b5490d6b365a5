"""How records and values read in messages and logs. Users' text never steers a terminal."""

from collections.abc import Mapping
from typing import Any

import orjson


def printable(text: str) -> str:
    """`text` on one line, with control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def show(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value:.2g}"
    if isinstance(value, str):
        return printable(orjson.dumps(value).decode() if " " in value or not value else value)
    if isinstance(value, Mapping):
        return f"{{{show_fields(value)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(show, value))}]"
    return str(value)


def show_fields(fields: Mapping[str, Any]) -> str:
    present = ((name, value) for name, value in fields.items() if value is not None)
    return " ".join(f"{printable(name)}={show(value)}" for name, value in present)
