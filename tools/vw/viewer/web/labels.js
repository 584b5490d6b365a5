// Writes names on the map, the most important first, so that no two overlap.

import { FONT } from "./theme.js";

export const LINE_PX = 16;

const LANDMARKS = ["stadium", "station", "square", "park", "hospital", "police", "worship", "school"];
const MINOR_PLACES_FROM_SCALE = 3.5;
const REPEAT_PX = 420;
const MOST_LETTERS = 40;
const CELL_PX = 4;
const PLATE_MARGIN_PX = 5;

export class Labeller {
  #taken = new Set();

  constructor(pen, view, theme) {
    Object.assign(this, { pen, view, theme });
  }

  // Centred on a point of the screen, if there is room.
  write(words, across, down, style) {
    if (this.reserve(words, across, down, style)) this.paint(words, across, down, style);
  }

  // `lines` is how many are stacked about this point, of which `words` is the widest.
  reserve(words, across, down, { size = 11, weight = 400, angle = 0, room = Infinity, padding = 0, hasPlate = false, lines = 1 }) {
    if (!this.view.shows(across, down)) return false;
    const width = this.widthOf(words, { size, weight });
    const halfWidth = width / 2 + (hasPlate ? PLATE_MARGIN_PX : 0), halfHeight = (hasPlate ? 0.75 : 0.5) * size + ((lines - 1) * LINE_PX) / 2;
    const cells = width <= room && cellsUnder(across, down, halfWidth + padding, halfHeight + padding, angle);
    if (!cells || cells.some((cell) => this.#taken.has(cell))) return false;
    for (const cell of cells) this.#taken.add(cell);
    return true;
  }

  // No later label covers this square.
  keepClear(across, down, reach) {
    if (!this.view.shows(across, down)) return;
    for (const cell of cellsUnder(across, down, reach, reach, 0)) this.#taken.add(cell);
  }

  widthOf(words, { size = 11, weight = 400 }) {
    this.pen.font = `${weight} ${size}px ${FONT}`;
    return this.pen.measureText(shortened(words)).width;
  }

  paint(words, across, down, { colour, size = 11, weight = 400, angle = 0, hasPlate = false }) {
    const { pen } = this;
    pen.save();
    pen.translate(across, down);
    pen.rotate(angle);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    Object.assign(pen, { font: `${weight} ${size}px ${FONT}`, strokeStyle: `${this.theme.halo}bb`, fillStyle: this.theme.halo });
    const text = shortened(words);
    if (hasPlate) {
      const half = pen.measureText(text).width / 2 + PLATE_MARGIN_PX;
      pen.beginPath();
      pen.roundRect(-half, -0.75 * size, 2 * half, 1.45 * size, 5);
      pen.fill();
    } else {
      pen.strokeText(text, 0, 0);
    }
    pen.fillStyle = colour;
    pen.fillText(text, 0, 0);
    pen.restore();
  }
}

function cellsUnder(across, down, halfWidth, halfHeight, angle) {
  const cos = Math.cos(angle), sin = Math.sin(angle), cells = [];
  const columns = Math.ceil(halfWidth / CELL_PX), rows = Math.ceil(halfHeight / CELL_PX);
  for (let column = -columns; column <= columns; column++) {
    for (let row = -rows; row <= rows; row++) {
      const along = (halfWidth * column) / columns, aside = (halfHeight * row) / rows;
      const x = across + along * cos - aside * sin, y = down + along * sin + aside * cos;
      cells.push(Math.floor(x / CELL_PX) * 4096 + Math.floor(y / CELL_PX));
    }
  }
  return cells;
}

const shortened = (words) => (words.length > MOST_LETTERS ? `${words.slice(0, MOST_LETTERS - 1)}…` : words);

export const landmarkStyle = (theme) => ({ colour: theme.placeLabel, size: 12, weight: 600 });

// Returns the landmarks that have room, unwritten: crowds gather there, so they go on top later.
export function paintNames(pen, view, map, theme) {
  const labeller = new Labeller(pen, view, theme);
  const placed = new Map();
  const reserve = (name, across, down, style) => {
    const others = placed.get(name) ?? [];
    if (others.some(([a, d]) => Math.hypot(a - across, d - down) < REPEAT_PX)) return false;
    return labeller.reserve(name, across, down, style) && placed.set(name, [...others, [across, down]]);
  };
  const write = (...label) => reserve(...label) && labeller.paint(...label);

  const padding = view.scale < 1.5 ? 28 : 6;
  const landmarks = LANDMARKS.flatMap((kind) => map.places.filter((place) => place.kind === kind))
    .filter(({ name, x, y }) => reserve(name, view.across(x), view.down(y), { ...landmarkStyle(theme), padding }));
  for (const { name, isRoad, width, length, ends: [x0, y0, x1, y1] } of map.streets) {
    const room = length * view.scale, angle = Math.atan((y0 - y1) / (x1 - x0));
    // People walk down the middle of a lane, so its name goes beside it.
    const aside = isRoad || view.scale < 1.5 ? 0 : (width * view.scale) / 2 + 9;
    const spots = Math.ceil(room / REPEAT_PX / 1.5);
    for (let spot = 0.5; spot < spots; spot++) {
      const across = view.across(x0 + ((x1 - x0) * spot) / spots) + aside * Math.sin(angle);
      const down = view.down(y0 + ((y1 - y0) * spot) / spots) - aside * Math.cos(angle);
      write(name, across, down, { colour: theme.label, angle, room, padding: 5 });
    }
  }
  for (const { name, x, y } of view.scale < MINOR_PLACES_FROM_SCALE ? [] : map.places) {
    write(name, view.across(x), view.down(y), { colour: theme.placeLabel, size: 10.5, padding: 18 });
  }
  return landmarks;
}
