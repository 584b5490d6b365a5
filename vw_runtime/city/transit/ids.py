"""The ids that join a feed's tables, and the ways in which a spreadsheet breaks them."""

from collections.abc import Collection
from typing import TypeVar

from vw_runtime.city.transit.tables import Tables
from vw_runtime.core.errors import InputError

T = TypeVar("T")

_KEEP_AS_TEXT = "in a spreadsheet, import ids as text"


def list_once(tables: Tables, listed: dict[str, T], column: str, key: str, value: T) -> None:
    """A row may be repeated, but not contradicted: long numbers all become 1.23457E+11."""
    if listed.setdefault(key, value) != value:
        raise tables.error(
            f"{column} {key!r} is on an earlier row that differs; "
            f"give each its own ({_KEEP_AS_TEXT})"
        )


def refuse_blank(tables: Tables, column: str, key: str) -> None:
    """A blank `service_id` would match nothing, and trips would go missing without a word."""
    if not key:
        raise tables.error(f"{column} is blank; give it on every row")


def unlisted(tables: Tables, column: str, key: str, where: str) -> InputError:
    return tables.error(f"{column} {key!r} is not in {where}; add it there, or remove this row")


def refuse_respelt(
    tables: Tables, column: str, where: str, keys: Collection[str], of_trips: Collection[str]
) -> None:
    """Agencies leave ids behind that match nothing, but `7` beside `007` was meant to match."""
    by_gist: dict[str, list[str]] = {}
    for key in of_trips:
        by_gist.setdefault(_gist(key), []).append(key)
    for key in keys:
        for alike in by_gist.get(_gist(key), ()):
            if key not in of_trips or alike not in keys:
                raise InputError(
                    f"{tables.path}: {column} is {key!r} in {where}, but {alike!r} in trips.txt; "
                    f"spell them alike ({_KEEP_AS_TEXT})"
                )


def _gist(key: str) -> str:
    return key.casefold().removesuffix(".0").lstrip("0")
