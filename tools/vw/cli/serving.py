"""`vw serve`."""

import asyncio
import contextlib
import importlib.util
import itertools
import json
import math
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from vw.cli.exits import tell
from vw.cli.reporting import reporting
from vw.cli.viewing import has_display
from vw.live.game import Game
from vw.live.gate import Gate, is_loopback
from vw.live.protocol import VERSION
from vw.live.ticker import keep_time
from vw.live.warming import warm_up
from vw.outputs import output_path
from vw.readying import get_ready
from vw.simulation import Simulation
from vw.slices.model import Slice
from vw.wording import printable
from vw_runtime import InputError

if TYPE_CHECKING:
    from vw.live.server import Server

_SLOWEST = 0.01


@attrs.frozen(kw_only=True)
class Options:
    host: str
    port: int
    token: str | None
    origins: list[str]
    record: Path | None
    may_record: bool
    speed: float
    seconds: float | None
    paused: bool
    may_open: bool
    as_json: bool


def read_speed(text: str) -> float:
    if text.lower() == "max":
        return math.inf
    with contextlib.suppress(ValueError):
        if _SLOWEST <= float(text) < math.inf:
            return float(text)
    raise InputError(f"--speed: must be a number, {_SLOWEST} or more, or max, not {text}")


def serve(scene: Slice, options: Options) -> None:
    if importlib.util.find_spec("websockets") is None:
        raise InputError('serving needs websockets; in the clone, run pip install ".[serve]"')
    from vw.live.server import gate_for, listen

    gate = gate_for(options.host, options.token, options.origins)
    _check_recording(options)
    with listen(options.host, options.port) as listener:
        with reporting() as progress:
            warm_up(scene, progress)
            # Named last, so that servers started together are unlikely to choose alike.
            record = options.record or (_free_name(scene) if options.may_record else None)
            sim = Simulation(scene, record)
        with _stopping_between_frames() as is_stopped, sim:
            asyncio.run(_serve(sim, listener, gate, options, is_stopped))
    summary = {"frames": sim.frame, "seconds": sim.time, "digest": sim.digest()}
    lines = [f"ended      at {sim.time:.1f} s ({sim.frame} frames)", f"digest     {sim.digest()}"]
    _say(summary | {"recording": _recording_of(sim)}, lines, options)


def _recording_of(sim: Simulation) -> str | None:
    return printable(str(sim.recording)) if sim.recording else None


def _check_recording(options: Options) -> None:
    if options.record and not options.may_record:
        raise InputError("--record and --no-record contradict each other; leave one out")
    # Now, and not after a rehearsal that may compile for minutes.
    if options.record and output_path(options.record).exists():
        raise InputError(
            f"{options.record}: this exists, and a game cannot be played again; choose another name"
        )


def _free_name(scene: Slice) -> Path:
    stem = Path(scene.source.name).stem
    names = (Path(f"{stem}-{number}.vwr") for number in itertools.count(1))
    return next(name for name in names if not name.exists() and not name.is_symlink())


@contextlib.contextmanager
def _stopping_between_frames() -> Iterator[Callable[[], bool]]:
    """An exception in mid-frame would leave the recording unfinished. A second Ctrl-C still
    raises one, for a frame that never ends."""
    heard: list[int] = []

    def hear(number: int, _frame: object) -> None:
        heard.append(number)
        if heard.count(signal.SIGINT) > 1:
            raise KeyboardInterrupt

    names = ("SIGINT", "SIGTERM", "SIGHUP")
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (getattr(signal, name) for name in names if hasattr(signal, name)):
                if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                    stack.callback(signal.signal, number, signal.signal(number, hear))
        yield lambda: bool(heard)


async def _serve(
    sim: Simulation,
    listener: socket.socket,
    gate: Gate,
    options: Options,
    is_stopped: Callable[[], bool],
) -> None:
    from vw.live.server import Server

    game = Game(sim, speed=options.speed, paused=options.paused, tell=_tell_if_heard)
    last = math.inf if options.seconds is None else sim.world.clock.frames_in(options.seconds)
    async with Server(game, listener, gate) as server:
        get_ready(sim.world)
        _announce(server, gate, options)
        await keep_time(game, lambda: is_stopped() or sim.frame >= last)


def _tell_if_heard(news: str) -> None:
    with contextlib.suppress(OSError):  # A closed terminal is no reason to end a game.
        tell(news)


def _announce(server: "Server", gate: Gate, options: Options) -> None:
    recording = _recording_of(server.game.sim)
    facts = {"page": server.page_url, "url": server.url, "port": server.port, "token": gate.token}
    lines = [f"play       {server.page_url}", f"connect    {server.url}"]
    lines += [f"token      {gate.token}", f"recording  {recording or 'none'}", "Ctrl-C ends it."]
    if not is_loopback(options.host):
        tell(
            f"warning: others can reach {options.host}, and nothing is encrypted, the token "
            "included; on a network that you do not trust, use loopback and an SSH tunnel"
        )
    _say(facts | {"protocol": VERSION, "recording": recording}, lines, options)
    if options.may_open and has_display():
        # Some launchers wait for the browser to close.
        threading.Thread(target=webbrowser.open, args=[server.page_url], daemon=True).start()


def _say(facts: dict[str, Any], lines: list[str], options: Options) -> None:
    """JSON takes one line, since whoever started the server reads it while it runs."""
    print(json.dumps(facts) if options.as_json else "\n".join(lines), flush=True)
