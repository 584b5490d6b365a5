"""A client's end of the socket: sending, waiting for answers, and hanging up.

A thread of its own reads the socket, so the client is current whenever it is asked, and a script
that is busy elsewhere never looks stalled to the server.
"""

import abc
import contextlib
import itertools
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

import orjson

from vw.live import protocol
from vw.live.client_checks import checked_seconds, checked_text
from vw.live.client_errors import DisconnectedError, RefusedError
from vw.live.dialling import dial, read_address

Found = TypeVar("Found")
Message = dict[str, Any]

_LEAVING, _COMING_BACK = 1000, 1001  # Close codes. Only the first gives up the seat.
_CITY = "city"  # Its answer is binary, and so carries no id.


class Conversation(abc.ABC):
    """It pairs answers with questions, and leaves the news to a subclass's `_hear`."""

    def __init__(self, url: str, timeout_s: float) -> None:
        self._address, self._timeout_s = read_address(url), checked_seconds(timeout_s, "timeout_s")
        self._changed = threading.Condition()  # Guards all that the reading thread writes.
        self._ids = itertools.count(1)
        self._answers: dict[int | str, Any] = {}  # `None` while one is awaited.
        self._closing = contextlib.ExitStack()
        self._ended: DisconnectedError | None = None

    @property
    def is_connected(self) -> bool:
        return self._ended is None

    def close(self, *, keep_seat: bool = False) -> None:
        """Leave. All that has come can still be read."""
        self._end(DisconnectedError("closed", "this client has been closed"))
        self._socket.close(_COMING_BACK if keep_seat else _LEAVING)
        self._reader.join()
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _dial(self) -> None:
        self._socket = dial(self._address, self._timeout_s, self._closing)
        self._ended = None
        self._reader = threading.Thread(target=self._read, name="vw client", daemon=True)
        self._reader.start()

    def _send(self, message: Message | bytes) -> None:
        from websockets.exceptions import ConnectionClosed

        data = message if isinstance(message, bytes) else checked_text(message)
        self._require_connected()
        try:
            self._socket.send(data)
        except ConnectionClosed:
            self._wait(lambda: None, "the reason for closing")  # Raises, once the `bye` is read.

    def _ask(self, message: Message) -> Message:
        answer: Message = self._exchange(message)
        return answer

    def _ask_for_city(self) -> bytes:
        """As a `.vwcity` file holds it."""
        return bytes(self._exchange({"type": "city"}, _CITY)[1:])

    def _exchange(self, message: Message, alias: str | None = None) -> Any:
        id = next(self._ids)
        keys: list[int | str] = [id] if alias is None else [alias, id]
        with self._changed:
            self._answers.update(dict.fromkeys(keys))
        try:
            self._send({**message, "id": id})
            answer = self._wait(
                lambda: next(filter(None, map(self._answers.get, keys)), None),
                f"an answer to {message['type']}",
            )
        finally:
            with self._changed:
                for key in keys:
                    self._answers.pop(key, None)
        if isinstance(answer, dict) and answer["type"] == "error":
            raise RefusedError(answer["code"], answer["message"])
        return answer

    def _wait(
        self, find: Callable[[], Found | None], what: str, timeout_s: float | None = None
    ) -> Found:
        timeout_s = (
            self._timeout_s if timeout_s is None else checked_seconds(timeout_s, "timeout_s")
        )
        with self._changed:
            self._changed.wait_for(lambda: self._ended or find(), timeout_s)
            if found := find():
                return found
            self._require_connected()
            raise TimeoutError(f"waited {timeout_s:g} s for {what}, {self._progress()}")

    def _require_connected(self) -> None:
        if self._ended is not None:
            raise DisconnectedError(self._ended.reason, self._ended.message)

    @abc.abstractmethod
    def _progress(self) -> str:
        """How far the city has come, for a timeout's message."""

    def _end(self, why: DisconnectedError) -> None:
        with self._changed:
            self._ended = self._ended or why
            self._changed.notify_all()

    def _read(self) -> None:
        from websockets.exceptions import ConnectionClosed

        while True:  # To the very end, since a socket that nobody reads is slow to close.
            try:
                data = self._socket.recv()
                message = data if isinstance(data, bytes) else orjson.loads(data)
                with self._changed:
                    if self._ended is None:
                        self._hear(message)
                        self._changed.notify_all()
            except ConnectionClosed as closed:
                self._end(DisconnectedError("dropped", f"the connection was lost: {closed}"))
                return
            except Exception as error:
                problem = f"the server sent what this client cannot read: {error!r}"
                self._end(DisconnectedError("unreadable", problem))

    def _hear(self, message: Message | bytes) -> None:
        """In the reading thread, with `_changed` held."""
        if isinstance(message, bytes):
            if message[0] == protocol.Binary.CITY and _CITY in self._answers:
                self._answers[_CITY] = message
            return
        if message["type"] == "bye":
            said = message.get("message", "the server said goodbye")
            self._end(DisconnectedError(message["reason"], said))
        if message.get("id") in self._answers:
            self._answers[message["id"]] = message
