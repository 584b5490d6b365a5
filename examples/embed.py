"""The city inside a game loop of your own: python examples/embed.py [SECONDS]

The game draws at its own rate. The city steps at a fixed one, and is drawn between its frames.
"""

import sys
import time

import vw

LONGEST_TICK_S = 0.25  # After a hitch the city falls behind, rather than cause a longer hitch.


class EmbeddedCity:
    def __init__(self, sim):
        self.sim = sim
        self.owed_s = 0.0  # Time that has passed in the game, and not yet in the city.
        self.before = self.after = sim.poses()
        self.records = []
        sim.journal.subscribe(self.records.append)

    def tick(self, elapsed_s, control):
        """Give the poses to draw now, and the records written since the last tick."""
        step_s = self.sim.world.dt
        self.records.clear()
        self.owed_s += min(elapsed_s, LONGEST_TICK_S)
        while self.owed_s >= step_s:
            control(self.sim)  # Once a step, so that the run does not depend on the game's rate.
            self.sim.step()
            self.before, self.after = self.after, self.sim.poses()
            self.owed_s -= step_s
        poses = vw.interpolate(self.before, self.after, self.owed_s / step_s, step_s)
        return poses, list(self.records)


def control(sim):
    """Stands in for your input: walk in a curve, with the camera ahead, and fire after a second."""
    if sim.frame % 10 == 0:
        sim.do("move", heading=270.0 + sim.time * 20.0, speed=1.4)
        sim.do("look", facing=270.0 + sim.time * 20.0)
    if sim.frame == 30:
        sim.do("gunshot", by="player")


def main(seconds=5.0):
    with vw.Simulation(vw.load_slice("playground")) as sim:
        city, drawn, last = EmbeddedCity(sim), 0, time.perf_counter()
        while sim.time < seconds:
            now = time.perf_counter()
            poses, records = city.tick(now - last, control)
            last = now
            for record in records:
                if record.event == "bark.spoken":
                    print(f"{record.entity}: {sim.bark_text(record)}")
            drawn += 1  # Draw `poses` here.
            time.sleep(1 / 144)  # Stands in for waiting for the display.
        print(f"drew {len(poses)} poses {drawn} times in {sim.frame} frames of the city")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:2]))
