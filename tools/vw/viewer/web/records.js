// Lists of records, in which each time and each cause is a link to its moment.

import { element, link } from "./dom.js";
import { clockText, countWhile } from "./numbers.js";

export const countBy = (records, time) => countWhile(records, (record) => record.time <= time + 0.001);

export function recordItem(state, record, { run = state.run, isLater = false, withCause = true } = {}) {
  const cause = withCause && run.story.causeOf(record);
  const why = [record.reason, record.decidedBy].filter(Boolean).join(": ");
  const item = element(
    "li",
    { className: isLater ? "later" : "", title: `#${record.id} ${record.event}`, ariaCurrent: String(record === state.record) },
    link(clockText(record.time), () => state.showRecord(record, run), "moment"),
    element("span", {}, record.says),
    why && element("span", { className: "soft" }, why),
    cause && link(`because ${cause.says}`, () => state.showRecord(cause, run), "cause"),
  );
  item.dataset.record = record.id;
  return item;
}

// Newest first: a few of those still to come, faded, and then the latest of the `past` ones.
export function recordsAround(state, records, past, { ahead, behind }) {
  const from = Math.max(past - behind, 0);
  const items = records.slice(from, past + ahead).map((record, i) => recordItem(state, record, { isLater: from + i >= past }));
  return items.reverse();
}

export const recordList = (items) => element("ol", { className: "records" }, ...items);
