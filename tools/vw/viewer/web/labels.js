// Writes names on the map, the most important first, so that no two overlap.

import { FONT } from "./theme.js";

const LANDMARKS = ["stadium", "station", "square", "park", "hospital", "police", "worship", "school"];
const MINOR_PLACES_FROM_SCALE = 3.5;
const REPEAT_PX = 420;
const MOST_LETTERS = 40;
const CELL_PX = 8;

export class Labeller {
  #taken = new Set();

  constructor(pen, view, theme) {
    Object.assign(this, { pen, view, theme });
  }

  // Centred on a point of the screen, if there is room. Says whether there was.
  write(words, across, down, { colour, size = 11, weight = 400, angle = 0, room = Infinity, padding = 0 }) {
    const { pen } = this;
    if (!this.view.shows(across, down)) return false;
    const text = words.length > MOST_LETTERS ? `${words.slice(0, MOST_LETTERS - 1)}…` : words;
    pen.font = `${weight} ${size}px ${FONT}`;
    const { width } = pen.measureText(text);
    if (width > room || !this.#claim(across, down, width / 2 + padding, size / 2 + padding, angle)) return false;
    pen.save();
    pen.translate(across, down);
    pen.rotate(angle);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    Object.assign(pen, { strokeStyle: `${this.theme.halo}cc`, fillStyle: colour });
    pen.strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
    pen.restore();
    return true;
  }

  #claim(across, down, halfWidth, halfHeight, angle) {
    const cos = Math.cos(angle), sin = Math.sin(angle), cells = [];
    for (let along = -halfWidth; along <= halfWidth + 2; along += CELL_PX / 2) {
      for (let aside = -halfHeight; aside <= halfHeight; aside += halfHeight / 3) {
        const column = Math.floor((across + along * cos - aside * sin) / CELL_PX);
        const cell = column * 4096 + Math.floor((down + along * sin + aside * cos) / CELL_PX);
        if (this.#taken.has(cell)) return false;
        cells.push(cell);
      }
    }
    for (const cell of cells) this.#taken.add(cell);
    return true;
  }
}

export function paintNames(pen, view, map, theme) {
  const labeller = new Labeller(pen, view, theme);
  const written = new Map();
  const once = (name, x, y, style) => {
    const across = view.across(x), down = view.down(y), others = written.get(name) ?? [];
    if (others.some(([a, d]) => Math.hypot(a - across, d - down) < REPEAT_PX)) return;
    if (labeller.write(name, across, down, style)) written.set(name, [...others, [across, down]]);
  };
  for (const kind of LANDMARKS) {
    for (const { name, x, y } of map.places.filter((place) => place.kind === kind)) {
      once(name, x, y, { colour: theme.placeLabel, size: 12, weight: 600, padding: view.scale < 1.5 ? 16 : 6 });
    }
  }
  for (const { name, ends: [x0, y0, x1, y1] } of map.streets) {
    const room = Math.hypot(x1 - x0, y1 - y0) * view.scale, angle = Math.atan((y0 - y1) / (x1 - x0));
    const spots = Math.ceil(room / REPEAT_PX / 1.5);
    for (let spot = 0.5; spot < spots; spot++) {
      const share = spot / spots;
      once(name, x0 + (x1 - x0) * share, y0 + (y1 - y0) * share, { colour: theme.label, angle, room, padding: 5 });
    }
  }
  if (view.scale < MINOR_PLACES_FROM_SCALE) return;
  for (const { name, x, y } of map.places) once(name, x, y, { colour: theme.placeLabel, size: 10.5, padding: 14 });
}
