"""Measurements, maps and feeds that the repository does not hold."""

import os
from pathlib import Path

from vw_runtime import InputError


def real_data(name: str) -> Path:
    path = Path(os.environ.get("VW_DATA_DIR", "."), name)
    if not path.is_file():
        raise InputError(f"it needs {name}; set VW_DATA_DIR to the folder that holds it")
    return path.resolve()
