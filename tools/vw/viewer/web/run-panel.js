// The panel about the run as a whole: how two differ, what is missing, and what was expected.

import { drawCharts } from "./charts.js";
import { byId, element, link, refill } from "./dom.js";
import { clockText } from "./numbers.js";
import { recordItem, recordList } from "./records.js";

const MOST_INPUTS = 8;
const MOST_RECORDS = 3;

export function drawRunPanel(state) {
  const { run } = state;
  refill(byId("difference"), [], () => (state.comparison ? difference(state) : []));
  refill(byId("notes"), [run], () => run.notes.map((note) => element("p", { className: "note" }, note)));
  refill(byId("expectations"), [run], () => expectations(state, run.expectations));
  drawCharts(state);
}

function expectations(state, all) {
  const failed = all.filter((each) => !each.passed), met = all.filter((each) => each.passed);
  return [
    all.length && element("h3", {}, `Expectations: ${met.length} of ${all.length} met`),
    ...[...failed, ...met].map(({ expectation, passed, explanation, time }) => element(
      "details",
      { className: passed ? "expectation" : "expectation failed", open: !passed },
      element("summary", {}, expectation),
      element("p", { className: "soft" }, link(clockText(time), () => state.seek(time)), ` ${explanation}`),
    )),
  ];
}

export function showDifference(state) {
  const { time, entity } = state.comparison;
  state.seek(time);
  state.change({ selected: entity, isFollowing: Boolean(entity), record: null, tab: "run" });
}

function difference(state) {
  const { time, frame, subsystem, value, inputs, note, records } = state.comparison;
  const soft = (text) => text && element("p", { className: "soft" }, text);
  const unmatched = state.runs.flatMap((run, side) => {
    const own = records.filter(([owner]) => owner === side).map(([, id]) => run.story.byId.get(id)).filter(Boolean);
    const items = own.slice(0, MOST_RECORDS).map((record) => recordItem(state, record, { run, withCause: false }));
    return own.length ? [element("h3", {}, `First records only in ${"AB"[side]}`), recordList(items)] : [];
  });
  return [
    element("h3", {}, "First difference"),
    time === null
      ? !note && element("p", {}, "None: the state is the same for as long as both ran.")
      : element("p", {}, link(`${clockText(time)}, frame ${frame}`, () => showDifference(state)), `, in ${subsystem}`),
    soft(value),
    soft(note),
    inputs.length && element("h3", {}, "Inputs, A → B"),
    ...inputs.slice(0, MOST_INPUTS).map(soft),
    inputs.length > MOST_INPUTS && soft(`and ${inputs.length - MOST_INPUTS} more`),
    ...unmatched,
  ];
}
