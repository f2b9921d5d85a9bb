// The panels of a selected zone and a selected line.

import { classesCard, reviewCards } from "./classes.js";
import { backButton, button, card, deleteButton, fixedNote, hint } from "./controls.js";
import { nameField, resetButton } from "./controls.js";
import { h } from "./dom.js";
import { copyShape, startDrawing } from "./editing.js";
import { valuesCard } from "./measurements.js";
import { refersTo } from "./references.js";
import { ruleRow } from "./rule.js";
import { change, isFixed, locate } from "./setup.js";
import { state } from "./state.js";
import { format, numberAt } from "./values.js";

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
      deleteButton(list, item),
    ),
  );
}

function rulesCard(list, { name }) {
  const rules = state.setup.rules.filter((rule) => refersTo(rule, list, name));
  return rules.length > 0 && card("Rules", false, rules.map(ruleRow));
}

export function zonePanel(zone) {
  const exclusions = zone.exclude?.length ?? 0;
  const restore = () => change((setup) => delete locate(setup, "zones", zone).exclude);
  return [
    headCard(
      "zones",
      zone,
      button("Exclude a part", () => startDrawing("exclusion"), {
        id: "exclude",
        disabled: exclusions >= state.schema.limits.exclusions,
      }),
      exclusions > 0 && button("Include all", restore),
    ),
    classesCard(zone.name),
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
  const flip = () =>
    change((setup) =>
      Object.assign(locate(setup, "lines", line), { from: line.to, to: line.from }),
    );
  return [
    headCard("lines", line, button("Swap in and out", flip, { id: "flip" })),
    card(
      "Crossings",
      resetButton(line.name),
      lineTotals(line.name),
      hint("Draw it across the way, with room for a whole mover on each side."),
    ),
    rulesCard("lines", line),
  ];
}
