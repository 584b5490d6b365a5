"""The listening socket: one page, one WebSocket, and nothing else."""

import asyncio
import functools
import logging
import os
import socket
from collections.abc import Sequence
from typing import Any, Self

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from vw.live.codes import Close
from vw.live.game import Game
from vw.live.gate import Gate, Verdict, checked_origin, checked_token
from vw.live.limits import Bucket
from vw.live.sockets import CLOSING_S, MeteredConnection
from vw.viewer import live_page
from vw_runtime import InputError

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page's own policy cannot say this.
    "Referrer-Policy": "no-referrer",  # Its address holds the token.
    "X-Content-Type-Options": "nosniff",
}
# The library logs a traceback for every stranger who says something that is not HTTP.
_QUIET = logging.Logger("vw.live.sockets", logging.CRITICAL)


def listen(host: str, port: int) -> socket.socket:
    """Bound before the city is loaded, so that a port in use costs no wait and leaves no file."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        if not host:
            raise OSError("it is empty")
        return socket.create_server((host, port), family=family)
    except (OSError, ValueError, TypeError) as error:
        number = getattr(error, "errno", None)
        why = os.strerror(number) if number and number > 0 else error
        raise InputError(
            f"cannot listen on {host} port {port}: {why}; "
            "give an address of this machine as --host, and a free --port (0 finds one)"
        ) from None


def gate_for(host: str, token: str | None = None, origins: Sequence[str] = ()) -> Gate:
    return Gate(checked_token(token), host, tuple(map(checked_origin, origins)))


class Server:
    """Serves while it is entered. Whoever enters it also ticks the game, on the same loop."""

    def __init__(self, game: Game, listener: socket.socket, gate: Gate) -> None:
        self.game, self._listener, self._gate = game, listener, gate
        self._page = live_page.render(game.sim).encode()
        self.connections: list[MeteredConnection] = []
        host, self.port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        authority = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.page_url = f"http://{authority}/?token={gate.token}"
        self.url = f"ws://{authority}/ws?token={gate.token}"

    async def __aenter__(self) -> Self:
        limits = self.game.limits
        self._requests = Bucket(limits.requests, asyncio.get_running_loop().time())
        metered: Any = functools.partial(
            MeteredConnection, limits=limits, everyone=self.connections
        )
        self._server = await serve(
            self._attend,
            sock=self._listener,
            create_connection=metered,
            process_request=self._answer,
            compression=None,  # So no message is larger than it looks.
            max_size=limits.message_bytes,
            max_queue=None,  # `_attend` waits for nothing else, so the meter bounds this queue.
            write_limit=2**40,  # Nothing waits to write; the game bounds what is unsent.
            open_timeout=limits.hello_s,
            ping_interval=limits.silence_s / 3,
            ping_timeout=limits.silence_s,
            close_timeout=CLOSING_S,
            server_header=None,
            logger=_QUIET,
        )
        return self

    async def __aexit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        self.game.end()
        code = Close.SERVER_FAULT if isinstance(error, Exception) else Close.ENDED
        for connection in list(self.connections):
            connection.hang_up(code, f"the run ended at frame {self.game.sim.frame}")
        self._server.close(close_connections=False)
        await self._server.wait_closed()

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        assert isinstance(connection, MeteredConnection)
        headers = (request.headers.get_all(name) for name in ("Host", "Origin", "Authorization"))
        verdict = self._gate.judge(request.path, *headers)
        is_welcome = verdict in (Verdict.PAGE, Verdict.SOCKET)
        if is_welcome and not self._requests.take(connection.loop.time()):
            verdict = Verdict.TOO_OFTEN
        connection.is_admitted = verdict in (Verdict.PAGE, Verdict.SOCKET)
        if verdict is Verdict.SOCKET:
            return None
        response = connection.respond(verdict.status, f"{verdict.text}\n")
        response.headers.update(_HEADERS)
        if verdict is Verdict.PAGE:
            del response.headers["Content-Type"], response.headers["Content-Length"]
            response.headers["Content-Type"] = "text/html; charset=utf-8"
            response.headers["Content-Length"] = str(len(self._page))
            response.body = self._page
        return response

    async def _attend(self, connection: ServerConnection) -> None:
        assert isinstance(connection, MeteredConnection)
        visit = self.game.open(connection)
        hello_by_s = connection.loop.time() + self.game.limits.hello_s
        try:
            while True:
                async with asyncio.timeout_at(None if visit.is_greeted else hello_by_s):
                    message = await connection.recv()
                self.game.receive(visit, message)
        except TimeoutError:
            connection.hang_up(Close.BAD_HELLO, "no hello came")
            await connection.wait_closed()
        except ConnectionClosed:
            pass
        finally:
            self.game.close(visit, for_good=connection.close_code == CloseCode.NORMAL_CLOSURE)
