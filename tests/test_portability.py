import pytest

from checks.bans import Ban
from checks.portability import EXEMPTIONS, findings, findings_in
from tests.conftest import ROOT

PREAMBLE = "import math, time, datetime, random, pickle, numba\nimport numpy as np\n"

UNSAFE = {
    Ban.MATHS: [
        "math.sin(x)",
        "from math import hypot as h; h(x, y)",
        "from math import *",
        "map(math.exp, xs)",
        "np.arctan2(y, x)",
        "np.linalg.norm(v)",
        "x ** 2",
        "2 ** -x",
        "x **= 0.5",
        "pow(x, y)",
        "sum(xs)",
        "sum(a.x for a in xs)",
        "xs.sum()",
        "np.sum(xs)",
        "xs.mean()",
        "np.dot(a, b)",
        "a.dot(b)",
        "a @ b",
    ],
    Ban.ORDER: ["np.argsort(xs)", "xs.argsort(kind='quicksort')", "np.argpartition(xs, 3)"],
    Ban.FASTMATH: ["numba.njit(fastmath=True)", "numba.njit(parallel=True)"],
    Ban.CLOCK: [
        "time.monotonic()",
        "datetime.datetime.now()",
        "from datetime import date; date.today()",
        "from vw_runtime.core.statistics import now; now()",
        "start.timestamp()",
    ],
    Ban.RANDOM: ["random.random()", "np.random.default_rng(1)", "import uuid; uuid.uuid4()"],
    Ban.IDENTITY: ["hash(name) % 4", "sorted(xs, key=id)"],
    Ban.SET_ORDER: [
        "for x in {a, b}: pass",
        "seen = set()\nfor x in seen: pass",
        "seen, todo = {a}, [a]\nlist(seen)",
        "[x for x in set(xs) - ys]",
        "tuple(a.keys() & b.keys())",
        "def f(names: frozenset[str]): return ', '.join(names)",
        "class A:\n  held: set[int]\n  def f(self): return self.held.pop()",
        "def f() -> set[int]: ...\nxs = [*f()]",
        "min(set(xs), key=len)",
    ],
    Ban.GLOBAL_STATE: [
        "n = 0\ndef f():\n  global n",
        "CACHE = {}\ndef f(k): CACHE[k] = 1",
        "SEEN = []\ndef f(k): SEEN.append(k)",
        "from other import SEEN\ndef f(k): SEEN.append(k)",
        "IDS = count()\ndef f(): return next(IDS)",
        "class A:\n  n = 0\n  def f(self): A.n += 1",
    ],
    Ban.PICKLE: ["pickle.loads(data)", "np.load(path, allow_pickle=True)"],
}

SAFE = [
    "math.sqrt(x) + math.fsum(xs) + math.floor(x)",
    "2 ** 31",
    "sum(len(x) for x in xs) + sum(1 for x in xs) + (xs > 0).sum() + xs.sum(dtype=np.int64)",
    "np.argsort(xs, kind='stable')",
    "numba.njit(fastmath=False)",
    "def f(id, time): return id + time.real",
    "seen = set()\nsorted(seen), len(seen), x in seen, any(x for x in seen), {x for x in seen}",
    "def f(): xs = set()\ndef g(xs): return list(xs)",
    "TABLE = {}\nTABLE['a'] = 1\ndef f(k): return TABLE[k]",
    "rows = []\ndef f(rows): rows.append(np.append(rows, 1))",
]


@pytest.mark.rule("D1")
def test_simulation_code_uses_no_unsafe_operation():
    found = findings(ROOT)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(("ban", "code"), [(b, code) for b in Ban for code in UNSAFE[b]])
def test_an_unsafe_operation_is_found_and_advised_on(ban, code):
    ((_, problem),) = findings_in(PREAMBLE + code)
    assert problem.endswith(ban.value)


@pytest.mark.parametrize("code", SAFE)
def test_a_safe_operation_passes(code):
    assert findings_in(PREAMBLE + code) == []


def test_an_escape_excuses_only_its_own_line_or_the_one_below():
    code = "sum(a)  # portable: counts\nsum(b)\n# portable: counts\nsum(c)\nsum(d)"
    assert [line for line, _ in findings_in(code)] == [2, 5]


def test_an_escape_needs_a_reason_and_something_to_excuse():
    assert [line for line, _ in findings_in("sum(a)  # portable:\nx = 1  # portable: so")] == [1, 2]


def test_an_exemption_lifts_one_ban_in_one_place(tmp_path):
    for name in ("vw_runtime/core/statistics.py", "ai/brain.py"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("import time\ntime.time()\nhash('a')")
    assert [finding.partition(": ")[0] for finding in findings(tmp_path)] == [
        "vw_runtime/core/statistics.py:3",
        "ai/brain.py:2",
        "ai/brain.py:3",
    ]


@pytest.mark.parametrize("start", [start for start, _, _ in EXEMPTIONS])
def test_every_exemption_names_code_that_exists(start):
    assert list(ROOT.glob(f"{start}*"))
