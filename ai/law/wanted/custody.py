"""Where belief meets the truth: an officer holds contact, questions someone, or arrests them.

`person` is the number that a `Sighting` gives.
"""

from typing import Any, ClassVar

import attrs

from ai.agent import Agent
from ai.intelligence import Mind
from ai.knowledge.channels import silence
from ai.knowledge.observing.contact import true_row
from ai.knowledge.observing.sightings import Sighting
from ai.law.manhunts import Manhunt
from ai.law.wanted.ledger import Ledger, call_off, wanted_of
from ai.law.wanted.settings import WantedSettings
from ai.places import place_fields
from ai.slots import Slot, Source
from ai.task import TimedTask, Tree
from vw_runtime import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.harm import Health
from vw_runtime.entities.people import Activity, Worth, give_brain, give_entity, ped_of
from vw_runtime.entities.vehicle_doors import get_out
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking


@attrs.define
class InCustody(TimedTask):
    activity: ClassVar[Activity] = Activity.STAND
    worth: ClassVar[Worth] = Worth.ENGAGED
    resumes: ClassVar[bool] = True

    def start(self, agent: Agent) -> None:
        super().start(agent)
        if agent.row not in agent.world.get(Cabins).vehicle_of:
            agent.world.get(Walking).stop(agent.row)  # They may have set out with no brain.


def hold_contact(world: World, manhunt: Manhunt, sighting: Sighting) -> None:
    """An officer has someone in sight whom they take for the suspect. If it is, heat climbs."""
    ledger, bodies = world.get(Ledger), world.get(Bodies)
    for name, spell in ledger.spells.items():
        row = bodies.row_of.get(name)
        is_them = row is not None and bodies.cells.id[row] == sighting.person
        if is_them and ledger.account(name).manhunt == manhunt.id:
            spell.last_known, spell.known_frame = sighting.at, sighting.frame
            spell.contact_record = sighting.record
            contact_s = world.get(WantedSettings).contact_s
            spell.contact_until = world.frame + world.clock.frames_in(contact_s)
            ledger.stop_cooling(world, name, "seen", sighting.record)


def tell_of(world: World, manhunt: Manhunt, event: str, reason: str, **fields: Any) -> int:
    """Write a record about whoever a manhunt is really for, without learning their name."""
    accounts = world.get(Ledger).accounts.items()
    name = next((name for name, account in accounts if account.manhunt == manhunt.id), None)
    return world.journal.story(event, name, reason, manhunt.record, manhunt=manhunt.id, **fields)


def question(
    world: World, manhunt: Manhunt, officer: str, person: int, cause: int | None = None
) -> bool:
    """Whether someone who has been stopped is wanted, in this manhunt or another.

    If it is the suspect, and they are dead or their heat has cleared, the manhunt is called off.
    """
    row, ledger = true_row(world, person), world.get(Ledger)
    if row is None:
        return False
    name = world.get(Bodies).names[row]
    account = ledger.accounts.get(name)
    if world.get(Bodies).cells.condition[row] == Health.DEAD:
        _identify_body(world, manhunt, officer, name, cause)
        return False
    if name in ledger.spells:
        reason = "wanted"
    elif account is not None and account.manhunt == manhunt.id:
        reason = "no_longer_wanted"
    else:
        reason = "innocent"
    told = world.journal.story(
        "person.questioned", name, reason, cause or manhunt.record, by=officer, manhunt=manhunt.id
    )
    if reason == "wanted":
        ledger.account(name).questioned = told
    elif reason == "no_longer_wanted":
        call_off(world, name, reason, told)
    return reason == "wanted"


def _identify_body(
    world: World, manhunt: Manhunt, officer: str, name: str, cause: int | None
) -> None:
    ledger = world.get(Ledger)
    account = ledger.accounts.get(name)
    is_sought = name in ledger.spells or (account is not None and account.manhunt == manhunt.id)
    reason, cause = "suspect" if is_sought else "innocent", cause or manhunt.record
    told = world.journal.story(
        "body.identified", name, reason, cause, by=officer, manhunt=manhunt.id
    )
    if is_sought:
        call_off(world, name, "dead", told)


def arrest(
    world: World, manhunt: Manhunt | None, officer: str, person: int, cause: int | None = None
) -> int | None:
    """Take someone into custody. Returns the record, or None if they have left the world.

    Their heat and bounty are settled, and their own manhunt is called off. A bounty hunter makes
    an arrest with no `manhunt`.
    """
    row, ledger, bodies = true_row(world, person), world.get(Ledger), world.get(Bodies)
    if row is None:
        return None
    name, at = bodies.names[row], bodies.position(row)
    wanted, account = wanted_of(world, name), ledger.account(name)
    cause, account.questioned = account.questioned or cause or account.record, None
    fields: dict[str, Any] = {
        "stars": wanted.stars,
        "bounty": round(wanted.bounty, 2),
        "by": officer,
    }
    if manhunt is not None:
        fields["manhunt"] = manhunt.id
    record = world.journal.story("person.arrested", name, None, cause, **fields, **place_fields(at))
    ledger.clear(world, name, "arrested", record)
    call_off(world, name, "arrested", record)
    silence(world, name, "arrested", record)
    _hold(world, row, record)
    return record


def release(world: World, row: int) -> bool:
    """End someone's custody. False if they were not in it."""
    ped = ped_of(world, row)
    if ped is None or not isinstance(ped.brain, Mind):
        return False
    held = [slot for slot in ped.brain.trees.slots if isinstance(slot.task, InCustody)]
    for slot in held:
        ped.brain.trees.abort(Agent(world, ped, ped.brain), slot, "released")
        ped.wake_frame = 0
    return bool(held)


def _hold(world: World, row: int, cause: int) -> None:
    bodies, settings = world.get(Bodies), world.get(WantedSettings)
    if row in world.get(Cabins).vehicle_of:
        get_out(world, row, "arrested", cause)
    ped = give_entity(world, row)
    mind = give_brain(world, ped)
    if isinstance(mind, Mind):
        is_player = world.get(Cameras).of(bodies.names[row]) is not None
        task = InCustody(settings.player_custody_s if is_player else settings.custody_s)
        slot = Slot(Tree.PRIMARY, settings.custody_priority, task, Source("arrested", tag=cause))
        mind.trees.put(Agent(world, ped, mind), slot)
        ped.wake_frame = 0
