import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# Set before numba loads, and inherited by the processes that tests start.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("VW_DATA_DIR", ROOT.parent / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """Finds a real map or measurement, which the repository does not hold."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"needs {name}; set VW_DATA_DIR to the folder that holds it")
        return DATA / name

    return find


@pytest.fixture(scope="session")
def run_python():
    """Runs a script in a new interpreter, with extra environment variables; gives its output."""

    def run(script, *arguments, cwd=ROOT, **variables):
        command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright holds an event loop, so it must not outlast its module."""
    from bench.browser import chromium, find_chromium
    from vw import InputError

    try:
        program = find_chromium()
    except InputError as error:
        pytest.skip(str(error))
    with chromium(program) as launched:
        yield launched


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"--no-skips forbids this skip: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # Or pytest would not count the failure.
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)
