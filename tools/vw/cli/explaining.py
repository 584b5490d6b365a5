"""`vw why` and `vw why-not`."""

from pathlib import Path

import attrs

from vw.cli.lines import print_json
from vw.explain import recorded
from vw.explain.answer import Explanation
from vw.plugins import load_plugins
from vw.recording.filters import seconds_in


def why(
    path: Path,
    entity: str,
    at: str | None,
    event: str | None,
    record: int | None,
    plugins: list[str],
    as_json: bool,
) -> None:
    load_plugins(*plugins)  # The story needs none, but a bad name is still an error.
    _print(recorded.why(path, entity, at=_seconds(at), event=event, id=record), as_json)


def why_not(
    path: Path,
    entity: str,
    what: str,
    at: str | None,
    event: str | None,
    plugins: list[str],
    as_json: bool,
) -> None:
    registry = load_plugins(*plugins)
    answer = recorded.why_not(path, entity, what, at=_seconds(at), event=event, registry=registry)
    _print(answer, as_json)


def _seconds(at: str | None) -> float | None:
    return None if at is None else seconds_in(at, "--at")


def _print(answer: Explanation, as_json: bool) -> None:
    if as_json:
        print_json(attrs.asdict(answer))
    else:
        print(answer)
