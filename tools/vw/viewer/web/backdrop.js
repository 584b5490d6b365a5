// A picture that is slow to paint, kept a little larger than the view and copied into each frame.

import { freshPen } from "./dom.js";
import { View } from "./view.js";

const MARGIN_PX = 200;

export class Backdrop {
  #canvas = document.createElement("canvas");
  #view = null;
  #inputs = [];

  // Calls `paint(pen, view)` if `inputs` changed or the view has left the picture. While a zoom
  // is under way the old picture is stretched instead, for as long as it fills the view.
  draw(pen, view, inputs, isZooming, paint) {
    const wanted = [devicePixelRatio, ...inputs];
    const isSharpEnough = this.#view?.scale === view.scale || isZooming;
    if (!(this.#view && isSharpEnough && this.#fills(view) && wanted.every((each, i) => each === this.#inputs[i]))) {
      this.#view = new View(view, view.width + 2 * MARGIN_PX, view.height + 2 * MARGIN_PX);
      this.#inputs = wanted;
      paint(freshPen(this.#canvas, this.#view.width, this.#view.height), this.#view);
    }
    pen.drawImage(this.#canvas, ...this.#placeIn(view));
  }

  #placeIn(view) {
    const ratio = view.scale / this.#view.scale;
    const sizes = [this.#canvas.width, this.#canvas.height].map((pixels) => (pixels / devicePixelRatio) * ratio);
    return [this.#view.left * ratio - view.left, this.#view.top * ratio - view.top, ...sizes];
  }

  #fills(view) {
    const [left, top, width, height] = this.#placeIn(view);
    return left <= 0 && top <= 0 && left + width >= view.width && top + height >= view.height;
  }
}
