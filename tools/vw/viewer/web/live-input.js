// Turns keys and the pointer into commands. A held key is one command, not one a frame.

import { byId } from "./dom.js";
import { RADIANS } from "./numbers.js";

// By place on the keyboard, whatever its letters: [east, north].
const WAYS = {
  KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0],
  ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1], ArrowRight: [1, 0],
};
const WALK_MPS = 1.6;
const RUN_MPS = 5;
const COASTING_BRAKE = 0.5;
const LOOK_STEP_DEGREES = 30;
const LOOK_EVERY_MS = 100;
const RIGHT_BUTTON = 2;
const WEATHERS = {
  clear: { rain: 0, fog: 0, daylight: 1 },
  rain: { rain: 0.9, fog: 0, daylight: 0.7 },
  fog: { rain: 0, fog: 0.9, daylight: 0.8 },
  night: { rain: 0, fog: 0, daylight: 0 },
};

export class Input {
  #held = new Set();
  #isRunning = false;
  #sent = { move: null, steer: null }; // As JSON; null while let go.
  #heldFacing = null;
  #lookedMs = -Infinity;

  // `order(command, arguments)` sends one, tells the player of any error, and resolves to the answer.
  constructor(state, pane, order) {
    Object.assign(this, { state, pane, order });
    this.#listenToKeys();
    this.#listenToPointer();
    byId("crime").append(...state.run.crimes.map((crime) => new Option(crime.replaceAll("_", " "), crime)));
    byId("crime").value = "assault";
    byId("weather").append(...Object.keys(WEATHERS).map((name) => new Option(name, name)));
    byId("weather").onchange = () => this.#setWeather();
    byId("commit").onclick = () => this.#commit();
    byId("shoot").onclick = () => order("gunshot", { at: state.run.player });
    byId("car").onclick = () => order(state.run.status.vehicle ? "leave_vehicle" : "enter_vehicle", this.#chosenVehicle());
  }

  // For `listenToControls`.
  keys(clicks) {
    const once = (action) => (event) => event.repeat || action();
    const press = (id) => once(() => byId(id).click());
    const turn = (sign) => () => this.#look((this.#heldFacing ?? this.state.run.track.newest.facing) + sign * LOOK_STEP_DEGREES);
    return [
      ["W A S D, arrows", "Walk, or drive", {}],
      ["Shift", "Run", {}],
      ["Double click", "Walk or drive there", {}],
      ["Right button", "Look there", {}],
      ["J  L", "Look left or right", { j: turn(1), l: turn(-1) }],
      ["E", "Enter or leave a car", { e: press("car") }],
      ["C", "Commit the crime on whoever is selected", { c: press("commit") }],
      ["G", "Fire a shot", { g: press("shoot") }],
      ["R", "The next weather", { r: once(() => this.#nextWeather()) }],
      ["Space", "Pause or go on", { " ": once(clicks.play) }],
      ["Home", "Back to your player", { home: () => this.state.followPlayer() }],
    ];
  }

  // Says what the keys ask for, if that has changed; as it does on getting into a car.
  sync() {
    const { driving, vehicle, paused } = this.state.run.status, ways = [...this.#held].map((code) => WAYS[code]);
    if (paused) return; // Few commands may wait for a frame.
    const [east, north] = [0, 1].map((axis) => Math.sign(ways.reduce((sum, way) => sum + way[axis], 0)));
    const isPushed = Boolean(east || north);
    const walk = { heading: (Math.atan2(north, east) / RADIANS + 360) % 360, speed: this.#isRunning ? RUN_MPS : WALK_MPS };
    this.#hold("move", isPushed && !vehicle && walk, { speed: 0 });
    if (!driving) this.#sent.steer = null;
    else this.#hold("steer", isPushed && { throttle: north, brake: 0, steering: -east }, { throttle: 0, brake: COASTING_BRAKE, steering: 0 });
  }

  // The server lets go of the controls of a client that drops.
  forget() {
    this.#sent = { move: null, steer: null };
  }

  async #hold(command, pushed, released) {
    const wanted = pushed ? JSON.stringify(pushed) : null;
    if (wanted === this.#sent[command]) return;
    this.#sent[command] = wanted;
    if (pushed && this.#heldFacing !== null) this.#look(null);
    const answer = await this.order(command, pushed || released);
    // The next `sync` says it again, or a player whose release was lost would walk for ever.
    if (answer?.code === "rationed") this.#sent[command] = undefined;
  }

  #look(facing) {
    this.#heldFacing = facing === null ? null : (Math.round(facing) + 360) % 360;
    this.order("look", facing === null ? {} : { facing: this.#heldFacing });
  }

  #commit() {
    const { selected, pose, run } = this.state;
    const isVictim = selected !== run.player && ["ped", "player", "animal"].includes(pose?.kind);
    if (isVictim) this.order("crime", { crime: byId("crime").value, target: selected });
    else run.notify("Click someone first, to choose the victim.");
    this.state.change();
  }

  #chosenVehicle() {
    const { pose, run } = this.state;
    return pose?.kind === "vehicle" && !run.status.vehicle ? { vehicle: pose.name } : {};
  }

  #nextWeather() {
    const list = byId("weather");
    list.selectedIndex = (list.selectedIndex + 1) % list.length;
    this.#setWeather();
  }

  #setWeather() {
    const chosen = WEATHERS[byId("weather").value];
    this.order(chosen ? "set_weather" : "reset_weather", chosen ?? {});
  }

  #listenToKeys() {
    const changed = (event) => {
      this.#isRunning = event.shiftKey;
      this.sync();
    };
    addEventListener("keydown", (event) => {
      if (event.target.closest("#finder, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
      // A list keeps its arrows; its letters would pick from it as the player walks.
      if (event.code in WAYS && !(event.target.matches("select") && event.code.startsWith("Arrow"))) {
        event.preventDefault();
        if (!event.repeat) this.state.followPlayer();
        this.#held.add(event.code);
      }
      changed(event);
    });
    addEventListener("keyup", (event) => {
      this.#held.delete(event.code);
      changed(event);
    });
    // A key that is let go in another window is never heard of.
    addEventListener("blur", () => {
      this.#held.clear();
      this.sync();
    });
  }

  #listenToPointer() {
    const { canvas } = this.pane, { run } = this.state;
    const pointed = ({ offsetX, offsetY }) => {
      const { left, top, scale } = this.pane.view;
      return [(offsetX + left) / scale, -(offsetY + top) / scale].map((metres) => Number(metres.toFixed(2)));
    };
    const look = (event) => {
      const [x, y] = pointed(event), me = run.track.newest;
      this.#lookedMs = event.timeStamp;
      this.#look(Math.atan2(y - me.y, x - me.x) / RADIANS);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("pointerdown", (event) => event.button === RIGHT_BUTTON && look(event));
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons & RIGHT_BUTTON && event.timeStamp - this.#lookedMs >= LOOK_EVERY_MS) look(event);
    });
    canvas.ondblclick = (event) => {
      this.order(run.status.driving ? "drive_to" : "walk_to", { to: pointed(event) });
      this.state.followPlayer();
    };
  }
}
