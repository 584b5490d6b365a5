"""A small sketched scene, and a user's own types, for the tests of `vw`."""

import itertools
import sqlite3
from contextlib import closing
from typing import Literal

import attrs

from vw.recording.schema import SEALED_TABLES, sealed
from vw_runtime import Command, Registry, StoryEvent, System, Where, Who

YARD = """\
duration = 4

[city]
walkable = "POLYGON ((-60 -60, 60 -60, 60 60, -60 60, -60 -60))"
buildings = ["POLYGON ((5 -25, 8 -25, 8 -15, 5 -15, 5 -25))"]

[population]
ambient = false

[player]
at = [0, 0]

[[actor]]
name = "ann"
personality = "timid"
at = [10, 0]
"""
REMOVE_ANN = '[[cue]]\ntime = 1\ndo = "remove"\ntarget = "ann"\n'
SHOT = '[[cue]]\ntime = 1\ndo = "gunshot"\nat = "player"\n'


@attrs.frozen
class Ring(Command):
    """Writes one record for each stroke, each caused by the one before."""

    bell: Literal["low", "high"] = "low"
    strokes: int = attrs.field(default=1, validator=attrs.validators.ge(1))
    target: Who | None = None
    at: Where | None = None

    def apply(self, world, cause):
        world.journal.trace("bell.rung", self.target, "swung", cause, bell=self.bell)
        for _ in range(self.strokes):
            cause = world.journal.story("bell.rung", self.target, None, cause, bell=self.bell)


@attrs.frozen
class Crack(Command):
    def apply(self, world, cause):
        raise ZeroDivisionError("cracked")


def bells():
    registry = Registry()
    registry.add(Ring, Crack, StoryEvent("bell.rung", "A bell rang.", ("bell",)))
    return registry


def ring(time, bell="low", more=""):
    return f'[[cue]]\ntime = {time}\ndo = "ring"\nbell = "{bell}"\n{more}\n'


def leaky(from_frame):
    """A registry with a system that reads a counter outside the world."""
    outside = itertools.count()

    @attrs.define(eq=False)
    class Leak(System):
        readings: dict[str, int] = attrs.Factory(lambda: {"last": -1})

        def control(self, world):
            if world.frame >= from_frame:
                self.readings["last"] = next(outside)

    registry = Registry()
    registry.add(Leak)
    return registry


def damage(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)


def tamper(path, sql):
    """Change a recording, and put its rows' checksums right, as if it had been written so."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)
        for table in (name for name in SEALED_TABLES if f"UPDATE {name}" in sql):
            for *row, _ in connection.execute(f"SELECT * FROM {table}").fetchall():
                slots = "?, " * len(row)
                connection.execute(f"REPLACE INTO {table} VALUES ({slots}?)", sealed(row))
