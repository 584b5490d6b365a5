"""What a client of `rush-hour` is sent and sends, and what a bad one costs the server."""

import contextlib
import gc
import sys
import time
import types
from pathlib import Path

import orjson
from websockets.frames import Frame, Opcode

import vw
from bench.figures import Figure
from bench.wire_clients import CONDUCTS, Venue
from vw.live.chronicle import Entry
from vw.live.client import Client
from vw.live.codes import Close
from vw.live.conversation import Message
from vw.live.game import Game
from vw.live.limits import Limits
from vw.live.owning_client import OwningClient
from vw_runtime import Record

SLICE = "rush-hour"
SETTLING_S, JOINING_S, COUNTED_S, TIMED_S = 10, 4, 30, 18
# Everything is reachable through code. The story has caps of its own, which take minutes to reach.
_UNCOUNTED = (type, types.ModuleType, types.FunctionType, Record, Entry)


class _Counted(Client):
    """The real client, which is also its own line to a game, and counts what passes."""

    def __init__(self, game: Game, mode: str) -> None:
        self._game, self.down_bytes, self.up_bytes = game, 0, 0
        super().__init__("ws://127.0.0.1/ws?token=unused", mode=mode)

    def _open(self) -> None:
        self._visit = self._game.open(_Downlink(self))
        self._ask({"type": "hello", **self._hello})

    def _send(self, message: Message | bytes) -> None:
        data = message if isinstance(message, bytes) else orjson.dumps(message).decode()
        self.up_bytes += _framed_bytes(data, mask=True)
        self._game.receive(self._visit, data)

    def take(self, data: str | bytes) -> None:
        self.down_bytes += _framed_bytes(data, mask=False)
        with self._changed:
            self._hear(data if isinstance(data, bytes) else orjson.loads(data))


class _CountedOwner(_Counted, OwningClient):
    pass


class _Downlink:
    is_open, unsent_bytes = True, 0

    def __init__(self, client: _Counted) -> None:
        self._client = client

    def post(self, message: str | bytes) -> None:
        self._client.take(message)

    def hang_up(self, code: Close, why: str) -> None:
        raise RuntimeError(f"the server hung up on an honest client: {why}")


def _framed_bytes(data: str | bytes, mask: bool) -> int:
    payload = data if isinstance(data, bytes) else data.encode()
    return len(Frame(Opcode.BINARY, payload).serialize(mask=mask))


def traffic(sim: vw.Simulation, mode: str, joining_s: float, counted_s: float) -> list[Figure]:
    """Bytes a simulated second each way, for the default view and a camera told every frame."""
    game, clock = Game(sim, clock=lambda: sim.time), sim.world.clock
    client = (_CountedOwner if mode == "owner" else _Counted)(game, mode)
    for seconds in (joining_s, counted_s):  # Only the second is reported.
        client.down_bytes = client.up_bytes = shown = owned = 0
        for _ in range(frames := clock.frames_in(seconds)):
            client.look(None)  # As long as a heading, and the camera still follows the walk.
            game.tick()
            if isinstance(client, OwningClient):
                client.advance(sim.world.dt)
                owned += len(client.owned())
            shown += len(client.poses())
    counts = {"in_view": shown / frames, "owned": owned / frames}
    game.end()
    return [
        Figure(f"sent to one {mode} client", client.down_bytes / counted_s / 1e3, "kB/s", counts),
        Figure(f"sent by one {mode} client", client.up_bytes / counted_s / 1e3, "kB/s", {}),
    ]


def _play(venues: list[Venue], frames: int, period_s: float) -> None:
    """In real time, since that is what a server meters by."""
    for frame in range(frames):
        due_s, first = time.monotonic() + period_s, frame % len(venues)
        for venue in venues[first:] + venues[:first]:  # Whoever is first finds the caches cold.
            venue.run_a_frame()
        time.sleep(max(0.0, due_s - time.monotonic()))


def misconduct(sim: vw.Simulation, joining_s: float, timed_s: float) -> list[Figure]:
    """A fork and a server for each conduct. The first is the well-behaved one."""
    frames_in, dt = sim.world.clock.frames_in, sim.world.dt
    with contextlib.ExitStack() as stack:
        forks = [stack.enter_context(sim.fork()) for _ in CONDUCTS]
        venues = [stack.enter_context(Venue(*pair)) for pair in zip(forks, CONDUCTS, strict=True)]
        gc.freeze()  # As `vw serve` does.
        stack.callback(gc.unfreeze)
        _play(venues, frames_in(joining_s), dt)
        for venue in venues:
            venue.spent_s.clear()
        _play(venues, frames_in(timed_s), dt)
        kept_kb = {venue.client.name: _reachable_bytes(venue.server) / 1e3 for venue in venues}
    limits, held_kb = Limits(), {v.client.name: v.most_held_bytes / 1e3 for v in venues}
    allowed_kb = (limits.unread_bytes + limits.unsent_bytes) // 1000
    more_kb = {name: kb - kept_kb[venues[0].client.name] for name, kb in kept_kb.items()}
    missed = sum(venue.bystander.missed for venue in venues)
    return [
        *(_cost(venue, venues[0]) for venue in venues[1:]),
        Figure("frames that a bystander was not sent", missed, "", {}, at_most=0),
        Figure("most held for one client", max(held_kb.values()), "kB", held_kb, None, allowed_kb),
        Figure(
            "memory beyond a good client's", max(more_kb.values()), "kB", more_kb, None, allowed_kb
        ),
    ]


def _reachable_bytes(root: object) -> int:
    """Servers share the process, so its size cannot say which of them grew."""
    seen, waiting, total = {id(root)}, [root], 0
    while waiting:
        found = waiting.pop()
        total += sys.getsizeof(found)
        for other in gc.get_referents(found):
            if id(other) not in seen and not isinstance(other, _UNCOUNTED):
                seen.add(id(other))
                waiting.append(other)
    return total


def _cost(venue: Venue, peer: Venue) -> Figure:
    ours, theirs = (1e3 * sum(one.spent_s) / len(one.spent_s) for one in (venue, peer))
    measured = {
        "frame_ms": ours,
        "well_behaved_ms": theirs,
        "worst_ms": 1e3 * max(venue.spent_s),
        "connections": venue.client.connections,
    }
    title = f"a frame with a {venue.client.name} client"
    return Figure(title, ours / theirs, "x", measured, at_most=1.5)


def measure(map_path: Path | None) -> list[Figure]:
    figures = []
    with vw.Simulation(vw.load_slice(SLICE, map=map_path)) as sim:
        sim.run(seconds=SETTLING_S)
        for mode in ("thin", "owner"):  # These also load the kernels that are timed below.
            with sim.fork() as fork:
                figures += traffic(fork, mode, JOINING_S, COUNTED_S)
        return figures + misconduct(sim, JOINING_S, TIMED_S)
