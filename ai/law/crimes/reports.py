"""Reports under way. Each is a timer, fixed when it is decided on, so no tier or cull moves it."""

from typing import Any

import attrs

from ai.knowledge.channels import Channel, Message, send, why_silenced
from ai.knowledge.factions import POLICE, Entry, Tip
from ai.law.crimes.kinds import Crime
from ai.law.crimes.means import Way
from ai.law.crimes.scenes import Crimes
from ai.law.crimes.settings import CrimeSettings, WitnessSettings
from ai.law.crimes.tasks import FetchLaw, show, stop_showing, witness_row
from ai.law.wanted.charges import charge, note_disturbance
from ai.places import place_fields
from ai.task import Tree
from ai.tasks.reactions import Flee, Watch
from ai.tasks.routine import Phone
from vw_runtime import Record, System, World
from vw_runtime.entities.harm import Health, casualties
from vw_runtime.motion.bodies import Bodies

BODY = "body:"  # How the key of a tip about a body begins. Its casualty's record follows.


@attrs.define
class Report:
    witness: str
    person: int  # The id of their body.
    matter: str  # The reason of its records: eyewitness, police, disturbance or body.
    what: str  # The kind of crime, or of stimulus.
    way: Way
    tip: Tip
    crime: Crime | None
    record: int | None  # What led to it, and from `started_frame` its `report.started`.
    meanwhile: Flee | Watch | None = None  # What their legs do first.
    started_frame: int = 0
    walk_frame: int = 0  # When one who goes on foot turns toward the authority.
    send_frame: int = 0
    due_frame: int = 0
    is_started: bool = False
    is_sent: bool = False

    @property
    def means(self) -> str:
        return self.way.means

    @property
    def fields(self) -> dict[str, Any]:
        number = {} if self.crime is None else {"number": self.crime.id}
        return {"crime": self.what, **number, "means": self.means}


@attrs.define
class Disturbance:
    callers: list[str] = attrs.Factory(list)
    reported: bool = False


@attrs.define(eq=False)
class Reports(System):
    pending: dict[str, Report] = attrs.Factory(dict)  # By `key_for`, oldest first.
    disturbances: dict[str, Disturbance] = attrs.Factory(dict)  # By the key of their tips.
    stops: list[tuple[str, str, int | None]] = attrs.Factory(list)  # Who, why, and the cause.
    next_frame: int = 0  # No report has anything to do before it.

    def attach(self, world: World) -> None:
        world.journal.subscribe(self._hear)

    def fingerprint(self) -> object:
        return len(self.pending)  # Each is in the story already.

    def control(self, world: World) -> None:
        if not (self.pending or self.stops):
            return
        stops, self.stops = self.stops, []
        for name, reason, cause in stops:
            silenced(world, name, reason, cause)
        if world.frame >= self.next_frame:
            for report in list(self.pending.values()):
                _advance(world, report)
            steps = (
                (r.started_frame, r.walk_frame, r.send_frame, r.due_frame)
                for r in self.pending.values()
            )
            self.next_frame = min((f for each in steps for f in each if f > world.frame), default=0)

    def by(self, witness: str) -> list[Report]:
        return [report for report in self.pending.values() if report.witness == witness]

    def disturbance(self, world: World, about: str) -> Disturbance:
        if about not in self.disturbances:
            if len(self.disturbances) >= world.get(CrimeSettings).remembered:
                del self.disturbances[next(iter(self.disturbances))]
            self.disturbances[about] = Disturbance()
        return self.disturbances[about]

    def begin(self, world: World, report: Report, after_s: float) -> None:
        """Fix all of a report's times."""
        delay_s = world.tuning.all(Channel)[report.way.channel].delay_s
        report.started_frame = world.frame + world.clock.frames_in(after_s)
        report.send_frame = report.started_frame + world.clock.frames_in(report.way.seconds)
        report.due_frame = report.send_frame + world.clock.frames_in(delay_s)
        fleeing_s = report.meanwhile.seconds if report.meanwhile else 0.0
        report.walk_frame = report.started_frame + world.clock.frames_in(fleeing_s)
        self.pending[key_for(report.witness, report.tip.about)], self.next_frame = report, 0
        _advance(world, report)

    def cancel(self, world: World, report: Report, reason: str, cause: int | None) -> None:
        del self.pending[key_for(report.witness, report.tip.about)]
        left_s = round((report.due_frame - world.frame) * world.dt, 2)
        world.journal.story(
            "report.cancelled", report.witness, reason, cause, **report.fields, left_s=left_s
        )
        row = witness_row(world, report.witness, report.person)
        if row is not None and not world.get(Bodies).cells.condition[row]:
            stop_showing(world, row, report.record)
        if report.crime and reason == "knocked_out" and world.get(WitnessSettings).resume_on_waking:
            world.get(Crimes).sleepers.setdefault(report.witness, []).append(report.crime.id)

    def _hear(self, record: Record) -> None:
        if self.pending and record.entity is not None and (reason := why_silenced(record)):
            self.stops.append((record.entity, reason, record.id))


