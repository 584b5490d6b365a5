"""Writes a GIF a frame at a time: Pillow's own writer keeps every frame in memory."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from vw.picture import palette

_UNCHANGED = 255  # The transparent index.
_KEEP_LAST_FRAME = 1


def shared_palette(samples: Sequence[Image.Image]) -> Image.Image:
    """The colours that carry meaning, however rare, and then the samples' commonest."""
    meaningful = dict.fromkeys([*palette.GROUPS.values(), *palette.OVERLAY.values()])
    exact = [part for colour in meaningful for part in ImageColor.getrgb(colour)]
    sheet = Image.fromarray(np.concatenate([np.asarray(sample) for sample in samples]))
    common = sheet.quantize(_UNCHANGED - len(meaningful), Image.Quantize.FASTOCTREE).getpalette()
    colours = Image.new("P", (1, 1))
    colours.putpalette([*exact, *(common or ())][: 3 * _UNCHANGED])
    return colours


def write_gif(
    file: BinaryIO, frames: Iterable[Image.Image], colours: Image.Image, fps: float
) -> None:
    """Each frame holds only the pixels that changed. It loops."""
    shown = None
    for index, frame in enumerate(frames):
        pixels = np.asarray(frame.quantize(palette=colours, dither=Image.Dither.NONE))
        changed = pixels if shown is None else np.where(pixels == shown, _UNCHANGED, pixels)
        image = Image.fromarray(changed.astype(np.uint8))
        image.putpalette(bytes(colours.getpalette() or ()).ljust(3 * 256, b"\0"))
        if shown is None:
            file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
        # A GIF counts hundredths of a second; rounding the ends keeps the whole length true.
        duration_ms = 10 * (round(100 * (index + 1) / fps) - round(100 * index / fps))
        pieces = GifImagePlugin.getdata(
            image, duration=duration_ms, transparency=_UNCHANGED, disposal=_KEEP_LAST_FRAME
        )
        file.writelines(pieces)
        shown = pixels
    file.write(b";")
