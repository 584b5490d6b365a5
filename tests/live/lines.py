"""Clients of a game with no socket between, on a wall clock that the test turns."""

import json

from vw.live.game import Game
from vw.live.limits import Limits


class Table(Game):
    def __init__(self, sim, paused=False, **limits):
        self.now_s = 0.0
        super().__init__(sim, Limits(**limits), paused=paused, clock=lambda: self.now_s)

    def join(self, **hello):
        guest = Guest(self)
        guest.welcome = guest.say("hello", **{"protocol": 1, **hello})
        return guest

    def run(self, frames):
        for _ in range(frames):
            self.tick()


class Guest:
    def __init__(self, game):
        self.game, self.heard, self.closed, self.unsent_bytes = game, [], None, 0
        self.visit = game.open(self)

    @property
    def is_open(self):
        return self.closed is None

    def post(self, message):
        self.heard.append(json.loads(message) if isinstance(message, str) else message)

    def hang_up(self, code, why):
        self.closed = code

    def send(self, data):
        """Gives the last answer, if there was one."""
        before = len(self.heard)
        self.game.receive(self.visit, data)
        return self.heard[-1] if len(self.heard) > before else None

    def say(self, type, **fields):
        return self.send(json.dumps({"type": type, **fields}))

    def do(self, command, **arguments):
        """Gives `done`, or the error's code."""
        answer = self.say("do", id=1, command=command, arguments=arguments)
        return answer.get("code", answer["type"])

    def drop(self, for_good=False):
        self.closed = "dropped"
        self.game.close(self.visit, for_good)
