// What each button and key does.

import { hashOf } from "./address.js";
import { byId, definitions, element } from "./dom.js";
import { SPEEDS } from "./state.js";
import { jumpToMark } from "./timeline.js";

const ZOOM_STEP = 1.5;
const PAN_PX = 80;

// A live page gives its own `keysOf`, in place of the keys that move through time and space.
export function listenToControls(state, pane, keysOf = playbackKeys) {
  const clicks = {
    play: () => state.playOrPause(),
    "step-back": () => state.step(-1),
    "step-on": () => state.step(1),
    "zoom-in": () => state.zoom(ZOOM_STEP),
    "zoom-out": () => state.zoom(1 / ZOOM_STEP),
    "zoom-all": () => state.showWholeMap(pane.view),
    follow: () => state.toggleFollowing(),
    deselect: () => state.select(null),
    theme: () => state.toggleTheme(),
    "help-button": () => byId("help").showModal(),
    "close-help": () => byId("help").close(),
    "copy-link": () => copyLink(state),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.onclick = () => state.change({ tab: tab.getAttribute("aria-controls") });
  }
  byId("speed").append(...SPEEDS.map((speed) => element("option", { value: speed }, `${speed}×`)));
  byId("speed").onchange = ({ target }) => state.change({ speed: Number(target.value) });
  byId("scrubber").oninput = ({ target }) => state.seek(Math.round(target.value * state.run.hz) / state.run.hz);
  byId("event-filter").onchange = ({ target }) => state.change({ event: target.value });
  byId("copy-link").hidden = window !== top;
  byId("sides").hidden = state.runs.length < 2;
  byId("sides").append(...state.runs.map((run) =>
    element("button", { onclick: () => state.change({ run, record: null }) }, state.nameOf(run))));
  listenToKeys([...keysOf(state, clicks), ...commonKeys(state, clicks)]);
}

// Each is how the help names its keys, what they do, and an action for each key.
function playbackKeys(state, clicks) {
  const skip = (sign) => (event) => state.seek(state.time + sign * (event.shiftKey ? 10 : 1));
  const pan = (across, down) => () => state.pan(across * PAN_PX, down * PAN_PX);
  return [
    ["Space", "Play or pause", { " ": clicks.play }],
    [",  .", "A frame back or on", { ",": clicks["step-back"], ".": clicks["step-on"] }],
    ["←  →", "A second back or on; ten with Shift", { arrowleft: skip(-1), arrowright: skip(1) }],
    ["Home  End", "The start or the end", { home: () => state.seek(state.start), end: () => state.seek(state.end) }],
    ["P  N", "The previous or next mark", { p: () => jumpToMark(state, -1), n: () => jumpToMark(state, 1) }],
    ["[  ]", "Slower or faster", { "[": () => state.changeSpeed(-1), "]": () => state.changeSpeed(1) }],
    ["W A S D", "Pan", { w: pan(0, -1), a: pan(-1, 0), s: pan(0, 1), d: pan(1, 0) }],
  ];
}

function commonKeys(state, clicks) {
  const overlays = state.layers.slice(0, 9).map(({ name }, i) => [i + 1, () => state.toggleOverlay(name)]);
  return [
    ["+  −", "Zoom", { "+": clicks["zoom-in"], "=": clicks["zoom-in"], "-": clicks["zoom-out"] }],
    ["0", "The whole map", { 0: clicks["zoom-all"] }],
    ["1 to 9", "Switch an overlay", Object.fromEntries(overlays)],
    ["/", "Search", { "/": () => byId("search").select() }],
    ["F", "Follow whoever is selected", { f: clicks.follow }],
    ["Esc", "Deselect", { escape: clicks.deselect }],
    ["T", "Light or dark", { t: clicks.theme }],
    ["?", "This help", { "?": clicks["help-button"] }],
  ];
}

function listenToKeys(table) {
  byId("shortcuts").append(...definitions(table));
  const actions = new Map(table.flatMap(([, , keys]) => Object.entries(keys)));
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key.toLowerCase());
    const isTheirs = event.target.matches(event.key === " " ? "#search, [type=checkbox], summary" : "#search");
    if (!action || isTheirs || event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
    event.preventDefault();
    action(event);
  });
}

async function copyLink(state) {
  const button = byId("copy-link");
  try {
    await navigator.clipboard.writeText(location.href.split("#")[0] + hashOf(state));
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 2000);
}
