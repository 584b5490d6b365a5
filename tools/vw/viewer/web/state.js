// What is being looked at, and every way to change that. Everything else draws from it.

import { clamp } from "./numbers.js";
import { THEMES } from "./theme.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const SCALES = [0.02, 120]; // Pixels to the metre.
const ZOOM_SETTLES_MS = 140;

export class State {
  isPlaying = false;
  isFollowing = false;
  isZooming = false;
  speed = 1;
  selected = null; // A name.
  record = null; // The record whose causes are shown.
  event = ""; // The story's filter.
  tab = "run";
  camera = { x: 0, y: 0, scale: 3.2 };
  themeName = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  #onChange;
  #zoomTimer;

  constructor(runs, comparison, onChange) {
    Object.assign(this, { runs, comparison, run: runs[0] });
    this.#onChange = onChange;
    this.start = Math.min(...runs.map((run) => run.firstFrame / run.hz));
    this.end = Math.max(...runs.map((run) => run.lastFrame / run.hz));
    this.time = this.start;
    this.layers = [...Map.groupBy(runs.flatMap((run) => run.layers), (layer) => layer.name).values()]
      .map((alike) => ({ ...alike[0], styles: [...new Map(alike.flatMap((layer) => layer.styles))] }))
      .sort((a, b) => !a.styles.length - !b.styles.length); // Those with nothing to show go last.
    this.overlays = new Set(this.layers.filter((layer) => layer.shown).map((layer) => layer.name));
  }

  get theme() {
    return THEMES[this.themeName];
  }

  get pose() {
    return this.run.momentAt(this.time).poses.get(this.selected);
  }

  nameOf(run) {
    return `${"AB"[this.runs.indexOf(run)]} · ${run.file}`;
  }

  change(values = {}) {
    Object.assign(this, values);
    this.#onChange();
  }

  seek(time) {
    this.change({ time: clamp(time, this.start, this.end) });
  }

  step(frames) {
    this.isPlaying = false;
    this.seek((Math.round(this.time * this.run.hz) + frames) / this.run.hz);
  }

  playOrPause() {
    if (this.isPlaying) return this.step(0);
    this.change({ isPlaying: true, time: this.time < this.end ? this.time : this.start });
  }

  advance(seconds) {
    this.seek(this.time + seconds * this.speed);
    this.isPlaying = this.time < this.end;
  }

  changeSpeed(steps) {
    this.change({ speed: SPEEDS[clamp(SPEEDS.indexOf(this.speed) + steps, 0, SPEEDS.length - 1)] });
  }

  select(name, run = this.run) {
    const tab = name ? "inspector" : this.tab === "inspector" ? "run" : this.tab;
    this.change({ selected: name, run, tab, record: null, isFollowing: this.isFollowing && Boolean(name) });
  }

  // Goes to a record's moment, and to whom or where it is about.
  showRecord(record, run = this.run) {
    this.seek(record.time);
    this.select(record.entity ?? this.selected, run);
    this.change({ record, tab: "inspector", isPlaying: false, isFollowing: Boolean(record.entity) });
    if (record.place) Object.assign(this.camera, { x: record.place[0], y: record.place[1] });
  }

  toggleFollowing() {
    this.change({ isFollowing: !this.isFollowing && Boolean(this.selected) });
  }

  toggleOverlay(name) {
    if (!this.overlays.delete(name)) this.overlays.add(name);
    this.change();
  }

  toggleTheme() {
    this.change({ themeName: this.themeName === "dark" ? "light" : "dark" });
  }

  lookAt(x, y, scale = this.camera.scale) {
    this.change({ camera: { x, y, scale: clamp(scale, ...SCALES) }, isFollowing: false });
  }

  showWholeMap({ width, height }) {
    const [west, south, east, north] = this.run.map.bounds;
    const scale = 0.94 * Math.min(width / (east - west || 1), height / (north - south || 1));
    this.lookAt((west + east) / 2, (south + north) / 2, scale);
  }

  pan(across, down) {
    const { x, y, scale } = this.camera;
    this.lookAt(x + across / scale, y - down / scale);
  }

  // The point that is this many pixels from the middle stays where it is.
  zoom(factor, across = 0, down = 0) {
    const { x, y, scale: before } = this.camera;
    const scale = clamp(before * factor, ...SCALES), shift = 1 / before - 1 / scale;
    this.change({ camera: { x: x + across * shift, y: y - down * shift, scale }, isZooming: true });
    clearTimeout(this.#zoomTimer);
    this.#zoomTimer = setTimeout(() => this.change({ isZooming: false }), ZOOM_SETTLES_MS);
  }
}
