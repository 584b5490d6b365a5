"""Holds simulation code to the bans that keep a run the same, bit for bit, everywhere.

`# portable: why`, at the end of a line or alone on the line above, excuses that line. One that
excuses nothing is itself a finding, so that excuses do not outlive their reasons.
"""

import ast
import re
from collections.abc import Collection
from pathlib import Path

from checks.bans import Ban, offences
from checks.source import Source

SIMULATION_PACKAGES = ("vw_runtime", "population", "ai")

# The start of a path, the one ban that is lifted there, and why that is safe.
EXEMPTIONS = (
    ("vw_runtime/core/statistics.py", Ban.CLOCK, "timings never enter the state"),
    ("vw_runtime/core/scheduler.py", Ban.CLOCK, "it only adds to the statistics"),
    ("vw_runtime/core/files.py", Ban.RANDOM, "it only names scratch files"),
    ("vw_runtime/core/codec.py", Ban.IDENTITY, "addresses only detect objects that are held twice"),
    (
        "vw_runtime/core/kernel_cache.py",
        Ban.GLOBAL_STATE,
        "it lends numba a cache folder",
    ),
    ("vw_runtime/city/bake", Ban.MATHS, "a bake is rounded to a grid and stored"),
)

_ESCAPE = re.compile(r"# portable: \S")
_LONGEST_QUOTE = 60


def findings_in(text: str, lifted: Collection[Ban] = ()) -> list[tuple[int, str]]:
    """Line numbers, each with what is wrong there."""
    source = Source(text)
    excused = {
        comment.start[0] + comment.line.lstrip().startswith("#")
        for comment in source.comments
        if _ESCAPE.search(comment.string)
    }
    found = [
        (node.lineno, f"`{ast.unparse(node)[:_LONGEST_QUOTE]}` {ban.value}")
        for node, ban in offences(source)
        if ban not in lifted
    ]
    idle = excused - {line for line, _ in found}
    return sorted(
        [(line, problem) for line, problem in found if line not in excused]
        + [(line, "this `# portable:` excuses nothing") for line in idle]
    )


def findings(root: Path) -> list[str]:
    """Every finding in the simulation packages under `root`, as `file:line: problem`."""
    report = []
    for package in SIMULATION_PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            name = path.relative_to(root).as_posix()
            lifted = [ban for start, ban, _ in EXEMPTIONS if name.startswith(start)]
            for line, problem in findings_in(path.read_text(encoding="utf-8"), lifted):
                report.append(f"{name}:{line}: {problem}")
    return report
