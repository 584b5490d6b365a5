// Paints a layer's shapes. It knows forms and colours, and no overlay by name.

import { Backdrop } from "./backdrop.js";
import { RADIANS } from "./numbers.js";
import { boxOf } from "./view.js";

const CACHED_FROM_POINTS = 1500;
const MARK_PX = 3.5;

export class OverlayPainter {
  #backdrop = new Backdrop();

  constructor(run, layer) {
    Object.assign(this, { run, layer, styles: new Map(layer.styles) });
  }

  // Returns the labels that its shapes would like, as [words, across, down, colour].
  draw(pen, view, moment, theme, isZooming) {
    const frame = Math.floor(moment.frame);
    const fixed = [], moving = [];
    let points = 0, newest = 0;
    for (const shape of this.run.shapesOf(this.layer)) {
      if (shape.first > frame) break;
      if (shape.last < frame) continue;
      (shape.follows ? moving : fixed).push(shape);
      if (shape.follows) continue;
      points += shape.points.length / 2;
      newest = shape.first;
    }
    const colourOf = (shape) => theme.marks[this.styles.get(shape.style)] ?? theme.marks.grey;
    const paint = (shapes) => (onto, within) => {
      for (const shape of shapes) paintShape(onto, within, shape, anchorOf(shape, moment), colourOf(shape));
      onto.globalAlpha = 1;
    };
    if (points < CACHED_FROM_POINTS) paint(fixed)(pen, view);
    else this.#backdrop.draw(pen, view, [theme, newest, fixed.length], isZooming, paint(fixed));
    paint(moving)(pen, view);
    return [...moving, ...fixed].filter((shape) => shape.label).flatMap((shape) => {
      const anchor = anchorOf(shape, moment);
      return anchor ? [[shape.label, ...labelSpot(view, shape, anchor), theme.marks.ink]] : [];
    });
  }
}

const ORIGIN = { x: 0, y: 0, facing: 0 };

function anchorOf(shape, moment) {
  if (!shape.follows) return ORIGIN;
  const pose = moment.poses.get(shape.follows);
  return pose && { x: pose.x, y: pose.y, facing: moment.facings.get(shape.follows) ?? 0 };
}

function labelSpot(view, { form, points, radius, facing }, anchor) {
  if (form === "line") {
    const middle = (axis) => (points[axis] + points[points.length - 2 + axis]) / 2;
    return [view.across(anchor.x + middle(0)), view.down(anchor.y + middle(1))];
  }
  const angle = (form === "sector" ? facing + anchor.facing : 90) * RADIANS;
  const x = anchor.x + points[0] + radius * Math.cos(angle), y = anchor.y + points[1] + radius * Math.sin(angle);
  return [view.across(x), view.down(y) - (radius ? 0 : 12)];
}

// How opaque each form's inside and outline are, and the outline's width.
const INKS = {
  dot: [0.9, 0, 0], cross: [0, 1, 2], line: [0, 0.85, 1.5], area: [0.25, 0.55, 0.75],
  circle: [0, 0.85, 1.5], sector: [0.16, 0.75, 1], cell: [0.6, 0, 0],
};

function paintShape(pen, view, shape, anchor, colour) {
  if (!anchor) return;
  const { form, points } = shape, radius = shape.radius * view.scale;
  if (!shape.follows && !view.meets((shape.box ??= boxOf(points)), radius + MARK_PX)) return;
  const [inside, outline, width] = INKS[form];
  const finish = () => {
    if (inside) Object.assign(pen, { fillStyle: colour, globalAlpha: inside * shape.strength }).fill();
    if (outline) Object.assign(pen, { strokeStyle: colour, globalAlpha: outline * shape.strength, lineWidth: width }).stroke();
  };
  pen.beginPath();
  if (form === "line" || form === "area") {
    view.trace(pen, points, anchor.x, anchor.y);
    if (form === "area") pen.closePath();
    return finish();
  }
  for (let i = 0; i < points.length; i += 2) {
    const across = view.across(anchor.x + points[i]), down = view.down(anchor.y + points[i + 1]);
    if (!view.shows(across, down, radius + MARK_PX)) continue;
    pen.beginPath();
    if (form === "cell") {
      // Neighbours share whole pixels, or a field would show seams.
      const left = Math.round(across - radius), top = Math.round(down - radius);
      pen.rect(left, top, Math.round(across + radius) - left, Math.round(down + radius) - top);
    } else if (form === "cross") {
      for (const slant of [-MARK_PX, MARK_PX]) {
        pen.moveTo(across - MARK_PX, down - slant);
        pen.lineTo(across + MARK_PX, down + slant);
      }
    } else if (form === "sector") {
      const middle = -(shape.facing + anchor.facing) * RADIANS, half = (shape.spread / 2) * RADIANS;
      pen.arc(across, down, Math.abs(radius), middle - half, middle + half);
      pen.arc(across, down, Math.abs(shape.inner) * view.scale, middle + half, middle - half, true);
      pen.closePath();
    } else {
      pen.arc(across, down, form === "dot" ? MARK_PX : Math.abs(radius), 0, 2 * Math.PI);
    }
    finish();
  }
}
