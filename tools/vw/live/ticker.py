"""The wall clock's only say in a live run: when the next frame is due."""

import asyncio
from collections.abc import Callable

from vw.live.game import Game

_MOST_OWED_S = 0.25  # Time lost beyond this is not made up, or the city would lurch.
_IDLE_S = 1 / 30


async def keep_time(game: Game, is_over: Callable[[], bool] = lambda: False) -> None:
    """Tick at the speed of the game, until `is_over`. An infinite speed never waits."""
    loop, period_s = asyncio.get_running_loop(), game.sim.world.dt / game.speed
    due_s = loop.time()
    while not is_over():
        game.tick()
        now_s = loop.time()
        due_s = max(due_s + (_IDLE_S if game.is_paused else period_s), now_s - _MOST_OWED_S)
        await asyncio.sleep(max(0.0, due_s - now_s))  # Even a late frame lets the sockets run.
