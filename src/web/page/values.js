// Reads the latest numbers, and puts them in words and colours.

import { capitalized, findItem, labelOf, listOf, words } from "./names.js";
import { namesUsedBy } from "./setup.js";
import { state } from "./state.js";

// None of these says good or bad: amber is kept for a rule that is on. The daemon's pictures have
// the same, in src/analyzer/classifier/classes.c.
const TINTS = ["#4aa8ff", "#f07ad0", "#22d3ee", "#b690ff", "#d9c7a0", "#7f9cc4"];

export const MINUTE = 60; // seconds
export const HOUR = 3600;
const MOST_DECIMALS = 10;

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const realFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const exactFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });

let cache = {};

// The values in the latest update, by path, each with its `number` and any `column` in the history.
export function latest() {
  const { schema, update } = state;
  if (cache.update !== update) {
    const values = new Map();
    let [answer, column] = [0, 0];
    for (const value of schema.values) {
      if (value.answer || value.fault) {
        values.set(value.path, { ...value, number: update.answers[answer++] });
      }
      if (value.zone === update.zone && !value.labels) {
        values.set(value.path, { ...value, number: update.values[column++], column });
      }
    }
    cache = { update, values };
  }
  return cache.values;
}

export const numberAt = (path) => latest().get(path)?.number ?? null;

// Why a value is unknown, as a sentence with no full stop. "" if it is known, or nobody has said.
export function whyUnknown(path) {
  if (numberAt(path) !== null) return "";
  if (state.update.paused) return "The camera is paused";
  if (!state.update.online) return "The camera is offline";
  return capitalized(state.update.reasons[path] ?? "");
}

export function format(number, whole = false) {
  if (number === null) return "–";
  return (whole || Math.abs(number) >= 100 ? wholeFormat : realFormat).format(number);
}

// With a decimal only below ten.
const roughly = (number) => format(Number(number.toFixed(number < 10 ? 1 : 0)));

export function duration(seconds) {
  if (seconds < 90 && seconds !== MINUTE) return `${roughly(seconds)} s`;
  const minutes = Math.round(seconds / MINUTE);
  if (minutes < 60) return `${minutes} min`;
  const hours = `${format(Math.floor(minutes / 60), true)} h`;
  return minutes % 60 ? `${hours} ${minutes % 60} min` : hours;
}

export const speed = (kmh) => `${roughly(kmh)} km/h`;

// With as many decimals as the instrument gives, so that they do not come and go.
function formatReading(number, name) {
  const { type, decimals = 0, dials = [] } = findItem("readings", name) ?? {};
  const places = { segments: decimals, wheels: decimals + dials.length + 1 }[type];
  return number.toLocaleString("en", {
    minimumFractionDigits: places,
    maximumFractionDigits: places ?? MOST_DECIMALS,
  });
}

// A number with its unit. A meter keeps all its digits, since only the last ones move.
export function amount(number, { unit, whole, meter, metric, name }) {
  if (number === null) return "–";
  if (metric === "readings") return `${formatReading(number, name)} ${unit}`.trim();
  if (unit === "s") return duration(number);
  return `${meter ? exactFormat.format(number) : format(number, whole)} ${unit}`.trim();
}

// What a value is about, as the list and the name of an item, and the rest of its path.
export function subjectOf({ path }) {
  const [group, name, ...rest] = path.split(".");
  const list = listOf(group);
  return Array.isArray(state.setup[list]) ? { list, name, rest } : null;
}

// Its name among the values of one zone, or of the whole frame.
export function title(value) {
  const subject = value.zone < 0 && subjectOf(value);
  if (!subject) return value.element === null ? value.label : `${value.label} ${value.element}`;
  const label = labelOf(subject.list, subject.name);
  if (value.metric === "rates") return `${label}: rate`;
  if (subject.rest.length === 0) return label;
  return `${label}: ${words(value.label).toLowerCase()}`;
}

// Its name among all values.
export function fullTitle(value) {
  if (value.zone < 0) return title(value);
  return `${labelOf("zones", subjectOf(value).name)}: ${title(value).toLowerCase()}`;
}

export const seriesTint = (index) => TINTS[index % TINTS.length];

// By the alphabet, so that a class has the same colour in whatever order the classes were named.
export const classTint = (name, classes) => seriesTint(classes.toSorted().indexOf(name));

// A zone's class, or else a rule on it that is on.
export function zoneAnswer(name) {
  const value = latest().get(`classes.${name}`);
  if (value?.number === null) return { text: "unknown", tint: "var(--unknown)" };
  const rule = rulesOn().find((rule) => namesUsedBy("rules", rule, "zones").includes(name));
  if (value) {
    const label = value.labels[value.number];
    return { text: words(label), tint: rule ? "var(--raised)" : classTint(label, value.labels) };
  }
  if (rule) return { text: labelOf("rules", rule.name), tint: "var(--raised)" };
  if (findItem("zones", name)?.ignore_motion) return { text: "ignored", tint: "var(--unknown)" };
  return { text: "", tint: "var(--zone)" };
}

// The same for a reading. One that the daemon does not read yet has "…".
export function readingAnswer({ name }) {
  const value = latest().get(`readings.${name}`);
  if (!value) return { text: "…", tint: "var(--unknown)" };
  if (value.number === null) return { text: "unknown", tint: "var(--unknown)" };
  return { text: amount(value.number, value), tint: "var(--zone)" };
}

function rulesOn() {
  latest();
  return (cache.rulesOn ??= state.setup.rules.filter(({ name }) => numberAt(`states.${name}`)));
}

function pathTitle(path) {
  const value = state.schema.values.find((other) => other.path === path);
  if (!value) return path;
  if (value.zone < 0) return subjectOf(value) ? title(value) : title(value).toLowerCase();
  return `${title(value).toLowerCase()} in ${labelOf("zones", subjectOf(value).name)}`;
}

function describeStates(rule) {
  const join = (names, word) => names.map((name) => labelOf("rules", name)).join(` ${word} `);
  const are = (names) => (names.length > 1 ? "are" : "is");
  const { all = [], any = [], none = [] } = rule;
  const clauses = [
    all.length > 0 && `${join(all, "and")} ${are(all)} on`,
    any.length > 0 && `${join(any, "or")} is on`,
    none.length > 0 && `${join(none, "and")} ${are(none)} off`,
  ];
  return clauses.filter(Boolean).join(", and ");
}

// "" for a rule that has only a schedule.
export function describeCondition(rule) {
  if (rule.zone) return `${labelOf("zones", rule.zone)} is ${words(rule.is)}`;
  if (!rule.value) return describeStates(rule);
  const side = "above" in rule ? "above" : "below";
  const level = typeof rule[side] === "string" ? pathTitle(rule[side]) : rule[side];
  return `${pathTitle(rule.value)} is ${side} ${level}`;
}

// It starts with "On", so that it cannot be read as what is so now.
export function describeRule(rule) {
  const condition = describeCondition(rule);
  const parts = [
    condition ? `On when ${condition}` : "On",
    rule.on_delay > 1 && `for ${duration(rule.on_delay)}`,
    rule.during?.length > 0 && `during ${rule.during.join("; ")}`,
  ];
  return parts.filter(Boolean).join(" ");
}
