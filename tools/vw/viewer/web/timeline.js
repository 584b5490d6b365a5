// The strip along the bottom: the clock, how busy the story is, and marks to jump to.

import { byId, element, freshPen, refill, setText } from "./dom.js";
import { clamp, clockText } from "./numbers.js";
import { showDifference } from "./run-panel.js";
import { FONT } from "./theme.js";

const BAR_PX = 4;
const BARS_HEIGHT_PX = 29;
const TICKS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400];

export function drawTimeline(state) {
  const { run, time, start, end } = state;
  setText(byId("clock"), clockText(time));
  setText(byId("frame"), `frame ${Math.floor(run.frameAt(time))}`);
  byId("play").ariaLabel = state.isPlaying ? "Pause" : "Play";
  byId("speed").value = state.speed;
  Object.assign(byId("scrubber"), { min: start, max: end, value: time, ariaValueText: clockText(time) });
  refill(byId("marks"), [run, state.theme, state.event, innerWidth], () => {
    paintActivity(byId("activity"), state);
    return marksOf(state).map(({ time: at, symbol, kind, words, go }) => {
      const title = `${clockText(at)} ${words}`;
      const mark = element("button", { className: `mark ${kind}`, title, ariaLabel: title, onclick: go }, symbol);
      mark.style.left = `${(100 * (at - start)) / (end - start || 1)}%`;
      return mark;
    });
  });
}

function marksOf(state) {
  const { run, comparison } = state;
  const marks = run.story.landmarks().map((record) => (
    { time: record.time, symbol: "▾", kind: "event", words: record.says, go: () => state.showRecord(record) }
  ));
  for (const { time, expectation } of run.expectations.filter((each) => !each.passed)) {
    const go = () => state.change({ time, tab: "run" });
    marks.push({ time, symbol: "✕", kind: "failed", words: `failed: ${expectation}`, go });
  }
  if (Number.isFinite(comparison?.time)) {
    marks.push({ time: comparison.time, symbol: "≠", kind: "difference", words: "first difference", go: () => showDifference(state) });
  }
  return marks.filter(({ time }) => time >= state.start && time <= state.end);
}

export function jumpToMark(state, direction) {
  const ahead = marksOf(state).reverse().filter(({ time }) => (time - state.time) * direction > 0.001);
  ahead.sort((a, b) => (a.time - b.time) * direction)[0]?.go();
}

function paintActivity(canvas, { run, event, start, end, theme }) {
  const pen = freshPen(canvas), width = canvas.clientWidth, span = end - start || 1;
  const counts = new Array(Math.ceil(width / BAR_PX)).fill(0);
  for (const { time } of run.story.of(event)) {
    if (time >= start) counts[Math.min(Math.floor(((time - start) / span) * counts.length), counts.length - 1)]++;
  }
  // The first bar holds everyone's arrival, and would flatten the rest.
  const most = Math.max(1, ...counts.slice(1));
  pen.fillStyle = theme.bars;
  counts.forEach((count, i) => {
    const height = Math.min(Math.sqrt(count / most), 1) * (BARS_HEIGHT_PX - 2);
    pen.fillRect(i * BAR_PX, BARS_HEIGHT_PX - height, BAR_PX - 1, height);
  });
  pen.fillRect(0, BARS_HEIGHT_PX, width, 1);
  Object.assign(pen, { font: `10px ${FONT}`, textAlign: "center", fillStyle: theme.label });
  const pitch = TICKS_S.find((seconds) => (seconds / span) * width > 70) ?? span;
  for (let time = Math.ceil(start / pitch) * pitch; time <= end; time += pitch) {
    pen.fillText(clockText(time, 0), clamp(((time - start) / span) * width, 15, width - 15), BARS_HEIGHT_PX + 13);
  }
}
