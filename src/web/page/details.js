// The panels of a selected zone and a selected line.

import { classesCard, reviewCards } from "./classes.js";
import { backButton, button, card, deleteButton, fixedNote, hint } from "./controls.js";
import { nameField, resetButton } from "./controls.js";
import { h } from "./dom.js";
import { copyShape, startDrawing } from "./editing.js";
import { itemKey, openForm } from "./forms.js";
import { countCard } from "./lessons.js";
import { valuesCard } from "./measurements.js";
import { directionName, findItem } from "./names.js";
import { ruleRow } from "./rule.js";
import { change, formOf, isFixed, namesUsedBy, operationOn, perform } from "./setup.js";
import { state } from "./state.js";
import { format, numberAt, whyUnknown } from "./values.js";

function headCard(list, item, ...actions) {
  return card(
    null,
    null,
    h("div", { class: "row" }, backButton(), nameField(list, item), deleteButton(list, item)),
    fixedNote(list, item),
    h(
      "div",
      { class: "row" },
      button("Copy", () => copyShape(list, item), { id: "copy" }),
      !isFixed(list, item) && actions,
      button("More settings", () => openForm(list, item), { id: "more" }),
    ),
  );
}

export function rulesCard(list, { name }) {
  const rules = state.setup.rules.filter((rule) => namesUsedBy("rules", rule, list).includes(name));
  return rules.length > 0 && card("Rules", false, rules.map(ruleRow));
}

function motionCard(zone) {
  if (!state.schema.values.some(({ metric }) => metric === "motion")) return false;
  const help = "For a tree, a screen or a road that is not yours.";
  return card(null, null, itemKey("zones", zone, "ignore_motion", "Ignore what moves here", help));
}

export function zonePanel(zone) {
  const { exclude = [], ...whole } = zone;
  const exclusions = exclude.length;
  const restore = () => change("zones", zone, whole);
  return [
    headCard(
      "zones",
      zone,
      button("Exclude a part", () => startDrawing("exclusion"), {
        id: "exclude",
        disabled: exclusions >= formOf("zones", "exclude").max,
      }),
      exclusions > 0 && button("Include all", restore),
    ),
    classesCard(zone.name),
    countCard(zone.name),
    rulesCard("zones", zone),
    h("div", { class: "stack" }, reviewCards(zone.name)),
    motionCard(zone),
    valuesCard(zone.name),
  ];
}

export function lineTotals(name) {
  const total = (word) =>
    h(
      "span",
      {},
      h("b", { "data-total": `${name}.${word}` }, format(numberAt(`lines.${name}.${word}`), true)),
      ` ${directionName(findItem("lines", name), word)}`,
    );
  return h("span", { class: "totals" }, total("in"), total("out"));
}

function countingCard(line) {
  const row = (key, label, help) => itemKey("lines", line, key, label, help);
  const names = ["in", "out"].map((word) => row(`${word}_name`, `Name for “${word}”`));
  return card(
    "Counting",
    false,
    h("div", { class: "row fields" }, names),
    row(
      "metres",
      "Metres across the picture",
      "From its left edge to its right, on the ground at the line. This gives speeds in km/h.",
    ),
    row("inside", "Show how many are inside", "Those that have come in, and not yet gone out."),
    line.inside &&
      row("reset_hour", "Hour at which that goes back to zero", "From 0 to 23, or -1 for never."),
  );
}

export function linePanel(line) {
  const flip = () => perform(operationOn("reverse", "lines", line));
  return [
    headCard("lines", line, button("Swap in and out", flip, { id: "flip" })),
    card(
      "Since the last reset",
      resetButton(line),
      lineTotals(line.name),
      hint(whyUnknown("states.motion") && `${whyUnknown("states.motion")}, so nothing is counted.`),
      hint("Draw it across the way, with room for a whole mover on each side."),
    ),
    countingCard(line),
    rulesCard("lines", line),
  ];
}
