"""The social channel: seeing others run frightens.

It dies out whatever the crowd: nobody catches one panic twice, and each runner through whom it
passes weakens it by a fixed factor, until it is too weak to pass on.
"""

from typing import Any

import attrs
import numpy as np

from ai.intelligence import Mind
from ai.perception.earshot import NOBODY, Earshot
from ai.perception.nearby import enter, gather, new_grid
from ai.perception.panic import is_among
from ai.perception.runners import Runner, Runners
from ai.perception.senses import Faculties, keenness_of
from ai.perception.sight import SEEN, Air, SightSettings, air_of, hidden, in_view, look
from ai.perception.system import Perception
from ai.reflexes import Reflexes
from ai.task import Tree
from vw_runtime import Settings, System, World, setting
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Activity, ped_of
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.ground import Ground

PANIC = "panic"
_FLEE = int(Activity.FLEE)
_CAUGHT = np.dtype([("row", "i8"), ("runner", "i8"), ("distance_m", "f8"), ("intensity", "f8")])


@attrs.frozen
class SocialSettings(Settings):
    registered_as = "social"

    enabled: bool = setting(True, "Whether seeing others run frightens.")
    within_m: float = setting(15.0, "How near a runner must be to frighten.", low=0.1, high=100)
    intensity: float = setting(0.6, "The fright from a witness who runs close by.", high=1)
    far_factor: float = setting(0.5, "Scales that at the edge of within_m.", high=1)
    fade: float = setting(0.55, "Scales it for each earlier runner in the chain.", high=0.9)
    least_intensity: float = setting(0.15, "Below this, it is not passed on.", low=0.01, high=1)
    from_mps: float = setting(2.0, "The speed at which someone is seen to be running.")
    sweep_every_s: float = setting(0.2, "How often runners are looked for.", low=0.001)
    most_per_sweep: int = setting(32, "How many catch one panic in a sweep. The rest wait.", low=1)


def fright_of(settings: SocialSettings, hand: int) -> float:
    """What a runner passes on close by. A witness is hand 0."""
    fright = settings.intensity
    for _ in range(hand):
        fright *= settings.fade
    return fright


@inlined
def fright_at(social: Row, fright: float, distance_m: float) -> float:
    return float(fright * (1.0 - (1.0 - social["far_factor"]) * distance_m / social["within_m"]))


@kernel
def _sweep(
    rows: Table,
    faculties: Table,
    walls: SightGrid,
    air: Air,
    sight: Row,
    social: Row,
    frights: Floats,
    knowing: Ints,
    first_row: int,
) -> tuple[Table, int]:
    """Who sees a runner, and the most frightening one; then the row to begin with next time.
    `frights` is by row, and 0 for all but the runners."""
    grid, found = new_grid(rows), np.empty(len(rows), np.int64)
    west, south, east, north, reach_m = np.inf, np.inf, -np.inf, -np.inf, social["within_m"]
    for row in range(len(rows)):
        if frights[row] > 0.0 and rows[row]["speed"] >= social["from_mps"]:
            enter(grid, rows, row)
            west, east = min(west, rows[row]["x"] - reach_m), max(east, rows[row]["x"] + reach_m)
            south = min(south, rows[row]["y"] - reach_m)
            north = max(north, rows[row]["y"] + reach_m)
    caught, count, rays = np.empty(social["most_per_sweep"], _CAUGHT), 0, 0
    for turn in range(len(rows)):
        row = (first_row + turn) % len(rows)
        if count == len(caught) or rays >= sight["rays"]:
            return caught[:count], row
        eye = rows[row]
        if not (west <= eye["x"] <= east and south <= eye["y"] <= north) or eye["kind"] != PED:
            continue
        if eye["riding"] or eye["activity"] == _FLEE or is_among(knowing, eye["id"]):
            continue
        keenness, best = keenness_of(faculties, eye), caught[count]
        best["row"], best["intensity"] = row, 0.0
        for index in range(gather(grid, rows, row, reach_m, found)):
            runner = rows[found[index]]
            distance_m = length(runner["x"] - eye["x"], runner["y"] - eye["y"])
            intensity = fright_at(social, frights[found[index]], distance_m)
            if intensity <= best["intensity"] or intensity < social["least_intensity"]:
                continue
            if in_view(eye, keenness, air, sight, runner, False)[0] == SEEN:
                rays += 1
                if not hidden(walls, eye, runner):
                    best["runner"], best["distance_m"] = found[index], distance_m
                    best["intensity"] = intensity
        count += best["intensity"] > 0.0
    return caught[:count], first_row


