"""An oversized image that is shrunk at the end, which is what smooths its edges.

Positions are in its own pixels. Sizes that do not follow the map are multiples of `unit`.
"""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
from PIL import Image, ImageDraw

from vw.picture import palette
from vw.picture.fonts import Font, font_of, legible
from vw_runtime.city.model import Flags, Floats

Box = tuple[float, float, float, float]  # Left, top, right, bottom.

_LARGEST_TRIPLED_PX = 1500


class Canvas:
    def __init__(
        self,
        centre: tuple[float, float],
        radius_m: float,
        size_px: int,
        ground: str,
        margin_px: int = 0,
    ) -> None:
        """A margin shows more of the map on every side, at the same scale."""
        self._oversize = 3 if size_px <= _LARGEST_TRIPLED_PX else 2
        self._centre = centre
        self._claimed: list[Box] = []
        self.size = (size_px + 2 * margin_px) * self._oversize
        self.unit = self._oversize * max(size_px / 1400, 0.7)
        self.metre = size_px * self._oversize / (2 * radius_m)
        self.image = Image.new("RGB", (self.size, self.size), ground)
        self.pen = ImageDraw.Draw(self.image, "RGBA")

    def finished(self) -> Image.Image:
        return self.image.reduce(self._oversize)

    def copy_from(self, other: "Canvas") -> None:
        """Paint what `other`, which has the same scale, shows of this canvas's place."""
        left, top = np.round(other.place(self._centre) - self.size / 2).astype(int).tolist()
        self.image.paste(other.image, (-left, -top))

    def place(self, points_m: npt.ArrayLike) -> Floats:
        from_centre = np.asarray(points_m, np.float64) - self._centre
        return np.asarray(from_centre * (self.metre, -self.metre) + self.size / 2)

    def nears(self, x_m: float, y_m: float, within_m: float) -> bool:
        """Whether a point is in the picture, or that close to it."""
        apart_m = max(abs(x_m - self._centre[0]), abs(y_m - self._centre[1]))
        return apart_m <= self.size / self.metre / 2 + within_m

    def shows(self, low: Floats, high: Floats) -> Flags:
        """Which boxes, given by their least and greatest corners, reach into the picture."""
        return np.asarray(((high >= 0) & (low <= self.size)).all(axis=-1))

    def fill(self, rings: Sequence[Floats], colour: str) -> None:
        """A polygon: its outer ring, then any holes."""
        if len(rings) == 1:
            self.pen.polygon(rings[0].ravel().tolist(), colour)
            return
        corner = np.clip(rings[0].min(axis=0), 0, self.size).astype(int)
        width, height = np.clip(rings[0].max(axis=0), 0, self.size).astype(int) - corner + 1
        mask = Image.new("L", (width, height))
        opacity = int(colour[7:] or "ff", 16)
        stencil = ImageDraw.Draw(mask)
        for index, ring in enumerate(rings):
            stencil.polygon((ring - corner).ravel().tolist(), 0 if index else opacity)
        self.pen.bitmap(corner.tolist(), mask, colour[:7])

    def stroke(self, points: Floats, width: float, colour: str, *, capped: bool = True) -> None:
        """A line with round joints, and round ends if `capped`."""
        self.pen.line(points.ravel().tolist(), colour, max(round(width), 1))
        if width > 4:
            for x, y in (points if capped else points[1:-1]).tolist():
                self.disc(x, y, width / 2 - 0.5, colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        if -radius <= min(x, y) and max(x, y) <= self.size + radius:
            self.pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)

    def font(self, size: float) -> Font:
        return font_of(round(size * self.unit))

    def fitted(self, text: str, size: float, most_width: float) -> tuple[str, float]:
        """As much of the text as fits on a line, and its width."""
        font = self.font(size)
        shown = legible(text[:400], font)
        while (width := font.getlength(shown)) > most_width and len(shown) > 4:
            shown = shown[: int(len(shown) * most_width / width) - 4] + "..."
        return shown, width

    def write(
        self, x: float, y: float, text: str, size: float, colour: str, halo: float = 0
    ) -> None:
        """Text whose left edge is at `x` and whose middle is at `y`."""
        width = round(halo * self.unit)
        font = self.font(size)
        self.pen.text(
            (x, y), text, colour, font, "lm", stroke_width=width, stroke_fill=palette.WHITE
        )

    def panel(self, box: Box) -> None:
        self._claimed.append(box)
        self.pen.rounded_rectangle(
            box, 6 * self.unit, palette.PANEL, palette.KERB, round(self.unit)
        )

    def claim(self, box: Box) -> bool:
        """Take space for a label, if it is inside the picture and no other has it."""
        left, top, right, bottom = box
        is_free = (
            min(box) >= 0
            and max(box) <= self.size
            and not any(
                a < right and left < c and b < bottom and top < d for a, b, c, d in self._claimed
            )
        )
        if is_free:
            self._claimed.append(box)
        return is_free
