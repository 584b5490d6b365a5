// Puts the page together, and draws it whenever something has changed.

import { remember, restore } from "./address.js";
import { listenToControls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { drawFurniture } from "./furniture.js";
import { drawInspector } from "./inspector.js";
import { Pane } from "./pane.js";
import { drawRunPanel, showDifference } from "./run-panel.js";
import { Run } from "./run.js";
import { listenToSearch } from "./search.js";
import { parseJson } from "./source.js";
import { State } from "./state.js";
import { drawStoryPanel } from "./story-panel.js";
import { drawTimeline } from "./timeline.js";

const PANELS = { run: drawRunPanel, story: drawStoryPanel, inspector: drawInspector };
const ADDRESS_SETTLES_MS = 200;
const LONGEST_STEP_S = 0.25;

export class App {
  #isDue = false;
  #playedAt = null;
  #addressTimer;

  async open(source) {
    const manifest = parseJson(await source.read("manifest"));
    const redraw = () => this.requestDraw();
    const runs = await Promise.all(manifest.runs.map((entry) => Run.open(source, entry, redraw)));
    this.assemble(new State(runs, manifest.comparison, redraw));
    listenToControls(this.state, this.panes[0]);
    addEventListener("hashchange", () => restore(this.state, location.hash));
    await this.#chooseFirstView(location.hash);
    await this.settle();
  }

  // What a recording's page and a live one have in common.
  assemble(state) {
    const { runs } = (this.state = state), redraw = () => this.requestDraw();
    this.panes = runs.map((run) => new Pane(state, run));
    byId("panes").append(...this.panes.map((pane) => pane.element));
    document.title = [...new Set(runs.map((run) => run.title))].join(" and ");
    setText(byId("title"), document.title);
    byId("layers").open = runs.length === 1 && innerWidth > 1000;
    listenToSearch(state);
    addEventListener("resize", redraw);
    byId("layers").ontoggle = redraw; // Open, it takes its width from the map.
  }

  // Resolves once the page shows the state, with every part that it needs.
  async settle() {
    for (;;) {
      this.draw();
      const loading = this.state.runs.flatMap((run) => run.loading);
      if (!loading.length) return this.remember();
      await Promise.all(loading);
    }
  }

  draw() {
    const { state } = this, { run } = state;
    const followed = state.isFollowing && state.pose;
    if (followed) Object.assign(state.camera, { x: followed.x, y: followed.y });
    for (const pane of this.panes) pane.draw();
    if (document.documentElement.dataset.theme !== state.themeName) document.documentElement.dataset.theme = state.themeName;
    for (const name of Object.keys(PANELS)) {
      byId(name).hidden = name !== state.tab;
      byId(`tab-${name}`).ariaSelected = String(name === state.tab);
    }
    state.runs.forEach((each, i) => (byId("sides").children[i].ariaPressed = String(each === run)));
    setText(byId("status"), [window === top && run.file, run.seed && `seed ${run.seed}`, cityTime(run, state.time)].filter(Boolean).join(" · "));
    PANELS[state.tab](state);
    drawFurniture(state);
    this.drawFooter();
  }

  drawFooter() {
    drawTimeline(this.state);
  }

  remember() {
    remember(this.state);
  }

  async #chooseFirstView(hash) {
    const { state } = this, { run } = state;
    if (Number.isFinite(state.comparison?.time)) showDifference(state);
    else state.seek(Math.round(run.opensAt * run.hz) / run.hz);
    restore(state, hash);
    if (new URLSearchParams(hash.slice(1)).has("view")) return;
    run.momentAt(state.time);
    await Promise.all(run.loading);
    const player = [...run.momentAt(state.time).poses.values()].find((pose) => pose.kind === "player");
    if (run.map.sketched) state.showWholeMap(this.panes[0].view);
    else Object.assign(state.camera, { x: player?.x ?? run.map.start[0], y: player?.y ?? run.map.start[1] });
  }

  requestDraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame((now) => {
      const { state } = this;
      this.#isDue = false;
      if (state.isPlaying) state.advance(Math.min((now - (this.#playedAt ?? now)) / 1000, LONGEST_STEP_S));
      this.#playedAt = state.isPlaying ? now : null;
      this.draw();
      clearTimeout(this.#addressTimer);
      this.#addressTimer = setTimeout(() => this.remember(), ADDRESS_SETTLES_MS);
    });
  }
}

const DAY_AND_TIME = new Intl.DateTimeFormat("en-GB", { weekday: "long", hour: "2-digit", minute: "2-digit", timeZone: "UTC" });

function cityTime(run, seconds) {
  const start = Date.parse(`${run.start}Z`);
  return Number.isNaN(start) ? "" : DAY_AND_TIME.format(start + 1000 * seconds);
}
