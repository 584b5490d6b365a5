"""Slice files as tests."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from vw.pytest_plugin import runs_of

# A slice must have a duration. The tables catch one that lacks it, so that it is told.
_SIGN_OF_A_SLICE = re.compile(
    rb"\A(?:(?!^\s*\[).)*?(?:^|\xbf|[\xfe\xff])[ \t]*duration\s*=|^\s*\[\[(?:actor|cue|expect)\]\]",
    re.MULTILINE | re.DOTALL,
)


def is_wanted(path: Path, session: pytest.Session) -> bool:
    is_listed = any(map(path.match, session.config.getini("vw_slices")))
    if not (is_listed or session.isinitpath(path)):
        return False
    if path.name.endswith(".slice.toml"):
        return True
    return bool(_SIGN_OF_A_SLICE.search(path.read_bytes().replace(b"\0", b"")))


class SliceFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield SliceTest.from_parent(self, name="slice")


class SliceTest(pytest.Item):
    def runtest(self) -> None:
        runs = runs_of(self)
        simulation = runs.start(self.path)
        simulation.run()
        simulation.check()
        if self.config.getini("vw_exact"):
            runs.goldens.exact(simulation)
        if events := self.config.getini("vw_story"):
            runs.goldens.story(simulation, *events)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from vw.errors import ExpectationError
        from vw_runtime import InputError

        if isinstance(excinfo.value, ExpectationError | InputError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
