"""Pairs the rules in SPEC.md with the tests that are marked `@pytest.mark.rule(...)`.

The tests are read, not collected, so the answer is the same whichever of them are being run.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

_RULE = re.compile(r"^- \*\*([A-Z]+\d+)\*\*", re.MULTILINE)


def unpaired(spec: Path, tests: Path) -> list[str]:
    """One line for each rule that no test pins, and for each mark that names no rule."""
    rules = _RULE.findall(spec.read_text(encoding="utf-8"))
    marks = [mark for path in sorted(tests.rglob("test_*.py")) for mark in _marks(path)]
    pinned = {rule for rule, _ in marks}
    repeated = [rule for index, rule in enumerate(rules) if rule in rules[:index]]
    return [
        *(f"{spec.name}: {rule} is stated twice" for rule in repeated),
        *(f"{spec.name}: no test is marked with {rule}" for rule in rules if rule not in pinned),
        *(f"{place}: {rule} is not in {spec.name}" for rule, place in marks if rule not in rules),
    ]


def _marks(path: Path) -> Iterator[tuple[str, str]]:
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("mark.rule"):
            for rule in node.args:
                yield ast.unparse(rule).strip("'"), f"{path}:{node.lineno}"
