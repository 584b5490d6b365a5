// Paints people, props, animals and vehicles, and finds the one under the pointer.

import { freshPen } from "./dom.js";
import { RADIANS, clamp } from "./numbers.js";

// From the bottom layer to the top.
export const GROUPS = new Map([
  ["dummy props", { colour: "grey", size: 0.4, shape: "square" }],
  ["real props", { colour: "orange", size: 0.6, shape: "square" }],
  ["vehicles", { colour: "ink", size: 1, shape: "square" }],
  ["far", { colour: "sky", size: 0.85 }],
  ["mid", { colour: "green", size: 1 }],
  ["near", { colour: "blue", size: 1 }],
  ["animals", { colour: "yellow", size: 0.85 }],
  ["fleeing", { colour: "red", size: 1.1 }],
  ["actors", { colour: "purple", size: 1.3, isNamed: true }],
  ["players", { colour: "ink", size: 1.5, isNamed: true }],
]);
const KINDS = { player: "players", animal: "animals", vehicle: "vehicles" };
const DETAIL_FROM_SCALE = 2.4;
const HEADINGS_FROM_SCALE = 3;
const HEADING_STEPS = 32;
const IN_SIGN_SIZE = 0.65;
const REACH_PX = 12;

function groupOf(pose, run) {
  if (pose.kind === "prop") return pose.representation === "real" ? "real props" : "dummy props";
  if (pose.kind in KINDS) return KINDS[pose.kind];
  if (run.actors.includes(pose.name)) return "actors";
  return pose.activity === "flee" ? "fleeing" : pose.tier;
}

export function groupsOf(moment, run) {
  moment.groups ??= Map.groupBy(moment.poses.values(), (pose) => groupOf(pose, run));
  return moment.groups;
}

// True to life when close enough, and never too small to see.
export const radiusAt = (scale) => Math.max(clamp(1.2 + 0.7 * scale, 1.4, 4.8), 0.25 * scale);

export function paintFigures(pen, view, groups, theme) {
  for (const [name, group] of GROUPS) {
    if (name.endsWith("props") && view.scale < DETAIL_FROM_SCALE) continue;
    const radius = radiusAt(view.scale) * group.size;
    const paint = painterOf(pen, name, group, radius, view.scale, theme);
    const paintInSign = painterOf(pen, name, group.inSign ??= { ...group }, IN_SIGN_SIZE * radius, view.scale, theme);
    pen.fillStyle = theme.marks[group.colour];
    for (const pose of groups.get(name) ?? []) {
      const across = view.across(pose.x), down = view.down(pose.y);
      if (pose.sign?.covers || !view.shows(across, down, 2 * radius + pose.length * view.scale)) continue;
      if (pose.level < 0) pen.globalAlpha = 0.4;
      (pose.sign ? paintInSign : paint)(pose, across, down);
      if (pose.level < 0) pen.globalAlpha = 1;
    }
  }
}

// Without a graphics card, a rectangle is quickest, then a copied picture, and a curve is slow.
function painterOf(pen, name, group, radius, scale, theme) {
  if (name === "vehicles") return (pose, across, down) => paintVehicle(pen, across, down, pose, scale, theme);
  if (group.shape === "square" || (scale < DETAIL_FROM_SCALE && !group.isNamed)) {
    const half = 0.85 * radius;
    return (_, across, down) => pen.fillRect(across - half, down - half, 2 * half, 2 * half);
  }
  const hasHeading = scale >= HEADINGS_FROM_SCALE;
  const stamps = stampsOf(group, radius, theme.marks[group.colour], theme.halo, hasHeading);
  const density = devicePixelRatio; // Slow to read.
  return (pose, across, down) => {
    const stamp = stamps(hasHeading ? Math.round((pose.heading / 360) * HEADING_STEPS) & (HEADING_STEPS - 1) : 0);
    const size = stamp.width / density;
    pen.drawImage(stamp, across - size / 2, down - size / 2, size, size);
  };
}

const stampSets = new Map();

function stampsOf(group, exactRadius, colour, halo, hasHeading) {
  const radius = Math.round(exactRadius * 4) / 4;
  const key = [radius, colour, hasHeading, devicePixelRatio].join();
  if (stampSets.get(group)?.key !== key) stampSets.set(group, { key, stamps: [] });
  const { stamps } = stampSets.get(group);
  return (step) => (stamps[step] ??= newStamp(radius, colour, halo, hasHeading ? step : null));
}

function newStamp(radius, colour, halo, step) {
  const canvas = new OffscreenCanvas(1, 1);
  const half = Math.ceil(radius * (step === null ? 1 : 1.7) + 1);
  const pen = freshPen(canvas, 2 * half, 2 * half);
  pen.translate(half, half);
  if (step === null) {
    pen.arc(0, 0, radius, 0, 2 * Math.PI);
  } else {
    pen.rotate((-2 * Math.PI * step) / HEADING_STEPS);
    pen.arc(0, 0, radius, 54 * RADIANS, -54 * RADIANS);
    pen.lineTo(1.7 * radius, 0);
    pen.closePath();
  }
  Object.assign(pen, { strokeStyle: halo, fillStyle: colour, lineWidth: Math.min(radius / 2, 2), lineJoin: "round" });
  pen.stroke();
  pen.fill();
  return canvas.transferToImageBitmap();
}

function paintVehicle(pen, across, down, pose, scale, theme) {
  const length = Math.max(pose.length * scale, 4), width = Math.max(pose.width * scale, 2);
  pen.save();
  pen.translate(across, down);
  pen.rotate(-pose.heading * RADIANS);
  pen.beginPath();
  pen.roundRect(-length / 2, -width / 2, length, width, width / 4);
  pen.fill();
  pen.fillStyle = theme.halo; // The windscreen shows which end is the front.
  if (length > 9) pen.fillRect(length / 2 - 0.85 * width, -0.36 * width, 0.3 * width, 0.72 * width);
  pen.restore();
}

export function paintRing(pen, view, pose, radius, colour, width) {
  const across = view.across(pose.x), down = view.down(pose.y);
  if (!view.shows(across, down, radius)) return;
  pen.beginPath();
  pen.arc(across, down, radius, 0, 2 * Math.PI);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

// The nearest within reach; a person wins over the bench that they sit on.
export function poseNear(view, poses, across, down) {
  let best, least = Math.max(REACH_PX, 1.5 * radiusAt(view.scale));
  for (const pose of poses.values()) {
    if (pose.kind === "prop" && view.scale < DETAIL_FROM_SCALE) continue;
    const handicap = pose.kind === "prop" ? 6 : (-pose.width * view.scale) / 2;
    const distance = Math.hypot(view.across(pose.x) - across, view.down(pose.y) - down) + handicap;
    if (distance < least) [best, least] = [pose, distance];
  }
  return best;
}
