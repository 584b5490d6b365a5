"""`vw verify`."""

import gc
from pathlib import Path

import attrs

from vw.cli.exits import FAILED
from vw.cli.lines import divergence_json, print_json
from vw.cli.reporting import reporting
from vw.errors import DivergenceError
from vw.recording import replay
from vw.wording import printable


def verify(path: Path, as_json: bool) -> None:
    gc.freeze()
    try:
        with reporting() as progress:
            result = replay.verify(path, progress=progress)
    except DivergenceError as error:
        if as_json:
            print_json(divergence_json(error))
        else:
            print(printable(f"{path}: {error}"))
        raise SystemExit(FAILED) from None
    if as_json:
        print_json({"passed": True, **attrs.asdict(result)})
        return
    ending = "" if result.finished else ", up to where the run was stopped"
    print(printable(f"{path}: verified: all {result.frames} frames repeat exactly{ending}"))
    print(f"digest {result.digest}")
