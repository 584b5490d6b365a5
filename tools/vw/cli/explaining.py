"""`vw why` and `vw why-not`."""

from pathlib import Path

import attrs

from vw.cli.lines import print_json
from vw.explain import recorded
from vw.explain.answer import Explanation
from vw.plugins import load_plugins


def why(
    path: Path,
    entity: str,
    at: float | None,
    event: str | None,
    record: int | None,
    plugins: list[str],
    as_json: bool,
) -> None:
    load_plugins(*plugins)  # The story needs none, but a bad name is still an error.
    _print(recorded.why(path, entity, at=at, event=event, id=record), as_json)


def why_not(
    path: Path,
    entity: str,
    what: str,
    at: float | None,
    event: str | None,
    plugins: list[str],
    as_json: bool,
) -> None:
    registry = load_plugins(*plugins)
    _print(recorded.why_not(path, entity, what, at=at, event=event, registry=registry), as_json)


def _print(answer: Explanation, as_json: bool) -> None:
    if as_json:
        print_json(attrs.asdict(answer))
    else:
        print(answer)
