"""A simulation and its clients, with no socket in sight: messages in, frames, news out.

Nothing here waits for a client, and nothing is kept for one beyond its limits.
"""

import logging
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import attrs

from vw.live import protocol
from vw.live.allowed import ALLOWED, allowance_of, permitted, refuse_misplaced
from vw.live.codes import Close
from vw.live.feed import Feed, Feeds
from vw.live.limits import Bucket, Limits
from vw.live.owning import Owning
from vw.live.protocol import Binary, Do, Hello, ProtocolError, encode
from vw.live.seats import Seat, Seats
from vw.simulation import Simulation
from vw_runtime import Command
from vw_runtime.city.storage import city_to_bytes

_log = logging.getLogger("vw.live")
_LONGEST_ERROR = 400
_CLOSE_FOR = {"bad_version": Close.BAD_VERSION, "full": Close.FULL}


class Line(Protocol):
    """The way to one client. None of it may block."""

    @property
    def is_open(self) -> bool: ...
    @property
    def unsent_bytes(self) -> int: ...
    def post(self, message: str | bytes) -> None: ...
    def hang_up(self, code: Close, why: str) -> None: ...


@attrs.define(eq=False)
class Visit:
    """One connection, from its opening to its end."""

    line: Line
    mistakes: Bucket
    questions: Bucket
    feed: Feed | None = None
    seat: Seat | None = None
    city_bytes: int = 0

    @property
    def is_greeted(self) -> bool:
        return self.feed is not None


