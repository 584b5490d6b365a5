// What a player is told round the map: stars, reports on their way, weather, notices, and the buttons.

import { byId, element, refill, setText } from "./dom.js";
import { amountText, clockText, spaced } from "./numbers.js";

const MOST_STARS = 5;
const MOST_CALLS = 5;
const DOWN = ["dead", "unconscious"];

export function drawHud(state, link) {
  const { run, time } = state, { status, player } = run, moment = run.momentAt(time);
  setText(byId("clock"), clockText(time));
  setText(byId("frame"), `frame ${Math.floor(moment.frame)}`);
  byId("play").ariaLabel = status.paused ? "Play" : "Pause";
  refill(byId("car"), [status.vehicle], () => [status.vehicle ? "Get out " : "Enter a car ", element("kbd", {}, "E")]);
  for (const id of ["play", "car", "crime", "commit", "shoot", "weather"]) byId(id).disabled = !player || link.phase !== "open";

  const activity = moment.poses.get(player)?.activity;
  setText(byId("player"), player ?? "Watching");
  setText(byId("doing"), DOWN.includes(activity) ? activity : status.vehicle ? `in ${status.vehicle}` : "");
  drawStanding(status.standing);
  drawWeather(status.weather);
  const calls = run.callsAt(time).slice(0, MOST_CALLS)
    .map(({ name, means, lands }) => `${name} reports ${means === "phone" ? "by phone" : spaced(means)}: ${Math.ceil(lands - time)} s`);
  refill(byId("calls"), [calls.join()], () => calls.map((words) => element("li", {}, words)));
  refill(byId("notices"), [run.notices], () => run.notices.map(({ words }) => element("li", { className: "card" }, words)));

  const banner = {
    connecting: "Connecting…", reconnecting: "The connection was lost. Reconnecting…",
    closed: `Disconnected: ${link.why}`, open: status.paused ? "Paused" : "",
  }[link.phase];
  setText(byId("banner"), banner);
  byId("banner").hidden = !banner;
}

function drawStanding(standing) {
  const stars = standing?.stars ?? 0;
  setText(byId("stars"), "★".repeat(stars).padEnd(MOST_STARS, "☆"));
  Object.assign(byId("stars"), { hidden: !standing, className: stars ? "wanted" : "", ariaLabel: `${stars} of ${MOST_STARS} stars` });
  const parts = standing && [
    `bounty ${amountText(standing.bounty)}`, `honor ${amountText(standing.honor)}`,
    standing.clears_in_s && `clear in ${standing.clears_in_s} s`,
  ];
  setText(byId("standing"), parts?.filter(Boolean).join(" · ") ?? "");
}

function drawWeather(weather) {
  if (!weather) return;
  const { rain, fog, daylight, temperature_c: celsius } = weather;
  const shares = Object.entries({ rain, fog, daylight }).filter(([name, share]) => share > 0 || name === "daylight");
  setText(byId("sky"), [`${Math.round(celsius)} °C`, ...shares.map(([name, share]) => `${name} ${Math.round(100 * share)}%`)].join(" · "));
  // Faint enough that everyone can still be seen.
  const washes = [`rgb(8 14 48 / ${0.3 * (1 - daylight)})`, `rgb(60 100 150 / ${0.15 * rain})`, `rgb(200 204 208 / ${0.3 * fog})`];
  const wash = byId("wash"), background = washes.map((colour) => `linear-gradient(${colour}, ${colour})`).join();
  if (wash.dataset.background !== background) wash.style.background = wash.dataset.background = background;
}
