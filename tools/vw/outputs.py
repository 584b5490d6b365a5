"""The checks that every output path passes before any work starts."""

import os
from collections.abc import Iterable
from pathlib import Path

from vw_runtime import InputError


def output_path(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Path:
    """The real location of `path`, if a file can be written there and it is none of `inputs`."""
    real = Path(os.path.realpath(Path(path).expanduser()))
    if real.is_dir():
        raise InputError(f"{path}: this is a folder; give the name of a file to write")
    if real.exists():
        if not real.is_file():
            raise InputError(f"{path}: this is no ordinary file; give the name of a file to write")
        if any(source.exists() and real.samefile(source) for source in inputs):
            raise InputError(f"{path}: this is an input, and would be lost; choose another name")
        if not os.access(real, os.W_OK):
            raise InputError(f"{path}: this file is read-only; choose another name")
    if not real.parent.is_dir():
        raise InputError(f"{path}: there is no folder {real.parent}; create it first")
    if not os.access(real.parent, os.W_OK):
        raise InputError(f"{path}: cannot write in {real.parent}; choose another folder")
    return real
