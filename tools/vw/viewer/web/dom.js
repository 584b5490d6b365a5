// Making elements. Text only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function link(text, onclick, className = "") {
  return element("button", { className: `link ${className}`, onclick }, text);
}

export function legendKey(colour, name, amount = "", shape = "") {
  const swatch = element("span", { className: `swatch ${shape}` });
  Object.assign(swatch.style, { background: colour, color: colour });
  const counted = amount && element("span", { className: "amount" }, amount);
  return element("div", { className: "key" }, swatch, name, counted);
}

export function definitions(pairs) {
  return pairs.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
}

const builtFrom = new WeakMap();

// Rebuilds an element's children only if any of `inputs` has changed.
export function refill(parent, inputs, build) {
  const before = builtFrom.get(parent);
  if (before?.length === inputs.length && inputs.every((each, i) => each === before[i])) return;
  builtFrom.set(parent, inputs);
  parent.replaceChildren(...build().filter(Boolean));
}

export function setText(parent, text) {
  if (parent.textContent !== text) parent.textContent = text;
}

// A cleared context that measures in CSS pixels, however dense the screen is.
export function freshPen(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const across = Math.max(1, Math.round(width * devicePixelRatio));
  const down = Math.max(1, Math.round(height * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
