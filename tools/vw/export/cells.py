"""A value as a cell of CSV, such that a spreadsheet neither runs text nor converts it."""

import functools
import re
from typing import Any

from vw.story import to_json

_FORMULA_STARTS = ("=", "+", "-", "@", "#")  # `#N/A` is read as an error.
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t(ember)?)?"
    "|oct(ober)?|(nov|dec)(ember)?"
)
# A digit, and no letters but those of an exponent, a date or a time: 007, 1e3, 1-2, May 5, 9 am.
_NUMBER_OR_DATE = re.compile(
    rf"true|false|(?=\D*\d)([\W\d]|{_MONTHS}|(?<=[\d.])[et](?=[-+]?\d)|(?<=[\d ])[ap]m?$)+",
    re.IGNORECASE,
)


def cell(value: Any) -> Any:
    if isinstance(value, str):
        return _as_text(value)
    return value if value is None or type(value) in (int, float) else to_json(value)


@functools.lru_cache(maxsize=4096)
def _as_text(text: str) -> str:
    """Text that begins with an apostrophe gains one too, so that dropping the first undoes it."""
    bare = text.strip()
    is_at_risk = (
        text.startswith(("\t", "\r", "'"))
        or bare.startswith(_FORMULA_STARTS)
        or _NUMBER_OR_DATE.fullmatch(bare)
    )
    return f"'{text}" if is_at_risk else text
