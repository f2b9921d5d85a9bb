// Every list of the setup, and a form for any of its items. Both follow from the daemon's option
// tables alone, so they need no change when a list or a key is added.

import { report } from "./api.js";
import { backButton, button, card, chooser, deleteButton, field, fixedNote } from "./controls.js";
import { form, hint, labelled } from "./controls.js";
import { h } from "./dom.js";
import { add, change, formOf, isFixed } from "./setup.js";
import { redraw, select, state } from "./state.js";

const NUMBERS = ["int", "real", "level"];
const STRUCTURES = ["list", "pair", "group", "map"];

const capitalized = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
const plain = (help = "") => help.replaceAll("`", "");

// A list of plain values is typed with commas between them, and any other structure as JSON.
const isPlainList = ({ type, item }) => type === "list" && !STRUCTURES.includes(item.type);

function toText(description, value) {
  if (value === undefined) return "";
  if (isPlainList(description) && value.length > 0) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

// What cannot be converted is sent as it was typed, and the daemon then says what it allows.
function fromText(description, text) {
  if (isPlainList(description) && !text.startsWith("[")) {
    return text.split(",").map((part) => fromText(description.item, part.trim()));
  }
  if (STRUCTURES.includes(description.type)) {
    try {
      return JSON.parse(text);
    } catch {
      throw new Error(`Write ${description.key} as JSON, such as [[0, 0.5], [1, 0.5]].`);
    }
  }
  const isNumber = NUMBERS.includes(description.type) && text && Number.isFinite(Number(text));
  return isNumber ? Number(text) : text;
}

// The item as it was, with the keys that the user has touched. An emptied field removes its key.
function typedItem({ list, seen, typed }) {
  const item = { ...seen };
  for (const description of formOf(list).item.fields) {
    const { key } = description;
    const entry = typed[`key-${key}`];
    if (typeof entry === "boolean") item[key] = entry;
    else if (entry?.trim() === "") delete item[key];
    else if (entry) item[key] = fromText(description, entry.trim());
  }
  return item;
}

function allowed({ type, min, max, choices = [] }) {
  if (min === undefined || !NUMBERS.includes(type)) return "";
  return ` From ${[`${min} to ${max}`, ...choices].join(", or ")}.`;
}

function control(description) {
  const { seen, typed } = state.form;
  const id = `key-${description.key}`;
  const value = seen?.[description.key];
  const enter = (entry) => {
    typed[id] = entry;
    redraw();
  };
  if (description.type === "bool") {
    const checked = typed[id] ?? value ?? description.default;
    const onchange = ({ target }) => enter(target.checked);
    const box = h("input", { id, type: "checkbox", checked, onchange });
    return h("label", { class: "row" }, box, description.key);
  }
  if (description.type === "choice") {
    const unset = ["", description.default ? `${description.default} (default)` : "not set"];
    const options = [unset, ...description.choices.map((choice) => [choice, choice])];
    const chosen = typed[id] ?? value?.toLowerCase() ?? "";
    return labelled(description.key, chooser(id, options, chosen, enter));
  }
  const placeholder = description.default ?? description.item?.choices?.join(", ");
  const more = { placeholder, required: description.required };
  return labelled(description.key, field(id, toText(description, value), more, typed));
}

async function submit() {
  const { form } = state;
  try {
    const item = typedItem(form);
    const taken = await (form.seen ? change(form.list, form.seen, item) : add(form.list, item));
    if (taken && state.form === form) select(null);
  } catch (error) {
    report(error);
  }
}

// `seen` is the item, or undefined for a new one.
const openForm = (list, seen) => select("form", null, { list, seen, typed: {} });

export function formPanel() {
  const { list, seen } = state.form;
  const locked = Boolean(seen) && isFixed(list, seen);
  const row = (description) =>
    h("div", {}, control(description), hint(plain(description.help), allowed(description)));
  const actions = [
    seen && deleteButton(list, seen),
    h("button", { id: "save", class: "primary" }, seen ? "Save" : "Add"),
  ];
  const title = seen?.name ?? `${capitalized(list)}: a new one`;
  return card(
    null,
    null,
    h("div", { class: "row" }, backButton(), h("h2", { class: "title" }, title)),
    seen && fixedNote(list, seen),
    form(
      submit,
      {},
      h("fieldset", { disabled: locked }, formOf(list).item.fields.map(row)),
      !locked && h("div", { class: "row end" }, actions),
    ),
  );
}

function listCard({ key, help, max }) {
  const items = state.setup[key];
  const more = { "data-add": key, class: "quiet", disabled: items.length >= max };
  const open = (item) =>
    button(item.name, () => openForm(key, item), { "data-item": `${key}.${item.name}` });
  return card(
    capitalized(key),
    button("Add", () => openForm(key), more),
    hint(plain(help)),
    items.length > 0 && h("div", { class: "chips" }, items.map(open)),
  );
}

export const settingsPanel = () => state.schema.setup.forms.map(listCard);
