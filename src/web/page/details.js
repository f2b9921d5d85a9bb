// The panels of a selected zone and a selected line.

import { classesCard, reviewCards } from "./classes.js";
import { backButton, button, card, deleteButton, fixedNote, hint } from "./controls.js";
import { nameField, resetButton } from "./controls.js";
import { h } from "./dom.js";
import { copyShape, startDrawing } from "./editing.js";
import { openForm } from "./forms.js";
import { countCard } from "./lessons.js";
import { valuesCard } from "./measurements.js";
import { ruleRow } from "./rule.js";
import { change, formOf, isFixed, namesUsedBy, operationOn, perform } from "./setup.js";
import { state } from "./state.js";
import { format, numberAt, whyUnknown } from "./values.js";

function headCard(list, item, ...actions) {
  return card(
    null,
    null,
    h("div", { class: "row" }, backButton(), nameField(list, item)),
    fixedNote(list, item),
    h(
      "div",
      { class: "row" },
      button("Copy", () => copyShape(list, item), { id: "copy" }),
      !isFixed(list, item) && actions,
      button("More settings", () => openForm(list, item), { id: "more" }),
      deleteButton(list, item),
    ),
  );
}

export function rulesCard(list, { name }) {
  const rules = state.setup.rules.filter((rule) => namesUsedBy("rules", rule, list).includes(name));
  return rules.length > 0 && card("Rules", false, rules.map(ruleRow));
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
    valuesCard(zone.name),
  ];
}

export function lineTotals(name) {
  const total = (word) =>
    h(
      "span",
      {},
      h("b", { "data-total": `${name}.${word}` }, format(numberAt(`lines.${name}.${word}`), true)),
      ` ${word}`,
    );
  return h("span", { class: "totals" }, total("in"), total("out"));
}

export function linePanel(line) {
  const flip = () => perform(operationOn("reverse", "lines", line));
  return [
    headCard("lines", line, button("Swap in and out", flip, { id: "flip" })),
    card(
      "Crossings since the last reset",
      resetButton(line),
      lineTotals(line.name),
      hint(whyUnknown("states.motion") && `${whyUnknown("states.motion")}, so nothing is counted.`),
      hint("Draw it across the way, with room for a whole mover on each side."),
    ),
    rulesCard("lines", line),
  ];
}
