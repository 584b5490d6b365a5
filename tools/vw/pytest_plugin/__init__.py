"""The pytest plugin. Every pytest run loads it, so the simulator is imported only on use."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from vw.pytest_plugin.goldens import Goldens
    from vw.pytest_plugin.runs import Runs
    from vw.simulation import Simulation

RUNS: pytest.StashKey[Runs] = pytest.StashKey()
GOLDENS_FOLDER = "goldens"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("vw", "vw-runtime")
    group.addoption("--vw-accept", action="store_true", help="write goldens, and compare none")
    group.addoption(
        "--vw-plugin", action="append", default=[], metavar="FILE", help="a vw plugin to load"
    )
    parser.addini("vw_plugins", "vw plugins to load: Python files or modules", "args")
    parser.addini("vw_slices", "patterns of slice files to collect", "args", ["*.slice.toml"])
    parser.addini("vw_exact", "give each slice file an exact golden", "bool", False)
    parser.addini("vw_story", "give each slice file a story golden of these events", "args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "vw_seeds(seeds): run for seeds 0 to N-1, or for a list")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    from vw.pytest_plugin.collecting import SliceFile, is_wanted

    wanted = is_wanted(file_path, parent.session)
    return SliceFile.from_parent(parent, path=file_path) if wanted else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (marker := metafunc.definition.get_closest_marker("vw_seeds")) is None:
        return
    given = marker.args[0] if len(marker.args) == 1 else marker.args
    seeds = list(range(given) if type(given) is int else given if _is_list(given) else ())
    if marker.kwargs or not seeds or any(type(seed) is not int for seed in seeds):
        problem = "vw_seeds takes a count or a list of whole numbers, such as 20 or [3, 7]"
        pytest.fail(f"{metafunc.definition.name}: {problem}", pytrace=False)
    metafunc.parametrize("vw_seed", seeds, ids=[f"seed{seed}" for seed in seeds])


def _is_list(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def runs_of(item: pytest.Item) -> Runs:
    from vw.shadowing import refuse_shadowed_packages

    if RUNS not in item.stash:
        refuse_shadowed_packages()
        from vw.pytest_plugin.runs import Runs

        item.stash[RUNS] = runs = Runs(item)
        item.addfinalizer(lambda: item.stash.__delitem__(RUNS))
        item.addfinalizer(runs.discard)
    return item.stash[RUNS]


@pytest.fixture
def vw_seed() -> int | None:
    """The seed that `vw_seeds` chose; without the marker, None, and the slice's own is used."""
    return None


@pytest.fixture
def vw_simulate(request: pytest.FixtureRequest, vw_seed: int | None) -> Callable[..., Simulation]:
    """Starts a slice, with `load_slice`'s keywords. If the test fails, its recording is kept."""
    runs = runs_of(request.node)
    return lambda scene, **options: runs.start(scene, **{"seed": vw_seed, **options})


@pytest.fixture
def vw_fork(request: pytest.FixtureRequest, vw_seed: int | None) -> Callable[..., Simulation]:
    """Gives a fork of a slice `after` some seconds, which tests that share them simulate once."""
    runs = runs_of(request.node)
    return lambda scene, **options: runs.fork(scene, **{"seed": vw_seed, **options})


@pytest.fixture
def vw_golden(request: pytest.FixtureRequest) -> Goldens:
    """Compares a simulation with a file: `exact(sim)`, or `story(sim, *events)`."""
    return runs_of(request.node).goldens


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Changed goldens fail a test at its end, so that one run finds all of them."""
    yield
    if RUNS in item.stash and (failures := item.stash[RUNS].goldens.failures):
        pytest.fail("\n".join(failures), pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if any((item.path.parent / GOLDENS_FOLDER).glob("*.golden*")):
        used = item.stash[RUNS].goldens.used if RUNS in item.stash else ()
        vars(report)["vw_files"] = [str(path) for path in (item.path, *used)]
    if report.failed and RUNS in item.stash:
        # In the failure itself, and not a section of captured output, which may be hidden.
        advice = "\n".join(item.stash[RUNS].keep())
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("vw", advice)
        else:
            report.longrepr = f"{report.longrepr}\n\n{advice}"
    return report


def pytest_terminal_summary(
    terminalreporter: TerminalReporter, exitstatus: int, config: pytest.Config
) -> None:
    groups = terminalreporter.stats.values()
    reports = [report for group in groups for report in group if hasattr(report, "vw_files")]
    if not reports or exitstatus != pytest.ExitCode.OK:
        return
    from vw.pytest_plugin.naming import as_typed
    from vw.pytest_plugin.unused import unused_goldens
    from vw.wording import printable

    if unused := unused_goldens(reports, config):
        terminalreporter.section("vw: no test uses these goldens; delete them")
        for path in unused:
            terminalreporter.line(printable(as_typed(path, config)))
