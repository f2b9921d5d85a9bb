// A topic's bar chart, by hour or by day. Each bar is a button.

import { clockOf, dateOf, weekday } from "./calendar.js";
import { h } from "./dom.js";
import { state } from "./state.js";
import { HOUR, MINUTE, amount } from "./values.js";

const DAY = 24 * HOUR;
const HOURS_PER_LABEL = 3;
// With less than this share of its time watched, a bar is marked as having a gap. Watched time is
// recorded up to a minute late, which is allowed for too.
const LEAST_WATCHED = 0.95;
const WATCHED_LAG = 90; // seconds
// Half of each is a round time too.
const ROUND_DURATIONS = [
  10,
  MINUTE,
  4 * MINUTE,
  10 * MINUTE,
  30 * MINUTE,
  HOUR,
  4 * HOUR,
  12 * HOUR,
];

// One for each row: { row, earlier, end, missed, kind }. `earlier` is the row of a week before,
// `end` the next row's time, and `missed` the seconds that have passed with no frames.
export function slotsOf(rows, earlierRows, by) {
  const place = ({ time }) => (by === "hour" ? clockOf(time) : weekday(dateOf(time)));
  const earlierAt = new Map(earlierRows.map((row) => [place(row), row]));
  return rows.map((row, index) => {
    const end = rows[index + 1]?.time;
    const start = Date.parse(row.time) / 1000;
    const length = end ? Date.parse(end) / 1000 - start : { hour: HOUR, day: DAY }[by];
    const passed = Math.min(state.update.time - start, length);
    const lag = passed < length ? WATCHED_LAG : 0;
    const missed = Math.max(passed - (row.watched ?? 0) - lag, 0);
    let kind = "whole";
    if (passed < 0) kind = "future";
    else if (missed > 0 && !row.watched) kind = "gap";
    else if (missed > (1 - LEAST_WATCHED) * passed) kind = "partial";
    return { row, earlier: earlierAt.get(place(row)), end, missed, kind };
  });
}

// The least round number that is not below this one. For a count, half of it is whole too.
function roundUp(number, { unit, whole }) {
  if (number <= 0) return 0;
  if (unit === "s") {
    return ROUND_DURATIONS.find((round) => round >= number - 1) ?? Math.ceil(number / DAY) * DAY;
  }
  const power = 10 ** Math.floor(Math.log10(number));
  const fits = (round) => round >= number && (!whole || round % 2 === 0);
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => step * power).find(fits);
}

// Where each series' bar starts and ends. One that is unknown has none.
function spans(topic, row) {
  let base = 0;
  return topic.series.map(({ path }) => {
    const number = row?.[path] ?? null;
    if (number === null) return null;
    if (!topic.stacked) return [Math.min(number, 0), Math.max(number, 0)];
    base += number;
    return [base - number, base];
  });
}

function rangeOf(topic, slots) {
  const rows = slots.flatMap(({ row, earlier }) => (topic.stacked ? [row] : [row, earlier]));
  const ends = rows.flatMap((row) => spans(topic, row).flat());
  const low = 0 - roundUp(-Math.min(0, ...ends), topic);
  const high = roundUp(Math.max(0, ...ends), topic);
  return [low, high > low ? high : roundUp(1, topic)];
}

function slotBars(topic, { row, earlier }, share) {
  const columns = topic.stacked ? 1 : topic.series.length;
  const bars = spans(topic, row);
  return topic.series.map(({ path, tint }, index) => {
    const place = {
      "--tint": tint,
      left: `${(100 * (index % columns)) / columns}%`,
      width: `${100 / columns}%`,
    };
    const [bottom, top] = bars[index] ?? [0, 0];
    const before = topic.stacked ? null : (earlier?.[path] ?? null);
    const extent = { bottom: `${share(bottom)}%`, height: `${share(top) - share(bottom)}%` };
    return [
      top > bottom && h("i", { class: "bar", style: { ...place, ...extent } }),
      Boolean(before) &&
        h("i", { class: "before", style: { ...place, bottom: `${share(before)}%` } }),
    ];
  });
}

function axisLabel({ row }, by) {
  if (by === "day") return weekday(dateOf(row.time), "short");
  const clock = clockOf(row.time);
  return Number(clock.slice(0, 2)) % HOURS_PER_LABEL === 0 ? clock : "";
}

const isUnknown = (topic, { row }) => spans(topic, row).every((span) => span === null);

// A time in which the answer was unknown is a gap too.
export const hasGap = (topic, slot) =>
  slot.kind === "gap" || (slot.kind !== "future" && slot.row.watched > 0 && isUnknown(topic, slot));

// `chosen` is a row's time or null, `choose` takes a slot, and `describe` puts one in words.
export function barChart(topic, slots, by, { chosen, choose, describe }) {
  const [low, high] = rangeOf(topic, slots);
  const share = (number) => (100 * (number - low)) / (high - low);
  const slotButton = (slot) =>
    h(
      "button",
      {
        class: `slot ${hasGap(topic, slot) ? "gap" : slot.kind}`,
        "data-time": slot.row.time.slice(0, 16),
        "aria-pressed": slot.row.time === chosen,
        "aria-label": describe(slot),
        title: describe(slot),
        disabled: slot.kind === "future",
        onclick: () => choose(slot),
      },
      h("span", {}, slotBars(topic, slot, share)),
      h("small", {}, axisLabel(slot, by)),
    );
  const level = (number) => h("small", {}, amount(number, topic));
  return h(
    "div",
    { id: "bars", class: `by-${by}` },
    h("div", { class: "levels" }, [high, (high + low) / 2, low].map(level)),
    h("div", { class: "slots" }, slots.map(slotButton)),
  );
}
