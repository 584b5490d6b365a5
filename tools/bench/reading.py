"""How quickly a long recording answers, in how much memory, and how large it is."""

import statistics
import tempfile
from pathlib import Path

import vw
from bench.figures import Figure
from bench.processes import wall_s_and_peak_mb
from vw.recording.reader import Recording
from vw_runtime.core.records import Query

SHORT_S, LONG_S = 60, 600
TURNS = 3
MOST_GROWTH = 1.1  # The true ratio is 1; caches and the allocator add a little.


def _record(folder: Path, map_path: Path | None, seconds: int) -> Path:
    path = folder / f"{seconds}.vwr"
    scene = vw.load_slice("rush-hour", map=str(map_path or "town"), duration=seconds)
    with vw.Simulation(scene, record=path) as sim:
        sim.run()
    return path


def _costs(path: Path) -> dict[str, tuple[float, float]]:
    """Each command's mean wall seconds and peak megabytes."""
    with Recording(path) as recording:
        *_, last = recording.story(Query("entity.removed"))
    commands: dict[str, list[str | Path]] = {
        "why": ["why", path, str(last.entity)],
        "log": ["log", path, "--event", "task.*", "--where", "task=errand"],
        "export": ["export", path, "-o", path.with_suffix(".csv"), "--every", "2"],
    }
    costs = {}
    for name, words in commands.items():
        turns = [wall_s_and_peak_mb(*words) for _ in range(1 if name == "export" else TURNS)]
        wall_s, peak_mb = map(statistics.fmean, zip(*turns, strict=True))
        costs[name] = wall_s, peak_mb
    return costs


def measure(map_path: Path | None) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [_record(Path(folder), map_path, seconds) for seconds in (SHORT_S, LONG_S)]
        short, long = map(_costs, paths)
        size_mb = paths[1].stat().st_size / 1e6
    figures = [
        Figure(title, long[name][0], "s", {"one_minute_s": short[name][0]}, at_most=most_s)
        for name, title, most_s in (
            ("why", "why, on ten minutes", 5),
            ("log", "a filtered log, on ten minutes", 1),
        )
    ]
    for name, (_, long_mb) in long.items():
        peaks = {"one_minute_mb": short[name][1], "ten_minutes_mb": long_mb}
        title = f"{name}'s memory, ten minutes against one"
        figures.append(Figure(title, long_mb / short[name][1], "x", peaks, at_most=MOST_GROWTH))
    hourly_mb = size_mb * 3600 / LONG_S
    return [*figures, Figure("recording size", hourly_mb, "MB/h", {"mb": size_mb}, at_most=100)]
