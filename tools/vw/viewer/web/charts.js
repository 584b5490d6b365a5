// A chart for each plot of the run, with budgets dashed and the values of the moment beneath.

import { byId, element, freshPen, legendKey, refill } from "./dom.js";
import { GROUPS } from "./figures.js";
import { amountText, countWhile, roundBelow, spaced } from "./numbers.js";
import { FONT } from "./theme.js";

const COLOURS = ["blue", "orange", "green", "purple", "sky", "red", "yellow", "grey", "ink"];
const AXIS_PX = 36;

export function drawCharts(state) {
  const { run } = state, parent = byId("charts");
  refill(parent, [run], () => run.plots.map((plot) => figure(state, plot)));
  run.plots.forEach((plot, index) => {
    const [, canvas, keys] = parent.children[index].children;
    const names = Object.keys(plot.series);
    // Series that are named after the map's groups keep the map's colours.
    const areGroups = names.every((name) => GROUPS.has(name));
    const colours = names.map((name, i) => state.theme.marks[areGroups ? GROUPS.get(name).colour : COLOURS[i % COLOURS.length]]);
    const now = run.frameAt(state.time), at = Math.max(countWhile(plot.frames, (frame) => frame <= now) - 1, 0);
    refill(keys, [at, Math.floor(state.time), state.theme, canvas.clientWidth], () => {
      paint(canvas, state, plot, colours);
      return names.map((name, i) => {
        const amounts = [plot.series[name][at], plot.limits[name]?.[at]].filter(Number.isFinite);
        return legendKey(colours[i], spaced(name), amounts.map(amountText).join(" of "));
      });
    });
  });
}

function figure(state, plot) {
  const canvas = element("canvas", { role: "img", ariaLabel: `Chart of ${plot.name}` });
  canvas.onclick = ({ offsetX }) => {
    state.seek(state.start + ((offsetX - AXIS_PX) / (canvas.clientWidth - AXIS_PX)) * (state.end - state.start));
  };
  const heading = element("h3", {}, spaced(plot.name) + (plot.unit ? ` (${plot.unit})` : ""));
  return element("figure", {}, heading, canvas, element("div", { className: "keys" }));
}

function paint(canvas, { start, end, time, run, theme }, plot, colours) {
  const pen = freshPen(canvas), width = canvas.clientWidth, floor = canvas.clientHeight - 6;
  const lines = Object.values(plot.series);
  if (plot.stacked) lines.forEach((line, i) => (lines[i] = line.map((value, j) => value + (lines[i - 1]?.[j] ?? 0))));
  const values = [...lines, ...Object.values(plot.limits)].flat();
  const low = values.reduce((a, b) => Math.min(a, b), 0), high = values.reduce((a, b) => Math.max(a, b), 0) || 1;
  const acrossAt = (seconds) => AXIS_PX + ((seconds - start) / (end - start || 1)) * (width - AXIS_PX - 1);
  const across = (j) => acrossAt(plot.frames[j] / run.hz);
  const down = (value) => floor - ((value - low) / (high - low)) * (floor - 6);
  const trace = (line) => {
    pen.beginPath();
    line.forEach((value, j) => pen.lineTo(across(j), down(value)));
  };

  Object.assign(pen, { font: `10px ${FONT}`, textAlign: "right", textBaseline: "middle", lineJoin: "round" });
  const pitch = roundBelow((high - low) / 1.5);
  for (let tick = Math.ceil(low / pitch); tick * pitch <= high; tick++) {
    Object.assign(pen, { fillStyle: theme.grid }).fillRect(AXIS_PX, Math.round(down(tick * pitch)), width, 1);
    Object.assign(pen, { fillStyle: theme.label }).fillText(amountText(tick * pitch + 0), AXIS_PX - 5, down(tick * pitch));
  }
  for (const [i, name] of [...Object.keys(plot.series).entries()].reverse()) {
    Object.assign(pen, { strokeStyle: colours[i], fillStyle: colours[i], lineWidth: 1.6 });
    trace(lines[i]);
    if (plot.stacked) {
      pen.lineTo(across(plot.frames.length - 1), down(0));
      pen.lineTo(across(0), down(0));
      pen.fill();
    } else {
      pen.stroke();
    }
    pen.setLineDash([3, 3]);
    pen.lineWidth = 1;
    trace(plot.limits[name] ?? []);
    pen.stroke();
    pen.setLineDash([]);
  }
  Object.assign(pen, { fillStyle: theme.marks.ink }).fillRect(Math.round(acrossAt(time)), 0, 1, floor);
}
