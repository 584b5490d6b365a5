"""The kernel cache, seen from new processes, as only they read it."""

import pytest

KERNELS = """
from game.middle import scaled
from vw_runtime.core.jit import kernel

@kernel
def read(values, index):
    return scaled(values[index])
"""
MIDDLE = """
from game.constants import FACTOR
from vw_runtime.core.jit import helper

@helper
def scaled(value):
    return value * FACTOR
"""
# The view's index 2 is out of bounds, yet safe to read unchecked.
READ_PAST_THE_END = """
    import numpy as np
    from game.kernels import read
    try:
        print(read(np.arange(4)[:2], 2), "cached" if read.stats.cache_hits else "compiled")
    except IndexError:
        print("caught")
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "game"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "middle.py").write_text(MIDDLE)
    (folder / "constants.py").write_text("FACTOR = 10")
    return folder


@pytest.fixture(scope="module")
def read(game, run_python):
    def run(**variables):
        usual = {
            "VW_CACHE_DIR": str(game.parent / "cache"),
            "NUMBA_BOUNDSCHECK": "0",
            "NUMBA_DISABLE_JIT": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        return run_python(READ_PAST_THE_END, cwd=game.parent, **usual | variables)

    assert run() == "20 compiled"
    return run


def test_a_second_process_loads_the_kernel_from_the_users_cache(read, game):
    assert read() == "20 cached"
    assert not list(game.rglob("*.nbi"))


def test_a_changed_constant_two_imports_away_recompiles(read, game):
    (game / "constants.py").write_text("FACTOR = 11")
    try:
        assert read() == "22 compiled"
    finally:
        (game / "constants.py").write_text("FACTOR = 10")


def test_turning_bounds_checks_on_recompiles(read):
    assert read(NUMBA_BOUNDSCHECK="1") == "caught"


def test_a_kernel_runs_where_there_can_be_no_cache(read, game):
    assert read(VW_CACHE_DIR=str(game / "__init__.py")) == "20 compiled"


def test_a_helper_is_compiled_once_for_all_its_callers_and_kernels_release_the_gil(run_python):
    script = """
        import gc
        from numba.core import event
        from vw_runtime.core.jit import helper, kernel

        inner = helper(lambda x: x + 1)
        outer = helper(lambda x: inner(x))
        both = kernel(lambda x: inner(x) + outer(x))
        with event.install_recorder("numba:compile") as compiles:
            both(1)
        code = both.inspect_llvm(both.signatures[0])
        count = sum(each.is_start for _, each in compiles.buffer)
        print(count, "PyEval_SaveThread" in code, gc.isenabled())
    """
    assert run_python(script, NUMBA_DISABLE_JIT="0", VW_CACHE_DIR=__file__) == "3 True True"
