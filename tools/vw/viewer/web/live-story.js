// A story that grows as records arrive, in any order, and forgets its oldest.

import { countWhile, spaced } from "./numbers.js";
import { Story } from "./story.js";

const MOST_RECORDS = 6000;

export class LiveStory extends Story {
  isGrowing = true;

  constructor() {
    super({ id: [] });
  }

  // Takes records as the wire has them.
  add(told) {
    for (const { id, time, event, entity, reason, cause, says, decided_by: decidedBy, fields: { x, y } } of told) {
      const place = Number.isFinite(x) && Number.isFinite(y) ? [x, y] : null;
      if (!this.byId.has(id)) this.#file({ id, time, event, entity, reason: spaced(reason ?? ""), cause, says, decidedBy, place });
    }
    if (this.records.length <= MOST_RECORDS) return;
    const kept = this.records.slice(-MOST_RECORDS / 2), events = [...this.byEvent.keys()];
    Object.assign(this, new Story({ id: [] }), { byEvent: new Map(events.map((event) => [event, []])) });
    for (const record of kept) this.#file(record);
  }

  #file(record) {
    const lists = [[this.byEntity, record.entity], [this.byEvent, record.event], [this.byCause, record.cause]]
      .map(([index, key]) => index.get(key) ?? index.set(key, []).get(key));
    for (const list of [this.records, ...lists]) list.splice(countWhile(list, ({ id }) => id < record.id), 0, record);
    this.byId.set(record.id, record);
  }
}
