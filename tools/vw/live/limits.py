"""How much one client may ask of a server, and the bucket that meters it."""

import attrs


@attrs.frozen
class Rate:
    """`burst` at once, and `per_s` for ever."""

    per_s: float
    burst: float


@attrs.frozen
class Limits:
    """None of these is in the tuning, since a replay sees only the commands that passed them."""

    clients: int = 16
    players: int = 8  # With a seat, the dropped included.
    names: int = 256  # Of guests, over the run: the city remembers each.
    sockets: int = 64  # Open at once, with or without a token.
    message_bytes: int = 16_384
    unread_bytes: int = 524_288  # Sent faster than the rates allow, and waiting.
    behind_bytes: int = 32_768  # With more unsent, a client is given no news.
    unsent_bytes: int = 1_048_576  # With more, the page and the city aside, it is closed.
    commands_a_frame: int = 32
    grace_s: float = 30.0  # Of simulated time.
    hello_s: float = 10.0
    silence_s: float = 30.0  # For the answer to a ping.
    # By the wall clock.
    bytes_in: Rate = Rate(131_072, 131_072)
    frames_in: Rate = Rate(240, 240)  # WebSocket frames: pings and fragments count.
    first_frames: int = 32  # What a connection starts with, so that dialling again earns little.
    mistakes: Rate = Rate(2, 40)
    questions: Rate = Rate(10, 30)
    requests: Rate = Rate(5, 60)  # For the page or a WebSocket, by all clients together.
    # By the simulation's clock, and by all clients together.
    joins: Rate = Rate(0.5, 16)


class Bucket:
    """A token bucket on any clock."""

    def __init__(self, rate: Rate, now_s: float) -> None:
        self._rate, self._tokens, self._filled_s = rate, rate.burst, now_s

    def left(self, now_s: float) -> float:
        earned = (now_s - self._filled_s) * self._rate.per_s
        self._tokens, self._filled_s = min(self._rate.burst, self._tokens + earned), now_s
        return self._tokens

    def spend(self, tokens: float = 1.0) -> None:
        """Pay for what has already happened, which may leave a debt."""
        self._tokens -= tokens

    def take(self, now_s: float) -> bool:
        if self.left(now_s) < 1.0:
            return False
        self.spend()
        return True
