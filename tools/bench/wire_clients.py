"""Good and bad clients of a server on loopback. They act between its turns, so are not timed."""

import asyncio
import contextlib
import itertools
import socket
import time
from typing import Self

import orjson
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import parse_uri

import vw
from vw.live.game import Game
from vw.live.protocol import VERSION, decode_poses, encode
from vw.live.server import Server, gate_for, listen

_LOOPBACK = "127.0.0.1"
_LEAST_FRAMES_A_CONNECTION = 8  # Just under the rate of requests that a server admits.
_LOOP_TURNS = 4  # Enough for a message to be read, parsed and answered.


def _framed(text: str) -> bytes:
    return Frame(Opcode.TEXT, text.encode()).serialize(mask=True)


_LOOK = _framed(encode("do", command="look"))


class WellBehaved:
    """Reads everything, tells its camera every frame, and resumes its seat if it is cut off."""

    name, mode = "well-behaved", "thin"

    def __init__(self, server: Server) -> None:
        self._server, self._key = server, None
        self.connections = 0
        self._dial()

    def _dial(self) -> None:
        self._socket = socket.create_connection((_LOOPBACK, self._server.port))
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientProtocol(parse_uri(self._server.url))
        self._protocol.send_request(self._protocol.connect())
        self._unsent, self._age = bytearray(), 0
        self._is_welcome = self._is_over = False
        self.connections += 1

    def close(self) -> None:
        self._socket.close()

    def act(self) -> None:
        self._age += 1
        try:
            self._read()
            if self._is_welcome:
                self._speak()
            self._unsent += b"".join(self._protocol.data_to_send())
            with contextlib.suppress(BlockingIOError):
                del self._unsent[: self._socket.send(self._unsent)]
        except ConnectionError:
            self._is_over = True
        if self._is_over and self._age >= _LEAST_FRAMES_A_CONNECTION:
            self.close()
            self._dial()

    def _speak(self) -> None:
        self._unsent += _LOOK

    def _read(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while data := self._socket.recv(1 << 16):
                self._protocol.receive_data(data)
            self._is_over = True
        for event in self._protocol.events_received():
            if isinstance(event, Frame):
                self._hear(event)
            elif self._protocol.state is State.OPEN:
                hello = encode(
                    "hello", protocol=VERSION, mode=self.mode, resume=self._key, pose_hz=30
                )
                self._unsent += _framed(hello)

    def _hear(self, frame: Frame) -> None:
        if frame.opcode is Opcode.CLOSE:
            self._is_over = True
        elif frame.opcode is Opcode.TEXT and not self._is_welcome:
            self._key = orjson.loads(frame.data).get("resume", self._key)
            self._is_welcome = True


class Stalled(WellBehaved):
    name = "stalled"

    def _read(self) -> None:
        if not self._is_welcome:
            super()._read()


class Flooding(WellBehaved):
    name = "flooding"

    def _speak(self) -> None:
        if not self._unsent:
            self._unsent += _LOOK * 2000


class Nonsensical(WellBehaved):
    name = "nonsensical"
    _NONSENSE = ("{", "[" * 200, '{"type":"dance"}', encode("do", command="move", arguments=7))

    def _speak(self) -> None:
        self._unsent += b"".join(map(_framed, self._NONSENSE * 2))


class Returning(WellBehaved):
    name = "returning"

    def _speak(self) -> None:
        super()._speak()
        self._is_over = True


class Bystander(WellBehaved):
    mode = "watch"

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self._frames: list[int] = []

    @property
    def missed(self) -> int:
        """Frames since its first poses that brought none. The newest has yet to be read."""
        frames = [*(self._frames or [0]), self._server.game.sim.frame]
        return sum(max(0, later - earlier - 1) for earlier, later in itertools.pairwise(frames))

    def _speak(self) -> None:
        pass

    def _hear(self, frame: Frame) -> None:
        super()._hear(frame)
        if frame.opcode is Opcode.BINARY:
            self._frames.append(decode_poses(bytes(frame.data)).frame)


CONDUCTS = (WellBehaved, Stalled, Flooding, Nonsensical, Returning)


class Venue:
    """A server with a loop of its own, which runs only while it is being timed."""

    def __init__(self, sim: vw.Simulation, conduct: type[WellBehaved]) -> None:
        self._loop = asyncio.new_event_loop()
        self.server = Server(Game(sim), listen(_LOOPBACK, 0), gate_for(_LOOPBACK))
        self.client, self.bystander = conduct(self.server), Bystander(self.server)
        self.spent_s: list[float] = []
        self.most_held_bytes = 0

    def __enter__(self) -> Self:
        self._loop.run_until_complete(self.server.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
        self.bystander.close()
        self._loop.run_until_complete(self.server.__aexit__(None, None, None))
        self._loop.close()
        if self.server.game.faults:
            raise RuntimeError(f"the server failed in serving a {self.client.name} client")

    def run_a_frame(self) -> None:
        self.client.act()
        self.bystander.act()
        started_s = time.process_time()
        self._loop.run_until_complete(self._serve_a_frame())
        self.spent_s.append(time.process_time() - started_s)
        for line in self.server.connections:
            self.most_held_bytes = max(self.most_held_bytes, line.unread_bytes + line.unsent_bytes)

    async def _serve_a_frame(self) -> None:
        for _ in range(_LOOP_TURNS):
            await asyncio.sleep(0)
        self.server.game.tick()
