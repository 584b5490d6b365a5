// The viewer, attached to a server: the same map and panels, with a player in place of a timeline.

import { App } from "./app.js";
import { listenToControls } from "./controls.js";
import { drawHud } from "./live-hud.js";
import { Input } from "./live-input.js";
import { Link } from "./live-link.js";
import { LiveRun } from "./live-run.js";
import { clamp } from "./numbers.js";
import { parseJson } from "./source.js";
import { State } from "./state.js";

const OPENING_SCALE = 11;
const ASKS_EVERY_MS = 400; // Well within a client's ration of questions.
const POSE_HZ = 30;
const RADII_M = [100, 300];
const RADIUS_STEP_M = 50;
const CENTRE_STEP_M = 20;

// Time is the server's, so nothing here seeks.
class LiveState extends State {
  tab = "story";
  isOnPlayer = true;
  pause; // A function that asks the server.

  seek() {}

  advance() {}

  playOrPause() {
    this.pause(!this.run.status.paused);
  }

  select(name, run) {
    super.select(name, run);
    if (this.tab === "run") this.tab = "story";
  }

  showRecord(record, run) {
    super.showRecord(record, run);
    this.isOnPlayer &&= !record.place;
  }

  lookAt(...view) {
    this.isOnPlayer = false;
    super.lookAt(...view);
  }

  followPlayer() {
    if (this.run.player) this.change({ isOnPlayer: true, isFollowing: false });
  }
}

export class LiveApp extends App {
  #viewSent = null;
  #inspected = null; // [name, frame] of the latest question.

  async open(source) {
    const redraw = () => this.requestDraw();
    const run = new LiveRun(parseJson(await source.read("run")), redraw);
    const state = new LiveState([run], null, redraw);
    state.camera = { x: run.map.start[0], y: run.map.start[1], scale: OPENING_SCALE };
    state.pause = (paused) => this.#ask("pause", { paused });
    state.overlays.add("units"); // So that the police can be seen coming.
    this.assemble(state);
    this.input = new Input(state, this.panes[0], (command, given) => run.player && this.#ask("do", { command, arguments: given }));
    listenToControls(state, this.panes[0], (_, clicks) => this.input.keys(clicks));
    await new Promise((shown) => {
      this.link = new Link((message) => {
        this.#hear(message);
        if (run.track?.newest || run.status.paused || this.link.phase === "closed") shown();
      });
      setInterval(() => this.#askForMore(), ASKS_EVERY_MS);
      redraw();
    });
    await this.settle();
  }

  // Resolves once the server has heard all that was sent, and its latest frame is on the screen.
  async settle() {
    await this.#askForMore();
    await this.link.ask("view", {});
    this.draw(Infinity);
  }

  draw(nowMs = performance.now()) {
    const { state } = this, { run } = state;
    state.time = state.end = run.advance(nowMs);
    state.isPlaying = this.link?.phase === "open" && !run.status.paused;
    const centre = run.momentAt().poses.get(run.player) ?? run.track?.newest;
    if (state.isOnPlayer && centre) Object.assign(state.camera, { x: centre.x, y: centre.y });
    super.draw();
    if (run.isBehind) this.requestDraw();
  }

  drawFooter() {
    if (this.link) drawHud(this.state, this.link);
  }

  // A moment of a live run has no address.
  remember() {}

  #hear(message) {
    this.state.run.hear(message);
    if (message.type === "welcome") {
      this.#viewSent = this.#inspected = null;
      this.input.forget();
      this.#askForMore();
    }
    if (message.type === "status") this.input.sync();
    this.requestDraw();
  }

  async #ask(type, fields) {
    const answer = await this.link.ask(type, fields);
    if (answer) this.#hear(answer);
    return answer;
  }

  #askForMore() {
    this.input.sync();
    return this.link.phase === "open" && Promise.all([this.#askForView(), this.#askAboutSelected()]);
  }

  async #askForView() {
    const { layers, overlays, run, camera, isOnPlayer, isFollowing } = this.state, { width, height } = this.panes[0].view;
    const me = run.player && run.track.newest, aside = me ? Math.hypot(camera.x - me.x, camera.y - me.y) : 0;
    const reach = aside + Math.hypot(width, height) / 2 / camera.scale;
    const view = { radius_m: clamp(Math.ceil(reach / RADIUS_STEP_M) * RADIUS_STEP_M, ...RADII_M), pose_hz: POSE_HZ, overlays: layers.map(({ name }) => name).filter((name) => overlays.has(name)) };
    if (!run.player && (!isOnPlayer || isFollowing)) view.centre = [camera.x, camera.y].map((metres) => Math.round(metres / CENTRE_STEP_M) * CENTRE_STEP_M);
    if (this.#viewSent === JSON.stringify(view)) return;
    this.#viewSent = JSON.stringify(view);
    if ((await this.link.ask("view", view))?.code === "rationed") this.#viewSent = null;
  }

  async #askAboutSelected() {
    const { selected: name, run } = this.state, question = JSON.stringify([name, run.track.newest?.frame]);
    if (!run.momentAt().poses.has(name) || question === this.#inspected) return;
    this.#inspected = question;
    // Someone may leave as the question is on its way, which is no news to the player.
    const answer = await this.link.ask("inspect", { name });
    if (answer?.type === "inspection") this.#hear(answer);
    else this.#inspected = null;
  }
}
