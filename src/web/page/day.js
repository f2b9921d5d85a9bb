// A day or a week: what each answer adds up to, a chart of one of them, and the events.

import { address, query } from "./api.js";
import { barChart, hasGap, slotsOf } from "./bars.js";
import { WEEK_DAYS, addDays, clockOf, dateOf, dayName, mondayOf } from "./calendar.js";
import { shortDate, today, weekday } from "./calendar.js";
import { button, card, chooser, closeDialog, hint, toggle } from "./controls.js";
import { h } from "./dom.js";
import { comparedRows, earlierRows, isCurrent, periodRows, summed } from "./history.js";
import { kindChoices } from "./movers.js";
import { set, setDay, state } from "./state.js";
import { timelineCard } from "./timeline.js";
import { topics } from "./topics.js";
import { amount, duration } from "./values.js";

const MOST_TILES = 6;
// With more topics than this, a download has the daemon's own choice of columns.
const MOST_NAMED_TOPICS = 24;
const LEAST_COMPARABLE = 0.9; // the share of the time that the week before must have watched

// Those of a line's kinds are reached from the line's own.
const mainTopics = () => topics().filter(({ parent }) => !parent);

function shownPeriod() {
  const date = state.day.date ?? today();
  if (state.day.span === "day") return { from: date, to: date, by: "hour" };
  return { from: mondayOf(date), to: addDays(mondayOf(date), WEEK_DAYS - 1), by: "day" };
}

function periodName({ from, to }) {
  if (from === to) return dayName(from);
  if (from === mondayOf(today())) return "This week";
  if (addDays(from, WEEK_DAYS) === mondayOf(today())) return "Last week";
  return `${shortDate(from)} – ${shortDate(to)}`;
}

function earlierName(period) {
  if (!isCurrent(period)) return "A week before";
  return period.by === "hour" ? `Last ${weekday(period.from)}` : "Last week";
}

// A date of null stays today when the day ends.
const goTo = (date, span = state.day.span) =>
  setDay({ date: date < today() ? date : null, span, slot: null });

function offerDownloads(period) {
  const { from, to } = period;
  const keys = mainTopics().map(({ key }) => key);
  const path = keys.length <= MOST_NAMED_TOPICS ? [...keys, "watched"] : "";
  const link = (id, text, note, file, more) =>
    h(
      "a",
      {
        id,
        class: "item",
        href: address(query(file, { from, to, ...more })),
        download: "",
        onclick: closeDialog,
      },
      h("span", {}, h("b", {}, text), h("small", {}, note)),
    );
  const dialog = () => [
    h("h2", {}, `${periodName(period)}, for a spreadsheet`),
    link("csv-hour", "By hour", "A row for each hour", "history.csv", { by: "hour", path }),
    link("csv-day", "By day", "A row for each day", "history.csv", { by: "day", path }),
    link("csv-events", "Events", "A row for each event", "events.csv", {}),
    h("div", { class: "row end" }, button("Close", closeDialog)),
  ];
  set({ dialog });
}

function periodBar(period) {
  const { span } = state.day;
  const step = span === "day" ? 1 : WEEK_DAYS;
  const date = state.day.date ?? today();
  const picker = h("input", {
    id: "date",
    type: "date",
    value: date,
    max: today(),
    "aria-label": "Date",
    onclick: ({ target }) => target.showPicker(),
    onchange: ({ target }) => goTo(target.value || today()),
  });
  const spanToggle = ([id, text]) =>
    toggle(text, span === id, () => goTo(date, id), { id: `span-${id}` });
  return h(
    "div",
    { id: "period", class: "row" },
    h(
      "span",
      { class: "stepper" },
      button("‹", () => goTo(addDays(date, -step)), { id: "earlier", "aria-label": "Earlier" }),
      h("span", { class: "picker" }, h("h2", { id: "period-name" }, periodName(period)), picker),
      button("›", () => goTo(addDays(date, step)), {
        id: "later",
        "aria-label": "Later",
        disabled: isCurrent(period),
      }),
    ),
    h("span", { class: "tabs" }, Object.entries({ day: "Day", week: "Week" }).map(spanToggle)),
    button("CSV", () => offerDownloads(period), { id: "csv", title: "Download for a spreadsheet" }),
  );
}

// Each series over some rows, as { text, name, tint }. None if nothing is known.
function figures(topic, rows) {
  const numbers = topic.series.map(({ path }) => summed(rows, path, topic.measure));
  if (numbers.every((number) => number === null)) return [];
  return topic.series
    .map((series, i) => ({ ...series, number: numbers[i], text: amount(numbers[i], topic) }))
    .filter(({ optional, number }) => number !== null && (!optional || number > 0));
}

const inWords = (someFigures) =>
  someFigures.map(({ text, name }) => `${text} ${name}`.trim()).join(", ");

const figureList = (someFigures) =>
  someFigures.map(({ text, name, path }) =>
    h("span", {}, h("b", { "data-figure": path }, text), name && ` ${name}`),
  );

function comparison(topic, period, rows, compared) {
  const before = figures(topic, compared);
  if (before.length === 0) return "";
  const watched = (someRows) => summed(someRows, "watched", "seconds") ?? 0;
  const caveat = watched(compared) < LEAST_COMPARABLE * watched(rows) ? " (with gaps)" : "";
  const when = `${earlierName(period)}${isCurrent(period) ? " by now" : ""}: `;
  return [when, h("span", {}, inWords(before), caveat)];
}

const chooseTopic = (topic) => setDay({ topic, events: null });

