"""`vw view`."""

import contextlib
import os
import sys
import webbrowser
from pathlib import Path

from vw.cli.lines import print_json
from vw.cli.reporting import reporting
from vw.outputs import output_path
from vw.plugins import load_plugins
from vw.recording.filters import seconds_in
from vw.recording.reader import Recording
from vw.viewer.page import build_page
from vw.wording import printable
from vw_runtime import InputError
from vw_runtime.core.files import replacing


def view(
    paths: list[Path],
    output: Path | None,
    since: str | None,
    until: str | None,
    plugins: list[str],
    may_open: bool,
    as_json: bool,
) -> None:
    from_s = 0.0 if since is None else seconds_in(since, "--from")
    to_s = None if until is None else seconds_in(until, "--to")
    with contextlib.ExitStack() as stack:
        recordings = [stack.enter_context(Recording(path)) for path in paths]
        output = output or paths[0].with_name("-vs-".join(path.stem for path in paths) + ".html")
        target = output_path(output, paths)
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{output}: end a page's name with .html")
        registry = load_plugins(*plugins)
        with reporting() as progress:
            page = build_page(recordings, registry, from_s=from_s, to_s=to_s, progress=progress)
    with replacing(target) as scratch:
        size = scratch.write_bytes(page.encode())
    if as_json:
        print_json({"page": printable(str(output)), "bytes": size})
    else:
        print(printable(f"{output}: {size / 1e6:.1f} MB"))
    if may_open and has_display():
        webbrowser.open(target.as_uri())


def has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    has_server = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return has_server or sys.platform in ("darwin", "win32")
