// The part of the address after "#", which restores what was being looked at.

import { THEMES } from "./theme.js";

const TABS = ["run", "story", "inspector"];

export function hashOf(state) {
  const { x, y, scale } = state.camera;
  const values = new URLSearchParams({ t: Number(state.time.toFixed(3)) });
  values.set("view", [x.toFixed(2), y.toFixed(2), Number(scale.toPrecision(4))].join());
  if (state.selected) values.set("select", state.selected);
  if (state.isFollowing) values.set("follow", 1);
  if (state.record) values.set("record", state.record.id);
  if (state.run !== state.runs[0]) values.set("run", "B");
  for (const name of state.overlays.size ? state.overlays : [""]) values.append("overlay", name);
  values.set("tab", state.tab);
  values.set("theme", state.themeName);
  return `#${values}`.replaceAll("%2C", ",");
}

// Whatever is missing or makes no sense is left as it is.
export function restore(state, hash) {
  const values = new URLSearchParams(hash.slice(1));
  const time = parseFloat(values.get("t")), view = values.get("view")?.split(",").map(parseFloat);
  if (Number.isFinite(time)) state.seek(time);
  if (values.has("t") || values.has("select")) {
    state.select(values.get("select"), state.runs.at(values.get("run") === "B" ? -1 : 0));
  }
  const hasView = view?.length === 3 && view.every(Number.isFinite);
  if (hasView) state.lookAt(...view);
  if (values.has("overlay")) state.overlays = new Set(values.getAll("overlay").filter(Boolean));
  if (TABS.includes(values.get("tab"))) state.tab = values.get("tab");
  if (Object.hasOwn(THEMES, values.get("theme"))) state.themeName = values.get("theme");
  state.change({
    isFollowing: Boolean(state.selected) && (values.has("follow") || !hasView),
    record: state.run.story.byId.get(Number(values.get("record") ?? NaN)) ?? null,
  });
}

export function remember(state) {
  // A page inside a notebook has no address of its own.
  if (window === top) history.replaceState(null, "", hashOf(state));
}
