"""Registers fixtures and fire alarms."""

from population.crowds.alarms import ALARM_EVENTS
from population.crowds.fixtures import FIXTURE_EVENTS, Fixture, Match
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(Fixture, Match, *FIXTURE_EVENTS, *ALARM_EVENTS)
