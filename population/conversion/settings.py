"""Conversion's tuning."""

import attrs

from vw_runtime import Settings, setting


@attrs.frozen
class ConversionSettings(Settings):
    registered_as = "conversion"

    awake_m: float = setting(400.0, "Props wake as dummies within this of a player.", low=1)
    stream_s: float = setting(0.5, "How often props wake and sleep.", low=0.001)
    real_m: float = setting(20.0, "Props should be real within this of the conversion centre.")
    visible_m: float = setting(45.0, "A prop in sight within this is potentially visible.")
    slack_m: float = setting(5.0, "How far past a range a prop keeps what it became inside it.")
    linger_s: float = setting(2.0, "How long a prop stays real once there is no call for it.")
    retry_s: float = setting(1.0, "The scheduler's wait after a refusal or a deferral.")
    first_person_m: float = setting(80.0, "How far a first-person view keeps props real.")
    scope_m: float = setting(250.0, "How far a scope keeps props real.")
    damaged_m: float = setting(120.0, "How far away damage in sight keeps a prop real.")
    scan_per_cycle: int = setting(1536, "Props that the scheduler examines in a cycle.", low=1)
    to_real_per_cycle: int = setting(
        12, "Its most requests to make a prop real, in a cycle.", high=100_000
    )
    to_dummy_per_cycle: int = setting(
        9, "Its most requests to make one a dummy, in a cycle.", high=100_000
    )
    faded_to_real: int = setting(
        128, "Its most requests to make one real, in a faded-out frame.", high=100_000
    )
    most_real: int = setting(200, "Real props for each player, unless a script needs more.")
    distant_update_hz: float = setting(5.0, "Updates of a real prop beyond real_m.", low=0.1)
