"""Replaying in other processes. Python orders a set of text by a seed that each process picks."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import attrs
import orjson

from vw.difference import Difference
from vw.errors import DivergenceError


@attrs.frozen
class Ending:
    """How one replay went."""

    digest: str  # Of the state in which it stopped.
    divergence: DivergenceError | None

    @property
    def course(self) -> tuple[str, int | None]:
        """The frame counts too, since a difference may be gone by the end."""
        return self.digest, self.divergence.frame if self.divergence else None

    def to_json(self) -> bytes:
        args = self.divergence.args if self.divergence else None
        return orjson.dumps([self.digest, args], default=attrs.asdict)


def endings_elsewhere(
    recording: Path, plugins: Sequence[str], hash_seeds: int
) -> Iterator[tuple[int, Ending]]:
    """Each of the hash seeds 1, 2, ..., with how the replay went under it."""
    command = [sys.executable, "-P", "-m", "vw.diffing.probe", str(recording), *plugins]
    seeds = range(1, hash_seeds + 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from zip(seeds, pool.map(partial(_replay, command), seeds), strict=True)


def _replay(command: Sequence[str], seed: int) -> Ending:
    changes = {"PYTHONHASHSEED": str(seed), "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=os.environ | changes, capture_output=True, check=False)
    if done.returncode:
        problem = done.stderr.decode(errors="replace")
        raise RuntimeError(f"the replay with PYTHONHASHSEED={seed} failed:\n{problem}")
    digest, args = orjson.loads(done.stdout)
    if args is None:
        return Ending(digest, None)
    frame, subsystem, detail, found, _ = args
    return Ending(digest, DivergenceError(frame, subsystem, detail, found and Difference(**found)))
