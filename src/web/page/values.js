// Reads the latest numbers, and puts them in words and colours.

import { namesUsedBy } from "./setup.js";
import { state } from "./state.js";

const CLASS_HUES = [145, 28, 320, 190, 52, 265, 0, 90];

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const realFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

let cache = {};

// The values in the latest update, by path, each with its `number` and any `column` in the history.
export function latest() {
  const { schema, update } = state;
  if (cache.update !== update) {
    const values = new Map();
    let [answer, column] = [0, 0];
    for (const value of schema.values) {
      if (value.answer) values.set(value.path, { ...value, number: update.answers[answer++] });
      if (value.zone === update.zone && !value.labels) {
        values.set(value.path, { ...value, number: update.values[column++], column });
      }
    }
    cache = { update, values };
  }
  return cache.values;
}

export const numberAt = (path) => latest().get(path)?.number ?? null;

export function format(number, whole = false) {
  if (number === null) return "–";
  return (whole || Math.abs(number) >= 100 ? wholeFormat : realFormat).format(number);
}

export function duration(seconds) {
  if (seconds < 90) return `${format(seconds, seconds >= 10)} s`;
  return seconds < 5400 ? `${format(seconds / 60, true)} min` : `${format(seconds / 3600)} h`;
}

export function title(value) {
  const name = value.subject ? `${value.subject}: ${value.label}` : value.label;
  return value.element === null ? name : `${name} ${value.element}`;
}

export function classTint(index) {
  return `hsl(${CLASS_HUES[index % CLASS_HUES.length]} 85% ${index < CLASS_HUES.length ? 58 : 78}%)`;
}

// A zone's class, or else a rule on it that is on.
export function zoneAnswer(name) {
  const value = latest().get(`classes.${name}`);
  if (value?.number === null) return { text: "unknown", tint: "var(--unknown)" };
  if (value) return { text: value.labels[value.number], tint: classTint(value.number) };
  const rule = rulesOn().find((rule) => namesUsedBy("rules", rule, "zones").includes(name));
  return { text: rule?.name ?? "", tint: rule ? "var(--raised)" : "var(--zone)" };
}

function rulesOn() {
  latest();
  return (cache.rulesOn ??= state.setup.rules.filter(({ name }) => numberAt(`states.${name}`)));
}

export function describeRule(rule) {
  if (rule.zone) return `${rule.zone} is ${rule.is}`;
  if (!rule.value) {
    const keys = ["all", "any", "none"].filter((key) => rule[key]?.length);
    return keys.map((key) => `${key} of ${rule[key].join(", ")}`).join("; ");
  }
  const value = state.schema.values.find(({ path }) => path === rule.value);
  const zone = state.schema.setup.zones[value?.zone]?.name;
  const what = value ? `${zone ? `${zone}: ` : ""}${title(value).toLowerCase()}` : rule.value;
  return `${what} ${"above" in rule ? `above ${rule.above}` : `below ${rule.below}`}`;
}
