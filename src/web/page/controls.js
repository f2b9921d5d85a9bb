// Buttons, fields and questions that several panels use.

import { command, report } from "./api.js";
import { h } from "./dom.js";
import { itemLabel, labelOf, named, singular } from "./names.js";
import { change, isFixed, operationOn, perform, removedBy } from "./setup.js";
import { redraw, select, set, state } from "./state.js";
import { numberAt } from "./values.js";

export const button = (text, onclick, more = {}) =>
  h("button", { type: "button", onclick, ...more }, text);

export const toggle = (text, pressed, onclick, more = {}) =>
  button(text, onclick, { "aria-pressed": pressed, ...more });

export const hint = (...text) => h("p", { class: "hint" }, text);

export function card(heading, action, ...children) {
  const head = heading && h("div", { class: "row" }, h("h2", {}, heading), action);
  return h("section", { class: "card" }, head, children);
}

// An input whose text is kept in an object, by default the selection's form.
export function field(key, initial, more = {}, store = state.form) {
  const oninput = ({ target }) => {
    store[key] = target.value;
    redraw();
  };
  const plain = { spellcheck: "false", autocapitalize: "none", autocomplete: "off" };
  return h("input", { id: key, value: String(store[key] ?? initial), oninput, ...plain, ...more });
}

export const labelled = (text, ...control) => h("label", {}, h("span", {}, text), control);

// Enter submits it.
export function form(submit, more, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { onsubmit, ...more }, children);
}

export function chooser(id, options, value, chosen, more = {}) {
  const onchange = ({ target }) => chosen(target.value);
  const items = options.map(([key, text]) => h("option", { value: key }, text));
  return h("select", { id, value, onchange, ...more }, items);
}

export function statePill(name, fault = false) {
  const [word, kind] = {
    null: ["unknown", ""],
    0: fault ? ["no", "good"] : ["off", "off"],
    1: fault ? ["yes", "bad"] : ["on", "on"],
  }[numberAt(`states.${name}`)];
  return h("span", { class: `pill ${kind}`, "data-state": name }, word);
}

export const closeDialog = () => set({ dialog: null });

export function confirm(question, details, verb, confirmed) {
  const go = () => {
    closeDialog();
    confirmed();
  };
  const dialog = () => [
    h("h2", {}, question),
    hint(details),
    h(
      "div",
      { class: "row end" },
      button("Cancel", closeDialog),
      button(verb, go, { id: "confirm", class: "danger solid" }),
    ),
  ];
  set({ dialog });
}

// Asks the daemon what else some operations would remove, and then asks the user.
export async function confirmOperation(question, verb, ...operations) {
  const go = async () => {
    const { selection } = state;
    const leaves = (await perform(...operations)) && operations.at(-1).op === "delete";
    if (leaves && state.selection === selection) select(null);
  };
  try {
    const removed = (await removedBy(operations)).map(
      ({ list, name }) => `the ${singular(list)} ${labelOf(list, name)}`,
    );
    const also = removed.length ? `This also removes ${removed.join("; ")}. ` : "";
    confirm(question, `${also}It cannot be undone.`, verb, go);
  } catch (error) {
    report(error);
  }
}

export function deleteButton(list, item) {
  const ask = () =>
    confirmOperation(`Delete ${itemLabel(item)}?`, "Delete", operationOn("delete", list, item));
  return !isFixed(list, item) && button("Delete", ask, { id: "delete", class: "danger" });
}

export function resetButton(item) {
  const reset = () => command("reset", { names: [item.name] }, "The totals start again from zero");
  const ask = () =>
    confirm(
      `Reset the totals of ${itemLabel(item)}?`,
      "They start again from zero. The history stays.",
      "Reset",
      reset,
    );
  return state.schema.editable && button("Reset totals", ask, { id: "reset" });
}

export const backButton = (leave = () => select(null)) =>
  button("‹ Back", leave, { id: "back", class: "quiet" });

export const fixedNote = (list, item) =>
  isFixed(list, item) && hint("This is in the configuration file, so change it there.");

// A zone's or a line's name, which is saved when the field is left. Refused text stays in it.
export function nameField(list, item) {
  if (isFixed(list, item)) return h("h2", { class: "title" }, itemLabel(item));
  const { selection, form } = state;
  const onchange = async () => {
    const renamed = named(list, item, form.name ?? itemLabel(item));
    if (renamed === item) return;
    const saved = change(list, item, renamed);
    if (state.setup[list].includes(renamed)) selection.name = renamed.name;
    if (!(await saved)) selection.name = item.name;
    redraw();
  };
  return field("name", itemLabel(item), { class: "title", "aria-label": "Name", onchange });
}
