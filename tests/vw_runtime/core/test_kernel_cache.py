import importlib
import sys

import numba
import pytest

from vw_runtime.core import kernel_cache

SOURCE = """
from vw_runtime.core.jit import kernel

@kernel
def used(x):
    return x + 1

@kernel
def unused(x):
    return x + 2
"""


@pytest.mark.rule("J8")
@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="there are no kernels")
def test_cached_kernels_are_loaded_and_the_others_are_not_compiled(tmp_path, monkeypatch):
    (tmp_path / "preloaded.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("VW_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "_OUR_PACKAGES", ("preloaded",))
    importlib.import_module("preloaded").used(1)
    module = importlib.reload(sys.modules["preloaded"])
    assert not module.used.signatures
    assert (kernel_cache.load_cached_kernels(), kernel_cache.load_cached_kernels()) == (1, 0)
    assert (len(module.used.signatures), module.unused.signatures) == (1, [])
    assert not module.used.stats.cache_misses
    del sys.modules["preloaded"]
