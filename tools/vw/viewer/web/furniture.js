// What sits on top of the map: the legend, the overlays' switches, the scale bar and the credit.

import { byId, element, legendKey, refill, setText } from "./dom.js";
import { GROUPS, groupsOf } from "./figures.js";
import { amountText, roundBelow, spaced } from "./numbers.js";
import { clipOf, signsOf } from "./signs.js";

const LONGEST_SCALE_PX = 140;

export function drawFurniture(state) {
  const { run, theme, camera } = state;
  const groups = groupsOf(run.momentAt(state.time), run);
  const counts = [...GROUPS.keys()].reverse().filter((name) => groups.has(name)).map((name) => [name, groups.get(name).length]);
  const signs = signsOf(run.momentAt(state.time), run);
  refill(byId("legend"), [theme, counts.join(), signs.map(([sign, poses]) => sign.name + poses.length).join()], () => [
    ...counts.map(([name, count]) => legendKey(theme.marks[GROUPS.get(name).colour], name, amountText(count), GROUPS.get(name).shape)),
    ...signs.map(([sign, poses]) => signKey(sign, poses.length, theme)),
    state.comparison && legendKey(theme.marks.purple, "differs between runs", "", "ring"),
  ]);

  refill(byId("overlays"), [theme], () => state.layers.map((layer) => overlaySwitch(state, layer)));
  state.layers.forEach(({ name }, index) => {
    const entry = byId("overlays").children[index], isOn = state.overlays.has(name);
    entry.querySelector("input").checked = isOn;
    entry.lastChild.hidden = !isOn;
  });

  const metres = roundBelow(LONGEST_SCALE_PX / camera.scale);
  setText(byId("scale"), metres < 1000 ? `${metres} m` : `${metres / 1000} km`);
  byId("scale").style.width = `${metres * camera.scale}px`;
  setText(byId("credit"), [...new Set(state.runs.map((each) => each.map.credit))].filter(Boolean).join("; "));
}

function signKey(sign, count, theme) {
  const key = legendKey(theme.marks[sign.colour], sign.name, amountText(count), "sign");
  key.firstChild.style.clipPath = clipOf(sign);
  return key;
}

function overlaySwitch(state, { name, about, styles }) {
  const box = element("input", { type: "checkbox", value: name, onchange: () => state.toggleOverlay(name) });
  const keys = styles.map(([style, colour]) => legendKey(state.theme.marks[colour], spaced(style), "", "square"));
  const hint = keys.length ? { title: about } : { title: `${about} (nothing in this run)`, className: "soft" };
  return element("div", {}, element("label", hint, box, spaced(name)), element("div", { className: "styles" }, ...keys));
}
