"""The arithmetic of suspicion and of the ladder. Nothing here touches a world."""

import enum
from typing import ClassVar

import attrs

from vw_runtime import Settings, setting
from vw_runtime.core.maths import clamp

FULL = 100.0
CAUSES = ("sight", "hearing", "damage", "ally", "environment")


class Level(enum.IntEnum):
    IDLE = 0
    CURIOUS = 1
    ALERT = 2
    HOSTILE = 3

    @property
    def word(self) -> str:
        return self.name.lower()


@attrs.frozen
class SuspicionSettings(Settings):
    registered_as = "suspicion"

    sight: float = setting(34.0, "What each second's clear sight of a trespasser adds.")
    known_suspect: float = setting(52.0, "The same for a known suspect.")
    sound: float = setting(24.0, "What a plain sound adds.")
    report: float = setting(48.0, "What a witness's report adds.")
    damage: float = setting(65.0, "What being hurt adds.")
    body: float = setting(70.0, "What finding a body adds.")
    hostile_act: float = setting(100.0, "What suffering or seeing an attack adds.")
    warning: float = setting(65.0, "What a shout of full urgency adds.")
    decay: float = setting(4.0, "What goes in each second in which nothing is added.", low=0.01)
    faction_gain: float = setting(1.0, "The share more that is added at a faction's full alert.")
    close_m: float = setting(30.0, "Beyond this distance a threat weighs less.", low=0.1)


@attrs.frozen
class AlertSettings(Settings):
    registered_as = "alert"

    curious_at: float = setting(20.0, "The suspicion that makes anyone curious.", low=1, high=FULL)
    hostile_at: float = setting(90.0, "The suspicion at which the armed fight.", low=1, high=FULL)
    margin: float = setting(10.0, "How far below its threshold a rung is left.", high=FULL)
    quiet_s: float = setting(8.0, "How long combat lasts with no sign of the target.", low=0.1)
    look_every_s: float = setting(0.2, "How often guards look, and suspicion moves.", low=0.01)
    calm_every_s: float = setting(1.0, "How often the suspicion of the unarmed moves.", low=0.01)
    remind_s: float = setting(2.0, "How soon a guard who was too busy tries again.", low=0.1)
    call_radius_m: float = setting(40.0, "How far a call for allies reaches.")
    call_delay_s: float = setting(0.6, "How long a call takes.", low=0.01)
    call_cooldown_s: float = setting(20.0, "The least time between one guard's calls.")
    shout_radius_m: float = setting(80.0, "How far a shouted warning reaches in the open.")
    shout_alerts_above: float = setting(50.0, "A warning that adds more alerts anyone outright.")


@attrs.frozen
class Threat:
    """What a stimulus of this name adds to suspicion. A stimulus with no `Threat` adds nothing."""

    category: ClassVar[str] = "threat"

    name: str
    weight: float = setting(1.0, "Its strength close by at full intensity; 1 is a plain sound.")
    least: float = setting(1.0, "Its strength however faint or far, if it is noticed at all.")


THREATS = (
    Threat("noise"),
    Threat("crash", 1.5),
    Threat("injury", 2.5),
    Threat("alarm", 3.0),
    Threat("gunshot", 4.0),
    Threat("monster", 5.0),
    Threat("explosion", 5.0),
    Threat("panic", 0.6, least=0.3),
    Threat("blackout", 1.0),
)


def strength_of(threat: Threat, intensity: float, distance_m: float, close_m: float) -> float:
    return max(threat.least, threat.weight * intensity * close_m / max(distance_m, close_m))


def sight_rate(strength: float, settings: SuspicionSettings, *, known: bool) -> float:
    """Suspicion per second. `strength` is 0 without line or range."""
    return strength * (settings.known_suspect if known else settings.sight)


def raised(suspicion: float, amount: float) -> float:
    return clamp(suspicion + amount, 0.0, FULL)


def after(suspicion: float, rate: float, seconds: float, settings: SuspicionSettings) -> float:
    """Linear in time, so that it does not matter how the time is cut up."""
    # Rounded, so that a threshold is met in the same instant whatever the steps were.
    return round(raised(suspicion, (rate or -settings.decay) * seconds), 9)


def threshold(level: Level, alert_at: float, settings: AlertSettings) -> float:
    """`alert_at` is that of the person's class."""
    return (0.0, settings.curious_at, alert_at, settings.hostile_at)[level]


def floor_of(level: Level, alert_at: float, settings: AlertSettings) -> float:
    """The suspicion at which a rung is left."""
    return max(threshold(level, alert_at, settings) - settings.margin, 0.0)


def level_for(suspicion: float, now: Level, alert_at: float, settings: AlertSettings) -> Level:
    """The highest rung that suspicion has reached, or that it holds within the margin."""
    for level in (Level.HOSTILE, Level.ALERT, Level.CURIOUS):
        held = level <= now and suspicion > floor_of(level, alert_at, settings)
        if held or suspicion >= threshold(level, alert_at, settings):
            return level
    return Level.IDLE


def warning(
    urgency: float, suspicion: SuspicionSettings, alert: AlertSettings
) -> tuple[float, Level]:
    """What a shout adds, and the least rung on which it leaves its hearer."""
    amount = urgency * suspicion.warning
    return amount, Level.ALERT if amount > alert.shout_alerts_above else Level.IDLE
