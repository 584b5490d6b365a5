"""The text of a golden: a heading, then a key and a JSON value on each line, then `end`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import cattrs

from vw_runtime import InputError
from vw_runtime.core.tuning import Value

T = TypeVar("T")

FORMAT_VERSION = 1
_REPEATED = ("do", "beat", "expect", "tally", "checkpoint")
_REMEDY = "restore it from version control, or write it again with pytest --vw-accept"


def _tuning_value(value: Any, _hint: Any) -> Value:
    if not isinstance(value, Value):
        raise TypeError
    return value


_converter = cattrs.Converter(omit_if_default=True, forbid_extra_keys=True)
_converter.register_structure_hook_func(lambda hint: hint == Value, _tuning_value)


def to_text(what: str, value: object) -> str:
    lines = [f"vw-{what} {FORMAT_VERSION}"]
    for key, inner in _converter.unstructure(value).items():
        lines += [f"{key} {json.dumps(row)}" for row in (inner if key in _REPEATED else [inner])]
    return "\n".join([*lines, "end\n"])


def read(path: Path, what: str, shape: type[T]) -> T:
    lines = _lines(path, what)
    try:
        return _converter.structure(_table(path, lines), shape)
    except cattrs.BaseValidationError as error:
        problem = cattrs.transform_error(error)[0].replace("@ $.", "in ").removesuffix(" @ $")
        raise InputError(f"{path}: this file is damaged: {problem}; {_REMEDY}") from None


def _lines(path: Path, what: str) -> list[str]:
    data = path.read_bytes()
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = [line.strip() for line in data.decode(encoding, "replace").splitlines()]
    filled = [line for line in lines if line]
    if any(line.startswith("<<<<<<<") for line in filled):
        raise InputError(f"{path}: this file holds a merge conflict; {_REMEDY}")
    mark, _, version = (filled or [""])[0].partition(" ")
    if mark != f"vw-{what}" or not version.isdecimal():
        raise InputError(f"{path}: this is no {what} file, which begins `vw-{what} 1`; {_REMEDY}")
    if int(version) > FORMAT_VERSION:
        raise InputError(
            f"{path}: this file is of format {version}, and this vw-runtime reads format "
            f"{FORMAT_VERSION}; upgrade vw-runtime"
        )
    if filled[-1] != "end":
        raise InputError(f"{path}: this file is damaged: its last line is not `end`; {_REMEDY}")
    return lines


def _table(path: Path, lines: list[str]) -> Mapping[str, Any]:
    table: dict[str, Any] = {}
    for number, line in [pair for pair in enumerate(lines, 1) if pair[1]][1:-1]:
        key, _, text = line.partition(" ")
        damaged = f"{path}, line {number}: this file is damaged"
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"{damaged}: expected a key and a JSON value; {_REMEDY}") from None
        if key in table and key not in _REPEATED:
            raise InputError(f"{damaged}: {key!r} is given twice; {_REMEDY}")
        if key in _REPEATED:
            table.setdefault(key, []).append(value)
        else:
            table[key] = value
    return table
