// The panel of a selected reading. Each change is saved at once, and the number follows.

import { backButton, button, card, confirmOperation, field, fixedNote } from "./controls.js";
import { hint, labelled, nameField, toggle } from "./controls.js";
import { rulesCard } from "./details.js";
import { h } from "./dom.js";
import { isCounter, meterOf, shapeOf } from "./faces.js";
import { openForm } from "./forms.js";
import { readingLessonCard } from "./lessons.js";
import { findItem, itemLabel } from "./names.js";
import { changeMarks, startSmallDial } from "./placing.js";
import { newRule } from "./rule.js";
import { change, formOf, freeName, isFixed, namesUsedBy, operationOn } from "./setup.js";
import { redraw, select, state } from "./state.js";
import { amount, latest, readingAnswer, whyUnknown } from "./values.js";

// By the daemon's class of a value. `rates` has the usual unit first, and for each unit a little
// more than a house's supply can deliver in an hour.
const METERS = {
  water: { title: "Water", medium: "water", rates: { "m³": 5, L: 5000, gal: 1300, "ft³": 180 } },
  gas: { title: "Gas", medium: "gas", rates: { "m³": 10, "ft³": 350, CCF: 3.5 } },
  energy: { title: "Electricity", rates: { kWh: 70, Wh: 70000, MWh: 0.07 } },
};

// Water that has run for so many seconds with no pause is taken for a leak.
const LEAK_SECONDS = 7200;

// A key whose value is undefined is removed.
function changeKeys(reading, keys) {
  const entries = Object.entries({ ...reading, ...keys });
  const item = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  return change("readings", reading, item);
}

// It is saved when the field is left. Refused text stays in it.
function keyField(reading, key, text, more) {
  const { form } = state;
  const onchange = async ({ target }) => {
    let value = target.type === "number" ? target.valueAsNumber : target.value.trim();
    if (value === "" || Number.isNaN(value)) value = undefined;
    if (await changeKeys(reading, { [key]: value })) delete form[key];
    redraw();
  };
  return labelled(text, field(key, reading[key] ?? "", { ...more, onchange }));
}

function wholeField(reading, key, text) {
  const { min, max } = formOf("readings", key);
  return keyField(reading, key, text, { type: "number", min, max, placeholder: min });
}

const unitField = (reading) => keyField(reading, "unit", "Unit", { placeholder: "none" });

// A meter's total only grows, so its rules are on its rate.
function ruleLinks(reading) {
  const value = `${isCounter(reading) ? "rates" : "readings"}.${reading.name}`;
  const leak = () =>
    newRule({ value, above: 0, on_delay: LEAK_SECONDS }, freeName("rules", "leak"));
  const link = (id, text, begin) => button(text, begin, { id, class: "quiet" });
  return h(
    "div",
    { class: "row links" },
    link("reading-rule", "Make a rule", () => newRule({ value })),
    meterKind(reading) === "water" && link("leak-rule", "Warn of a leak", leak),
  );
}

function verdictCard(reading) {
  const path = `readings.${reading.name}`;
  const isRead = latest().has(path);
  const { text, tint } = readingAnswer(reading);
  const rate = latest().get(`rates.${reading.name}`);
  return card(
    null,
    null,
    h(
      "div",
      { class: "verdict", style: { "--tint": tint } },
      h("b", { id: "reading" }, text),
      h("span", { id: "why" }, isRead && whyUnknown(path)),
      rate && rate.number !== null && h("span", { id: "rate" }, amount(rate.number, rate)),
    ),
    isRead && ruleLinks(reading),
    !isRead && !state.schema.editable && hint("With editing off, a new reading is not read."),
  );
}

function digitsCard(reading) {
  const { item: zone } = shapeOf(reading);
  const turn = () => {
    const [first, ...others] = zone.polygon;
    change("zones", zone, { ...zone, polygon: [...others, first] });
  };
  const canTurn = zone && !isFixed("zones", zone);
  return card(
    "Digits",
    canTurn && button("Turn the box", turn, { id: "turn-box", class: "quiet" }),
    h(
      "div",
      { class: "row" },
      wholeField(reading, "digits", "In all"),
      wholeField(reading, "decimals", "After the point"),
      unitField(reading),
    ),
    hint("Each digit should have a cell of its own, and stand on the thick side of the box."),
  );
}

function scaleCard(reading) {
  const values = reading.marks.map(([, , value]) => value);
  return card(
    "Scale",
    button("Change the marks", () => changeMarks(reading), { id: "change-marks", class: "quiet" }),
    !meterOf(reading.name) && unitField(reading),
    hint(`It has marks at ${values.join(", ")}. Drag them, or the centre, to adjust it.`),
  );
}

