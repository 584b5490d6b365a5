"""Goldens on disk. A changed one has a candidate beside it, until that is accepted.

The default tuning is too long for every golden to hold, so those in a folder share a file of it,
named by its digest.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from vw.goldens import text
from vw.goldens.model import Candidate, Golden
from vw_runtime import InputError
from vw_runtime.core.files import replacing
from vw_runtime.core.tuning import Value

SUFFIX = ".golden"
_PENDING = ".new"
_PROJECT_MARKS = ("pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", ".git")


def read_golden(path: Path) -> Golden | None:
    return text.read(path, "golden", Golden) if path.exists() else None


def read_candidate(path: Path) -> Candidate:
    return text.read(_pending(path), "candidate", Candidate)


def read_defaults(path: Path, golden: Golden) -> dict[str, Value]:
    file = _defaults_file(path, golden.defaults)
    if not file.exists():
        raise InputError(f"{file} is missing; restore it from version control")
    return text.read(file, "defaults", dict[str, Value])


def propose(path: Path, candidate: Candidate) -> None:
    _write(_pending(path), text.to_text("candidate", candidate))


def withdraw(path: Path) -> None:
    _pending(path).unlink(missing_ok=True)


def accept(path: Path, candidate: Candidate) -> None:
    replaced = {file for file in path.parent.glob("*.defaults") if _uses(path, file)}
    _write(path, text.to_text("golden", candidate.golden))
    defaults = text.to_text("defaults", dict(sorted(candidate.defaults.items())))
    _write(_defaults_file(path, candidate.golden.defaults), defaults)
    withdraw(path)
    for file in replaced:
        if not any(_uses(other, file) for other in path.parent.glob(f"*{SUFFIX}")):
            file.unlink(missing_ok=True)


def project_folder() -> Path:
    here = Path.cwd()
    marked = (f for f in (here, *here.parents) if any((f / m).exists() for m in _PROJECT_MARKS))
    return next(marked, here)


def changed_goldens(folder: Path) -> Iterator[Path]:
    """The path of each golden under `folder` that has a candidate, whether or not it exists."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder; give the one that holds the tests")
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f != "site-packages")
        for name in sorted(files):
            if name.endswith(SUFFIX + _PENDING):
                yield Path(parent, name.removesuffix(_PENDING))


def _pending(path: Path) -> Path:
    return path.with_name(path.name + _PENDING)


def _defaults_file(path: Path, digest: str) -> Path:
    return path.with_name(f"{digest}.defaults")


def _uses(path: Path, defaults_file: Path) -> bool:
    """Judged from the bytes, so that a damaged golden keeps its defaults too."""
    return path.exists() and f'"{defaults_file.stem}"'.encode() in path.read_bytes()


def _write(path: Path, content: str) -> None:
    """All at once, since other pytest workers may read or write the same file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(content, encoding="utf-8", newline="\n")
