"""The one owner of props' representation: request, verdict, resolution, and the scheduler.

It works in the population's cycles. Resolutions are applied in every frame that has any.
"""

import attrs
import numpy as np

from population.conversion.facts import Circumstances, gather, present_rigs
from population.conversion.reasons import PROP_PASSED_OVER, measured, trace_passed_over
from population.conversion.scan import CANDIDATE, WHYS, scan, stream
from population.conversion.settings import ConversionSettings
from population.conversion.verdict import REASONS, TARGETS, Outcome, Request, Resolution, judge
from population.manager import Gate, Population
from vw_runtime import Phase, StoryEvent, System, World
from vw_runtime.city.model import FURNITURE_KINDS
from vw_runtime.core.jit import Floats
from vw_runtime.core.maths import length
from vw_runtime.core.records import Link
from vw_runtime.entities.moves import latest_move
from vw_runtime.entities.props import Prop, Props, Representation
from vw_runtime.navigation.ground import Ground

_REAL, _DUMMY = Representation.REAL, Representation.DUMMY
_STATES = ("real", "dummy")

CONVERSION_EVENTS = (
    StoryEvent(
        "prop.judged",
        "The verdict on a request to convert a prop. The scheduler's are only in the trace.",
        ("outcome", "action", "requester", "serial"),
        reasons=REASONS,
        choices={"outcome": tuple(outcome.value for outcome in Outcome)},
        says="the request {action} for {entity} was {outcome}",
        follows=(Link("command.received", {"command": ("convert_prop",)}),),
        leads_to=(Link("prop.converted", {"outcome": ("allowed",)}),),
        instead_of=(Link("prop.converted", {"outcome": ("deferred", "refused")}),),
    ),
    StoryEvent(
        "prop.converted",
        "A prop became real, or a dummy.",
        ("before", "after", "serial", "archetype", "model", "damage"),
        reasons=(*WHYS, "requested"),
        choices={"after": _STATES, "before": _STATES, "archetype": FURNITURE_KINDS},
        says="{entity} went from {before} to {after}",
    ),
    StoryEvent(
        "prop.resolution_dropped",
        "An allowed conversion was overtaken, and did not happen.",
        ("serial",),
        reasons=("outdated_serial",),
        says="the conversion of {entity} was overtaken",
        instead_of=(Link("prop.converted"),),
    ),
    PROP_PASSED_OVER,
)


@attrs.frozen
class Deferral:
    request: Request
    reason: str
    cause: int | None


