// The setup's lists, such as its zones and its rules, with a way into each item.

import { button, card, hint } from "./controls.js";
import { lineTotals } from "./details.js";
import { h } from "./dom.js";
import { startDrawing } from "./editing.js";
import { meterOf } from "./faces.js";
import { openForm, plain } from "./forms.js";
import { capitalized, itemLabel, labelOf, words } from "./names.js";
import { askWhatToRead } from "./placing.js";
import { readingRow } from "./reading.js";
import { askWhatToWatch, openRule, ruleRow } from "./rule.js";
import { select, state } from "./state.js";
import { zoneAnswer } from "./values.js";

// With more zones than this, each is a chip and not a row.
const MANY_ZONES = 6;

function itemRow(list, item, answer, { caption, ...more } = {}) {
  const attributes = { "data-item": `${list}.${item.name}`, onclick: () => openItem(list, item) };
  const name = h("span", {}, h("b", {}, itemLabel(item)), h("small", {}, caption));
  return h("button", { class: "item", ...attributes, ...more }, name, answer);
}

export function zoneChips(names) {
  const chip = (name) => {
    const { text, tint } = zoneAnswer(name);
    const label = labelOf("zones", name);
    return button(label, () => select("zones", name), {
      class: "chip",
      title: text,
      "aria-label": `${label} ${text}`,
      "data-zone": name,
      style: { "--tint": tint },
    });
  };
  return h("div", { class: "zones chips" }, names.map(chip));
}

function zoneRows(zones) {
  if (zones.length > MANY_ZONES) return zoneChips(zones.map(({ name }) => name));
  const row = (zone) => {
    const { text, tint } = zoneAnswer(zone.name);
    const answer = text && h("span", { class: "pill tinted", style: { "--tint": tint } }, text);
    return itemRow("zones", zone, answer, { "data-zone": zone.name });
  };
  return h("div", { class: "zones items" }, zones.map(row));
}

function lineRow(line) {
  const more = { caption: "Since the last reset", "data-line": line.name };
  return itemRow("lines", line, lineTotals(line.name), more);
}

const rows = (row) => (items) => h("div", { class: "items" }, items.map(row));

// The lists that have more than a form: how to `add` an item, `open` one, and `show` them all.
const LISTS = {
  zones: {
    add: () => startDrawing("zone"),
    open: ({ name }) => select("zones", name),
    show: zoneRows,
  },
  lines: {
    add: () => startDrawing("line"),
    open: ({ name }) => select("lines", name),
    show: rows(lineRow),
  },
  readings: {
    add: () => askWhatToRead(),
    open: ({ name }) => select("readings", name),
    show: (items) => rows(readingRow)(items.filter(({ name }) => !meterOf(name))),
  },
  rules: {
    add: () => askWhatToWatch(),
    open: (rule) => openRule(rule),
    show: rows((rule) => ruleRow(rule)),
  },
};

function waysOf(list) {
  return {
    add: () => openForm(list),
    open: (item) => openForm(list, item),
    show: rows((item) => itemRow(list, item)),
    ...LISTS[list],
  };
}

export const openItem = (list, item) => waysOf(list).open(item);

function listCard({ key, help, max }) {
  const items = state.setup[key];
  const { add, show } = waysOf(key);
  return card(
    capitalized(words(key)),
    button("Add", add, { "data-add": key, class: "quiet", disabled: items.length >= max }),
    items.length > 0 ? show(items) : hint(plain(help)),
  );
}

export const itemsPanel = () => state.schema.setup.forms.map(listCard);