function tile(topic, isChosen, period, rows, compared) {
  const shown = figures(topic, rows);
  return toggle(
    [
      h("span", {}, topic.title),
      h(
        "span",
        { class: "figures" },
        shown.length > 0 ? figureList(shown) : h("b", {}, "–"),
        shown.length > 0 && topic.measure === "mean" && h("small", {}, "on average"),
      ),
      h("small", { class: "comparison" }, comparison(topic, period, rows, compared)),
    ],
    isChosen,
    () => chooseTopic(topic.key),
    { class: "topic", "data-topic": topic.key },
  );
}

function slotName({ row, end }, by) {
  if (by === "day") return dayName(dateOf(row.time));
  return `${clockOf(row.time)}–${end ? clockOf(end) : "24:00"}`;
}

function gapNote(topic, slot) {
  if (slot.kind === "gap") return "Not watched";
  if (hasGap(topic, slot)) return "Unknown";
  return slot.kind === "partial" ? `Not watched for ${duration(slot.missed)}` : "";
}

function describeSlot(topic, slot, by) {
  const parts = [inWords(figures(topic, [slot.row])), gapNote(topic, slot).toLowerCase()];
  return `${slotName(slot, by)}: ${parts.filter(Boolean).join("; ") || "nothing yet"}`;
}

// The chosen bar in words, with buttons to its neighbours, since a finger is wider than a bar.
function readout(topic, slots, slot, period) {
  const { by } = period;
  if (!slot) return h("div", { id: "readout" }, hint(`Choose a bar to see that ${by}'s events.`));
  const neighbour = (text, label, offset) => {
    const other = slots[slots.indexOf(slot) + offset];
    const disabled = !other || other.kind === "future";
    return button(text, () => setDay({ slot: other.row.time }), { "aria-label": label, disabled });
  };
  const before = inWords(figures(topic, slot.earlier ? [slot.earlier] : []));
  const notes = [gapNote(topic, slot), before && `A week before: ${before}`].filter(Boolean);
  return h(
    "div",
    { id: "readout", class: "chosen" },
    h(
      "div",
      {},
      h(
        "p",
        { class: "figures" },
        h("b", { id: "slot-name" }, slotName(slot, by)),
        figureList(figures(topic, [slot.row])),
      ),
      h("small", {}, notes.join(". ")),
    ),
    by === "day" &&
      button("By hour", () => goTo(dateOf(slot.row.time), "day"), {
        id: "open-day",
        class: "quiet",
      }),
    h(
      "span",
      { class: "stepper" },
      neighbour("‹", `Earlier ${by}`, -1),
      neighbour("›", `Later ${by}`, 1),
    ),
  );
}

function legend(topic, slots, period) {
  const entry = (kind, text, tint) =>
    h("span", {}, h("i", { class: kind, style: tint && { "--tint": tint } }), text);
  const compares = !topic.stacked && slots.some(({ earlier }) => earlier?.[topic.series[0].path]);
  return h(
    "small",
    { id: "legend" },
    topic.series.map(({ name, tint }) => name && entry("bar", name, tint)),
    compares &&
      entry(
        "before",
        earlierName(period).replace(/^./, (c) => c.toLowerCase()),
      ),
    slots.some((slot) => gapNote(topic, slot)) && entry("gap", "gap"),
  );
}

function chartCard(topic, slots, slot, period) {
  const rows = (slot ? [slot] : slots).map(({ row }) => row);
  const choose = ({ row }) => setDay({ slot: row.time === state.day.slot ? null : row.time });
  const describe = (other) => describeSlot(topic, other, period.by);
  return card(
    `${topic.title}, by ${period.by}`,
    legend(topic, slots, period),
    kindChoices(topic, rows),
    barChart(topic, slots, period.by, { chosen: state.day.slot, choose, describe }),
    readout(topic, slots, slot, period),
  );
}

// What the timeline covers: the chosen bar's time, or else the whole period.
function timelineSpan(period, slot) {
  if (!slot) return { from: period.from, to: period.to };
  return { from: slot.row.time, to: slot.end ?? period.to, name: slotName(slot, period.by) };
}

export function dayPanel() {
  const period = shownPeriod();
  const all = mainTopics();
  const topic = topics().find(({ key }) => key === state.day.topic) ?? all[0];
  const main = all.find(({ key }) => key === topic.parent) ?? topic;
  const tiled = all.slice(0, MOST_TILES);
  if (!tiled.includes(main)) tiled[MOST_TILES - 1] = main;
  const paths = tiled.map(({ key }) => key);

  const { rows, error, busy } = periodRows(period, paths);
  const compared = comparedRows(period, paths);
  // Until the rows of a period have come, those of the last one would be drawn on the wrong axis.
  const fits = period.by === "day" ? rows.length === WEEK_DAYS : rows.length > WEEK_DAYS;
  const slots = slotsOf(fits ? rows : [], earlierRows(period, paths), period.by);
  const slot = slots.find(({ row }) => row.time === state.day.slot);
  const tiles = tiled.map((other) => tile(other, other === main, period, rows, compared));
  const options = all.map(({ key, title }) => [key, title]);
  return [
    periodBar(period),
    error && card(null, null, h("p", { class: "problem" }, `The history cannot be read. ${error}`)),
    h(
      "div",
      { id: "counts", class: "stack", "aria-busy": busy },
      h("div", { id: "topics" }, tiles),
      all.length > MOST_TILES &&
        chooser("topic", options, main.key, chooseTopic, { "aria-label": "What to chart" }),
      chartCard(topic, slots, slot, period),
    ),
    timelineCard(period, timelineSpan(period, slot), topic),
  ];
}
