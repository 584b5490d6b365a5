"""A connection that meters what it reads, and writes without ever waiting.

The library parses all that a socket gives it at once, and answers pings as it goes: a quarter of
a megabyte of empty frames would hold up the city for many frames. So bytes wait here, and reach
the parser a sip at a time, while the client has bytes and frames to spend.
"""

import asyncio
import socket
from typing import Any

from websockets.asyncio.server import ServerConnection, broadcast
from websockets.protocol import Event, State

from vw.live.codes import Close
from vw.live.limits import Bucket, Limits
from vw.live.protocol import encode

_SIP_BYTES = 256
_SIP_AGAIN_S = 1 / 30
_KERNEL_BUFFER_BYTES = 65_536  # Left alone, it would hold minutes of stale poses.
CLOSING_S = 2.0


class MeteredConnection(ServerConnection):
    """`everyone` holds the open connections, oldest first."""

    def __init__(
        self, *given: Any, limits: Limits, everyone: list["MeteredConnection"], **named: Any
    ) -> None:
        super().__init__(*given, **named)
        self._limits, self._everyone = limits, everyone
        self._unread = bytearray()
        self._bytes = Bucket(limits.bytes_in, self.loop.time())
        self._frames = Bucket(limits.frames_in, self.loop.time())
        self._frames.spend(max(0.0, limits.frames_in.burst - limits.first_frames))
        self._next_sip: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None
        self.is_admitted = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        transport.get_extra_info("socket").setsockopt(
            socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES
        )
        self._everyone.append(self)
        if len(self._everyone) > self._limits.sockets:
            # Idle strangers make way for whoever comes next, and never the other way about.
            stranger = next(one for one in self._everyone if not one.is_admitted)
            self._everyone.remove(stranger)
            stranger.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._unread.clear()
        if self in self._everyone:
            self._everyone.remove(self)
        super().connection_lost(exc)

    def eof_received(self) -> None:
        self._unread.clear()
        super().eof_received()

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if self._next_sip is None:
            self._sip()
        if len(self._unread) > self._limits.unread_bytes:
            self._unread.clear()
            self.transport.pause_reading()
            self.hang_up(Close.FLOODING, "you sent much faster than the limits allow")

    def _sip(self) -> None:
        self._next_sip, now_s = None, self.loop.time()
        while self._unread:
            if self._bytes.left(now_s) <= 0 or self._frames.left(now_s) <= 0:
                self._next_sip = self.loop.call_later(_SIP_AGAIN_S, self._sip)
                return
            sip = bytes(self._unread[:_SIP_BYTES])
            del self._unread[:_SIP_BYTES]
            self._bytes.spend(len(sip))
            super().data_received(sip)

    def process_event(self, event: Event) -> None:
        self._frames.spend()
        super().process_event(event)

    @property
    def unread_bytes(self) -> int:
        return len(self._unread)

    @property
    def unsent_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    @property
    def is_open(self) -> bool:
        return self.state is State.OPEN and not (self._closing or self.transport.is_closing())

    def post(self, message: str | bytes) -> None:
        if self.is_open:
            broadcast([self], message)  # The library's one way to send without awaiting.

    def hang_up(self, code: Close, why: str) -> None:
        if self.is_open:
            self.post(encode("bye", reason=code.name.lower(), message=why))
            self._closing = self.loop.create_task(self.close(code, code.name.lower()))
            self.loop.call_later(CLOSING_S, self.transport.abort)
        elif self.state is State.CONNECTING:
            self.transport.abort()
