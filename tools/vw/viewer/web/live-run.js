// A run that is under way. It answers what the panels ask of a `Run`, from what the server has sent.

import { LiveStory } from "./live-story.js";
import { Track } from "./live-track.js";
import { spaced } from "./numbers.js";
import { toShape } from "./run.js";

const BARK_STAYS_S = 3.5;
const NOTICE_STAYS_MS = 5000;
const MOST_NOTICES = 3;
const ENDS_A_CALL = ["crime.reported", "report.cancelled"];
// Told to the player as they happen, if they are about the player.
const NOTICED = ["crime.committed", "crime.unwitnessed", "wanted.changed", "police.dispatched", "person.arrested", "vehicle.crashed"];
const GROUND = { "building.demolished": ["demolished", "building"], "barrier.demolished": ["breached", "line"], "interior.opened": ["interiors", "building"] };

export class LiveRun {
  story = new LiveStory();
  status = {};
  player = null;
  track = null;
  notices = [];
  hz = 30;
  firstFrame = 0;
  lastFrame = 0;
  arrivals = new Map(); // Its keys are whom a search can find.
  loading = [];
  #moment = { frame: 0, poses: new Map(), facings: new Map() };
  #momentOf; // The newest sample when that was worked out.
  #shapes = new Map();
  #ground = { demolished: [], breached: [], interiors: [] };
  #inspection = null;
  #barks = new Map();
  #calls = new Map();
  #onChange;

  // `entry` is what live_page.py put in the page.
  constructor(entry, onChange) {
    Object.assign(this, entry);
    this.#onChange = onChange;
  }

  hear(message) {
    switch (message.type) {
      case "welcome": return this.#begin(message);
      case "roster": return this.track.enrol(message);
      case "binary": return this.track.add(message.data, performance.now());
      case "status": return void (this.status = message);
      case "events": return this.#tell(message.records);
      case "overlay": return this.#redrawLayer(message);
      case "inspection": return this.story.add((this.#inspection = message).story);
      case "error": return this.notify(message.message);
    }
  }

  notify(words) {
    const notice = { words };
    this.notices = [...this.notices.filter((each) => each.words !== words), notice].slice(-MOST_NOTICES);
    this.#onChange();
    setTimeout(() => {
      this.notices = this.notices.filter((each) => each !== notice);
      this.#onChange();
    }, NOTICE_STAYS_MS);
  }

  // Moves on to what is due on the screen now, and returns its time.
  advance(nowMs) {
    const newest = this.track?.newest, frame = newest && this.track.frameAt(nowMs);
    if (newest && (frame !== this.#moment.frame || newest !== this.#momentOf)) {
      [this.#moment, this.#momentOf] = [this.track.momentAt(frame), newest];
      this.arrivals = newest.poses;
    }
    return this.#moment.frame / this.hz;
  }

  get isBehind() {
    return this.#moment.frame < this.track?.newest?.frame;
  }

  momentAt() {
    return this.#moment;
  }

  groundAt() {
    return this.#ground;
  }

  shapesOf(layer) {
    return this.#shapes.get(layer.name) ?? [];
  }

  sectionsAt(name) {
    return new Map(this.#inspection?.name === name ? this.#inspection.rows : []);
  }

  // Reports that have begun and not yet landed, the soonest first.
  callsAt(time) {
    return [...this.#calls.values()].filter(({ lands }) => lands > time).sort((a, b) => a.lands - b.lands);
  }

  barksAt(time) {
    return [...this.#barks.values()].filter(({ until }) => until > time);
  }

  #begin(welcome) {
    Object.assign(this, { player: welcome.player, hz: welcome.frame_rate, track: new Track(welcome) });
    this.status = { ...this.status, paused: welcome.paused };
  }

  #redrawLayer({ name, shapes, note }) {
    // The screen is a little behind the server, and would be bare until a new shape's first frame.
    const now = Math.floor(this.#moment.frame);
    const begun = shapes.map(toShape).map((shape) => ({ ...shape, first: Math.min(shape.first, now) }));
    this.#shapes.set(name, begun.sort((a, b) => a.first - b.first));
    if (note) this.notify(note);
  }

  #tell(records) {
    this.story.add(records);
    for (const { event, entity: name, time, reason, says, fields } of records) {
      const call = `${name} ${fields.number}`;
      if (event === "bark.spoken" && fields.text) this.#barks.set(name, { name, words: `“${fields.text}”`, until: time + BARK_STAYS_S });
      if (event === "report.started") this.#calls.set(call, { name, means: fields.means, lands: time + fields.seconds });
      if (ENDS_A_CALL.includes(event)) this.#calls.delete(call);
      if (event in GROUND) {
        const [change, field] = GROUND[event];
        this.#ground = { ...this.#ground, [change]: [...this.#ground[change], fields[field]] };
      }
      if (!this.player || name !== this.player) continue;
      if (event === "command.refused") this.notify(`Cannot ${spaced(fields.command)}: ${fields.detail || spaced(reason)}`);
      if (NOTICED.includes(event)) this.notify(says);
    }
    const now = this.#moment.frame / this.hz;
    for (const [name, { until }] of this.#barks) if (until < now) this.#barks.delete(name);
    for (const [call, { lands }] of this.#calls) if (lands < now) this.#calls.delete(call);
  }
}
