// Reads the daemon's history. Panels ask for what they show each time that they are drawn, and get
// what has arrived so far; so nothing is fetched that nobody looks at.

import { get, query } from "./api.js";
import { WEEK_DAYS, addDays, clockOf, dateOf, now, today } from "./calendar.js";
import { keyValue } from "./setup.js";
import { redraw, state } from "./state.js";
import { latest } from "./values.js";

const RETRY_SECONDS = 3;
// An event, and then its picture, reach the disk a moment after the answer has changed.
const SETTLING_SECONDS = 2;
const SINCE_DAYS = 90;
const SINCE_EVENTS = 20;

const slots = new Map();

export const hasHistory = () => keyValue("history.enabled");

// The latest reply for a purpose: { data, error, busy }. It is fetched again when its address or
// its version changes. While it is `busy`, its data are those of an earlier address.
function reply(purpose, address, version) {
  if (!slots.has(purpose)) slots.set(purpose, { data: null, error: "" });
  const slot = slots.get(purpose);
  const retries = slot.error && state.update.now > slot.failedAt + RETRY_SECONDS;
  if (!slot.fetching && (slot.address !== address || slot.version !== version || retries)) {
    fill(slot, address, version);
  }
  return { data: slot.data, error: slot.error, busy: slot.address !== address };
}

async function fill(slot, address, version) {
  slot.fetching = true;
  try {
    Object.assign(slot, { data: await (await get(address)).json(), error: "" });
  } catch (error) {
    // What was right a moment ago is better than nothing.
    if (slot.address !== address) slot.data = null;
    slot.error = error.status ? error.message : "The daemon did not answer.";
    slot.failedAt = state.update.now;
  }
  Object.assign(slot, { address, version, fetching: false });
  redraw();
}

let lastChange = {};

// Changes each minute, whenever a count or a label does, and once more when that has settled.
function liveVersion() {
  const steps = [...latest().values()].filter((value) => value.labels || value.raises_events);
  const numbers = String(steps.map(({ number }) => number));
  if (numbers !== lastChange.numbers) lastChange = { numbers, at: state.update.now };
  const settled = state.update.now > lastChange.at + SETTLING_SECONDS;
  return `${state.schema.id} ${clockOf(now())} ${lastChange.at} ${settled}`;
}

// A period has a `from` and a `to`, which are dates, and is shown `by` hour or day.
export const isCurrent = (period) => period.to >= today();

const versionOf = (period) => (isCurrent(period) ? liveVersion() : state.schema.id);

const weekBefore = ({ from, to, by }) => ({
  from: addDays(from, -WEEK_DAYS),
  to: addDays(to, -WEEK_DAYS),
  by,
});

function rows(purpose, span, paths, version) {
  const address = query("history.json", { ...span, path: [...paths, "watched"] });
  const { data, ...progress } = reply(purpose, address, version);
  return { rows: data?.rows ?? [], ...progress };
}

export const periodRows = (period, paths) => rows("period", period, paths, versionOf(period));

export const earlierRows = (period, paths) =>
  rows("earlier", weekBefore(period), paths, state.schema.id).rows;

// The rows of a week before that a period is compared with. If it is not over, they end at this
// time of that week.
export function comparedRows(period, paths) {
  if (!isCurrent(period)) return earlierRows(period, paths);
  const { from } = weekBefore(period);
  const minute = `${addDays(today(), -WEEK_DAYS)}T${clockOf(now())}`;
  const hour = minute.replace(/\d\d$/, "00");
  const part = (by, start, end) => {
    if (start === end) return [];
    return rows(`compared ${by}`, { by, from: start, to: end }, paths, state.schema.id).rows;
  };
  return [...part("hour", `${from}T00:00`, hour), ...part("minute", hour, minute)];
}

// A series over some rows: its sum, or its mean over the time that was watched. Null if it has
// none.
export function summed(someRows, path, measure) {
  const known = someRows.filter((row) => (row[path] ?? null) !== null);
  if (known.length === 0) return null;
  const sum = (term) => known.reduce((total, row) => total + term(row), 0);
  if (measure !== "mean") return sum((row) => row[path]);
  const weight = (row) => row.watched || 1;
  return sum((row) => row[path] * weight(row)) / sum(weight);
}

// The newest events of a period, or of the part of it that `span` gives, for a path or "".
export function periodEvents(period, span, path, limit) {
  const address = query("events.json", { ...span, path, limit });
  const { data, ...progress } = reply("events", address, versionOf(period));
  return { events: data?.events ?? [], ...progress };
}

// How a number is spread over those events, or null until that is known.
export function periodSpread(period, span, path, key) {
  const address = query("spread.json", { ...span, path, of: key });
  const { data, busy } = reply("spread", address, versionOf(period));
  return busy ? null : data;
}

const valueOf = (event) => ("class" in event ? event.class : event.value);

// The event at which the latest value began. A restart says that value again, which is no change.
function onsetOf(events = []) {
  const other = events.findIndex((event) => valueOf(event) !== valueOf(events[0]));
  return other < 0 ? events.at(-1) : events[other - 1];
}

// When a state or a class became what it is now, or null.
export function since(value) {
  if (!hasHistory() || value.number === null) return null;
  // Only the first search need go far back.
  const purpose = `since ${value.path}`;
  const known = onsetOf(slots.get(purpose)?.data?.events);
  const from = known ? dateOf(known.time) : `${SINCE_DAYS}d`;
  const address = query("events.json", { path: value.path, from, limit: SINCE_EVENTS });
  const event = onsetOf(reply(purpose, address, liveVersion()).data?.events);
  const wanted = value.state ? value.number : value.labels[value.number];
  return event && valueOf(event) === wanted ? event.time : null;
}
