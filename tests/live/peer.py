"""The real owning client, joined to a `Game` with no socket and no thread between."""

import collections
import json

from vw.live.owning_client import OwningClient


class Peer(OwningClient):
    """What is sent either way in `play` takes `lag` frames."""

    is_open, unsent_bytes = True, 0

    def __init__(self, game, lag=0, **hello):
        self.game, self.lag, self.is_playing = game, lag, False
        self.down, self.up, self.heard = collections.deque(), collections.deque(), []
        super().__init__("ws://127.0.0.1:1/ws?token=unused", mode="owner", **hello)

    def _open(self):
        self._ended, self.is_playing, self.visit = None, False, self.game.open(self)
        self._ask({"type": "hello", **self._hello})

    def close(self, *, keep_seat=False):
        self.down.clear()
        self.up.clear()
        self.game.close(self.visit, for_good=not keep_seat)

    def hang_up(self, code, why):
        raise AssertionError(f"the server hung up: {why}")

    def post(self, message):
        message = json.loads(message) if isinstance(message, str) else message
        self.heard.append(message)
        self._pass(self.down, self._hear, message)

    def _send(self, message):
        data = message if isinstance(message, bytes) else json.dumps(message)
        self._pass(self.up, lambda data: self.game.receive(self.visit, data), data)

    def _pass(self, queue, deliver, message):
        if self.is_playing:
            queue.append((self.game.sim.frame + self.lag, deliver, message))
        else:
            deliver(message)

    def _deliver(self, queue):
        while queue and queue[0][0] <= self.game.sim.frame:
            _, deliver, message = queue.popleft()
            deliver(message)

    def catch_up(self):
        self._deliver(self.down)
        self.advance(self.game.sim.world.dt)
        self._deliver(self.up)

    def person(self, name):
        owned = self.owned()
        (found,) = owned[owned["name"] == name]
        return found


def play(game, peers, frames):
    for peer in peers:
        peer.is_playing = True
    for _ in range(frames):
        game.tick()
        for peer in peers:
            peer.catch_up()