const meterKind = (reading) =>
  isCounter(reading) && latest().get(`readings.${reading.name}`)?.device_class;

// A unit that has been typed stays, if it suits such a meter.
function makeMeter(reading, { medium, rates }) {
  const units = Object.keys(rates);
  const typed = reading.unit?.toLowerCase().replace("3", "³");
  const unit = units.find((other) => other.toLowerCase() === typed) ?? units[0];
  changeKeys(reading, { unit, max_rate: rates[unit], medium });
}

function meterCard(reading) {
  const choice = ([kind, meter]) => {
    const isChosen = meterKind(reading) === kind;
    const choose = () => {
      if (isChosen) changeKeys(reading, { max_rate: undefined, medium: undefined });
      else makeMeter(reading, meter);
    };
    return toggle(meter.title, isChosen, choose, { "data-meter": kind });
  };
  const rate = `The most that it can rise in an hour${reading.unit ? `, in ${reading.unit}` : ""}`;
  return card(
    "Is it a meter?",
    false,
    h("div", { id: "meters", class: "row" }, Object.entries(METERS).map(choice)),
    isCounter(reading) && keyField(reading, "max_rate", rate, { type: "number", step: "any" }),
    hint(
      "A meter never falls, and misreadings are left out. It gets a rate, and a sum for each day.",
      !isCounter(reading) && " Choose this once the digits are read correctly.",
    ),
  );
}

export function readingRow(reading) {
  const open = () => select("readings", reading.name);
  return h(
    "button",
    { class: "item", "data-reading": reading.name, onclick: open },
    h("span", {}, h("b", {}, itemLabel(reading))),
    h("span", { class: "answer" }, readingAnswer(reading).text),
  );
}

const smallDialsOf = (reading) =>
  (reading.dials ?? []).map((name) => findItem("readings", name)).filter(Boolean);

function smallDialsCard(reading) {
  const parts = smallDialsOf(reading);
  const disabled = parts.length >= formOf("readings", "dials").max;
  const add = () => startSmallDial(reading);
  return card(
    "Small dials",
    button("Add", add, { id: "add-dial", class: "quiet", disabled }),
    parts.length > 0 && h("div", { class: "items" }, parts.map(readingRow)),
    parts.length === 0 && hint("If it has any, they give further digits, and show a smaller leak."),
  );
}

// A small dial leaves its meter. Any other reading takes its small dials with it, and its box
// unless something else watches that.
function deletions(reading) {
  const meter = meterOf(reading.name);
  const removal = (list, item) => operationOn("delete", list, item);
  if (meter && !isFixed("readings", meter)) {
    const item = { ...meter, dials: meter.dials.filter((name) => name !== reading.name) };
    return [operationOn("change", "readings", meter, { item }), removal("readings", reading)];
  }
  const own = [reading, ...smallDialsOf(reading)].filter((item) => !isFixed("readings", item));
  const zone = findItem("zones", reading.zone);
  const watches = (list) =>
    state.setup[list].some(
      (item) => item !== reading && namesUsedBy(list, item, "zones").includes(zone.name),
    );
  const isOwnBox =
    zone && !isFixed("zones", zone) && !state.schema.setup.forms.some(({ key }) => watches(key));
  const operations = own.map((item) => removal("readings", item));
  return isOwnBox ? [...operations, removal("zones", zone)] : operations;
}

function headCard(reading) {
  const meter = meterOf(reading.name);
  const leave = () => select(meter ? "readings" : null, meter?.name);
  const remove = () =>
    confirmOperation(`Delete ${itemLabel(reading)}?`, "Delete", ...deletions(reading));
  return card(
    null,
    null,
    h("div", { class: "row" }, backButton(leave), nameField("readings", reading)),
    fixedNote("readings", reading),
    h(
      "div",
      { class: "row" },
      button("More settings", () => openForm("readings", reading), { id: "more" }),
      !isFixed("readings", reading) && button("Delete", remove, { id: "delete", class: "danger" }),
    ),
  );
}

function settingsCards(reading) {
  if (reading.type === "dial") return scaleCard(reading);
  return [
    digitsCard(reading),
    reading.type === "wheels" && smallDialsCard(reading),
    meterCard(reading),
  ];
}

export function readingPanel(reading) {
  return [
    headCard(reading),
    verdictCard(reading),
    !isFixed("readings", reading) && settingsCards(reading),
    readingLessonCard(reading),
    rulesCard("readings", reading),
  ];
}
