"""Small scenes for tests, written as a slice's tables."""

import math

import numpy as np

import vw
from population.manager import Population
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime.motion.bodies import Bodies


def box(west, south, east, north):
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    return f"POLYGON (({', '.join(f'{x} {y}' for x, y in corners)}))"


def simulate(*, registry=None, trace=False, synctest=False, **tables):
    document = {"duration": 600, **tables}
    scene = from_document(document, Source("scene"), complete_registry(registry))
    return vw.Simulation(scene, trace=trace, synctest=synctest)


def sketch(*actors, walkable=None, buildings=(), ambient=False, **tables):
    """Actors on open ground, with the player at the origin."""
    city = {"walkable": walkable or box(-100, -100, 100, 100), "buildings": list(buildings)}
    return simulate(city=city, actor=list(actors), population={"ambient": ambient}, **tables)


def fade_in(sim):
    """Step through the opening, while the street fills."""
    sim.step()
    while sim.world.get(Population).filling:
        sim.step()


def actor(name, x, y, **more):
    return {"name": name, "at": [x, y], **more}


def pose(sim, name):
    poses = sim.poses()
    (found,) = poses[poses["name"] == name]
    return found


def people(sim):
    poses = sim.poses()
    return poses[~np.isin(poses["kind"], ("prop", "vehicle"))]


def place(sim, name):
    bodies = sim.world.get(Bodies)
    at = bodies.position(bodies.row_of[name])
    return at.x, at.y


def distance(sim, name, to):
    return math.dist(place(sim, name), to)


def people_within(sim, radius_m, camera=None):
    poses, camera = sim.poses(), camera or sim.camera
    near = np.hypot(poses["x"] - camera.x, poses["y"] - camera.y) <= radius_m
    return int((near & (poses["kind"] == "ped")).sum())


def mind(sim, name):
    return sim.world.find(sim.world.named(name)).brain


def tasks_started(sim, name):
    return [record.fields["task"] for record in sim.journal.find("task.started", entity=name)]
