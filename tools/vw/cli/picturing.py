"""`vw picture`."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
from PIL import Image

from vw.cli.exits import tell
from vw.cli.lines import print_json
from vw.cli.reporting import reporting
from vw.display.declared import Definitions, from_header
from vw.display.gathering import gather
from vw.display.model import Layer
from vw.outputs import output_path
from vw.picture import Film, Scene, draw_scene
from vw.picture.draw import check_view
from vw.picture.gif import shared_palette, write_gif
from vw.picture.request import Request
from vw.picture.staging import marks_of, scene_of, usual_view
from vw.plugins import load_plugins
from vw.recording.ground import changes_at, mesh_at
from vw.recording.moments import Moment, moment_at, moments_at
from vw.recording.reader import Recording
from vw.slices.loading import complete_registry
from vw.wording import printable
from vw_runtime import InputError, Registry
from vw_runtime.city.model import City
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.files import replacing
from vw_runtime.core.progress import Progress

_STILL_TRAIL_S = 4.0
_GIF_TRAIL_S = 1.5
_PALETTE_SAMPLES = 4
_DAMAGE = (InputError, AttributeError, LookupError, TypeError, ValueError)
_STILLS = (".png", ".jpg", ".jpeg", ".webp")


def picture(path: Path, output: Path, request: Request, plugins: list[str], as_json: bool) -> None:
    target = picture_path(output, [path], (*_STILLS, ".gif"))
    is_gif = target.suffix.lower() == ".gif"
    request.check(is_gif=is_gif)
    check_view(request.point(), request.radius_m, request.size(is_gif=is_gif))
    registry = load_plugins(*plugins)
    with Recording(path) as recording, reporting() as progress:
        shoot = _Shoot(recording, request, registry, progress)
        summary, facts = shoot.gif(target) if is_gif else shoot.still(target)
    for note in shoot.notes:
        tell(note)
    if as_json:
        print_json({"picture": printable(str(output)), **facts, "overlays": shoot.drawn})
    else:
        print(printable(f"{output}: {summary}"))


def picture_path(output: Path, inputs: list[Path], formats: Sequence[str] = _STILLS) -> Path:
    target = output_path(output, inputs)
    if target.suffix.lower() not in formats:
        raise InputError(f"{output}: end a picture's name with one of {', '.join(formats)}")
    return target


def save_picture(target: Path, city: City, scene: Scene) -> None:
    with replacing(target) as scratch:
        draw_scene(city, scene).save(scratch)


class _Shoot:
    """`still` and `gif` write the file, and say what it holds in words and as fields."""

    def __init__(
        self, recording: Recording, request: Request, registry: Registry, progress: Progress
    ) -> None:
        self._recording, self._request = recording, request
        self._registry, self._progress = registry, progress
        stored = Definitions()
        with contextlib.suppress(*_DAMAGE):  # `gather` makes a note of it.
            stored = from_header(recording.meta)
        self._wanted = request.overlay_names(stored.updated(complete_registry(registry)).overlays)
        self._city = recording.city()
        self._named: set[Any] = {actor.get("name") for actor in recording.document.get("actor", ())}
        self._named.add(request.follow)
        self._layers: Sequence[Layer] = ()
        self.notes: Sequence[str] = ()

    @property
    def drawn(self) -> list[str]:
        return [layer.name for layer in self._layers]

    def still(self, target: Path) -> tuple[str, dict[str, float]]:
        recording, request = self._recording, self._request
        moment = moment_at(recording, request.time(recording), _STILL_TRAIL_S)
        centre, radius_m = self._view([moment])
        self._gather(moment.time, moment.time)
        mesh = mesh_at(recording, self._city, moment.time) if request.mesh else None
        scene, size_px = attrs.evolve(self._scene(moment), mesh=mesh), request.size(is_gif=False)
        image = draw_scene(self._city, scene, centre=centre, radius_m=radius_m, size_px=size_px)
        with replacing(target) as scratch:
            image.save(scratch)
        return scene.caption, {"time": moment.time, "people": len(scene.people)}

    def gif(self, target: Path) -> tuple[str, dict[str, float]]:
        recording, request = self._recording, self._request
        size_px = request.size(is_gif=True)
        times = request.clip.times(recording, size_px)
        # A view that holds still is centred on the middle of the clip.
        decisive = times if request.follow else [times[len(times) // 2]]
        start, radius_m = self._view(moments_at(recording, decisive, 0.0))
        self._gather(times[0], times[-1])
        film = Film(self._city, radius_m, size_px, moves=request.follow is not None)

        def frames(stage: str, times: Sequence[float]) -> Iterator[Image.Image]:
            centre = start
            for done, moment in enumerate(moments_at(recording, times, _GIF_TRAIL_S), 1):
                centre = self._followed(moment) or centre
                yield film.draw(self._scene(moment), centre)
                self._progress(stage, done, len(times))

        samples = times[:: len(times) // _PALETTE_SAMPLES + 1]
        colours = shared_palette(list(frames("choosing colours", samples)))
        with replacing(target) as scratch, scratch.open("wb") as file:
            write_gif(file, frames("drawing", times), colours, request.clip.rate)
        size_mb = target.stat().st_size / 1e6
        summary = f"{times[0]:.1f} s to {times[-1]:.1f} s, {len(times):,} frames, {size_mb:.1f} MB"
        return summary, {"from": times[0], "to": times[-1], "frames": len(times)}

    def _view(self, moments: Iterable[Moment]) -> tuple[tuple[float, float], float]:
        """The centre and radius at the first of the moments that has whoever is followed."""
        request, names = self._request, set[str]()
        for moment in moments:
            followed = self._followed(moment)
            if followed or request.follow is None:
                return usual_view(self._city, moment, followed or request.point(), request.radius_m)
            names.update(pose.name for pose in moment.poses)
        name = str(request.follow)
        if self._recording.mentions(name):
            raise InputError(
                f"--follow: {name!r} is not in the city then; `vw log --entity` tells when they are"
            )
        raise InputError(f"--follow: {unknown_name('entity', name, names)}")

    def _followed(self, moment: Moment) -> tuple[float, float] | None:
        return next(((p.x, p.y) for p in moment.poses if p.name == self._request.follow), None)

    def _gather(self, from_s: float, to_s: float) -> None:
        if self._wanted:
            display = gather(
                self._recording,
                self._registry,
                frames=range(self._frame(from_s), self._frame(to_s) + 1),
                overlays=self._wanted,
                progress=self._progress,
            )
            self._layers, self.notes = display.layers, display.notes

    def _frame(self, time: float) -> int:
        return round(time * self._recording.hz)

    def _scene(self, moment: Moment) -> Scene:
        return attrs.evolve(
            scene_of(Path(self._recording.name).stem, moment, self._named),
            layers=marks_of(self._layers, moment, self._frame(moment.time)),
            changes=changes_at(self._recording, moment.time),
        )
