"""Tries "no witness, no heat" over many seeds, with actors only. Exit 1 if any trial breaks it.

Each seed stages one crime, and runs it with no witness, with the only caller stopped at sampled
frames, with the camera leaving, and undisturbed.
"""

import argparse
import math
import random
import sys
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
import shapely

import vw
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime import Record

Point = tuple[float, float]

REACHED_WITHIN_M = 5.0
_YARDS = {
    "walkable": "POLYGON ((-90 -70, 90 -70, 90 70, -90 70, -90 -70))",
    "buildings": [
        "POLYGON ((-50 10, -10 10, -10 40, -50 40, -50 10))",
        "POLYGON ((10 -45, 60 -45, 60 -15, 10 -15, 10 -45))",
    ],
}
_CRIMES = ("theft", "assault", "mugging", "murder")
_SPREAD_M = {"sketch": 60.0, "city": 250.0}  # Of crimes, round the player's start.
_WITNESS_FROM_M, _WITNESS_TO_M = 6.0, 14.0
_CLEARANCE_M = 0.3  # Between the witness's line of sight and any wall.
_QUIET_S = 20.0  # How long past the report's time nobody may be sent.
_JOURNEY_S = 240.0


@attrs.frozen
class Staging:
    crime: str
    culprit: Point
    victim: Point
    witness: Point
    camera: Point
    elsewhere: Point


@attrs.define
class Tally:
    stops: int = 0
    journeys_s: list[float] = attrs.Factory(list)
    broken: list[str] = attrs.Factory(list)


def trial(ground: str, seed: int, samples: int, tally: Tally) -> None:
    """`ground` is "sketch", "town" or a map file."""
    dice = random.Random(seed)
    with _simulate(ground, seed) as sim:
        staging = _stage(sim, dice, _SPREAD_M["sketch" if ground == "sketch" else "city"])
        _cast(sim, staging, dice)
        faults = list(_faults(sim, staging, dice, samples, tally))
    tally.broken += [f"{ground}, seed {seed}, {staging.crime}: {fault}" for fault in faults]


def _simulate(ground: str, seed: int) -> vw.Simulation:
    city = _YARDS if ground == "sketch" else {"map": ground}
    document = {"seed": seed, "duration": 600, "city": city, "population": {"ambient": False}}
    return vw.Simulation(from_document(document, Source("trial"), complete_registry()))


def _stage(sim: vw.Simulation, dice: random.Random, spread_m: float) -> Staging:
    """Everyone stands on one walk from the player's start, so the place can be reached."""
    walls, start = shapely.STRtree(sim.city.footprints()), (sim.camera.x, sim.camera.y)
    while True:
        goal = [each + dice.uniform(-spread_m, spread_m) for each in start]
        try:
            walk = shapely.LineString([start, *sim.find_path(start, goal)])
        except vw.NoPathError:
            continue
        back_m = (0.0, 1.2, dice.uniform(_WITNESS_FROM_M, _WITNESS_TO_M), dice.uniform(0, 40))
        culprit, victim, witness, camera = (
            walk.interpolate(max(walk.length - metres, 0.0)).coords[0][:2] for metres in back_m
        )
        sight = shapely.LineString([witness, culprit]).buffer(_CLEARANCE_M)
        if math.dist(start, culprit) > 30 and not len(walls.query(sight, "intersects")):
            points: list[Any] = [culprit, victim, witness, camera]
            return Staging(dice.choice(_CRIMES), *points, elsewhere=start)  # type: ignore[misc]


def _cast(sim: vw.Simulation, staging: Staging, dice: random.Random) -> None:
    """The victim is timid, so the witness is the only one who would call."""
    (x, y), (to_x, to_y) = staging.witness, staging.culprit
    facing = math.degrees(math.atan2(to_y - y, to_x - x))
    tier = dice.choice(("near", "mid", "far"))
    sim.do("teleport", to=list(staging.camera))
    sim.do("look", facing=dice.uniform(0, 360))
    sim.do("set_trait", key="coat", value="white")
    sim.do("add_actor", name="culprit", at=list(staging.culprit), traits={"coat": "red"})
    victim = {"personality": "timid", "traits": {"coat": "grey"}}
    sim.do("add_actor", name="victim", at=list(staging.victim), **victim)
    witness = {"personality": "dutiful", "facing": facing, "tier": tier}
    sim.do("add_actor", name="ann", at=[x, y], traits={"coat": "blue"}, **witness)
    sim.run(seconds=1)


