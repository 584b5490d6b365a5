"""The numbers of crimes, witnesses and reports."""

import attrs

from vw_runtime import InputError, Settings, setting


@attrs.frozen
class CrimeSettings(Settings):
    registered_as = "crimes"

    from_acts: bool = setting(True, "Whether blows, running over and `rob` are crimes.")
    same_crime_s: float = setting(20.0, "Further blows to one victim within this are one crime.")
    attention_m: float = setting(30.0, "How far the attention that a crime draws reaches.", low=1)
    attention_s: float = setting(180.0, "How long that takes to die away.", low=0.1)
    remembered: int = setting(64, "How many crimes, and disturbances, are remembered.", low=1)


@attrs.frozen
class WitnessSettings(Settings):
    registered_as = "witness"

    most_ambient: int = setting(48, "The most ambient witnesses of one crime, nearest first.")
    least_confidence: float = setting(0.5, "That of a witness with a useless look.", high=1)
    priority: int = setting(76, "The priority of what a witness does.", low=12)
    film_s: float = setting(15.0, "How long a witness films, on average.", low=0.1)
    intervene_s: float = setting(12.0, "How long one who intervenes keeps at it.", low=0.1)
    shove_within_m: float = setting(2.5, "How near they must get to knock the culprit over.")
    keep_away_m: float = setting(5.0, "A caller this near to violence runs while calling.")
    resume_on_waking: bool = setting(False, "Whether one knocked out while reporting tries again.")


@attrs.frozen
class ReportSettings(Settings):
    registered_as = "report"

    authority: bool = setting(True, "Whether there is any law to report to.")
    within_m: float = setting(85.0, "An eyewitness who was further off is refused.")
    means: str = setting(
        "by_era", "How witnesses reach the law.", choices=("by_era", "phone", "on_foot")
    )
    call_s: float = setting(8.0, "How long a call takes, on average.", low=0.1)
    call_spread: float = setting(0.25, "The share by which that varies.", high=0.9)
    foot_s: float = setting(90.0, "How long a report on foot takes, before the distance.")
    foot_s_per_m: float = setting(0.6, "What each metre to the authority adds, in seconds.")
    unmapped_m: float = setting(50.0, "That distance, where there is no station and no officer.")
    low_honor_factor: float = setting(0.75, "Scales the time for a suspect of low honor.")
    high_honor_factor: float = setting(1.25, "Scales it for one of high honor.")
    panic_factor: float = setting(0.8, "Scales it for a witness in panic.")
    panic_from: float = setting(0.9, "The severity of violence that panics any witness.")
    least_s: float = setting(15.0, "The least that a report on foot takes.", low=0.1)
    most_s: float = setting(180.0, "The most that it takes.", low=0.1)
    least_weight: float = setting(0.5, "Scales confidence in a report of severity 0.", high=1)
    disturbances: bool = setting(True, "Whether people report shots, blasts and bodies.")
    disturbance_severity: float = setting(0.5, "How gravely they take one.", high=1)
    disturbance_confidence: float = setting(0.5, "How sure they are of it.", high=1)
    disturbance_after_s: float = setting(10.0, "How long they look to themselves first.")
    most_callers: int = setting(3, "The most ambient people who report one disturbance.")

    def __attrs_post_init__(self) -> None:
        if self.least_s > self.most_s:
            raise InputError("report.least_s must not be more than report.most_s")
