"""How any record says what decided it. Every event accepts these fields without declaring them.

`key` is one tuning key, or several with spaces between; `*` in one stands for any text.
"""

import math
from collections.abc import Mapping
from typing import Any

DECISION_FIELDS = ("value", "limit", "unit", "odds", "key")


def compared(value: float, limit: float, key: str = "", unit: str = "") -> dict[str, Any]:
    """The fields for a measurement against a limit. A key that ends in `_m` or `_s` is its unit."""
    fields: dict[str, Any] = {"value": round(value, 2), "limit": round(limit, 2)}
    if key:
        fields["key"] = key
    if unit:
        fields["unit"] = unit
    return fields


def weighed(weights: Mapping[str, float], key: str = "") -> dict[str, Any]:
    """The fields for a draw among options, each in proportion to its weight."""
    total = math.fsum(weights.values()) or 1.0
    odds = {option: round(weight / total, 3) for option, weight in sorted(weights.items())}
    return {"odds": odds, "key": key} if key else {"odds": odds}
