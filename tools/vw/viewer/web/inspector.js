// The panel about whoever is selected: their pose, each system's rows, and their story.

import { byId, definitions, element, refill, setText } from "./dom.js";
import { amountText, spaced } from "./numbers.js";
import { countBy, recordItem, recordList, recordsAround } from "./records.js";

const MOST_LINKS = 30;
const MOST_TASK_LINKS = 3;
const MOST_EFFECTS = 12;

export function drawInspector(state) {
  const { run, selected, record, time, pose } = state;
  setText(byId("selected"), selected ?? (record ? `Record ${record.id}` : "Nobody is selected"));
  byId("follow").hidden = byId("deselect").hidden = !selected;
  byId("follow").ariaPressed = String(state.isFollowing);

  const sections = pose ? [["pose", poseRows(pose)], ...run.sectionsAt(selected, time)] : [];
  refill(byId("facts"), [selected, record, JSON.stringify(sections)], () => {
    if (pose) return sections.filter(([, rows]) => rows.length).flatMap(section);
    const hint = selected ? "Not on the map at this moment." : !record && "Click anyone on the map, or search by name.";
    return [hint && element("p", { className: "soft" }, hint)];
  });

  const life = (selected && run.story.byEntity.get(selected)) || [], past = countBy(life, time);
  const task = record ? null : life.findLast((each, i) => i < past && each.event === "task.started");
  refill(byId("chain"), [record, task], () => {
    if (!record) return task && run.story.causeOf(task) ? whyTask(state, task) : [];
    byId("inspector").scrollTop = 0;
    return causesAndEffects(state, record);
  });
  refill(byId("life"), [run, selected, past, record], () => {
    const items = recordsAround(state, life, past, { ahead: 3, behind: 200 });
    return items.length ? [element("h3", {}, "Story, newest first"), recordList(items)] : [];
  });
}

function poseRows({ kind, tier, representation, activity, overlay, speed, x, y, level }) {
  const rows = [["is", kind === "prop" ? `${representation} prop` : `${kind}, ${tier} tier`]];
  if (kind === "vehicle") rows.push(["speed", `${speed.toFixed(1)} m/s`]);
  else if (kind !== "prop") rows.push(["doing", `${activity === "none" ? "nothing" : spaced(activity)}, ${speed.toFixed(1)} m/s`]);
  if (overlay !== "none") rows.push(["hands", overlay]);
  return [...rows, ["at", `${x.toFixed(1)}, ${y.toFixed(1)}${level ? `, level ${level}` : ""}`]];
}

function section([name, rows]) {
  return [element("h3", {}, spaced(name)), element("dl", {}, ...definitions(rows))];
}

const listOf = (state, records) => recordList(records.map((each) => recordItem(state, each, { withCause: false })));

function whyTask(state, task) {
  return [element("h3", {}, "What led to their latest task"), listOf(state, state.run.story.chainTo(task).slice(-MOST_TASK_LINKS))];
}

function causesAndEffects(state, record) {
  const { story } = state.run, effects = story.byCause.get(record.id) ?? [];
  const more = effects.length - MOST_EFFECTS;
  return [
    element("h3", {}, "Why, from the first cause"),
    listOf(state, story.chainTo(record).slice(-MOST_LINKS)),
    effects.length && element(
      "details",
      { className: "effects", open: effects.length <= 3 },
      element("summary", {}, `It led to ${amountText(effects.length)} ${effects.length === 1 ? "record" : "records"}`),
      listOf(state, effects.slice(0, MOST_EFFECTS)),
      more > 0 && element("p", { className: "soft" }, `and ${amountText(more)} more`),
    ),
  ];
}
