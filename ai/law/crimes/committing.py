"""A crime is committed: honor falls, attention is drawn, and those who see it are witnesses."""

import numpy as np

from ai.knowledge.description import Description, notice
from ai.knowledge.signature import look_quality, signature_of
from ai.law.crimes.choosing import bear_witness
from ai.law.crimes.kinds import Crime, CrimeKind
from ai.law.crimes.scenes import Crimes, Scene, Testimony
from ai.law.crimes.settings import CrimeSettings, WitnessSettings
from ai.law.standing.honor import add_honor, band_of
from ai.perception.nearby import gap_m
from ai.perception.senses import Faculties, senses_of
from ai.perception.sight import hidden, look
from ai.places import place_fields
from vw_runtime import World
from vw_runtime.core.draws import key_of
from vw_runtime.entities.harm import Harm, Health
from vw_runtime.entities.stimuli import happening_key
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import AMBIENT, EVENT, FREE, PED, Bodies
from vw_runtime.navigation.ground import Ground


def commit(
    world: World, kind: str, by_row: int, victim_row: int | None, cause: int | None
) -> Crime:
    """Make an act a crime. It harms nobody: that is for the caller, beforehand."""
    scene = open_scene(world, kind, by_row, victim_row, cause)
    find_witnesses(world, scene, by_row, victim_row)
    return scene.crime


def open_scene(
    world: World, kind: str, by_row: int, victim_row: int | None, cause: int | None
) -> Scene:
    """The half of `commit` that does not depend on who saw it."""
    world.registry.find(CrimeKind.category, kind)  # Refuses an unknown one.
    sort, settings = world.tuning.all(CrimeKind)[kind], world.get(CrimeSettings)
    bodies, crimes, fields = world.get(Bodies), world.get(Crimes), world.get(Fields)
    by, at = bodies.names[by_row], bodies.position(by_row)
    victim = None if victim_row is None else bodies.names[victim_row]
    crimes.last_id += 1
    told = {"crime": kind, "number": crimes.last_id, **place_fields(at)}
    record = world.journal.story("crime.committed", by, None, cause, victim=victim, **told)
    key = key_of(f"{happening_key(world, kind, at)}/{victim}")
    crime = Crime(crimes.last_id, kind, by, victim, at, record, world.frame, key)
    scene = crimes.scenes[crime.id] = Scene(crime, band_of(world, by))
    if len(crimes.scenes) > settings.remembered:
        del crimes.scenes[next(iter(crimes.scenes))]
    add_honor(world, by, sort.honor, "crime", record)
    attention = min(fields.at(world, "attention", at.x, at.y) + sort.severity, 1.0)
    circle = (at.x, at.y, settings.attention_m)
    fields.stir(world, "attention", attention, circle, settings.attention_s, record)
    return scene


def find_witnesses(world: World, scene: Scene, by_row: int, victim_row: int | None) -> None:
    """The first witnesses of a crime, and why others missed it."""
    witnesses = add_witnesses(world, scene, by_row, victim_row)
    if not witnesses:
        _tell_unwitnessed(world, scene.crime, by_row)
    if world.journal.tracing:
        watched = world.get(Bodies).row_of.get(world.journal.watched or "")
        for row in _in_range(world, by_row) if watched is None else [watched]:
            if row not in witnesses:
                _trace_miss(world, scene.crime, row, by_row)


def add_witnesses(world: World, scene: Scene, by_row: int, victim_row: int | None) -> list[int]:
    """Whoever suffers or sees the act now, and knew nothing of the crime, is a witness to it."""
    bodies, signature = world.get(Bodies), signature_of(world, by_row)
    cells, witnesses = bodies.cells, []
    if (
        victim_row is not None
        and bodies.names[victim_row] not in scene.testimonies
        and _knows_of_it(world, victim_row, scene.crime)
    ):
        in_line = not _is_screened(world, victim_row, by_row)
        _take_in(world, scene, victim_row, by_row, signature if in_line else None)
        if cells.condition[victim_row] == Health.UNCONSCIOUS:
            sleepers = world.get(Crimes).sleepers
            sleepers.setdefault(bodies.names[victim_row], []).append(scene.crime.id)
        else:
            witnesses.append(victim_row)
    most = world.get(WitnessSettings).most_ambient
    for row in _in_range(world, by_row):
        if row == victim_row or bodies.names[row] in scene.testimonies:
            continue
        counted = cells.owner[row] in (AMBIENT, EVENT) and cells.kind[row] == PED
        counted = counted and not senses_of(world, row).armed
        if (scene.ambient < most or not counted) and look(world, row, by_row).strength:
            scene.ambient += counted
            _take_in(world, scene, row, by_row, signature)
            witnesses.append(row)
    witnesses = [row for row in witnesses if cells.kind[row] == PED]  # Players choose by command.
    for row in witnesses:
        bear_witness(world, scene, row, "victim" if row == victim_row else "saw")
    return witnesses


