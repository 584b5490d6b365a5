// The panel of everyone's latest records.

import { byId, element, refill } from "./dom.js";
import { amountText } from "./numbers.js";
import { countBy, recordsAround } from "./records.js";

export function drawStoryPanel(state) {
  const { story } = state.run, filter = byId("event-filter");
  const count = (event) => (story.isGrowing ? "" : ` (${amountText(story.of(event).length)})`);
  refill(filter, [story, story.byEvent.size], () => ["", ...[...story.byEvent.keys()].sort()].map((event) =>
    element("option", { value: event }, `${event || "All events"}${count(event)}`)));
  filter.value = state.event;
  const records = story.of(state.event), past = countBy(records, state.time);
  // Records can come faster than anyone reads, so while playing the list moves once a second.
  const progress = state.isPlaying ? `${Math.floor(state.time / state.speed)} s` : past;
  refill(byId("records"), [records, progress, state.record], () => recordsAround(state, records, past, { ahead: 2, behind: 60 }));
}
