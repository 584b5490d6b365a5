"""A plugin whose runs pass, fail, raise or end their process, as the seed and the tuning say."""

import contextlib
import itertools
import os
import signal
import threading
from pathlib import Path

import attrs

from vw_runtime import Command, Settings, StoryEvent, setting

_ROLLS = itertools.count()


@attrs.frozen
class Dice(Settings):
    sides: int = setting(2, "The face is the seed, modulo this.", low=1)
    label: str = setting("plain", "Any text.")
    raises_at: int = setting(-1, "A seed that raises.", low=-1)
    exits_at: int = setting(-1, "A seed that ends its process.", low=-1)
    hangs_at: int = setting(-1, "A seed that never ends.", low=-1)
    leaks: bool = setting(False, "Whether it reads a counter outside the world.")


@attrs.frozen
class Roll(Command):
    def apply(self, world, cause):
        dice, seed = world.get(Dice), world.seed
        if seed == dice.raises_at:
            raise ZeroDivisionError("=the die fell off the table")
        if seed == dice.exits_at:
            print("last words")
            os._exit(7)
        if seed == dice.hangs_at:
            print("hanging", flush=True)
            threading.Event().wait()
        if marker := os.environ.get("DICE_KILL_MARKERS"):
            _die_once(Path(marker, str(seed)))
        for _ in range(1 + dice.leaks * next(_ROLLS)):
            world.journal.story("die.rolled", None, None, cause, face=seed % dice.sides)


def _die_once(marker):
    """The one process that manages to remove the marker is killed, in the middle of its run."""
    with contextlib.suppress(FileNotFoundError):
        marker.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def register(registry):
    registry.add(Dice, Roll, StoryEvent("die.rolled", "A die was rolled.", ("face",)))
