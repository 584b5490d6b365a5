"""`vw verify`."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from vw.cli.exits import FAILED
from vw.cli.lines import print_json
from vw.cli.reporting import reporting
from vw.errors import DivergenceError
from vw.plugins import load_plugins
from vw.recording import replay
from vw.wording import printable


def located_json(error: DivergenceError) -> dict[str, Any]:
    where = {"frame": error.frame, "subsystem": error.subsystem, "detail": error.detail}
    why = {"cause": error.cause, "difference": error.difference and attrs.asdict(error.difference)}
    return {"passed": False, "divergence": where | why}


def verify(path: Path, plugins: Sequence[str], hash_seeds: int, as_json: bool) -> None:
    registry = load_plugins(*plugins)
    gc.freeze()
    try:
        with reporting() as progress:
            result = replay.verify(
                path, registry=registry, hash_seeds=hash_seeds, progress=progress
            )
    except DivergenceError as error:
        if as_json:
            print_json(located_json(error))
        else:
            print(printable(f"{path}: {error}"))
        raise SystemExit(FAILED) from None
    if as_json:
        print_json({"passed": True, **attrs.asdict(result)})
        return
    ending = "" if result.finished else ", up to where the run was stopped"
    if result.hash_seeds:
        ending += f", here and under {result.hash_seeds} other hash seeds"
    print(printable(f"{path}: verified: all {result.frames} frames repeat exactly{ending}"))
    print(f"digest {result.digest}")
