// What is so now: whether the camera sees, and each answer, with since when or why it is unknown.

import { command } from "./api.js";
import { moment } from "./calendar.js";
import { button, card, confirm, hint, statePill } from "./controls.js";
import { h } from "./dom.js";
import { startDrawing } from "./editing.js";
import { FAULTS } from "./events.js";
import { hasHistory, since } from "./history.js";
import { openItem, zoneChips } from "./items.js";
import { countCard } from "./lessons.js";
import { findItem, itemLabel, words } from "./names.js";
import { askWhatToRead } from "./placing.js";
import { formOf } from "./setup.js";
import { set, state } from "./state.js";
import { FEW_ZONES, isRedundant, zonesOf } from "./topics.js";
import { amount, classTint, describeRule, fullTitle, latest, numberAt } from "./values.js";
import { subjectOf, whyUnknown, zoneAnswer } from "./values.js";

// Each row that says since when costs the daemon a search.
const MOST_DATED_ROWS = 16;

function healthSummary(faults) {
  const raised = faults.filter(({ number }) => number === 1);
  if (raised.length > 0) return [raised.map(({ name }) => FAULTS[name] ?? name).join(". "), "bad"];
  const unknown = faults.find(({ number }) => number === null);
  if (unknown) return [whyUnknown(unknown.path) || "Waiting for a frame", ""];
  return ["The camera sees well", "good"];
}

function healthCard() {
  const faults = [...latest().values()].filter((value) => value.fault);
  if (faults.length === 0) return false;
  const [text, kind] = healthSummary(faults);
  const relearn = () =>
    confirm(
      "Learn the scene again?",
      "What the camera sees now becomes its healthy view. Do this after you have moved it.",
      "Relearn",
      () => command("relearn", {}, "Learning the scene again"),
    );
  const row = ({ name, path }) =>
    h("li", { title: whyUnknown(path) }, words(name), statePill(name, true));
  return h(
    "details",
    { id: "health", class: "card" },
    h("summary", {}, h("span", { class: `pill ${kind}` }, text)),
    h("ul", {}, faults.map(row)),
    state.schema.editable && button("Relearn the scene", relearn, { id: "relearn" }),
  );
}

function answerOf(value) {
  if (value.state) return statePill(value.name);
  if (value.labels) {
    const { text, tint } = zoneAnswer(value.name);
    return h("span", { class: "pill tinted", style: { "--tint": tint } }, text);
  }
  if (value.number === null) return h("span", { class: "pill" }, "unknown");
  return h("b", { class: "number" }, amount(value.number, value));
}

function describeReset(line) {
  const hour = line?.reset_hour ?? formOf("lines", "reset_hour").default;
  return hour < 0 ? "Since the last reset" : `Back to zero at ${String(hour).padStart(2, "0")}:00`;
}

function answerRow(value, index) {
  const { list, name } = subjectOf(value) ?? {};
  const item = findItem(list, name);
  let caption = value.state && item ? describeRule(item) : "";
  if (value.counter) caption = "Since the last reset";
  if (list === "lines" && value.name === "inside") caption = describeReset(item);
  const start = value.labels && index < MOST_DATED_ROWS && since(value);
  return h(
    item ? "button" : "div",
    { class: "item", "data-answer": value.path, onclick: item && (() => openItem(list, item)) },
    h("span", {}, h("b", {}, fullTitle(value)), h("small", {}, whyUnknown(value.path) || caption)),
    h(
      "span",
      { class: "answer" },
      answerOf(value),
      start && h("small", {}, ` since ${moment(start)}`),
    ),
  );
}

// How many zones have each class, which is also the key to their colours.
function classCounts({ name, classes }) {
  const count = (word) => numberAt(`classifiers.${name}.${word}`) ?? 0;
  const pill = (word, tint) =>
    h(
      "span",
      { class: "pill tinted", style: { "--tint": tint } },
      h("b", {}, count(word)),
      ` ${words(word)}`,
    );
  return h(
    "span",
    { class: "row" },
    classes.map((word) => pill(word, classTint(word, classes))),
    count("unknown") > 0 && pill("unknown", "var(--unknown)"),
  );
}

// A classifier with many zones has a card of its own.
function crowdCard(classifier) {
  const zones = zonesOf(classifier);
  if (zones.length <= FEW_ZONES) return false;
  const reasons = new Set(zones.map((name) => whyUnknown(`classes.${name}`)).filter(Boolean));
  return card(
    itemLabel(classifier),
    classCounts(classifier),
    zoneChips(zones),
    reasons.size > 0 && hint(`Unknown: ${[...reasons].join("; ").toLowerCase()}.`),
  );
}

function welcomeCard() {
  const step = (heading, text, verb, begin) =>
    h(
      "div",
      { class: "step" },
      h("h3", {}, heading),
      hint(text),
      button(verb, begin),
    );
  const restore = () => set({ tab: "settings" });
  return card(
    "What should this camera tell you?",
    false,
    step(
      "Is it open? Is it taken? Is it lit?",
      "Draw a zone around the thing. Then teach it by example, or make a rule on its numbers.",
      "Draw a zone",
      () => startDrawing("zone"),
    ),
    step(
      "How many went by?",
      "Draw a line across the way, to count each direction.",
      "Draw a line",
      () => startDrawing("line"),
    ),
    step(
      "What does it show?",
      "Read a meter, a display or a needle as a number.",
      "Read an instrument",
      askWhatToRead,
    ),
    state.schema.editable &&
      button("Or restore a backup", restore, { id: "to-restore", class: "quiet" }),
  );
}

// With a history, totals are shown as the day's counts. Counts of zones are in their own cards.
function isShown(value) {
  if (!value.answer || isRedundant(value)) return false;
  if (value.counter) return !hasHistory();
  return subjectOf(value)?.list !== "classifiers";
}

export function nowPanel() {
  const values = [...latest().values()];
  const rows = values.filter(isShown).map(answerRow);
  return [
    healthCard(),
    !values.some(({ answer }) => answer) && welcomeCard(),
    rows.length > 0 && card("Now", false, h("div", { id: "now", class: "items" }, rows)),
    countCard(null),
    state.setup.classifiers.map(crowdCard),
  ];
}
