"""From the address that `vw serve` printed to an open WebSocket. No error repeats the token."""

import contextlib
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, quote, urlsplit

import attrs

from vw.live.client_errors import DisconnectedError
from vw_runtime import InputError

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_MOST_MESSAGE_BYTES = 1 << 28  # A baked city comes as one message.
_CLOSING_S = 2.0


@attrs.frozen
class Address:
    socket_url: str
    token: str = attrs.field(repr=False)


def read_address(url: str) -> Address:
    """The page's address or the socket's, below any path that a reverse proxy adds."""
    example = "use the address that vw serve printed, such as http://127.0.0.1:8765/?token=..."
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        is_address = parts.scheme in _SCHEMES and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError(f"connect: that is no server's address; {example}")
    tokens = parse_qs(parts.query).get("token")
    if not tokens:
        raise InputError(f"connect: the address has no token; {example}")
    folder = parts.path.rstrip("/").removesuffix("/ws")
    return Address(f"{_SCHEMES[parts.scheme]}://{parts.netloc}{folder}/ws", quote(tokens[0]))


def dial(address: Address, timeout_s: float, closing: contextlib.ExitStack) -> "ClientConnection":
    try:
        from websockets.exceptions import InvalidStatus, WebSocketException
        from websockets.sync.client import connect
    except ImportError:
        fix = 'run pip install ".[serve]" in the clone'
        raise InputError(f"connect: this needs the websockets library; {fix}") from None
    try:
        return closing.enter_context(
            connect(
                address.socket_url,
                additional_headers={"Authorization": f"Bearer {address.token}"},
                compression=None,
                proxy=None,  # One named in the environment would be shown the token.
                open_timeout=timeout_s,
                close_timeout=_CLOSING_S,
                max_size=_MOST_MESSAGE_BYTES,
            )
        )
    except InvalidStatus as refusal:
        said = bytes(refusal.response.body or b"")[:200].decode(errors="replace").strip()
        answer = f"{address.socket_url} answered {refusal.response.status_code}: {said}"
        raise DisconnectedError("not_admitted", answer) from None
    except (OSError, WebSocketException) as error:
        problem = f"cannot reach {address.socket_url}: {error}; is vw serve running there?"
        raise DisconnectedError("unreachable", problem) from None
