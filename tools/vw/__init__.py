"""A deterministic, headless living city: load a slice, step it, and ask its journal why.

Names load on first use, so importing this package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vw.diffing.comparison import diff
    from vw.errors import DivergenceError, ExpectationError
    from vw.explain.answer import Explanation
    from vw.explain.recorded import why, why_not
    from vw.interpolation import interpolate
    from vw.live.client import Client, connect
    from vw.live.client_errors import DisconnectedError, RefusedError
    from vw.logs import to_structlog
    from vw.plugins import load_plugins
    from vw.recording.replay import verify
    from vw.simulation import Simulation
    from vw.slices.loading import load_slice
    from vw.slices.model import Slice
    from vw_runtime import InputError
    from vw_runtime.core.records import DroppedRecordsWarning
    from vw_runtime.navigation import NoPathError

__all__ = [
    "Client",
    "DisconnectedError",
    "DivergenceError",
    "DroppedRecordsWarning",
    "ExpectationError",
    "Explanation",
    "InputError",
    "NoPathError",
    "RefusedError",
    "Simulation",
    "Slice",
    "connect",
    "diff",
    "interpolate",
    "load_plugins",
    "load_slice",
    "to_structlog",
    "verify",
    "why",
    "why_not",
]

_HOMES = {
    "Client": "vw.live.client",
    "DisconnectedError": "vw.live.client_errors",
    "DivergenceError": "vw.errors",
    "DroppedRecordsWarning": "vw_runtime.core.records",
    "ExpectationError": "vw.errors",
    "Explanation": "vw.explain.answer",
    "InputError": "vw_runtime",
    "NoPathError": "vw_runtime.navigation",
    "RefusedError": "vw.live.client_errors",
    "Simulation": "vw.simulation",
    "Slice": "vw.slices.model",
    "connect": "vw.live.client",
    "diff": "vw.diffing.comparison",
    "interpolate": "vw.interpolation",
    "load_plugins": "vw.plugins",
    "load_slice": "vw.slices.loading",
    "to_structlog": "vw.logs",
    "verify": "vw.recording.replay",
    "why": "vw.explain.recorded",
    "why_not": "vw.explain.recorded",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vw' has no attribute {name!r}")
    from vw.shadowing import refuse_shadowed_packages

    refuse_shadowed_packages()
    from vw_runtime.core.garbage import making_lasting_objects  # Once it is known to be ours.

    with making_lasting_objects():  # Looking for garbage would be a tenth of the import's time.
        globals()[name] = value = getattr(importlib.import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
