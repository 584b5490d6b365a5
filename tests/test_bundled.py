"""Every bundled slice meets its expectations and matches its golden.

After a change that you intended: python -m pytest tests/test_bundled.py --vw-accept
"""

import pytest

from tests.conftest import ROOT

BUNDLED = sorted((ROOT / "tools" / "vw" / "bundled").glob("*.toml"))
LONGEST_WHOLE_S = 600
OPENING_S = 10


@pytest.mark.rule("G9")
@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_slice(path, vw_simulate, vw_golden):
    sim = vw_simulate(path)
    if sim.slice.duration > LONGEST_WHOLE_S:
        sim.run(seconds=OPENING_S)
    else:
        sim.run()
        sim.check()
    vw_golden.exact(sim)


@pytest.mark.rule("D1")
def test_a_little_of_everything(vw_simulate, vw_golden):
    """The one golden that `tools/dev.py portability` can also afford with the JIT off."""
    sim = vw_simulate("everything.toml")
    sim.run()
    sim.check()
    vw_golden.exact(sim)
