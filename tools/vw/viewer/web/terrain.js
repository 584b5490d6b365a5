// Paints the city itself: ground, water, streets, rails, buildings and bridges.

import { boxOf } from "./view.js";

const WALKWAYS = ["pavement", "footway", "steps", "platform", "quay_edge", "crossing"];
const GREENS = ["grass", "wood", "field", "garden"];
const GAUGE_M = 1.44;

export function paintTerrain(pen, view, map, ground, theme) {
  const seen = (shapes) => shapes.filter((shape) => {
    shape.box ??= boxOf(shape.rings[0]);
    return view.meets(shape.box, shape.width * view.scale + 6);
  });
  const among = (shapes, indices = []) => new Set(indices.map((index) => shapes[index]));
  const breached = among(map.lines, ground?.breached);
  const opened = among(map.buildings, ground?.interiors);
  const demolished = among(map.buildings, ground?.demolished);
  const size = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  const areas = seen(map.areas).sort((a, b) => size(b) - size(a)); // A pond after its park.
  const lines = seen(map.lines).filter((line) => !breached.has(line));
  const buildings = seen(map.buildings);
  const brush = new Brush(pen, view);

  pen.fillStyle = map.sketched ? theme.void : theme.land;
  pen.fillRect(0, 0, view.width, view.height);
  pen.lineJoin = "round";
  paintLevel(brush, areas, lines, 0, theme);
  paintBuildings(brush, buildings.filter((each) => !demolished.has(each)), theme);
  for (const room of opened) brush.fill(room, theme.paving, theme.wall);
  pen.setLineDash([4, 4]);
  for (const plot of demolished) brush.fill(plot, theme.paving, theme.wall);
  brush.stroke(lines.filter((line) => line.level < 0), theme.tunnel, () => 1.2);
  pen.setLineDash([]);
  if (view.scale > 4) paintDoors(pen, view, map.doors, theme);
  const levels = new Set([...areas, ...lines].map((shape) => shape.level).filter((level) => level > 0));
  for (const level of [...levels].sort((a, b) => a - b)) paintLevel(brush, areas, lines, level, theme);
}

function paintLevel(brush, areas, lines, level, theme) {
  const { pen, view: { scale } } = brush;
  const own = lines.filter((line) => line.level === level);
  const of = (...surfaces) => own.filter((line) => surfaces.includes(line.surface));
  const trueWidth = (line) => Math.max(line.width * scale, 0.6);
  pen.lineCap = level ? "butt" : "round";
  if (level) brush.stroke(own, theme.rail, (line) => trueWidth(line) + Math.max(0.7 * scale, 1));
  for (const area of areas.filter((each) => each.level === level)) {
    const edge = area.surface === "water" ? theme.shore : !GREENS.includes(area.surface) && theme.kerb;
    brush.fill(area, theme.surfaces[area.surface] ?? theme.paving, edge);
  }
  brush.stroke(of("water"), theme.surfaces.water, trueWidth);
  brush.stroke(of("rail"), theme.surfaces.rail, trueWidth);
  brush.stroke(of(...WALKWAYS), theme.paving, trueWidth);
  brush.stroke(of("road"), theme.surfaces.road, trueWidth);
  pen.lineCap = "butt";
  if (scale > 1.5) brush.stripe(of("crossing"), theme.paving, 0.55);
  if (scale > 3) brush.stripe(of("steps"), theme.kerb, 0.3);
  if (scale > 0.5) brush.stroke(of("barrier"), theme.surfaces.barrier, trueWidth);
  if (scale < 2.5) brush.stroke(of("rail"), theme.rail, () => Math.min(scale, 1));
  else brush.stroke(of("rail").map(bothRails), theme.rail, () => 0.8);
}

function bothRails({ rings: [points] }) {
  const rail = (aside) => points.map((value, i) => {
    const at = i - (i % 2), from = Math.max(at - 2, 0), to = Math.min(at + 2, points.length - 2);
    const east = points[to] - points[from], north = points[to + 1] - points[from + 1];
    return value + (aside * (i % 2 ? east : -north)) / (Math.hypot(east, north) || 1);
  });
  return { rings: [rail(GAUGE_M / 2), rail(-GAUGE_M / 2)] };
}

function paintBuildings(brush, buildings, theme) {
  const { scale } = brush.view;
  const fall = Math.min(1.1, 5 / scale);
  if (scale > 0.9) for (const building of buildings) brush.fill(building, theme.shadow, null, fall);
  for (const building of buildings) {
    const roof = theme.roofs[Math.abs(Math.round(building.box[0] * 7 + building.box[1] * 3)) % theme.roofs.length];
    brush.fill(building, roof, theme.wall);
  }
}

function paintDoors(pen, view, doors, theme) {
  pen.fillStyle = theme.wall;
  for (const [x, y] of doors) {
    if (!view.shows(view.across(x), view.down(y))) continue;
    pen.beginPath();
    pen.arc(view.across(x), view.down(y), Math.min(0.25 * view.scale + 0.5, 3), 0, 2 * Math.PI);
    pen.fill();
  }
}

class Brush {
  constructor(pen, view) {
    Object.assign(this, { pen, view });
  }

  fill(shape, colour, edge, fall = 0) {
    const { pen, view } = this;
    pen.beginPath();
    for (const ring of shape.rings) view.trace(pen, ring, fall, -fall);
    pen.fillStyle = colour;
    pen.fill("evenodd");
    if (!edge) return;
    pen.strokeStyle = edge;
    pen.lineWidth = Math.min(0.6 * view.scale, 1);
    pen.stroke();
  }

  stroke(lines, colour, widthOf) {
    const { pen, view } = this;
    pen.strokeStyle = colour;
    for (const line of lines) {
      pen.beginPath();
      for (const ring of line.rings) view.trace(pen, ring);
      pen.lineWidth = widthOf(line);
      pen.stroke();
    }
  }

  // Bars across a line: a zebra crossing, or the treads of steps.
  stripe(lines, colour, barM) {
    this.pen.setLineDash([barM * this.view.scale]);
    this.stroke(lines, colour, (line) => line.width * this.view.scale);
    this.pen.setLineDash([]);
  }
}
