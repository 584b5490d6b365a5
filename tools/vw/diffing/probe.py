"""The other process of `hash_seeds`. Arguments: a recording, then the plugins to load."""

import contextlib
import sys

from vw.plugins import load_plugins
from vw.recording.reader import Recording
from vw.recording.replay import Replay
from vw_runtime.core.progress import silently

if __name__ == "__main__":
    # A plugin may print.
    with contextlib.redirect_stdout(sys.stderr), Recording(sys.argv[1]) as recording:
        ending = Replay(recording, load_plugins(*sys.argv[2:])).follow(silently)
    sys.stdout.buffer.write(ending.to_json())
