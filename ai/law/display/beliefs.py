"""What each faction believes, beside what is true."""

from collections.abc import Iterator

import attrs

from ai.knowledge.description import Description, match
from ai.knowledge.factions import Entry, Factions
from ai.knowledge.signature import signature_of
from ai.law.crimes.scenes import Crimes
from ai.law.display.rings import ring
from ai.law.wanted.ledger import Ledger
from ai.places import gap_between
from vw_runtime import Chart, Inspector, Overlay, Shape, World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_BELIEVED_M, _TRUE_M = 3.0, 1.8  # The rings.
_LABELLED_FROM_M = 10.0  # A shorter line has no room.


@attrs.frozen
class _Truth:
    """The person whom an entry is really about."""

    name: str
    at: Position
    looks: Description
    error_m: float


def _beliefs(world: World) -> Iterator[tuple[str, Entry, _Truth | None]]:
    factions, bodies = world.get(Factions), world.get(Bodies)
    for faction in factions.beliefs:
        for entry in factions.entries(faction):
            row = bodies.row_of.get(_really_about(world, entry) or "")
            if row is None:
                yield faction, entry, None
                continue
            at = bodies.position(row)
            error_m = gap_between(at, entry.at)
            yield faction, entry, _Truth(bodies.names[row], at, signature_of(world, row), error_m)


def _really_about(world: World, entry: Entry) -> str | None:
    accounts, scenes = world.get(Ledger).accounts, world.get(Crimes).scenes.values()
    charged = (name for name, each in accounts.items() if each.entry in (entry.id, *entry.absorbed))
    culprits = (scene.crime.by for scene in scenes if entry.is_about(scene.crime.about))
    return next(charged, None) or next(culprits, entry.subject)


def _unlike(entry: Entry, truth: _Truth) -> str:
    """What is true instead, of each trait that they have wrong."""
    true = truth.looks.as_dict()
    wrong = [t.key for t in entry.description.traits if true.get(t.key, "no") != t.value]
    return ", ".join(f"{true.get(key, 'no')} {key}" for key in wrong)


def _draw(world: World) -> Iterator[Shape]:
    for faction, entry, truth in _beliefs(world):
        believed = (entry.at.x, entry.at.y)
        what = str(Description(entry.description.traits[:2])) or "trouble here"
        strength = round(0.5 + entry.confidence / 2.0, 1)
        label = f"{faction} believe: {what}"
        yield Shape("circle", "believed", [believed], _BELIEVED_M, strength=strength, label=label)
        yield Shape("cross", "believed", [believed])
        if truth is not None:
            label = f"really: {unlike}" if (unlike := _unlike(entry, truth)) else ""
            yield from ring("true", truth.name, _TRUE_M, label)
            label = f"{truth.error_m:.0f} m out" if truth.error_m >= _LABELLED_FROM_M else ""
            yield Shape("line", "error", [believed, (truth.at.x, truth.at.y)], label=label)


def _rows(world: World) -> dict[str, dict[str, str]]:
    """The strongest entry of each faction about each person."""
    rows: dict[str, dict[str, str]] = {}
    for faction, entry, truth in _beliefs(world):
        if truth is None or f"{faction}: place" in rows.get(truth.name, {}):
            continue
        age_s = (world.frame - entry.frame) / world.clock.hz
        unlike, fit = _unlike(entry, truth), match(entry.description, truth.looks).score
        said = {
            "name": entry.subject or "unknown",
            "looks": str(entry.description) or "unknown",
            "fit": f"{fit:.2f}" + (f"; really {unlike}" if unlike else ""),
            "place": f"[{entry.at.x:.0f}, {entry.at.y:.0f}], {truth.error_m:.0f} m out",
            "source": f"{entry.source}, {age_s:.0f} s ago, confidence {entry.confidence:.2f}",
        }
        rows.setdefault(truth.name, {}).update({f"{faction}: {k}": v for k, v in said.items()})
    return rows


def _errors(world: World) -> dict[str, float]:
    found = reversed(list(_beliefs(world)))  # So that the strongest entry stands.
    return {f"{faction}, of {truth.name}": truth.error_m for faction, _, truth in found if truth}


DISPLAY = (
    Overlay(
        "beliefs",
        "Where each faction believes someone is and how they look, and a line to the truth.",
        {"believed": "blue", "true": "red", "error": "purple"},
        _draw,
        every_s=0.25,
        shown=True,
    ),
    Inspector("believed of them", _rows),
    Chart("error of belief", "m", _errors),
)