def _is_screened(world: World, row: int, other: int) -> bool:
    rows = world.get(Bodies).rows
    return bool(hidden(world.get(Ground).sight, rows[row], rows[other]))


def _knows_of_it(world: World, victim: int, crime: Crime) -> bool:
    """Whichever way they faced, unless they are dead or were unconscious beforehand."""
    casualty = world.get(Harm).down.get(world.get(Bodies).names[victim])
    condition = world.get(Bodies).cells.condition[victim]
    if condition == Health.UNCONSCIOUS and casualty is not None:
        return casualty.by == crime.by and casualty.since_frame >= crime.frame - 1
    return bool(condition != Health.DEAD)


def _take_in(
    world: World, scene: Scene, row: int, by_row: int, signature: Description | None
) -> None:
    """With no signature, they had no line of sight."""
    bodies = world.get(Bodies)
    name, in_line = bodies.names[row], signature is not None
    quality = look_quality(world, row, by_row) if in_line else 0.0
    seen = Description() if signature is None else notice(signature, quality)
    away_m = gap_m(world, row, by_row)
    said = (seen, quality, away_m, bodies.position(by_row), world.frame, in_line)
    scene.testimonies[name] = Testimony(name, bodies.cells.id[row], *said)


def _squared_gaps(world: World, row: int) -> np.ndarray:
    """From someone to every row; infinite to themselves, and to unused rows."""
    rows = world.get(Bodies).rows
    east, north = rows["x"] - rows["x"][row], rows["y"] - rows["y"][row]
    squared: np.ndarray = np.where(rows["kind"] == FREE, np.inf, east * east + north * north)
    squared[row] = np.inf
    return squared


def _in_range(world: World, by_row: int) -> list[int]:
    """Those, in any tier, near enough to see the culprit by day. The nearest come first."""
    bodies, squared = world.get(Bodies), _squared_gaps(world, by_row)
    keenest_m = float(world.get(Faculties).table["sight_m"].max())
    near = np.flatnonzero(squared <= keenest_m * keenest_m).tolist()
    found = [(float(squared[row]), bodies.names[row], row) for row in near]
    return [
        row
        for gap, _, row in sorted(found)
        if gap <= (sight_m := senses_of(world, row).sight_m) * sight_m
    ]


def _tell_unwitnessed(world: World, crime: Crime, by_row: int) -> None:
    bodies, fields = world.get(Bodies), {"crime": crime.kind, "number": crime.id}
    able = (bodies.rows["kind"] == PED) & (bodies.rows["condition"] == 0)
    squared = np.where(able, _squared_gaps(world, by_row), np.inf)
    nearest, reason = int(np.argmin(squared)), "nobody_about"
    if squared[nearest] < np.inf:
        sight = look(world, nearest, by_row)
        reason = "crowded_out" if sight.strength else sight.reason
        fields |= {"nearest": bodies.names[nearest], **sight.numbers}
    world.journal.story("crime.unwitnessed", None, reason, crime.record, **fields)


def _trace_miss(world: World, crime: Crime, row: int, by_row: int) -> None:
    bodies, sight = world.get(Bodies), look(world, row, by_row)
    reason, numbers = sight.reason, sight.numbers
    if row == by_row or bodies.cells.kind[row] != PED:
        reason, numbers = "its_culprit" if row == by_row else "is_player", {}
    elif sight.strength:
        reason, numbers = "crowded_out", {"key": "witness.most_ambient"}
    world.journal.trace(
        "crime.missed", bodies.names[row], reason, crime.record, crime=crime.kind, **numbers
    )
