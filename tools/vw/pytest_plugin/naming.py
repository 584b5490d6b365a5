"""A test as a file name, and as a command line."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from vw.goldens.model import short_digest

_LONGEST_NAME = 120
_KEPT_FLAGS = ("-c", "-o", "-p", "--config-file", "--override-ini", "--rootdir", "--vw-plugin")


def file_stem(item: pytest.Item, label: str = "") -> str:
    """Such as `test_shot.test_ann_flees-seed3`: safe on any system, and different for each test."""
    inner = _names(item) if isinstance(item, pytest.Function) else []
    whole = ".".join(filter(None, [item.path.stem, *inner, label]))
    readable = re.sub(r"\[(.*)\]", r"-\1", whole)
    safe = safe_name(readable)
    return safe if safe == readable else f"{safe}-{short_digest(whole)}"


def safe_name(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text, flags=re.ASCII)[:_LONGEST_NAME]


def pytest_command(item: pytest.Item) -> str:
    """Runs this test alone, from the folder in which pytest was started."""
    given = list(map(str, item.config.invocation_params.args))
    flags = []
    for before, word in zip(["", *given], given, strict=False):
        if before in _KEPT_FLAGS:
            flags += [before, word]
        elif word not in _KEPT_FLAGS and word.startswith(_KEPT_FLAGS):
            flags.append(word)
    test = "::".join([as_typed(item.path, item.config), *_names(item)])
    return command(sys.executable, "-m", "pytest", *flags, test)


def command(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def as_typed(path: Path, config: pytest.Config) -> str:
    start = config.invocation_params.dir
    return str(path.relative_to(start) if path.is_relative_to(start) else path)


def _names(item: pytest.Item) -> list[str]:
    return [node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)]
