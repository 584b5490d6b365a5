"""How a slice's expectations stand, with why those that fail do."""

from collections.abc import Sequence

import attrs

from vw.errors import ExpectationError
from vw.explain.answer import Explanation
from vw.explain.live import History
from vw.script.script import Outcome, Script
from vw_runtime import World

Judged = tuple[Outcome, Explanation | None]


def judge(script: Script, world: World, history: History) -> list[Judged]:
    """Each outcome, with the link that broke if it failed for want of a record."""
    judged: list[Judged] = []
    for index, outcome in enumerate(script.outcomes(world)):
        link = None if outcome.passed else history.broken_link(script.awaited(index))
        parts = [f"{outcome.explanation}.", link.summary, link.decided_by] if link else []
        text = " ".join(parts) or outcome.explanation
        judged.append((attrs.evolve(outcome, explanation=text.rstrip()), link))
    return judged


def require_passed(judged: Sequence[Judged], source: str) -> None:
    failures = [
        f"expected {outcome.expectation}: {outcome.explanation}" + (f"\n\n{link}" if link else "")
        for outcome, link in judged
        if not outcome.passed
    ]
    if failures:
        raise ExpectationError(f"{source}: " + "\n".join(failures))
