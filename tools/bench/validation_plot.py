"""Plots our crowds against measured ones: `python -m bench.validation_plot OUT.png`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from bench.validation import WIDTHS_M, Curve, measured_curve, measured_runs, simulated_curve

COLOURS = dict(zip(WIDTHS_M, ("#009e73", "#0072b2", "#d55e00", "#cc79a7"), strict=True))
_PANEL_PX, _MARGIN_PX, _OVERSAMPLE = 1000, 130, 2


def _panel(title: str, top: float, real: Curve, ours: dict[float, Curve]) -> Image.Image:
    image = Image.new("RGB", (_PANEL_PX, _PANEL_PX * 4 // 5), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(28)

    def at(density: float, value: float) -> tuple[float, float]:
        x = _MARGIN_PX + density / 3.25 * (image.width - _MARGIN_PX - 20)
        return x, image.height - _MARGIN_PX - value / top * (image.height - _MARGIN_PX - 70)

    for density in np.arange(0, 3.1, 0.5).tolist():
        pen.line([at(density, 0), at(density, top)], "#e2e2e2", 2)
        pen.text(at(density, -0.03 * top), f"{density:g}", "black", font, "ma")
    for value in np.arange(0, top + 0.01, 0.5).tolist():
        pen.line([at(0, value), at(3.25, value)], "#e2e2e2", 2)
        pen.text(at(-0.06, value), f"{value:g}", "black", font, "rm")
    pen.text(at(1.6, 1.03 * top), title, "black", font, "md")
    pen.text(at(1.6, -0.12 * top), "people per square metre", "black", font, "ma")
    for index, (width_m, curve) in enumerate(ours.items()):
        pen.line([at(*point) for point in curve], COLOURS[width_m], 5, "curve")
        label = f"simulated, {width_m:g} m wide"
        pen.text(at(0.1, top * (0.03 + 0.055 * index)), label, COLOURS[width_m], font, "ld")
    for point in real:
        pen.circle(at(*point), 9, "black")
    pen.text(at(0.1, top * (0.03 + 0.055 * len(ours))), "dots: measured", "black", font, "ld")
    return image


def main(picture: Path) -> None:
    real = measured_curve(measured_runs())
    ours = {width_m: simulated_curve(width_m) for width_m in WIDTHS_M}

    def flows(curve: Curve) -> Curve:
        return [(density, density * speed) for density, speed in curve]

    speed = _panel("Speed, m/s", 1.5, real, ours)
    flow = _panel("Flow, people/(m s)", 2.0, flows(real), {w: flows(c) for w, c in ours.items()})
    both = np.hstack([np.asarray(speed), np.asarray(flow)])
    Image.fromarray(both).reduce(_OVERSAMPLE).save(picture, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
