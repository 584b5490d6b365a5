"""A client of `vw serve`, for scripts and game loops. It loads nothing of the simulation."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import attrs

from vw.interpolation import Poses
from vw.live import protocol
from vw.live.client_checks import checked_seconds, checked_text
from vw.live.client_errors import RefusedError
from vw.live.conversation import Conversation, Found, Message
from vw.live.playback import Playback, Sample
from vw_runtime import InputError

Place = str | Sequence[float]

_MOST_UNREAD = 10_000
_NO_OWNER = 'this client walks nobody; connect with mode="owner"'


@attrs.frozen
class Event:
    """A story record. `says` is a sentence about it."""

    id: int
    frame: int
    time: float
    event: str
    entity: str | None = None
    reason: str | None = None
    cause: int | None = None
    fields: Mapping[str, Any] = attrs.Factory(dict)
    says: str = ""

    @classmethod
    def _read(cls, sent: Message) -> Self:
        return cls(**{name: sent[name] for name in attrs.fields_dict(cls) if name in sent})


@attrs.frozen
class Camera:
    x: float
    y: float
    facing: float
    fov: float
    faded: bool


def connect(
    url: str,
    *,
    mode: Literal["thin", "owner", "watch"] = "thin",
    player: str | None = None,
    at: Place | None = None,
    resume: str | None = None,
    radius_m: float | None = None,
    pose_hz: float | None = None,
    events: bool | Sequence[str] | None = None,
    timeout_s: float = 30.0,
) -> "Client":
    """Join the city at the address that `vw serve` printed. No wait outlasts `timeout_s`."""
    kind = Client
    if mode == "owner":
        from vw.live.owning_client import OwningClient

        kind = OwningClient
    return kind(
        url,
        mode=mode,
        player=player,
        at=at,
        resume=resume,
        radius_m=radius_m,
        pose_hz=pose_hz,
        events=events,
        timeout_s=timeout_s,
    )


class Client(Conversation):
    """Made by `connect`. `welcome` and `status` hold the newest message of each name."""

    def __init__(self, url: str, *, timeout_s: float = 30.0, **hello: Any) -> None:
        super().__init__(url, timeout_s)
        self._hello = {"protocol": protocol.VERSION, **hello}
        self._view: Message = {}
        self._events = collections.deque[Event](maxlen=_MOST_UNREAD)
        self._barks = collections.deque[Event](maxlen=_MOST_UNREAD)
        self._refusals = collections.deque[RefusedError](maxlen=_MOST_UNREAD)
        self._playback = Playback({}, 1.0, 1.0)
        self.welcome: Message = {}
        self.status: Message = {}
        self.frame = 0  # The newest that the server has spoken of.
        self.dropped = 0  # Events that were lost, there or here, for not being read in time.
        self._open()

    @property
    def player(self) -> str | None:
        name: str | None = self.welcome["player"]
        return name

    @property
    def time(self) -> float:
        return self.frame / float(self.welcome["frame_rate"])

    def do(self, command: str, /, **arguments: Any) -> int:
        """Give a command, wait until it is accepted, and say in which frame it acts."""
        return int(self._ask({"type": "do", "command": command, "arguments": arguments})["frame"])

    def post(self, command: str, /, **arguments: Any) -> None:
        """Give a command without waiting, as a game loop must. Read `refusals` now and then."""
        self._send({"type": "do", "command": command, "arguments": arguments})

    def move(self, heading: float, speed: float) -> None:
        """Hold the stick, until the next `move`. It does not wait."""
        self.post("move", heading=heading, speed=speed)

    def look(self, facing: float | None) -> None:
        """Turn the camera; with `None` it follows the walk again. It does not wait."""
        self.post("look", facing=facing)

    def pause(self, paused: bool = True) -> None:
        """Stop or start the city, for everyone."""
        self._ask({"type": "pause", "paused": paused})

    def view(
        self,
        *,
        radius_m: float | None = None,
        pose_hz: float | None = None,
        events: bool | Sequence[str] | None = None,
        centre: Sequence[float] | None = None,
    ) -> None:
        """Change what is sent. What is not given stays as it was."""
        given = {"radius_m": radius_m, "pose_hz": pose_hz, "events": events, "centre": centre}
        given = {name: value for name, value in given.items() if value is not None}
        self._ask({"type": "view", **given})
        self._view.update(given)

    def inspect(self, name: str) -> Message:
        """`rows`, by section and label, and the `story` of someone as events, oldest first."""
        answer = self._ask({"type": "inspect", "name": name})
        rows = {section: dict(pairs) for section, pairs in answer["rows"]}
        return {"rows": rows, "story": [Event._read(sent) for sent in answer["story"]]}

    def poses(self) -> Poses:
        """The newest poses, with the columns of `Simulation.poses`. It waits for the first."""
        return self._newest().table.copy()

    def interpolated(self, elapsed_s: float) -> Poses:
        """The poses to draw, `elapsed_s` after the last call. They run two samples behind."""
        elapsed_s = checked_seconds(elapsed_s, "elapsed_s")
        with self._changed:
            self._newest()
            return self._playback.advance(elapsed_s)

    def advance(self, elapsed_s: float) -> None:
        """For an owner: walk its people on by this much of the host's time."""
        raise InputError(_NO_OWNER)

    def owned(self) -> Poses:
        """For an owner: those whom it walks."""
        raise InputError(_NO_OWNER)

    @property
    def camera(self) -> Camera:
        sent = self._newest().sent
        return Camera(sent.x, sent.y, sent.facing, sent.fov, sent.faded)

    def events(self) -> list[Event]:
        """Those that have come since the last call, oldest first."""
        return self._drain(self._events)

    def barks(self) -> list[Event]:
        """The `bark.spoken` events since the last call, whether or not `events` has given them."""
        return self._drain(self._barks)

    def refusals(self) -> list[RefusedError]:
        """What the server has said since the last call to messages that nobody waited on."""
        return self._drain(self._refusals)

    def until(self, event: str, *, timeout_s: float | None = None, **fields: Any) -> Event:
        """Wait for a matching event that has not been read, and take it. Others stay unread."""

        def matches(heard: Event) -> bool:
            values = {**heard.fields, **attrs.asdict(heard, recurse=False)}
            return all(values.get(name) == value for name, value in fields.items())

        def first() -> Event | None:
            return next((one for one in self._events if one.event == event and matches(one)), None)

        what = f"{event} {fields}" if fields else event
        asked = {**self._hello, **self._view}.get("events")
        if asked is not None and asked is not True:
            what += f" (with events={asked!r})"
        with self._changed:
            found = self._wait(first, what, timeout_s)
            self._events.remove(found)
        return found

    def until_frame(self, frame: int, *, timeout_s: float | None = None) -> None:
        """Wait for poses of that frame, or of a later one."""

        def has_come() -> bool:
            return any(sample.sent.frame >= frame for sample in self._playback.samples)

        self._wait(has_come, f"poses of frame {frame}", timeout_s)

    def resume(self) -> bool:
        """Connect again, with the same view. Say whether the seat had been kept."""
        self.close(keep_seat=True)
        key = self.welcome["resume"]
        self._hello.update(resume=key, player=self.player)
        self._open()
        return key is not None and self.welcome["resume"] == key

    def _open(self) -> None:
        hello = {"type": "hello", **self._hello}
        checked_text(hello)  # Bad arguments are refused before anything is dialled.
        self._dial()
        try:
            self._ask(hello)
            if self._view:
                self._ask({"type": "view", **self._view})
        except BaseException:
            self.close(keep_seat=self._hello.get("resume") is not None)
            raise

    def _progress(self) -> str:
        return f"to frame {self.frame}{'; the city is paused' if self.status.get('paused') else ''}"

    def _newest(self) -> Sample:
        with self._changed:
            return self._wait(lambda: self._playback.samples, "the first poses")[-1]

    def _drain(self, unread: collections.deque[Found]) -> list[Found]:
        with self._changed:
            return [unread.popleft() for _ in range(len(unread))]

    def _hear(self, message: Message | bytes) -> None:
        """What is unknown is ignored."""
        super()._hear(message)
        if isinstance(message, bytes):
            if message[0] == protocol.Binary.POSES:
                sent = protocol.decode_poses(message)
                self._playback.note_poses(sent)
                self.frame = max(self.frame, sent.frame)
            return
        match message["type"]:
            case "welcome":
                self.welcome, self.frame = message, message["frame"]
                rates = message["frame_rate"], message.get("speed") or 1.0
                self._playback = Playback(message["words"], *rates, self._playback.next_id)
            case "roster":
                self._playback.note_roster(message)
            case "events":
                self._note_events(message)
            case "status":
                self.status, self.frame = message, max(self.frame, message["frame"])
            case "error" if message.get("id") not in self._answers:
                self._refusals.append(RefusedError(message["code"], message["message"]))

    def _note_events(self, message: Message) -> None:
        heard = [Event._read(sent) for sent in message["records"]]
        self.dropped += message["dropped"] + max(0, len(self._events) + len(heard) - _MOST_UNREAD)
        self.frame = max(self.frame, message["frame"])
        self._events.extend(heard)
        self._barks.extend(one for one in heard if one.event == "bark.spoken")
