"""`ai` and `population` are common names: notice when a user's own would load in place of ours."""

import importlib.util
from pathlib import Path


class ShadowedPackageError(ImportError):
    """One of vw-runtime's packages is hidden by another of the same name."""


def refuse_shadowed_packages() -> None:
    runtime = _location("vw_runtime")
    for name in ("ai", "population"):
        found = _location(name)
        if runtime and found and found != runtime.with_name(name):
            raise ShadowedPackageError(
                f"{found} shadows vw-runtime's own {name!r} package; rename it, move it inside "
                "a package of yours, or run from another folder"
            )


def _location(name: str) -> Path | None:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        return None
    origin = Path(spec.origin).resolve()
    return origin.parent if spec.submodule_search_locations else origin
