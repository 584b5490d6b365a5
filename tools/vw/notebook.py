"""How a simulation shows itself in a notebook: as the viewer, or else as a picture.

The viewer reads a recording, so a twin repeats the run into one. The simulation is only read.
"""

import base64
import html
import io
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vw import assembly
from vw.picture import draw_scene
from vw.picture.staging import scene_of, usual_view
from vw.recording.moments import Moment, Pose
from vw.recording.reader import Recording
from vw.recording.recorder import Recorder
from vw.script.script import Outcome
from vw.viewer.page import build_page
from vw_runtime import HookError, Order
from vw_runtime.city.model import Table
from vw_runtime.entities import views

if TYPE_CHECKING:
    from vw.simulation import Simulation

_LONGEST_S = 300  # Showing a run means running it again, and the notebook stores the page.
_HEIGHT_PX = 640
_PICTURE_PX = 700
_Poses = tuple[Table, list[str]]  # As `views.raw_poses` gives them.


def cell_html(
    sim: "Simulation",
    orders: Mapping[int, Sequence[Order]] | None,
    outcomes: Sequence[Outcome],
    poses: _Poses,
) -> str:
    """`orders` are those of each frame, if the run is known from its start."""
    if orders is None:
        return _picture(sim, poses, "The viewer needs a run from its start, not a fork or restore.")
    if sim.time > _LONGEST_S:
        advice = f"For a run of more than {_LONGEST_S} s, record it and use vw view."
        return _picture(sim, poses, advice)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{_title(sim)}.vwr"
        if not _repeats(sim, orders, outcomes, path):
            why = "This world was changed other than by commands, so the viewer cannot repeat it."
            return _picture(sim, poses, why)
        with Recording(path) as recording:
            page = build_page([recording], sim.slice.registry)
    return (
        f'<iframe sandbox="allow-scripts" title="{html.escape(_title(sim))}" '
        f'style="width: 100%; height: {_HEIGHT_PX}px; border: 0" srcdoc="{html.escape(page)}">'
        "</iframe>"
    )


def _title(sim: "Simulation") -> str:
    return Path(sim.slice.source.name).stem


def _repeats(
    sim: "Simulation",
    orders: Mapping[int, Sequence[Order]],
    outcomes: Sequence[Outcome],
    path: Path,
) -> bool:
    """Record the run again, and say whether it came to the same state."""
    with assembly.empty_world(sim.slice, sim.city) as twin:
        twin.journal.store = recorder = Recorder(path, twin)
        try:
            assembly.add_cast(sim.slice, twin)
            recorder.begin(sim.slice, sim.city)
            for frame in range(1, sim.frame + 1):
                recorder.note_orders(frame, orders.get(frame, ()))
                twin.step(orders.get(frame, ()))
                recorder.after_frame()
            recorder.finish(outcomes)
        except HookError:
            return False
        finally:
            recorder.abandon()
        return twin.digest() == sim.digest()


def _picture(sim: "Simulation", poses: _Poses, caption: str) -> str:
    figures = [
        Pose(
            name,
            {column: words[row[column]] for column, words in views.WORDS.items()},
            float(row["x"]),
            float(row["y"]),
            float(row["heading"]),
            length_m=float(row["length"]),
            width_m=float(row["width"]),
        )
        for row, name in zip(*poses, strict=True)
    ]
    moment = Moment(sim.time, figures, ())
    scene = scene_of(_title(sim), moment, sim.cast)
    centre, radius_m = usual_view(sim.city, moment, None, None)
    image = draw_scene(sim.city, scene, centre=centre, radius_m=radius_m, size_px=_PICTURE_PX)
    image.save(png := io.BytesIO(), "PNG")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return (
        f'<figure><img src="{source}" alt="{html.escape(scene.caption)}">'
        f"<figcaption>{caption}</figcaption></figure>"
    )
