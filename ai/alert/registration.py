"""Registers the alert ladder's types and data."""

from ai.alert import conduct, ladder
from ai.alert.commands import ALERT_COMMANDS
from ai.alert.events import ALERT_EVENTS
from ai.alert.lookout import RestrictedArea, Sighting
from ai.alert.noticing import LISTENER
from ai.alert.wariness import Evidence, Post, Wariness
from ai.tasks.guarding import GUARDING_TASKS, GuardSettings, Round
from vw_runtime import Reason, Registry

_ENDINGS = ("nothing_found", "timed_out")
_REFUSALS = ("not_a_suspect", "not_restricted", "same_person")


def register(registry: Registry) -> None:
    registry.add(ladder.Level, Evidence, Post, Wariness, RestrictedArea, Sighting, Round)
    registry.add(ladder.SuspicionSettings, ladder.AlertSettings, GuardSettings)
    registry.add(conduct.NOISE, conduct.DISTURBANCE, conduct.ENEMY, conduct.ALL_CLEAR)
    registry.add(*ladder.THREATS, *conduct.CONDUCTS, *conduct.ALERT_RESPONSES, LISTENER)
    registry.add(*GUARDING_TASKS, *ALERT_COMMANDS, *ALERT_EVENTS)
    registry.add(*map(Reason, (*_ENDINGS, *_REFUSALS)))
