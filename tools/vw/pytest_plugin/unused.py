"""Goldens that no test uses any more. Judged from reports, which xdist's workers also send."""

from collections.abc import Iterable
from pathlib import Path

import pytest

from vw.pytest_plugin import GOLDENS_FOLDER
from vw.pytest_plugin.naming import safe_name

_PATTERNS = ("*.exact.golden", "*.story.golden", "*.golden.new")
_SELECTING_OPTIONS = ("keyword", "markexpr", "deselect", "lf", "stepwise", "setuponly")


def unused_goldens(reports: Iterable[pytest.TestReport], config: pytest.Config) -> list[Path]:
    """Those whose test file ran in full, or is gone. In any doubt a golden counts as used."""
    is_selecting = any(config.getoption(name, None) for name in _SELECTING_OPTIONS)
    if is_selecting or any("::" in argument for argument in config.args):
        return []
    ran, cut_short, used = set[Path](), set[Path](), set[Path]()
    for report in reports:
        test_file, *goldens = map(Path, report.vw_files)
        (ran if report.passed else cut_short).add(test_file)
        used.update(goldens)
    unused = []
    for folder in {test_file.parent for test_file in ran}:
        not_run = {*folder.glob("*.py"), *folder.glob("*.toml")} - (ran - cut_short)
        in_doubt = tuple(safe_name(file.stem) + mark for file in not_run for mark in ".-")
        for pattern in _PATTERNS:
            found = set((folder / GOLDENS_FOLDER).glob(pattern)) - used
            unused += [path for path in found if not path.name.startswith(in_doubt)]
    return sorted(unused)
