from tests.scenes import sketch
from vw_runtime.entities.vehicle_guidance import spot_near
from vw_runtime.entities.vehicles import create_vehicle, fit_vehicle
from vw_runtime.motion.bodies import Owner, Tier
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position


def car(name, x, y, **more):
    return {"name": name, "kind": "vehicle", "at": [x, y], **more}


def at_the_wheel(*others, **tables):
    """The player in a car at the origin, facing east."""
    return sketch(car("car", 0, 0, driver="player"), *others, **tables)


def ambient_car(sim, x, y, speed=0.0, model="car", name="car-1"):
    world, at = sim.world, Position(float(x), float(y))
    row = create_vehicle(world, name, model, Owner.AMBIENT, at, "script", None)
    world.get(Driving).place(world, row, *spot_near(world, at, 4.5, 10.0), speed)
    return row


def hold_tier(sim, row, tier):
    cells = sim.world.get(Fleet).cells
    cells.tier[row], cells.tier_forced[row] = Tier[tier.upper()], 1
    fit_vehicle(sim.world, row)


def refusal(sim, command, **arguments):
    before = len(sim.journal.find("command.refused"))
    sim.do(command, **arguments)
    sim.step()
    (refused,) = sim.journal.find("command.refused")[before:]
    return refused.reason


def causes(sim, record):
    by_id, chain = {each.id: each for each in sim.journal.find()}, []
    while record.cause is not None:
        record = by_id[record.cause]
        chain.append(record.fields.get("command", record.event))
    return chain
