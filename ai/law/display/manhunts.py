"""Who is wanted and how badly, what the police are doing about it, and everyone's honor."""

from collections.abc import Iterator

from ai.law.display.rings import HERE
from ai.law.manhunts import Manhunts
from ai.law.standing.compass import compass_of
from ai.law.standing.honor import Standings, band_of
from ai.law.wanted.ledger import Ledger, wanted_of
from ai.law.wanted.settings import WantedSettings
from vw_runtime import Chart, Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.motion.bodies import Bodies


def _stars(count: int) -> str:
    return f"{count} star{'' if count == 1 else 's'}"


def _draw(world: World) -> Iterator[Shape]:
    ledger, beyond_m = world.get(Ledger), world.get(WantedSettings).clear_beyond_m
    for name, spell in ledger.spells.items():
        wanted, known = wanted_of(world, name), spell.last_known
        yield Shape("circle", "too near to lie low", [(known.x, known.y)], beyond_m, strength=0.6)
        if name in world.get(Bodies).row_of:
            label = f"{_stars(wanted.stars)}, bounty {wanted.bounty:.0f}"
            if wanted.clears_in_s is not None:
                label += f", clear in {wanted.clears_in_s:.0f} s"
            yield Shape("dot", "wanted", HERE, label=label, follows=name)
    for manhunt in world.get(Manhunts).open.values():
        if not manhunt.called_off:
            sought = _stars(manhunt.stars) if manhunt.has_suspect else "no suspect"
            label, at = f"manhunt {manhunt.id}: {sought}", [(manhunt.at.x, manhunt.at.y)]
            yield Shape("dot", "manhunt", at, label=label)
    for hideout in ledger.hideouts:
        at = [(hideout.at.x, hideout.at.y)]
        yield Shape("circle", "safehouse", at, hideout.radius_m, label="safehouse")
    for region in ledger.regions:
        at, label = [(region.at.x, region.at.y)], f"bounties x{region.factor:g}"
        yield Shape("circle", "region", at, region.radius_m, label=label)


def _wanted_rows(world: World) -> dict[str, dict[str, str]]:
    rows, ledger = {}, world.get(Ledger)
    for name in ledger.accounts:
        wanted = wanted_of(world, name)
        rows[name] = {
            "wanted": f"{_stars(wanted.stars)}, heat {wanted.heat:.0f}" if wanted.heat else "no",
            "bounty": f"{wanted.bounty:.0f}",
        }
        if wanted.fine:
            rows[name]["to pay off"] = f"{wanted.fine:.0f}"
        if (spell := ledger.spells.get(name)) is None:
            continue
        if world.frame < spell.contact_until:
            rows[name]["heat"] = "the police hold contact"
        elif wanted.clears_in_s is None:
            rows[name]["heat"] = "too near to lie low"
        else:
            rows[name]["heat"] = f"clears in {wanted.clears_in_s:.0f} s"
    return rows


def _standing_rows(world: World) -> dict[str, dict[str, str]]:
    return {
        name: {
            "honor": f"{each.honor:.0f} ({band_of(world, name).replace('_', ' ')})",
            "compass": f"{compass_of(world, name):.2f}",
            **({"experience": f"{each.experience:.0f}"} if each.experience else {}),
        }
        for name, each in world.get(Standings).by_name.items()
    }


def _heat(world: World) -> dict[str, float]:
    return {name: wanted_of(world, name).heat for name in world.get(Ledger).accounts}


DISPLAY = (
    Overlay(
        "wanted",
        "Manhunts, stars and bounty, how far to go to lie low, safehouses, regions and arrests.",
        {
            "wanted": "red",
            "manhunt": "blue",
            "too near to lie low": "orange",
            "safehouse": "green",
            "region": "grey",
            "arrest": "ink",
        },
        _draw,
        every_s=0.5,
        shown=True,
        marks=(Mark("person.arrested", "cross", "arrest", label="arrested by {by}", stays_s=10),),
    ),
    Inspector(
        "law",
        _wanted_rows,
        story=(
            StoryRow("crime.committed", "last crime", "{crime}"),
            StoryRow("person.questioned", "questioned", "by {by} ({reason})"),
            StoryRow("person.arrested", "arrested", "by {by}"),
        ),
    ),
    Inspector("standing", _standing_rows),
    Chart("wanted", "heat", _heat),
)
