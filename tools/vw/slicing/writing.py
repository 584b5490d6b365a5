"""Writing a recording's slice, which takes its name only once it has repeated the recording."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from vw import assembly
from vw.errors import DivergenceError
from vw.outputs import output_path
from vw.plugins import Plugin
from vw.recording.reader import Recording
from vw.script.script import Outcome
from vw.simulation import Simulation
from vw.slices.document import from_document
from vw.slices.limits import MOST_BYTES
from vw.slices.loading import complete_registry, load_slice
from vw.slices.model import TOWN
from vw.slices.source import Source
from vw.slicing.retelling import retell
from vw.slicing.text import slice_text
from vw_runtime import InputError, Registry
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.core.clock import Clock
from vw_runtime.core.files import replacing
from vw_runtime.core.progress import Progress


@attrs.frozen
class Written:
    slice: Path
    city: Path | None  # The baked city beside it, if it needs one.
    frames: int
    digest: str
    cues: int
    played: int
    expectations: list[str]
    left_out: list[str]  # Expectations of the recorded slice that this run did not meet.


def write_slice(
    path: Path, output: Path | None, to_s: float | None, own: Registry, progress: Progress
) -> Written:
    registry = complete_registry(own)
    with Recording(path) as recording, contextlib.ExitStack() as undo:
        output = _output_for(recording, output, registry)
        frames = _last_frame(recording, to_s)
        feed = _feed(recording, output.parent)
        told = retell(recording, registry, frames, progress)
        document, baked = told.document, None
        document["city"] |= feed
        if not _has_same_city(recording, registry, progress):
            baked = undo.enter_context(_baked_beside(recording, output))
            document["city"] = {"map": baked.name, **feed}
        elif "map" in document["city"]:
            document["city"]["map"] = _from_folder(document["city"]["map"], output.parent)
        comments = _comments(recording, told.digest)
        with replacing(output) as scratch:
            _write(scratch, document, comments, recording)
            outcomes = _outcomes(scratch, output, registry, told.digest, progress)
            judged = zip(document["expect"], outcomes, strict=True)
            document["expect"] = [table for table, outcome in judged if outcome.passed]
            _write(scratch, document, comments, recording)
    kept = [outcome.expectation for outcome in outcomes if outcome.passed]
    unmet = [outcome.expectation for outcome in outcomes if not outcome.passed]
    cues = len(document["cue"])
    return Written(output, baked, frames, told.digest, cues, told.played, kept, unmet)


def _output_for(recording: Recording, output: Path | None, registry: Registry) -> Path:
    if output is None:
        output = recording.path.with_suffix(".slice.toml")
        if output.exists():
            raise InputError(f"{output} exists already; give -o FILE, which may replace it")
    city = recording.document["city"]
    plugins = [plugin.location for plugin in registry.all(Plugin.category).values()]
    inputs: list[Any] = [
        recording.path,
        recording.name,
        city["map"],
        city.get("gtfs", TOWN),
        *plugins,
    ]
    return output_path(output, map(Path, inputs))


def _last_frame(recording: Recording, to_s: float | None) -> int:
    if to_s is None:
        return recording.frames
    if not 0 <= to_s <= recording.seconds:
        raise InputError(f"--to: {recording.path} runs from 0 to {recording.seconds:.2f} s")
    return Clock(recording.hz).frames_in(to_s)


def _feed(recording: Recording, folder: Path) -> dict[str, str]:
    feed = recording.document["city"].get("gtfs", TOWN)
    if feed == TOWN:
        return {}
    if not Path(feed).exists():
        raise InputError(f"{recording.path}: its slice needs the GTFS feed {feed}; put it back")
    return {"gtfs": _from_folder(feed, folder)}


def _from_folder(file: str, folder: Path) -> str:
    """Relative if both are under one top folder, so that a project can be moved whole."""
    real = Path(file).resolve()
    return Path(
        os.path.relpath(real, folder) if real.parts[:2] == folder.parts[:2] else real
    ).as_posix()


def _has_same_city(recording: Recording, registry: Registry, progress: Progress) -> bool:
    """Its map may be gone or edited, or bake otherwise by now."""
    document = {"duration": 0, "city": recording.document["city"]}
    try:
        scene = from_document(document, Source(str(recording.path)), registry)
        if scene.city.map != TOWN and not Path(scene.city.map).is_file():
            return False
        city = assembly.load_city(scene, progress)
    except InputError:
        return False
    return city_to_bytes(city) == city_to_bytes(recording.city())


@contextlib.contextmanager
def _baked_beside(recording: Recording, output: Path) -> Iterator[Path]:
    """The recording's own city, as a file that goes again if the slice cannot be written."""
    path = output.with_name(f"{output.stem.removesuffix('.slice')}.vwcity")
    bake = city_to_bytes(recording.city())
    if output_path(path, [output]).exists():
        if path.read_bytes() != bake:
            raise InputError(f"{path} holds another city, and would be lost; give another -o FILE")
        yield path
        return
    with replacing(path) as scratch:
        scratch.write_bytes(bake)
    try:
        yield path
    except BaseException:
        path.unlink()
        raise


def _comments(recording: Recording, digest: str) -> list[str]:
    comments = [f"From {recording.path.name}. As written, it ends with the digest {digest}."]
    if recording.plugins:
        flags = " ".join(f"--plugin {shlex.quote(f'{name}.py')}" for name in recording.plugins)
        comments.append(f"Run it with {flags}, or under pytest with --vw-plugin.")
    return comments


def _write(path: Path, document: dict[str, Any], comments: list[str], source: Recording) -> None:
    data = slice_text(document, comments).encode()
    if len(data) > MOST_BYTES:
        raise InputError(
            f"{source.path}: its slice would take {len(data) / 2**20:.1f} MiB, and a slice may "
            f"take {MOST_BYTES >> 20}; keep only its beginning with --to T"
        )
    path.write_bytes(data)


def _outcomes(
    scratch: Path, output: Path, registry: Registry, digest: str, progress: Progress
) -> list[Outcome]:
    try:
        with Simulation(load_slice(scratch, registry=registry), progress=progress) as simulation:
            simulation.run()
    except InputError as error:
        problem = str(error).replace(str(scratch), output.name)
        raise InputError(f"this run cannot be written as a slice: {problem}") from None
    if simulation.digest() != digest:
        detail = "the slice does not end as the recording does; has its GTFS feed changed?"
        raise DivergenceError(simulation.frame, "world", detail)
    return simulation.outcomes()
