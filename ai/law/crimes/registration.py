"""Registers the types and data of crimes, witnesses and reports."""

from ai.events import Listener
from ai.knowledge.channels import Recipient
from ai.law.crimes import commands, disturbances, reports
from ai.law.crimes.events import CRIME_EVENTS
from ai.law.crimes.kinds import CRIME_KINDS, Crime
from ai.law.crimes.means import Way
from ai.law.crimes.scenes import Reaction, Scene, Testimony
from ai.law.crimes.settings import CrimeSettings, ReportSettings, WitnessSettings
from ai.law.crimes.tasks import AS_WITNESS, FetchLaw, Film, Intervene
from ai.law.crimes.witnessing import Act
from vw_runtime import Registry
from vw_runtime.core.records import Reason

_REASONS = (AS_WITNESS, "silenced", "shoved", "no_crime", "already_reporting")


def register(registry: Registry) -> None:
    registry.add(Crime, Scene, Testimony, Reaction, Act, Way, reports.Report, reports.Disturbance)
    registry.add(CrimeSettings, WitnessSettings, ReportSettings, *CRIME_KINDS, *CRIME_EVENTS)
    registry.add(Film, Intervene, FetchLaw, commands.Crime, commands.ReportCrime)
    registry.add(Listener("witnesses", disturbances.notices))
    registry.add(Recipient("reports", reports.arrived, reports.cancelled, reports.silenced))
    registry.add(*map(Reason, _REASONS))