@attrs.define(eq=False)
class Contagion(System):
    caught: dict[int, Ints] = attrs.Factory(dict)  # Ids, by origin.
    next_row: int = 0

    def fingerprint(self) -> object:
        return self.next_row, [len(ids) for ids in self.caught.values()]

    def control(self, world: World) -> None:
        runners = world.get(Runners)
        if not (runners.by_id or self.caught):
            return
        settings, cells = world.get(SocialSettings), world.get(Bodies).cells
        if world.frame % world.clock.frames_in(settings.sweep_every_s):
            return
        runners.by_id = {
            person: runner
            for person, runner in runners.by_id.items()
            if cells.id[runner.row] == person and cells.activity[runner.row] == _FLEE
        }
        panics: dict[int, list[Runner]] = {}
        for runner in runners.by_id.values():
            panics.setdefault(runner.origin, []).append(runner)
        if not world.get(Perception).due:  # Or someone may be about to take a panic up again.
            self.caught = {origin: ids for origin, ids in self.caught.items() if origin in panics}
        for origin, running in panics.items():
            caught, heard = self.caught.get(origin, NOBODY), world.get(Earshot).heard(world, origin)
            knowing = np.sort(np.concatenate([caught, heard]))
            new = self._spread(world, running, knowing) if settings.enabled else []
            self.caught[origin] = np.concatenate([caught, np.array(new, np.int64)])
            if world.journal.tracing:
                _trace_miss(world, running, knowing, new)

    def _spread(self, world: World, running: list[Runner], knowing: Ints) -> list[int]:
        """Returns the ids of those who caught it."""
        bodies, settings = world.get(Bodies), world.get(SocialSettings)
        hands = [runner.hand for runner in running]
        frights = np.zeros(len(bodies.rows))
        by_hand = np.array([fright_of(settings, hand) for hand in range(max(hands) + 1)])
        frights[[runner.row for runner in running]] = by_hand[hands]
        caught, self.next_row = _sweep(
            bodies.rows,
            world.get(Faculties).table,
            world.get(Ground).sight,
            air_of(world),
            world.tuning.row(world.get(SightSettings)),
            world.tuning.row(settings),
            frights,
            knowing,
            self.next_row,
        )
        for row, seen, distance_m, intensity in caught.tolist():
            runner = world.get(Runners).by_id[bodies.cells.id[seen]]
            numbers = compared(distance_m, settings.within_m, "social.within_m")
            world.get(Perception).offer(
                world,
                row,
                PANIC,
                runner.threat,
                intensity,
                _flight_of(world, seen),
                channel="social",
                key=runner.origin,
                numbers={"runner": bodies.names[seen], "hand": runner.hand + 1, **numbers},
                hand=runner.hand + 1,
            )
        return [bodies.cells.id[row] for row in caught["row"].tolist()]


def _flight_of(world: World, row: int) -> int | None:
    """The record of a runner's starting to flee."""
    ped = ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        slots = [slot for slot in ped.brain.trees.slots if slot.tree is Tree.PRIMARY]
        slot = max(slots, key=lambda each: each.priority, default=None)
    else:
        slot = world.get(Reflexes).running.get(world.get(Bodies).names[row])
    return None if slot is None else slot.record or None


def _trace_miss(world: World, running: list[Runner], knowing: Ints, new: list[int]) -> None:
    """Why the nearest runner did not frighten the one whom `why_not` is asking about."""
    bodies, settings, name = world.get(Bodies), world.get(SocialSettings), world.journal.watched
    cells, row = bodies.cells, bodies.row_of.get(name or "")
    others = [
        (length(cells.x[each.row] - cells.x[row], cells.y[each.row] - cells.y[row]), each)
        for each in running
        if row is not None and each.row != row and cells.speed[each.row] >= settings.from_mps
    ]
    if row is None or not others or cells.id[row] in new:
        return
    distance_m, runner = min(others, key=lambda pair: pair[0])
    fright = fright_at(world.tuning.row(settings), fright_of(settings, runner.hand), distance_m)
    numbers: dict[str, Any] = {}
    if not settings.enabled:
        reason, numbers = "switched_off", {"key": "social.enabled"}
    elif cells.kind[row] != PED or cells.riding[row]:
        reason = "riding" if cells.riding[row] else "is_player"
    elif cells.id[row] in knowing or cells.activity[row] == _FLEE:
        reason = "knew_already"
    elif distance_m > settings.within_m:
        reason, numbers = "too_far", compared(distance_m, settings.within_m, "social.within_m")
    elif fright < settings.least_intensity:
        reason, numbers = "died_out", compared(fright, settings.least_intensity, "social.fade")
    elif not (sight := look(world, row, runner.row)).strength:
        reason, numbers = sight.reason, sight.numbers
    else:
        return  # Their turn has yet to come.
    cause, who = _flight_of(world, runner.row), bodies.names[runner.row]
    world.journal.trace("event.missed", name, reason, cause, stimulus=PANIC, runner=who, **numbers)
