"""Feeding the journal to the user's own structlog pipeline."""

import copy
from collections.abc import Callable
from typing import Any

import attrs
import structlog

from vw_runtime import Record


def to_structlog(logger: Any = None) -> Callable[[Record], None]:
    """A journal listener that logs story records at `info` and trace records at `debug`.

    `logger` is any structlog logger; by default, `structlog.get_logger("vw")`.
    """
    target = structlog.get_logger("vw") if logger is None else logger

    def listener(record: Record) -> None:
        entry = attrs.asdict(record, recurse=False)
        entry["fields"] = copy.deepcopy(record.fields)  # A processor may change what it is given.
        write = target.debug if record.id is None else target.info
        write(entry.pop("event"), **entry)

    return listener
