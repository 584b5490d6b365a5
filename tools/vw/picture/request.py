"""The flags of `vw picture`: checked, and with their defaults filled in."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

import attrs

from vw.recording.reader import Recording
from vw_runtime import InputError
from vw_runtime.core.display import Overlay
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query

AFTER_STIMULUS_S = 2.8  # People have reacted, and the overlay of its reach has not yet gone.
_BEFORE_STIMULUS_S = 2.0
_PLAYS_S = 10.0
_FPS = 12.5
_MOST_FPS = 50  # Browsers slow down any GIF that is faster.
_STILL_PX, _GIF_PX, _MOST_GIF_PX = 1400, 720, 1400
_MOST_GIF_PIXELS = 400_000_000  # In all its frames.


@attrs.frozen
class Clip:
    from_s: float | None = None
    to_s: float | None = None
    fps: float | None = None
    speed: float | None = None

    @property
    def rate(self) -> float:
        return _FPS if self.fps is None else self.fps

    def times(self, recording: Recording, size_px: int) -> list[float]:
        """Of each frame. By default it plays for 10 s, from just before the last stimulus."""
        speed = 1.0 if self.speed is None else self.speed
        _require_within("--fps", self.rate, 1, _MOST_FPS)
        _require_within("--speed", speed, 0.01, 1000)
        _require_within("a GIF's --size", size_px, 200, _MOST_GIF_PX)
        _require_time(recording, "--from", self.from_s)
        _require_time(recording, "--to", self.to_s)
        first, span_s = self.from_s, _PLAYS_S * speed
        if first is None:
            stimulus_s = _last_stimulus_s(recording) if self.to_s is None else None
            end_s = recording.seconds if self.to_s is None else self.to_s
            first = max(
                0, end_s - span_s if stimulus_s is None else stimulus_s - _BEFORE_STIMULUS_S
            )
        last = min(first + span_s, recording.seconds) if self.to_s is None else self.to_s
        if last < first:
            raise InputError(f"--to {last:g} is before --from {first:g}; swap them")
        count = math.floor((last - first) * self.rate / speed + 1e-6) + 1
        if count > (most := _MOST_GIF_PIXELS // size_px**2):
            raise InputError(
                f"that is {count:,} frames, and a GIF of {size_px} pixels may have {most:,}; "
                "bring --from and --to closer, raise --speed, or lower --fps or --size"
            )
        return [first + index * speed / self.rate for index in range(count)]


@attrs.frozen
class Request:
    at: float | None
    overlays: Sequence[str]
    centre: str | None
    follow: str | None
    radius_m: float | None
    size_px: int | None
    mesh: bool
    clip: Clip

    def check(self, *, is_gif: bool) -> None:
        if self.centre is not None and self.follow is not None:
            raise InputError("--centre and --follow both choose the middle; give only one")
        if is_gif and self.at is not None:
            raise InputError("--at is for a still; give a GIF --from and --to")
        if is_gif and self.mesh:
            raise InputError("--mesh is for a still; give a GIF --overlay navmesh")
        if not is_gif and self.clip != Clip():
            raise InputError("--from, --to, --fps and --speed are for a GIF; write -o FILE.gif")

    def size(self, *, is_gif: bool) -> int:
        return (_GIF_PX if is_gif else _STILL_PX) if self.size_px is None else self.size_px

    def time(self, recording: Recording) -> float:
        _require_time(recording, "--at", self.at)
        if self.at is not None:
            return self.at
        stimulus_s = _last_stimulus_s(recording)
        after_s = math.inf if stimulus_s is None else stimulus_s + AFTER_STIMULUS_S
        return min(after_s, recording.seconds)

    def point(self) -> tuple[float, float] | None:
        if self.centre is None:
            return None
        try:
            x, y = map(float, self.centre.split(","))
        except ValueError:
            raise InputError(
                f"--centre {self.centre}: give metres east and north, as in --centre 40,-25"
            ) from None
        return x, y

    def overlay_names(self, known: Mapping[str, Overlay]) -> list[str]:
        for name in self.overlays:
            if name not in (*known, "all", "none"):
                problem = unknown_name("overlay", name, known)
                raise InputError(f"--overlay: {problem} (all, none, {', '.join(known)})")
        if not self.overlays:
            return [name for name, overlay in known.items() if overlay.shown]
        return [name for name in known if name in self.overlays or "all" in self.overlays]


def _last_stimulus_s(recording: Recording) -> float | None:
    last = deque(recording.story(Query("stimulus.raised")), maxlen=1)
    return last[0].time if last else None


def _require_time(recording: Recording, flag: str, time: float | None) -> None:
    if time is not None:
        _require_within(f"{recording.path}: {flag}", time, 0, recording.seconds, " seconds")


def _require_within(what: str, value: float, least: float, most: float, unit: str = "") -> None:
    if not least <= value <= most:
        raise InputError(f"{what} must be from {least:g} to {most:g}{unit}, not {value:g}")
