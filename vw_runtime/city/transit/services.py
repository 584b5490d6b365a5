"""On which days each service of a feed runs."""

import datetime
import re

import attrs

from vw_runtime.city.transit.ids import refuse_blank
from vw_runtime.city.transit.tables import Tables
from vw_runtime.core.errors import InputError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE = re.compile(r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:\.0)?")


@attrs.frozen
class Services:
    days: dict[str, set[datetime.date]]  # By service: those of the days wanted on which it runs.
    first: datetime.date
    last: datetime.date


def read_services(tables: Tables, wanted: list[datetime.date]) -> Services:
    days: dict[str, set[datetime.date]] = {}
    ends: list[datetime.date] = []
    columns = ("service_id", "start_date", "end_date", *_WEEKDAYS)
    for service, start, end, *flags in tables.rows("calendar", columns):
        first, last = _date(tables, "start_date", start), _date(tables, "end_date", end)
        refuse_blank(tables, "service_id", service)
        flags = [flag.removesuffix(".0") for flag in flags]
        for weekday, flag in zip(_WEEKDAYS, flags, strict=True):
            if flag not in ("0", "1", ""):
                raise tables.error(f"{weekday} is {flag!r}; write 1 if it runs, or else 0")
        running = [day for day in wanted if first <= day <= last]
        days.setdefault(service, set()).update(d for d in running if flags[d.weekday()] == "1")
        ends += [first, last]
    exceptions = tables.rows("calendar_dates", ("service_id", "date", "exception_type"))
    for service, text, exception in exceptions:
        day, own = _date(tables, "date", text), days.setdefault(service, set())
        refuse_blank(tables, "service_id", service)
        kind = exception.removesuffix(".0")
        if kind == "1":
            ends = [min([day, *ends]), max([day, *ends])]
            own.update([day] if day in wanted else [])
        elif kind == "2":
            own.discard(day)
        else:
            raise tables.error(
                f"exception_type is {exception!r}; write 1 to add the date, or 2 to remove it"
            )
    if not ends:
        raise InputError(
            f"{tables.path}: no service runs on any day; "
            "a GTFS feed needs rows in calendar.txt or calendar_dates.txt"
        )
    return Services(days, min(ends), max(ends))


def _date(tables: Tables, column: str, text: str) -> datetime.date:
    try:
        if parts := _DATE.fullmatch(text):
            return datetime.date(int(parts[1]), int(parts[2]), int(parts[3]))
    except ValueError:
        pass
    raise tables.error(f"{column} is {text!r}, which is no date; write it as YYYYMMDD")
