// A run's records, and the ways through them: by id, by person, by event and by cause.

const MANY_EFFECTS = 8;
const MOST_LANDMARKS = 60;

export class Story {
  constructor(columns) {
    this.records = columns.id.map((id, i) => ({
      id, time: columns.time[i], event: columns.event[i], entity: columns.entity[i],
      reason: columns.reason[i], cause: columns.cause[i], says: columns.says[i],
      decidedBy: columns.decidedBy[i], place: columns.place[i],
    }));
    this.byId = new Map(this.records.map((record) => [record.id, record]));
    this.byEntity = Map.groupBy(this.records, (record) => record.entity);
    this.byEvent = Map.groupBy(this.records, (record) => record.event);
    this.byCause = Map.groupBy(this.records, (record) => record.cause);
  }

  // Every record, if `event` is empty.
  of(event) {
    return event ? (this.byEvent.get(event) ?? []) : this.records;
  }

  causeOf(record) {
    return record.cause < record.id ? this.byId.get(record.cause) : undefined;
  }

  // From the first cause to `record`.
  chainTo(record) {
    const chain = [];
    for (let each = record; each; each = this.causeOf(each)) chain.push(each);
    return chain.reverse();
  }

  // What the timeline marks: commands, and whatever else had the most effects.
  landmarks() {
    const effects = (record) => this.byCause.get(record.id)?.length ?? 0;
    return this.records
      .filter((record) => record.event === "command.received" || effects(record) >= MANY_EFFECTS)
      .sort((a, b) => effects(b) - effects(a))
      .slice(0, MOST_LANDMARKS)
      .reverse();
  }
}
