"""What a `vw` command costs as a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process starts each command.
_LAUNCHER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "vw", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
peak_mb = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([time.perf_counter() - started, peak_mb]))
"""


def wall_s_and_peak_mb(*words: str | Path) -> tuple[float, float]:
    launch = [sys.executable, "-c", _LAUNCHER, *words]
    wall_s, peak_mb = json.loads(subprocess.run(launch, check=True, capture_output=True).stdout)
    return wall_s, peak_mb
