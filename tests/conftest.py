import os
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
