// A value's last minutes, as a line.

import { h } from "./dom.js";
import { state } from "./state.js";
import { duration, format, latest, title, whyUnknown } from "./values.js";

// In seconds. Frames further apart than the first are not joined, and a young history is stretched
// over no less than the second.
const GAP = 15;
const SHORTEST_SPAN = 20;

const span = () => Math.max(state.update.now - (state.history[0]?.[0] ?? Infinity), SHORTEST_SPAN);

export const spanText = () => `Last ${duration(Math.round(span()))}`;

// Those of the zone with this index, or of the whole frame, once they have been fetched.
export const chartable = (zone) =>
  [...latest().values()].filter((value) => value.column && value.zone === zone);

// Pairs of a time and a number.
export function samples(value) {
  const rows = state.history.map((row) => [row[0], row[value.column]]);
  return [...rows, [state.update.now, value.number]].filter(([, number]) => number !== null);
}

export function extremes(value) {
  const numbers = samples(value).map(([, number]) => number);
  return numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : [0, 0];
}

// `low` is at the bottom, and `high` at the top.
export function curve(value, [low, high], ...more) {
  const runs = [];
  samples(value).forEach(([time, number], i, all) => {
    if (i === 0 || time - all[i - 1][0] > GAP) runs.push([]);
    runs.at(-1).push([1 - (state.update.now - time) / span(), (high - number) / (high - low)]);
  });
  const path = (run) => `M${run[0]}L${run.join(" ")}`;
  return h(
    "svg",
    { class: "curve", viewBox: "0 0 1 1", preserveAspectRatio: "none" },
    more,
    h("path", { class: "area", d: runs.map((run) => `${path(run)}V1H${run[0][0]}Z`).join("") }),
    h("path", { class: "stroke", d: runs.map(path).join("") }),
  );
}

export function tile(value, onclick) {
  const [low, high] = extremes(value);
  // Noise is not drawn as if it were a change.
  const margin = Math.max((high - low) / 6, Math.abs(high) / 50) || 1;
  const ends = [low, high].map((end) => format(end, value.whole));
  return h(
    "button",
    { class: "tile", title: value.path, "data-metric": value.metric, onclick },
    h("span", {}, title(value)),
    h("span", {}, h("b", {}, format(value.number, value.whole)), " ", value.unit),
    curve(value, [low - margin, high + margin]),
    h("small", {}, whyUnknown(value.path) || (ends[0] === ends[1] ? "steady" : ends.join(" to "))),
  );
}
