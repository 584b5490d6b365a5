// One run. Its parts are unpacked from the source when they are first needed.

import { clamp, countWhile } from "./numbers.js";
import { PoseBlock } from "./poses.js";
import { parseJson } from "./source.js";
import { Story } from "./story.js";

const MOST_BLOCKS_KEPT = 6;

export class Run {
  #source;
  #onLoad;
  #parts = new Map();
  #loading = new Set();
  #moment = { frame: -1, poses: new Map(), facings: new Map() };

  // `entry` is the run's entry in the manifest. `onLoad` is called as each lazy part arrives.
  static async open(source, entry, onLoad) {
    const names = [entry.map, `${entry.key}/story`, `${entry.key}/arrivals`];
    const [map, story, arrivals] = await Promise.all(names.map((name) => source.read(name).then(parseJson)));
    const run = Object.assign(new Run(), entry, { map, story: new Story(story), arrivals: new Map(arrivals) });
    run.#source = source;
    run.#onLoad = onLoad;
    return run;
  }

  get loading() {
    return [...this.#loading];
  }

  frameAt(time) {
    // Links give times to a thousandth of a second, and must find their frame.
    const exact = time * this.hz, whole = Math.round(exact);
    return clamp(Math.abs(exact - whole) < this.hz / 1900 ? whole : exact, this.firstFrame, this.lastFrame);
  }

  // Where everyone is. Until its block arrives, this is the last moment that was asked for.
  momentAt(time) {
    const frame = this.frameAt(time);
    if (frame === this.#moment.frame) return this.#moment;
    const last = this.blockEnds.length - 1;
    const index = Math.min(countWhile(this.blockEnds, (end) => end < frame), last);
    const block = this.#block(index);
    if (!block) return this.#moment;
    this.#moment = { frame, poses: block.posesAt(frame), facings: block.facingsAt(frame) };
    if (index < last && this.blockEnds[index] - frame < 5 * this.hz) this.#block(index + 1);
    return this.#moment;
  }

  groundAt(time) {
    return this.ground.findLast((change) => change.time <= time + 0.001);
  }

  shapesOf(layer) {
    return this.#part(`layer/${this.layers.indexOf(layer)}`, (bytes) => parseJson(bytes).map(toShape)) ?? [];
  }

  // A map from each inspector section to its rows.
  sectionsAt(name, time) {
    const shard = new TextEncoder().encode(name).reduce((sum, byte) => sum + byte, 0) % this.rowShards;
    const entries = this.#part(`rows/${shard}`, (bytes) => new Map(parseJson(bytes)))?.get(name) ?? [];
    const now = this.frameAt(time);
    return new Map(entries.filter(([frame]) => frame <= now).map(([, section, rows]) => [section, rows]));
  }

  #block(index) {
    const name = `poses/${index}`;
    if (!this.#parts.has(name)) {
      const kept = [...this.#parts.keys()].filter((key) => key.startsWith("poses/"));
      for (const key of kept.slice(0, -MOST_BLOCKS_KEPT)) this.#parts.delete(key);
    }
    return this.#part(name, (bytes) => new PoseBlock(bytes, this));
  }

  #part(name, decode) {
    if (!this.#parts.has(name)) {
      this.#parts.set(name, undefined);
      const arrival = this.#source.read(`${this.key}/${name}`)
        .then((bytes) => this.#parts.set(name, decode(bytes)))
        .finally(() => {
          this.#loading.delete(arrival);
          this.#onLoad();
        });
      this.#loading.add(arrival);
    }
    return this.#parts.get(name);
  }
}

export function toShape([first, last, form, style, label, follows, points, radius, inner, facing, spread, strength]) {
  return { first, last, form, style, label, follows, points, radius, inner, facing, spread, strength };
}
