"""What a client refuses itself, before it sends or waits."""

import math
import numbers
import threading
from typing import Any

import orjson

from vw.live import protocol
from vw.live.client_errors import RefusedError
from vw_runtime import InputError


def checked_seconds(value: float, name: str) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} must be a number of seconds, 0 or more, not {value!r}")
    return min(float(value), threading.TIMEOUT_MAX)


def checked_text(message: dict[str, Any]) -> str:
    """Checked as the server will check it, since it hangs up on many mistakes."""
    try:
        text = orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        protocol.parse(text)
    except orjson.JSONEncodeError as error:
        raise RefusedError(
            "bad_field", f"{message['type']} holds what JSON cannot: {error}"
        ) from None
    except protocol.ProtocolError as error:
        raise RefusedError(error.code, error.message) from None
    if "null" in text:  # Which NaN and infinity become, and which would read as "not given".
        for name, value in (*message.get("arguments", {}).items(), *message.items()):
            if not _is_finite(value):
                raise RefusedError("bad_field", f"{name} holds a number that is not finite")
    return text


def _is_finite(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    if hasattr(value, "tolist"):
        return _is_finite(value.tolist())
    return not isinstance(value, float) or math.isfinite(value)
