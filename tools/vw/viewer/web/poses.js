// A block of the pose track (see pose_parts.py), and where it puts everyone between samples.

import { clamp, countWhile, turned } from "./numbers.js";
import { parseJson } from "./source.js";

export const FASTEST_MPS = 80; // Anything quicker was a jump, and is not smoothed.

export class PoseBlock {
  constructor(bytes, run) {
    let offset = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    this.header = parseJson(bytes.subarray(4, offset));
    this.run = run;
    this.columns = {};
    const count = this.header.counts.reduce((sum, each) => sum + each, 0);
    for (const [name, step] of Object.entries(this.header.columns)) {
      this.columns[name] = unpackColumn(bytes.subarray(offset), count, step);
      offset += 4 * count;
    }
  }

  posesAt(now) {
    const { frame, x, y, heading, speed, level, kind, tier, representation, activity, overlay, length, width } = this.columns;
    const { codes, hz } = this.run;
    const poses = new Map();
    let end = 0;
    this.header.counts.forEach((count, index) => {
      let row = end;
      end += count;
      if (now < frame[row] || now > frame[end - 1]) return;
      while (row + 1 < end && frame[row + 1] <= now) row++;
      const next = Math.min(row + 1, end - 1);
      const gap = frame[next] - frame[row], east = x[next] - x[row], north = y[next] - y[row];
      const isSmooth = east * east + north * north < ((FASTEST_MPS * gap) / hz) ** 2;
      const share = isSmooth ? (now - frame[row]) / gap : 0;
      const name = this.header.names[index];
      poses.set(name, {
        name,
        x: x[row] + east * share,
        y: y[row] + north * share,
        heading: turned(heading[row], heading[next], share),
        speed: speed[row],
        level: level[row],
        length: length[row],
        width: width[row],
        kind: codes.kind[kind[row]],
        tier: codes.tier[tier[row]],
        representation: codes.representation[representation[row]],
        activity: codes.activity[activity[row]],
        overlay: codes.overlay?.[overlay[row]] ?? "none",
      });
    });
    return poses;
  }

  // Each player's camera's facing, by name.
  facingsAt(now) {
    const { frames, cameras } = this.header;
    const at = Math.max(countWhile(frames, (frame) => frame <= now) - 1, 0);
    const next = Math.min(at + 1, frames.length - 1);
    const share = clamp((now - frames[at]) / (frames[next] - frames[at] || 1), 0, 1);
    return new Map(cameras[at].map(({ name, facing }) => {
      const later = cameras[next].find((camera) => camera.name === name);
      return [name, turned(facing, later?.facing ?? facing, share)];
    }));
  }
}

function unpackColumn(bytes, count, step) {
  const values = new Float64Array(count);
  for (let row = 0, sum = 0; row < count; row++) {
    const zigzag = bytes[row] | (bytes[count + row] << 8) | (bytes[2 * count + row] << 16) | (bytes[3 * count + row] << 24);
    sum = (sum + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
    values[row] = sum * step;
  }
  return values;
}
