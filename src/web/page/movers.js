// What the day view says of movers besides their counts: their kinds, speeds and stays.

import { toggle } from "./controls.js";
import { h } from "./dom.js";
import { periodSpread, summed } from "./history.js";
import { findItem, words } from "./names.js";
import { setDay } from "./state.js";
import { topics } from "./topics.js";
import { duration, format, speed } from "./values.js";

// A button for a line's whole count, and one for each kind that crossed it in some rows.
export function kindChoices(topic, rows) {
  const whole = topics().find(({ key }) => key === (topic.parent ?? topic.key));
  const count = ({ series }) =>
    series.reduce((sum, { path }) => sum + (summed(rows, path, "rise") ?? 0), 0);
  const kinds = topics().filter(
    (other) => other.parent === whole.key && (other === topic || count(other) > 0),
  );
  if (kinds.length === 0) return false;
  const choice = (other) =>
    toggle(
      [words(other.kind ?? "all"), " ", h("b", {}, format(count(other), true))],
      other === topic,
      () => setDay({ topic: other.key, events: null }),
      { "data-kind-topic": other.key },
    );
  return h("div", { id: "kind-topics", class: "row pills" }, [whole, ...kinds].map(choice));
}

const SPREADS = {
  kmh: ({ median, p85, most }) => [
    ["Usual speed", speed(median)],
    ["85th percentile", speed(p85)],
    ["Fastest", speed(most)],
  ],
  stayed: ({ count, median, most }) => [
    ["Stays", format(count, true)],
    ["Usual stay", duration(median)],
    ["Longest", duration(most)],
  ],
};

// The speeds or the stays among all the events of a timeline, and not only those that it shows.
export function spreadRow(period, span, path) {
  const [group, name] = path.split(".");
  let key = group === "zones" && "stayed";
  if (group === "lines" && findItem(group, name)?.metres) key = "kmh";
  const spread = key && periodSpread(period, span, path, key);
  if (!spread?.count) return false;
  const figure = ([label, text]) => h("span", {}, h("small", {}, label), h("b", {}, text));
  return h("div", { id: "spread" }, SPREADS[key](spread).map(figure));
}
