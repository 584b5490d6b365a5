// The signs that show what people are doing. They come with the run: see display/signs.py.

import { freshPen } from "./dom.js";

const SIZE = 1.9; // Of a figure's radius.
const stamps = new Map();

// [sign, poses] for each sign that is in use, from the top layer to the bottom.
export function signsOf(moment, run) {
  if (!moment.signs) {
    const people = [...moment.poses.values()].filter(({ kind }) => kind === "ped" || kind === "player");
    const by = { activity: Map.groupBy(people, (pose) => pose.activity), overlay: Map.groupBy(people, (pose) => pose.overlay) };
    moment.signs = run.signs
      .map((sign) => [sign, sign.words.flatMap((word) => by[sign.column].get(word) ?? [])])
      .filter(([, poses]) => poses.length);
    for (const [sign, poses] of moment.signs) for (const pose of poses) pose.sign ??= sign;
  }
  return moment.signs;
}

export function paintSigns(pen, view, signs, radius, theme) {
  const density = devicePixelRatio;
  for (const [sign, poses] of signs.toReversed()) {
    const stamp = stampOf(sign, Math.round(4 * SIZE * radius) / 4, theme), size = stamp.width / density;
    for (const pose of poses) {
      const across = view.across(pose.x), down = view.down(pose.y);
      if (view.shows(across, down, size)) pen.drawImage(stamp, across - size / 2, down - size / 2, size, size);
    }
  }
}

// As a CSS clip path, for the legend.
export const clipOf = ({ outline }) => `polygon(${outline.map((point) => point.map((each) => `${50 + 40 * each}%`).join(" "))})`;

function stampOf(sign, reach, theme) {
  const colour = theme.marks[sign.colour], key = [reach, colour, devicePixelRatio].join();
  if (stamps.get(sign.name)?.key !== key) {
    const canvas = new OffscreenCanvas(1, 1), half = Math.ceil(1.4 * reach + 1);
    const pen = freshPen(canvas, 2 * half, 2 * half);
    for (const [x, y] of sign.outline) pen.lineTo(half + x * reach, half + y * reach);
    pen.closePath();
    Object.assign(pen, { strokeStyle: theme.halo, fillStyle: colour, lineWidth: Math.min(reach / 4, 2), lineJoin: "round" });
    pen.stroke();
    pen.fill();
    stamps.set(sign.name, { key, stamp: canvas.transferToImageBitmap() });
  }
  return stamps.get(sign.name).stamp;
}
