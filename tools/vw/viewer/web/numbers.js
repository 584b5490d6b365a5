// Small sums, and how numbers read.

export const RADIANS = Math.PI / 180;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const turned = (from, to, share) => from + ((((to - from) % 360) + 540) % 360 - 180) * share;

// How many leading items pass a test that, once failed, stays failed.
export function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

// The greatest of 1, 2, 5, 10, 20... that is no more than `most`.
export function roundBelow(most) {
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * ([5, 2].find((step) => step * decade <= most) ?? 1);
}

export function clockText(seconds, decimals = 2) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
export const amountText = (value) => (Math.abs(value) >= 100 ? WHOLE : SMALL).format(value);
export const spaced = (word) => word.replaceAll("_", " ");
