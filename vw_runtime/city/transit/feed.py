"""What a feed says, before it meets a map: stops in metres, and journeys on the days wanted."""

import datetime
import enum
from typing import NamedTuple

DAY_S = 86_400


class Mode(enum.StrEnum):
    BUS = "bus"
    TRAIN = "train"
    TRAM = "tram"
    OTHER = "craft"  # Ferries, cable cars and the like.


class Stop(NamedTuple):
    name: str
    x: float
    y: float


class Visit(NamedTuple):
    stop: Stop
    arrives_s: int  # After the journey's start.
    departs_s: int
    picks_up: bool = True
    sets_down: bool = True


class Journey(NamedTuple):
    line: str
    mode: Mode
    headsign: str
    visits: tuple[Visit, ...]
    starts_s: tuple[int, ...]  # After the midnight that begins the run's first day.


def seconds_of_day(at: datetime.datetime) -> int:
    return at.hour * 3600 + at.minute * 60 + at.second