def key_for(witness: str, about: str | None) -> str:
    return f"{about}/{witness}"


def arrived(world: World, message: Message, entry: Entry, arrival: int) -> None:
    """Word has reached a faction. If it is a report, this is where heat and bounty land."""
    reports, tip = world.get(Reports), message.tip
    if message.faction != POLICE or tip.about is None:
        return
    report = _report_in(world, message)
    if report is not None:
        del reports.pending[key_for(report.witness, tip.about)]
        matter, cause, fields = report.matter, report.record, report.fields
    elif _corpse(world, tip.about) and not _is_known(world, tip.about):  # An observer's find.
        matter, cause, fields = "body", arrival, {"crime": "body"}
    else:
        return
    told = world.journal.story(
        "crime.reported",
        message.sender,
        matter,
        cause,
        **fields,
        description=str(tip.description),
        confidence=round(tip.confidence, 3),
        entry=entry.id,
        **place_fields(tip.at),
    )
    if report is not None and report.crime is not None:
        if (scene := world.get(Crimes).scenes.get(report.crime.id)) is not None:
            scene.reported = True
        charge(world, report.crime, entry, told)
    elif not _is_known(world, tip.about):
        reports.disturbance(world, tip.about).reported = True
        note_disturbance(world, entry, told)


def cancelled(world: World, message: Message, reason: str, record: int) -> None:
    if (report := _report_in(world, message)) is not None:
        world.get(Reports).cancel(world, report, reason, record)


def silenced(world: World, witness: str, reason: str, cause: int | None) -> int:
    """Cancel all of someone's reports. Returns how many that was."""
    reports = world.get(Reports)
    theirs = reports.by(witness)
    for report in theirs:
        reports.cancel(world, report, reason, cause)
    return len(theirs)


def _report_in(world: World, message: Message) -> Report | None:
    report = world.get(Reports).pending.get(key_for(message.sender, message.tip.about))
    return report if report is not None and report.record == message.cause else None


def _is_known(world: World, about: str) -> bool:
    """Whether the law has heard of this already, or of the crime that left this body."""
    victim = _corpse(world, about)
    scene = None if victim is None else world.get(Crimes).latest_against(victim)
    return world.get(Reports).disturbance(world, about).reported or bool(scene and scene.reported)


def _corpse(world: World, about: str) -> str | None:
    dead = casualties(world, Health.DEAD) if about.startswith(BODY) else ()
    return next((each.name for _, each in dead if f"{BODY}{each.record}" == about), None)


def _advance(world: World, report: Report) -> None:
    if world.frame < report.started_frame:
        return
    row, way = witness_row(world, report.witness, report.person), report.way
    left_s = (report.due_frame - world.frame) * world.dt
    if not report.is_started:
        _start(world, report, row, left_s)
    if world.frame == report.walk_frame and way.authority is not None and left_s:
        show(world, row, FetchLaw(seconds=left_s, authority=way.authority), report.record)
    if not report.is_sent and world.frame >= report.send_frame:
        report.is_sent = True
        send(world, report.witness, POLICE, way.channel, report.tip, report.record)


def _start(world: World, report: Report, row: int | None, left_s: float) -> None:
    way, fields = report.way, report.fields | {"seconds": round(left_s, 2)}
    if way.means == "on_foot":
        fields |= {"authority_m": round(way.authority_m, 2), "panic": way.panic}
        fields["key"] = "report.foot_s report.foot_s_per_m channel.in_person.delay_s"
    elif way.means == "phone":
        fields["key"] = "report.call_s channel.radio.delay_s"
    report.is_started = True
    report.record = world.journal.story(
        "report.started", report.witness, report.matter, report.record, **fields
    )
    legs, report.meanwhile = report.meanwhile, None  # The task is its runner's from here on.
    if isinstance(legs, Watch):
        legs.seconds = left_s
    if legs is not None:
        show(world, row, legs, report.record)
    if way.means == "phone":
        show(world, row, Phone(left_s), report.record, Tree.SECONDARY)
