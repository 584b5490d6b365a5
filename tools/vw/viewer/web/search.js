// Finding a person, a place or a street by name.

import { byId, element } from "./dom.js";

const MOST_RESULTS = 10;

export function listenToSearch(state) {
  const box = byId("search"), results = byId("results");
  const close = () => (results.hidden = true);
  box.oninput = box.onfocus = () => {
    const wanted = box.value.trim().toLowerCase();
    const buttons = matches(state, wanted).map(({ name, kind, go }) => {
      const onclick = () => {
        go();
        document.activeElement.blur();
        close();
      };
      return element("button", { className: "key", onclick }, name, element("span", { className: "amount" }, kind));
    });
    results.replaceChildren(...(buttons.length ? buttons : [element("p", { className: "soft" }, "Nothing has that name.")]));
    results.hidden = !wanted;
  };
  results.onmousedown = (event) => event.preventDefault(); // Or the list would close before the click.
  byId("finder").addEventListener("focusout", ({ relatedTarget }) => results.contains(relatedTarget) || close());
  byId("finder").onkeydown = (event) => {
    const stops = [box, ...results.querySelectorAll("button")], at = stops.indexOf(event.target);
    if (event.key === "Enter") stops[at || 1]?.click();
    else if (event.key === "Escape") event.target.blur();
    else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}

// Shortest first, so that "ann" comes before "joanna".
function matches(state, wanted) {
  if (!wanted) return [];
  const { arrivals, story, map } = state.run;
  const spot = (name, kind, x, y) => [name, { name, kind, go: () => state.lookAt(x, y, Math.max(state.camera.scale, 4)) }];
  const spots = new Map([
    ...map.streets.toReversed().map(({ name, ends: [x0, y0, x1, y1] }) => spot(name, "street", (x0 + x1) / 2, (y0 + y1) / 2)),
    ...map.places.map(({ name, kind, x, y }) => spot(name, kind, x, y)),
  ]);
  const people = [...new Set([...arrivals.keys(), ...story.byEntity.keys()])].filter(Boolean);
  return [...people.map((name) => ({ name, kind: "", go: () => find(state, name) })), ...spots.values()]
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((a, b) => a.name.length - b.name.length)
    .slice(0, MOST_RESULTS);
}

// Someone who is not here now is shown as they arrived.
function find(state, name) {
  const { arrivals, hz } = state.run;
  state.select(name);
  if (!state.pose && arrivals.has(name)) state.seek(arrivals.get(name) / hz);
  state.change({ isFollowing: true });
}
