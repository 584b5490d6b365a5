"""A server on a free port of loopback, in a thread of its own."""

import asyncio
import contextlib
import threading

from vw.live.game import Game
from vw.live.limits import Limits
from vw.live.server import Server, gate_for, listen
from vw.live.ticker import keep_time

TIMEOUT_S = 240  # Long enough to compile kernels on a busy machine.


class Serving:
    def __init__(self, server, loop, token):
        self.server, self.game, self.sim, self._loop = server, server.game, server.game.sim, loop
        self.url, self.page_url, self.port = server.url, server.page_url, server.port
        self.token, self.ticker = token, None

    def run(self, coroutine):
        limited = asyncio.wait_for(coroutine, TIMEOUT_S)
        return asyncio.run_coroutine_threadsafe(limited, self._loop).result()

    def call(self, function):
        """`function(sim)`, between frames. Touch a served simulation in no other way."""

        async def calling():
            return function(self.sim)

        return self.run(calling())

    def step(self, frames=1):
        """Tick as the ticker would: a paused game sends its news and does not step."""

        async def stepping():
            for _ in range(frames):
                self.game.tick()
                await asyncio.sleep(0)
            return self.sim.frame

        return self.run(stepping())

    def wait(self, condition):
        """Until `condition(sim)` is true. It steps nothing itself."""

        async def waiting():
            while not (found := condition(self.sim)):
                if self.ticker and self.ticker.done():
                    self.ticker.result()
                await asyncio.sleep(0.002)
            return found

        return self.run(waiting())


@contextlib.contextmanager
def serving(sim, speed=None, paused=False, limits=None, token=None, origins=()):
    """With no `speed`, the test steps. 1.0 is real time, and `math.inf` is unpaced.

    Closing `sim` is left to the caller.
    """
    gate, loop = gate_for("127.0.0.1", token, origins), asyncio.new_event_loop()
    game = Game(sim, limits or Limits(), speed=speed or 1.0, paused=paused)
    server = Server(game, listen("127.0.0.1", 0), gate)
    served = Serving(server, loop, gate.token)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def start():
        await server.__aenter__()
        served.ticker = speed and asyncio.create_task(keep_time(game))

    async def stop():
        try:
            if served.ticker:
                served.ticker.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await served.ticker
        finally:
            await server.__aexit__(None, None, None)

    try:
        served.run(start())
        try:
            yield served
        finally:
            served.run(stop())
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(TIMEOUT_S)
        loop.close()
    assert not server.game.faults, "the server hung up on a client for a fault of its own"