@attrs.define(eq=False)
class Converter(System):
    said: Circumstances = attrs.Factory(Circumstances)
    last_serial: int = 0
    resolutions: list[Resolution] = attrs.Factory(list)
    deferred: list[Deferral] = attrs.Factory(list)  # Scripts'. The scheduler just asks again.
    next_row: int = 0
    stream_frame: int = 0

    def fingerprint(self) -> object:
        return self.last_serial

    def control(self, world: World) -> None:
        if self.resolutions:
            self._resolve(world)
        population = world.get(Population)
        if not population.points:
            return
        faded = any(point.faded for point in population.points)
        if population.gate is Gate.OPEN and (faded or world.frame >= self.stream_frame):
            self._stream(world, population)
        if self.deferred:
            self._retry(world)
        if world.get(Props).count:
            self._schedule(world, population, faded=faded)
        if self.resolutions:
            self._resolve(world)

    def request(
        self, world: World, site: int, action: str, expected: Representation, requester: str
    ) -> Request:
        props = world.get(Props)
        self.last_serial += 1
        by_script, identity = requester != "scheduler", props.identity(site)
        name = props.names[site]
        return Request(name, action, requester, *identity, expected, by_script, self.last_serial)

    def submit(
        self, world: World, request: Request, why: str, cause: int | None, told: str | None = None
    ) -> Outcome:
        """Judge a request. A retry that gets the reason already `told` is not journalled again."""
        props = world.get(Props)
        site = props.require(request.prop)
        real = props.real + len(self.resolutions)
        verdict = judge(request, gather(world, self.said, request, site, real))
        outcome, reason = verdict.outcome, verdict.reason
        if reason != told and (request.by_script or world.journal.tracing):
            write = world.journal.story if request.by_script else world.journal.trace
            fields = {key: getattr(request, key) for key in ("action", "requester", "serial")}
            told_as = write(
                "prop.judged", request.prop, reason, cause, outcome=outcome.value, **fields
            )
            cause = told_as or cause  # A trace record has no id.
        if outcome is Outcome.ALLOWED:
            states = request.expected, TARGETS[request.action]
            self.resolutions.append(Resolution(request.prop, *states, request.serial, why, cause))
        elif outcome is Outcome.DEFERRED and request.by_script:
            self.deferred.append(Deferral(request, reason, cause))
        else:
            if _stands(props, request.prop, request.serial):
                props.rows["serial"][props.row_of[site]] = 0
            return outcome
        props.rows["serial"][props.row_of[site]] = request.serial
        return outcome

    def cancel(self, world: World, site: int) -> None:
        props = world.get(Props)
        self.deferred = [each for each in self.deferred if each.request.prop != props.names[site]]
        if (row := props.row_of[site]) >= 0:
            props.rows["serial"][row] = 0

    def _retry(self, world: World) -> None:
        waiting, self.deferred = self.deferred, []
        for each in waiting:
            if world.get(Props).site_named(each.request.prop) is not None:
                self.submit(world, each.request, "requested", each.cause, each.reason)

    def _stream(self, world: World, population: Population) -> None:
        settings, props = world.get(ConversionSettings), world.get(Props)
        self.stream_frame = world.frame + world.clock.frames_in(settings.stream_s)
        if not props.sites.names:
            return
        circles = list(self.said.spheres.values())
        for point in population.points:
            circles.append((*point.centre, settings.awake_m))
            if point.conversion_centre != point.centre:
                circles.append((*point.conversion_centre, settings.real_m))
        where = props.sites.grid, _as_array(circles), settings.slack_m
        views = population.keyholes, world.get(Ground).sight
        while True:
            props.count = stream(props.rows, props.count, props.row_of, *where, *views)
            if props.count < len(props.rows):
                return
            props.grow()

    def _schedule(self, world: World, population: Population, *, faded: bool) -> None:
        settings, props, clock = world.get(ConversionSettings), world.get(Props), world.clock
        first = 0 if faded or self.next_row >= props.count else self.next_row
        self.next_row = props.count if faded else min(first + settings.scan_per_cycle, props.count)
        to_real = np.empty(
            settings.faded_to_real if faded else settings.to_real_per_cycle, CANDIDATE
        )
        to_dummy = np.empty(settings.to_dummy_per_cycle, CANDIDATE)
        scan(
            props.rows[first : self.next_row],
            (clock.frame, clock.frame + clock.frames_in(settings.linger_s)),
            _as_array([(*point.conversion_centre, 0.0) for point in population.points]),
            _as_array(list(self.said.spheres.values())),
            population.keyholes,
            world.get(Ground).sight,
            world.tuning.row(settings),
            to_real,
            to_dummy,
        )
        for action, start, ranked in (("to_real", _DUMMY, to_real), ("to_dummy", _REAL, to_dummy)):
            for _, site, why in ranked.tolist():
                if site < 0:
                    break
                request = self.request(world, site, action, start, "scheduler")
                cause = latest_move(world, (point.player for point in population.points))
                if self.submit(world, request, WHYS[why], cause) is not Outcome.ALLOWED:
                    _leave_alone(world, site, settings.retry_s)
        watched = world.journal.watched
        site = None if watched is None else props.site_named(watched)
        if site is not None and site not in (*to_real["site"], *to_dummy["site"]):
            trace_passed_over(world, props.names[site], site)

    def _resolve(self, world: World) -> None:
        props, due, self.resolutions = world.get(Props), self.resolutions, []
        for each in due:
            if _stands(props, each.prop, each.serial):
                _convert(world, each)
            else:
                dropped = "prop.resolution_dropped", each.prop, "outdated_serial", each.cause
                world.journal.story(*dropped, serial=each.serial)


def set_timeslice(world: World, prop: Prop) -> None:
    settings, at = world.get(ConversionSettings), world.get(Props).position(prop.site)
    near = any(length(at.x - r.x, at.y - r.y) <= settings.real_m for r in present_rigs(world))
    prop.update_every = 1 if near else world.clock.frames_in(1.0 / settings.distant_update_hz)


def _convert(world: World, resolution: Resolution) -> None:
    props, settings, name = world.get(Props), world.get(ConversionSettings), resolution.prop
    site, condition = props.require(name), props.condition(name)
    props.represent(site, resolution.after)
    if resolution.after is _REAL:
        phases = Phase.NONE if condition.carrier is None else Phase.POST_PHYSICS
        world.add(Prop(site, name=name), phases, reason=None)
    elif (entity := props.entity(world, site)) is not None:
        world.remove(entity.handle, reason=None)
    _leave_alone(world, site, settings.linger_s if resolution.after is _REAL else settings.retry_s)
    archetype, model = props.identity(site)
    world.journal.story(
        "prop.converted",
        name,
        resolution.reason,
        resolution.cause,
        before=_STATES[resolution.before],
        after=_STATES[resolution.after],
        serial=resolution.serial,
        archetype=archetype,
        model=model,
        damage=condition.damage,
        **measured(world, site, resolution.reason),
    )


def _stands(props: Props, name: str, serial: int) -> bool:
    site = props.site_named(name)
    row = -1 if site is None else props.row_of[site]
    return bool(row >= 0 and props.rows["serial"][row] == serial)


def _leave_alone(world: World, site: int, seconds: float) -> None:
    props = world.get(Props)
    props.rows["wait_until"][props.row_of[site]] = world.frame + world.clock.frames_in(seconds)


def _as_array(circles: list[tuple[float, float, float]]) -> Floats:
    return np.array(circles, np.float64).reshape(-1, 3)