def _faults(
    sim: vw.Simulation, staging: Staging, dice: random.Random, samples: int, tally: Tally
) -> Iterator[str]:
    unseen = sim.fork()
    unseen.do("remove", target="ann")
    for each in (sim, unseen):
        each.do("crime", crime=staging.crime, by="culprit", target="victim")
        each.step()
    forked, committed = sim.fork(), sim.frame
    try:
        report = sim.until("crime.reported", within=60)
    except vw.ExpectationError as error:
        yield str(error)
        return
    yield from _nobody_is_sent(unseen, report, "with no witness")
    yield from _the_camera_changes_nothing(forked.fork(), staging, report)
    last = report.frame - 1
    for frame in sorted({last, *(dice.randint(committed, last) for _ in range(samples - 1))}):
        while forked.frame < frame - 1:
            forked.step()
        stopped, how = forked.fork(), dice.choice(("knock_out", "kill", "remove"))
        stopped.do(how, target="ann")
        tally.stops += 1
        yield from _nobody_is_sent(stopped, report, f"after {how} in frame {stopped.frame + 1}")
    sim.do("remove", target="culprit")  # Or the officers might rightly go after them instead.
    yield from _officers_come(sim, report, tally)


def _nobody_is_sent(sim: vw.Simulation, report: Record, case: str) -> Iterator[str]:
    sim.run(seconds=report.time + _QUIET_S - sim.time)
    if not sim.journal.find("crime.committed"):
        yield f"{case}, there was no crime"
    for event in ("crime.reported", "wanted.changed", "police.dispatched"):
        if sim.journal.find(event):
            yield f"{case}, there was {event}"


def _the_camera_changes_nothing(
    sim: vw.Simulation, staging: Staging, report: Record
) -> Iterator[str]:
    sim.do("set_tier", target="ann", tier="auto")
    sim.do("walk_to", to=list(staging.elsewhere), speed=8)
    while sim.frame <= report.frame:
        if sim.frame % 15 == 0:
            sim.do("look", facing=sim.frame * 7 % 360)
        sim.step()
    frames = [record.frame for record in sim.journal.find("crime.reported")]
    if frames != [report.frame]:
        yield f"with the camera leaving, reports came in frames {frames}, not {report.frame}"


def _officers_come(sim: vw.Simulation, report: Record, tally: Tally) -> Iterator[str]:
    """Judged by the poses, and not by what the police say of themselves."""
    nearest_m = math.inf
    while nearest_m > REACHED_WITHIN_M and sim.time < report.time + _JOURNEY_S:
        sim.run(seconds=0.5)
        poses = sim.poses()
        officers = poses[np.char.startswith(poses["name"].astype(str), "officer-")]
        away_m = np.hypot(officers["x"] - report.fields["x"], officers["y"] - report.fields["y"])
        nearest_m = min(nearest_m, away_m.min(initial=math.inf))
    if (sent := len(sim.journal.find("police.dispatched"))) != 1:
        yield f"there were {sent} dispatches"
    if nearest_m > REACHED_WITHIN_M:
        yield f"no officer came nearer than {nearest_m:.1f} m"
    else:
        tally.journeys_s.append(sim.time - report.time)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/dev.py trials", description=__doc__)
    parser.add_argument("ground", nargs="?", default="sketch", help="sketch, town or a map file")
    parser.add_argument("--seeds", type=int, default=200, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--samples", type=int, default=4, help="frames at which to stop the caller")
    options, tally = parser.parse_args(words), Tally()
    try:
        for seed in range(options.first, options.first + options.seeds):
            trial(options.ground, seed, options.samples, tally)
    except vw.InputError as error:
        print(error, file=sys.stderr)
        return 2
    took = sorted(tally.journeys_s) or [math.nan]
    print(
        *tally.broken,
        f"{options.seeds} seeds, {tally.stops} stopped callers, {len(tally.broken)} faults; "
        f"officers took {took[0]:.0f} to {took[-1]:.0f} s",
        sep="\n",
    )
    return int(bool(tally.broken))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
