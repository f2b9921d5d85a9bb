// What the day view can show. It follows from the schema's answers, so a new kind of answer needs
// no code here. A topic is what one chart shows:
//
//   key       the path of its value, or of its values' group
//   title
//   measure   "rise", "mean" or "seconds": what the history has of each of its series
//   unit, whole, meter   as in a value
//   stacked   whether its series are parts of one whole
//   series    each with a `path` in the history, a `name` that may be "", and a `tint`
//   events    the path that selects its events, or "" for all
//   kind, parent   for one kind of mover: its name, and the key of its line's topic

import { meterOf } from "./faces.js";
import { directionName, findItem, labelOf, words } from "./names.js";
import { classifierOf, namesUsedBy } from "./setup.js";
import { state } from "./state.js";
import { classTint, fullTitle, seriesTint, subjectOf } from "./values.js";

// With more zones than this, a classifier is shown by its counts, and not zone by zone.
export const FEW_ZONES = 4;

export const zonesOf = (classifier) => namesUsedBy("classifiers", classifier, "zones");

// Whether another answer says the same, or says it better.
export function isRedundant(value) {
  const { list, name } = subjectOf(value) ?? {};
  if (value.state) {
    const isBuiltIn = !state.setup.rules.some((rule) => rule.name === name);
    return isBuiltIn && state.setup.lines.length > 0; // there is motion at each crossing
  }
  if (value.labels) {
    const classifier = classifierOf(name);
    return Boolean(classifier) && zonesOf(classifier).length > FEW_ZONES;
  }
  if (list === "readings") return Boolean(meterOf(name));
  if (value.metric === "motion") return Boolean(findItem(list, name)?.ignore_motion);
  if (list === "classifiers") return zonesOf({ name }).length < 2;
  return list === "rules" && value.unit === "s"; // its state has the time for which it was on
}

function labelTopic(value) {
  const { path } = value;
  const topic = { key: path, title: fullTitle(value), measure: "seconds", unit: "s", events: path };
  if (value.state) return { ...topic, series: [{ path, name: "on", tint: "var(--raised)" }] };
  const series = value.labels.map((label) => ({
    path: `${path}.${label}`,
    name: words(label),
    tint: classTint(label, value.labels),
  }));
  return { ...topic, series, stacked: true };
}

function eventsOf(value, key) {
  const { list, name } = subjectOf(value) ?? {};
  if (value.raises_events) return key;
  if (list === "zones") return `zones.${name}`;
  if (list === "rules") return `states.${name}`;
  if (list === "classifiers") return "classes";
  if (list !== "lines") return "";
  return value.kind ? key : `lines.${name}`;
}

// "Road" for lines.road.in, and "Road: car" for lines.road.kinds.car.in.
function groupTitle(value) {
  const subject = subjectOf(value);
  if (!subject) return words(value.metric);
  const label = labelOf(subject.list, subject.name);
  return value.kind ? `${label}: ${words(value.kind)}` : label;
}

function seriesName(value) {
  const { list, name } = subjectOf(value) ?? {};
  return list === "lines" ? directionName(findItem(list, name), value.name) : words(value.name);
}

function numberTopic(key, values) {
  const [first] = values;
  const { unit, meter } = first;
  const measure = first.counter || meter ? "rise" : "mean";
  const topic = { key, measure, unit, meter, whole: first.whole && measure === "rise" };
  topic.events = eventsOf(first, key);
  if (!first.in_series) {
    const series = [{ path: first.path, name: "", tint: seriesTint(0) }];
    return { ...topic, title: fullTitle(first), series };
  }
  const names = values.map(({ name }) => name).filter((name) => name !== "unknown");
  const series = values.map((value) => ({
    path: value.path,
    name: seriesName(value),
    tint: names.includes(value.name) ? classTint(value.name, names) : "var(--unknown)",
    optional: !names.includes(value.name),
  }));
  if (first.kind) {
    Object.assign(topic, { kind: first.kind, parent: `lines.${subjectOf(first).name}` });
  }
  return { ...topic, title: groupTitle(first), series, stacked: measure === "mean" };
}

// A meter's bars are its rate already. The mean of the longest present stay says little, and the
// timeline has the stays themselves.
const isWorthAChart = ({ metric, path }) => metric !== "rates" && !path.endsWith(".motion.dwell");

function findTopics() {
  const groups = new Map();
  for (const value of state.schema.values) {
    if (!value.answer || isRedundant(value) || !isWorthAChart(value)) continue;
    const key = value.in_series ? value.path.slice(0, value.path.lastIndexOf(".")) : value.path;
    groups.set(key, [...(groups.get(key) ?? []), value]);
  }
  const all = [...groups].map(([key, values]) =>
    values[0].labels ? labelTopic(values[0]) : numberTopic(key, values),
  );
  // Counts come first, since they are what a day adds up to, and zones' numbers last.
  const isCount = ({ measure, key }) => measure === "rise" && !key.startsWith("totals.");
  const rank = (topic) => (isCount(topic) ? 0 : 1 + topic.key.startsWith("zones."));
  return all.toSorted((a, b) => rank(a) - rank(b));
}

let cache = {};

export function topics() {
  if (cache.setup !== state.setup) cache = { setup: state.setup, topics: findTopics() };
  return cache.topics;
}
