"""Who gets in. The verdict on an HTTP request is made from its text alone."""

import enum
import hmac
import ipaddress
import re
import secrets
from collections.abc import Sequence
from urllib.parse import parse_qs, urlsplit

import attrs

from vw_runtime import InputError

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,128}")
_ORIGIN = re.compile(r"(?P<scheme>https?)://(?P<host>[a-z0-9.-]+|\[[0-9a-f:]+\])(?P<port>:\d+)?")
_HOST = re.compile(r"(?P<name>[a-z0-9._-]+|\[[0-9a-f:.]+\])(:\d+)?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}  # Which a browser leaves out.


class Verdict(enum.Enum):
    PAGE = 200, ""
    SOCKET = 101, ""
    BAD_TOKEN = 401, "The token is missing or wrong. Use the address that vw serve printed."
    BAD_HOST = 403, "This server does not go by that name. Use its address, or --allow-origin."
    BAD_ORIGIN = 403, "Pages from that origin may not connect. Allow it with --allow-origin."
    NOT_FOUND = 404, "There is only the page at / and the WebSocket at /ws."
    TOO_OFTEN = 429, "There have been too many requests. Try again in a second."

    def __init__(self, status: int, text: str) -> None:
        self.status, self.text = status, text


def checked_token(given: str | None) -> str:
    if given is None:
        return secrets.token_hex(16)
    if not _TOKEN.fullmatch(given):
        raise InputError(
            "--token: use 16 to 128 letters, digits and . _ ~ -, or leave it out for a random one"
        )
    return given


def checked_origin(given: str) -> str:
    found = _ORIGIN.fullmatch(given.lower().removesuffix("/"))
    if found is None:
        raise InputError(
            f"--allow-origin: {given!r} is no origin; write one such as http://localhost:3000"
        )
    return found[0].removesuffix(_USUAL_PORTS[found["scheme"]])


def is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" if address is None else address.is_loopback


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


@attrs.frozen
class Gate:
    token: str = attrs.field(repr=False)
    host: str  # As bound.
    origins: Sequence[str] = ()

    def judge(
        self, target: str, hosts: Sequence[str], origins: Sequence[str], bearers: Sequence[str]
    ) -> Verdict:
        """The sequences hold the values of the Host, Origin and Authorization headers."""
        if len(hosts) != 1 or not self._is_own_name(hosts[0].lower()):
            return Verdict.BAD_HOST
        # Only browsers can be made to connect by a stranger, and their origin has a scheme.
        # Engines that use libwebsockets often send the bare address that they dialled.
        host = hosts[0].lower()
        own = f"http://{host}", host, re.sub(r":\d+$", "", host)
        if not {origin.lower() for origin in origins} <= {*own, *self.origins}:
            return Verdict.BAD_ORIGIN
        path, _, query = target.partition("?")
        if path not in ("/", "/ws"):
            return Verdict.NOT_FOUND
        offered = parse_qs(query).get("token", [])[:1]
        offered += [text[7:] for text in bearers[:1] if text.lower().startswith("bearer ")]
        wanted = self.token.encode()
        if not any(hmac.compare_digest(one.encode(errors="replace"), wanted) for one in offered):
            return Verdict.BAD_TOKEN
        return Verdict.PAGE if path == "/" else Verdict.SOCKET

    def _is_own_name(self, header: str) -> bool:
        """A stranger's name can be pointed at this machine; a bare address cannot be. The port is
        free, since a tunnel changes it."""
        found = _HOST.fullmatch(header)
        if found is None:
            return False
        allowed = ("localhost", self.host.lower(), *(urlsplit(o).hostname for o in self.origins))
        return found["name"] in allowed or _address(found["name"]) is not None
