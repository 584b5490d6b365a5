"""The viewer of five minutes of `rush-hour`: its size, and how quickly it opens and draws."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

import vw
from bench.browser import chromium, find_chromium
from bench.figures import Figure
from vw.recording.reader import Recording
from vw.viewer.page import build_page

RUN_S = 300
OPENINGS = 3
FRAMES = 300
ZOOMS = {
    "a whole town": 0.5,
    "a quarter": 1.5,
    "a street": 4.0,
    "close up": 16.0,
}  # Pixels a metre.

# `seek` and `lookAt` would draw too, and hide the cost from `drawNow`; so the controls are used.
_PLAY = """async ([from, frames]) => {
  const scrubber = document.getElementById("scrubber"), costs = [];
  await viewer.seek(from);
  for (let frame = 1; frame <= frames; frame++) {
    await new Promise(requestAnimationFrame);
    scrubber.value = from + frame / 30;
    scrubber.dispatchEvent(new Event("input"));
    costs.push(viewer.drawNow());
  }
  return costs;
}"""


def _write_page(folder: Path, map_path: Path | None) -> Path:
    scene = vw.load_slice("rush-hour", map=str(map_path or "town"), duration=RUN_S)
    with vw.Simulation(scene, record=folder / "run.vwr") as sim:
        sim.run()
    with Recording(folder / "run.vwr") as recording:
        (folder / "run.html").write_text(build_page([recording]), encoding="utf-8")
    return folder / "run.html"


def _opened(browser: Browser, address: str) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    started = time.perf_counter()
    page.goto(address)
    page.evaluate("viewer.ready.then(() => viewer.drawNow())")
    return page, time.perf_counter() - started


def page_figures(browser: Browser, path: Path) -> list[Figure]:
    opening_s = []
    for _ in range(OPENINGS):
        page, seconds = _opened(browser, path.as_uri())
        opening_s.append(seconds)
        page.close()
    figures = [
        Figure("the viewer's file", path.stat().st_size / 1e6, "MB", {}, at_most=15),
        Figure(
            "opening it", statistics.fmean(opening_s), "s", {"first_s": opening_s[0]}, at_most=3
        ),
    ]
    for title, scale in ZOOMS.items():
        page, _ = _opened(browser, f"{path.as_uri()}#select=player&follow=1&view=0,0,{scale}")
        costs_ms = page.evaluate(_PLAY, [RUN_S / 2, FRAMES])
        page.close()
        mean_ms, worst = statistics.fmean(costs_ms), {"worst_ms": max(costs_ms)}
        figures.append(Figure(f"drawing a frame, {title}", mean_ms, "ms", worst, at_most=16))
    return figures


def measure(map_path: Path | None) -> list[Figure]:
    program = find_chromium()
    with tempfile.TemporaryDirectory() as folder:
        path = _write_page(Path(folder), map_path)
        with chromium(program) as browser:
            return page_figures(browser, path)
