// The latest POSES frames, and a clock that runs just behind them so that motion is smooth.

import { clamp, turned } from "./numbers.js";
import { FASTEST_MPS } from "./poses.js";

const POSES = 1;
const HEADER_BYTES = 20;
const POSE_BYTES = 12;
const DEGREES = 360 / 65536;
const MOST_KEPT = 12;
const CATCH_UP_MS = [40, 300];

export class Track {
  #roster = new Map();
  #samples = [];
  #glide = { from: 0, beganMs: 0, lastsMs: 1 };
  #gapMs = 33;

  constructor({ words, frame_rate: hz, player }) {
    Object.assign(this, { words, hz, player });
  }

  get newest() {
    return this.#samples.at(-1);
  }

  enrol({ enter, leave }) {
    for (const slot of leave) this.#roster.delete(slot);
    for (const entry of enter) this.#roster.set(entry.slot, entry);
  }

  // Binary frames of other kinds are passed over.
  add(buffer, nowMs) {
    const bytes = new DataView(buffer);
    if (bytes.getUint8(0) !== POSES) return;
    const sample = this.#decode(bytes), before = this.newest;
    if (before) this.#gapMs += 0.2 * (Math.min(nowMs - this.#glide.beganMs, CATCH_UP_MS[1]) - this.#gapMs);
    // Each arrival re-aims the clock at the newest frame, so it suits any speed and stops on a pause.
    const from = before ? this.frameAt(nowMs) : sample.frame;
    this.#glide = { from, beganMs: nowMs, lastsMs: clamp(2 * this.#gapMs, ...CATCH_UP_MS) };
    this.#samples = [...this.#samples.filter(({ frame }) => frame < sample.frame).slice(1 - MOST_KEPT), sample];
  }

  frameAt(nowMs) {
    const { from, beganMs, lastsMs } = this.#glide, share = (nowMs - beganMs) / lastsMs;
    if (share >= 1) this.#glide.from = this.newest.frame; // Having arrived, it never goes back.
    return share >= 1 ? this.newest.frame : Math.max(from + (this.newest.frame - from) * share, this.#samples[0].frame);
  }

  momentAt(frame) {
    const later = this.#samples.find((each) => each.frame >= frame) ?? this.newest;
    const earlier = this.#samples.findLast((each) => each.frame <= frame) ?? later;
    const gap = later.frame - earlier.frame, share = gap ? (frame - earlier.frame) / gap : 0;
    const poses = new Map();
    for (const [name, pose] of earlier.poses) {
      const next = later.poses.get(name) ?? pose, east = next.x - pose.x, north = next.y - pose.y;
      const part = Math.hypot(east, north) < (FASTEST_MPS * gap) / this.hz ? share : 0;
      poses.set(name, { ...pose, x: pose.x + east * part, y: pose.y + north * part, heading: turned(pose.heading, next.heading, part) });
    }
    return { frame, poses, facings: new Map([[this.player, turned(earlier.facing, later.facing, share)]]) };
  }

  #decode(bytes) {
    const { words } = this, poses = new Map();
    const east = bytes.getInt32(8, true), north = bytes.getInt32(12, true);
    for (let at = HEADER_BYTES, left = bytes.getUint16(2, true); left--; at += POSE_BYTES) {
      const { name, kind, length, width } = this.#roster.get(bytes.getUint16(at, true)), look = bytes.getUint8(at + 11);
      poses.set(name, {
        name, kind, length, width,
        x: (east + bytes.getInt16(at + 2, true)) / 100,
        y: (north + bytes.getInt16(at + 4, true)) / 100,
        heading: bytes.getUint16(at + 6, true) * DEGREES,
        speed: bytes.getUint8(at + 8) / 5,
        level: bytes.getInt8(at + 9),
        activity: words.activity[bytes.getUint8(at + 10)],
        tier: words.tier[look & 3],
        representation: words.representation[(look >> 2) & 3],
        overlay: words.overlay[look >> 4],
      });
    }
    return { frame: bytes.getUint32(4, true), x: east / 100, y: north / 100, facing: bytes.getUint16(16, true) * DEGREES, poses };
  }
}