class Game:
    """`tell` hears of arrivals and departures, in words for whoever runs the server."""

    def __init__(
        self,
        sim: Simulation,
        limits: Limits = Limits(),  # noqa: B008 - It is frozen.
        *,
        speed: float = 1.0,
        paused: bool = False,
        tell: Callable[[str], None] = lambda news: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.sim, self.limits, self._tell, self._clock = sim, limits, tell, clock
        self.speed = speed  # Simulated seconds a second. It may be infinite.
        self.seats = Seats(sim, limits)
        self.visits: list[Visit] = []  # Those who have been welcomed.
        self.faults = 0
        self._feeds, self._owning = Feeds(sim), Owning(sim)
        self._feeds.paused = paused
        self._paused_by: Visit | None = None
        self._city = b""
        sim._keep_no_orders()

    @property
    def is_paused(self) -> bool:
        return self._feeds.paused

    def tick(self) -> None:
        if not self.is_paused:
            self._owning.before_step()
            self.seats.before_step()
            self.sim.step()
        for visit in list(self.visits):
            # Poses are whole and feeds are bounded, so one who is behind just hears less often.
            if visit.line.is_open and visit.line.unsent_bytes <= self.limits.behind_bytes:
                self._guarded(visit, self._send_news, visit)

    def _send_news(self, visit: Visit) -> None:
        assert visit.feed is not None
        intents = self._owning.news(visit.feed.player)
        visit.feed.leave_out = self._owning.ids(visit.feed.player)
        for message in (*intents, *visit.feed.news()):
            visit.line.post(message)

    def open(self, line: Line) -> Visit:
        now_s = self._clock()
        return Visit(
            line, Bucket(self.limits.mistakes, now_s), Bucket(self.limits.questions, now_s)
        )

    def close(self, visit: Visit, for_good: bool = False) -> None:
        """A client has gone. Unless `for_good`, its seat waits for it."""
        if visit not in self.visits:
            return
        self.visits.remove(visit)
        if self._paused_by is visit:
            self._feeds.paused, self._paused_by = False, None
        if visit.seat is not None:
            self._owning.leave(visit.seat.player)
            self.seats.vacate(visit.seat, for_good)
            self._tell(f"{visit.seat.player} {'left' if for_good else 'dropped'}")

    def end(self) -> None:
        """After the last frame, so that those who then leave give no commands."""
        self.visits.clear()
        self._feeds.close()

    def receive(self, visit: Visit, data: str | bytes) -> None:
        if not visit.line.is_open:
            return
        if visit.line.unsent_bytes > self.limits.unsent_bytes + visit.city_bytes:
            self._dismiss(visit, Close.STALLED, "you ask, and do not read the answers")
        else:
            self._guarded(visit, self._answer, visit, data)

    def _guarded(self, visit: Visit, work: Callable[..., None], *arguments: Any) -> None:
        """A fault in serving one client ends that connection, and not everyone's run."""
        try:
            work(*arguments)
        except Exception:
            self.faults += 1
            _log.exception("a fault in serving a client, who has been disconnected")
            self._dismiss(visit, Close.SERVER_FAULT, "the server failed; its log says how")

    def _dismiss(self, visit: Visit, code: Close, why: str) -> None:
        visit.line.hang_up(code, why)
        self.close(visit)

    def _answer(self, visit: Visit, data: str | bytes) -> None:
        id = None
        try:
            sent = {} if isinstance(data, bytes) else protocol.object_in(data)
            message = data if isinstance(data, bytes) else protocol.message_from(sent)
            id = getattr(message, "id", None)
            self._carry_out(visit, message, sent)
        except ProtocolError as error:
            why = error.message[:_LONGEST_ERROR]
            id = error.id if id is None else id
            visit.line.post(encode("error", id=id, code=error.code, message=why))
            if not visit.is_greeted:
                self._dismiss(visit, _CLOSE_FOR.get(error.code, Close.BAD_HELLO), why)
            elif error.code != "rationed" and not visit.mistakes.take(self._clock()):
                self._dismiss(visit, Close.NONSENSE, "too many of your messages were refused")

    def _carry_out(
        self, visit: Visit, message: protocol.Message | bytes, sent: Mapping[str, Any]
    ) -> None:
        if isinstance(message, Hello) == visit.is_greeted:
            raise ProtocolError("out_of_turn", "send hello first, as a text frame, and only once")
        match message:
            case Hello():
                self._greet(visit, message)
            case Do():
                self._do(self._seat_of(visit), message, sent)
                self._acknowledge(visit, message.id, frames_ahead=1)
            case protocol.View():
                assert visit.feed is not None
                self._count_question(visit)
                visit.feed.set_view(message)
                self._acknowledge(visit, message.id)
            case protocol.Pause():
                self._seat_of(visit)
                self._feeds.paused = message.paused
                self._paused_by = visit if message.paused else None
                self._acknowledge(visit, message.id)
            case protocol.Inspect():
                self._count_question(visit)
                found = self._feeds.inspect(message.name)
                visit.line.post(encode("inspection", id=message.id, **found))
            case protocol.CityRequest():
                self._send_city(visit)
                self._acknowledge(visit, message.id)
            case bytes():
                self._owning.receive(visit.seat.player if visit.seat else None, message)

    def _acknowledge(self, visit: Visit, id: int | None, frames_ahead: int = 0) -> None:
        if id is not None:
            visit.line.post(encode("done", id=id, frame=self.sim.frame + frames_ahead))

    def _seat_of(self, visit: Visit) -> Seat:
        if visit.seat is None:
            raise ProtocolError("not_allowed", "a watcher gives no commands; join as a player")
        return visit.seat

    def _count_question(self, visit: Visit) -> None:
        if not visit.questions.take(self._clock()):
            raise ProtocolError("rationed", "too many questions; try again in a second")

    def _greet(self, visit: Visit, hello: Hello) -> None:
        is_player = hello.mode != "watch"
        seat = self.seats.find(hello.resume) if is_player and hello.resume else None
        earlier = [other for other in self.visits if seat is not None and other.seat is seat]
        if len(self.visits) - len(earlier) >= self.limits.clients:
            raise ProtocolError("full", f"the server has its {self.limits.clients} clients")
        self._feeds.open(None, hello.view)  # A bad view is refused before a seat is taken.
        for other in earlier:
            self._dismiss(other, Close.REPLACED, "another connection resumed your seat")
        if is_player:
            visit.seat = seat or self.seats.take(hello)
            visit.seat.vacant_until_s = None
            if hello.mode == "owner":
                self._owning.join(visit.seat.player)
            self._tell(f"{visit.seat.player} {'returned' if seat else 'joined'}")
        self.visits.append(visit)
        visit.feed = self._feeds.open(visit.seat.player if visit.seat else None, hello.view)
        visit.line.post(self._welcome(visit, hello))

    def _welcome(self, visit: Visit, hello: Hello) -> str:
        limits, known = self.limits, self.sim.world.registry.all(Command.category)
        return encode(
            "welcome",
            id=hello.id,
            protocol=protocol.VERSION,
            mode=hello.mode,
            player=visit.seat.player if visit.seat else None,
            resume=visit.seat.key if visit.seat else None,
            frame=self.sim.frame,
            frame_rate=self.sim.world.clock.hz,
            speed=self.speed,  # JSON has null for infinity.
            paused=self.is_paused,
            commands=sorted(ALLOWED.keys() & known.keys()) if visit.seat else [],
            limits={
                "text_bytes": protocol.MOST_TEXT_BYTES,
                "message_bytes": limits.message_bytes,
                "messages_per_s": limits.frames_in.per_s,
                "bytes_per_s": limits.bytes_in.per_s,
                "commands_a_frame": limits.commands_a_frame,
                "grace_s": limits.grace_s,
            },
            **self._feeds.describe(),
        )

    def _do(self, seat: Seat, do: Do, sent: Mapping[str, Any]) -> None:
        allowance = allowance_of(do.command)
        refuse_misplaced(self.sim.world.registry.find(Command.category, do.command), sent)
        arguments = permitted(allowance, do.arguments, seat.player, self.sim.city.bounds)
        self.seats.do(seat, do.command, arguments)

    def _send_city(self, visit: Visit) -> None:
        if visit.city_bytes:
            raise ProtocolError("not_allowed", "the city is sent once a connection")
        self._city = self._city or bytes([Binary.CITY]) + city_to_bytes(self.sim.city)
        visit.city_bytes = len(self._city)
        visit.line.post(self._city)
