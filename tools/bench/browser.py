"""Headless Chromium, for the viewer's benchmark and tests."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

from vw_runtime import InputError

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


def find_chromium() -> str:
    names = [given] if (given := os.environ.get("VW_CHROMIUM")) else _PROGRAMS
    for path in filter(None, map(shutil.which, names)):
        return path
    raise InputError(
        f"needs a browser, and found no {' or '.join(names)}; install one "
        "(apt-get install chromium), or set VW_CHROMIUM to its path"
    )


@contextlib.contextmanager
def chromium(path: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        with contextlib.closing(playwright.chromium.launch(executable_path=path, args=flags)) as it:
            yield it
