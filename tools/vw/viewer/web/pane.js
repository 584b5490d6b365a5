// One run's map: what is painted on it, in order, and what the pointer does to it.

import { Backdrop } from "./backdrop.js";
import { element, freshPen } from "./dom.js";
import { GROUPS, groupsOf, paintFigures, paintRing, poseNear, radiusAt } from "./figures.js";
import { LINE_PX, Labeller, landmarkStyle, paintNames } from "./labels.js";
import { OverlayPainter } from "./overlays.js";
import { paintSigns, signsOf } from "./signs.js";
import { paintTerrain } from "./terrain.js";
import { View } from "./view.js";

const DRAG_FROM_PX = 4;
const APART_M = 0.1;
const MOST_OVERLAY_LABELS = 30;
const BARK_LINE = /\S.{0,35}(?=\s|$)|\S{1,36}/g;
const LABEL_SHIFTS_PX = [0, 32, -38, 52]; // A name may have the first spot.

export class Pane {
  #backdrop = new Backdrop();
  #hovered = null;
  #landmarks = [];

  constructor(state, run) {
    const index = state.runs.indexOf(run);
    Object.assign(this, { state, run, other: state.runs[1 - index] });
    this.overlays = run.layers.map((layer) => new OverlayPainter(run, layer));
    this.canvas = element("canvas", { id: `map-${index}`, role: "img", ariaLabel: `Map of ${run.file}` });
    this.element = element("div", { className: "pane" }, this.canvas);
    if (this.other) this.element.append(element("div", { className: "card" }, state.nameOf(run)));
    this.#listen();
  }

  get view() {
    return new View(this.state.camera, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  draw() {
    const { state, run, view } = this, { theme, time, isZooming } = state;
    const pen = freshPen(this.canvas), moment = run.momentAt(time), ground = run.groundAt(time);
    this.#backdrop.draw(pen, view, [theme, ground], isZooming, (onto, within) => {
      paintTerrain(onto, within, run.map, ground, theme);
      this.#landmarks = paintNames(onto, within, run.map, theme);
    });
    const labels = this.overlays
      .filter((painter) => state.overlays.has(painter.layer.name))
      .flatMap((painter) => painter.draw(pen, view, moment, theme, isZooming));
    const groups = groupsOf(moment, run), radius = radiusAt(view.scale);
    paintSigns(pen, view, signsOf(moment, run), radius, theme);
    paintFigures(pen, view, groups, theme);
    for (const pose of this.#differing(moment)) paintRing(pen, view, pose, 1.3 * radius + 3.5, theme.marks.purple, 1.2);

    const picked = [state.selected, this.#hovered].map((name) => moment.poses.get(name)).filter(Boolean);
    for (const pose of picked) {
      paintRing(pen, view, pose, 1.7 * radius + 4, theme.halo, 4.5);
      paintRing(pen, view, pose, 1.7 * radius + 4, theme.marks.ink, pose.name === state.selected ? 2 : 1);
    }
    const labeller = new Labeller(pen, view, theme), gap = 1.7 * radius + 16;
    const cast = [...GROUPS].flatMap(([name, group]) => (group.isNamed && groups.get(name)) || []);
    const others = cast.filter(({ name }) => name !== run.player); // One's own name would hide whoever is near.
    for (const { name, x, y } of new Set([...picked, ...others])) {
      labeller.write(name, view.across(x), view.down(y) - gap, { colour: theme.marks.ink, size: 12, weight: 600, hasPlate: true });
    }
    for (const { x, y } of [...picked, ...cast]) labeller.keepClear(view.across(x), view.down(y), 1.7 * radius);
    if (run.barksAt) this.#writeBarks(labeller, moment, gap);
    const inView = labels.filter(([, across, down]) => view.shows(across, down));
    for (const [words, across, down, colour] of inView.slice(0, MOST_OVERLAY_LABELS)) {
      const shift = LABEL_SHIFTS_PX.find((each) => labeller.reserve(words, across, down + each, {}));
      if (shift === undefined) continue;
      if (Math.abs(shift) > LINE_PX) paintLeader(pen, across, down, shift, colour);
      labeller.paint(words, across, down + shift, { colour });
    }
    for (const { name, x, y } of this.#landmarks) labeller.write(name, view.across(x), view.down(y), landmarkStyle(theme));
  }

  // Under the speaker, or else beside or above. With no room, it is not shown.
  #writeBarks(labeller, { poses }, gap) {
    const { view, theme } = labeller;
    for (const { name, words } of this.run.barksAt(this.state.time)) {
      if (!poses.has(name)) continue;
      const lines = words.match(BARK_LINE).map((line) => line.trim()), { x, y } = poses.get(name);
      const style = { colour: theme.marks.ink, size: 12, hasPlate: true, lines: lines.length };
      const widest = lines.reduce((a, b) => (labeller.widthOf(b, style) > labeller.widthOf(a, style) ? b : a));
      const middle = ((lines.length - 1) * LINE_PX) / 2, aside = gap + labeller.widthOf(widest, style) / 2;
      const spot = [[0, gap + middle], [aside, 0], [-aside, 0], [0, -gap - middle]]
        .map(([right, below]) => [view.across(x) + right, view.down(y) + below])
        .find((each) => labeller.reserve(widest, ...each, style));
      if (spot) lines.forEach((line, i) => labeller.paint(line, spot[0], spot[1] - middle + i * LINE_PX, style));
    }
  }

  // Those who are somewhere else in the other run, or not in it.
  #differing(moment) {
    const theirs = this.other?.momentAt(this.state.time);
    if (!theirs || Math.abs(theirs.frame / this.other.hz - moment.frame / this.run.hz) > 0.01) return [];
    return [...moment.poses.values()].filter((pose) => {
      const twin = theirs.poses.get(pose.name);
      return pose.kind !== "prop" && (!twin || Math.hypot(twin.x - pose.x, twin.y - pose.y) > APART_M);
    });
  }

  #listen() {
    const { canvas, state, run } = this;
    const nameAt = (event) => poseNear(this.view, run.momentAt(state.time).poses, event.offsetX, event.offsetY)?.name ?? null;
    const hover = (name) => {
      if (name === this.#hovered) return;
      this.#hovered = name;
      canvas.style.cursor = name ? "pointer" : "";
      state.change();
    };
    let press = null;
    canvas.onpointerdown = (event) => {
      if (event.button || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      press = { x: event.clientX, y: event.clientY, isDrag: false };
    };
    canvas.onpointermove = (event) => {
      if (!event.isPrimary) return;
      if (!press) return hover(nameAt(event));
      const across = event.clientX - press.x, down = event.clientY - press.y;
      if (!press.isDrag && Math.hypot(across, down) < DRAG_FROM_PX) return;
      press = { x: event.clientX, y: event.clientY, isDrag: true };
      state.pan(-across, -down);
    };
    canvas.onpointerup = (event) => {
      if (press && !press.isDrag) state.select(nameAt(event), run);
      press = null;
    };
    canvas.onpointercancel = () => (press = null);
    canvas.onpointerleave = () => hover(null);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      state.zoom(Math.exp(-pixels / 450), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
    }, { passive: false });
  }
}

// A label that was pushed aside would seem to be about whoever it landed beside.
function paintLeader(pen, across, down, shift, colour) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: 0.6 });
  pen.fillRect(Math.round(across), down, 1, shift - 7 * Math.sign(shift));
  pen.globalAlpha = 1;
}
