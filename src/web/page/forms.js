// A form for any item of the setup. It follows from the daemon's option tables alone, so it needs
// no change when a list or a key is added.

import { report } from "./api.js";
import { backButton, card, chooser, deleteButton, field, fixedNote } from "./controls.js";
import { form, hint, labelled } from "./controls.js";
import { h } from "./dom.js";
import { durationField, typedSeconds } from "./durations.js";
import { capitalized, findItem, itemLabel, named, singular, toName, words } from "./names.js";
import { add, change, formOf, isFixed } from "./setup.js";
import { redraw, select, state } from "./state.js";
import { duration } from "./values.js";

const NUMBERS = ["int", "real", "level"];
const STRUCTURES = ["list", "pair", "group", "map"];

export const plain = (help = "") => help.replaceAll("`", "");

// A list of plain values is typed with commas between them, and any other structure as JSON.
const isPlainList = ({ type, item }) => type === "list" && !STRUCTURES.includes(item.type);

function toText(description, value) {
  if (value === undefined) return "";
  const hasComma = (entry) => String(entry).includes(",");
  if (isPlainList(description) && value.length > 0 && !value.some(hasComma)) {
    return value.join(", ");
  }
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
  if (description.type === "name") return toName(text);
  const isNumber = NUMBERS.includes(description.type) && text && Number.isFinite(Number(text));
  return isNumber ? Number(text) : text;
}

// What has been typed for a key: undefined if it is untouched, and null if it has been emptied.
export function typedValue(description, typed) {
  const id = `key-${description.key}`;
  const entry = typed[id];
  if (description.seconds) return typedSeconds(id, typed);
  if (entry === undefined || typeof entry === "boolean") return entry;
  return entry.trim() === "" ? null : fromText(description, entry.trim());
}

// One field gives both the name and the title. A key with `variants` is only for those choices of
// the item's first choice, such as the type of a reading.
function ownFields({ list, seen, typed }) {
  const { fields } = formOf(list).item;
  const selector = fields.find(({ type }) => type === "choice")?.key;
  const variant = typed[`key-${selector}`] ?? seen?.[selector]?.toLowerCase();
  const applies = ({ variants }) => variants?.includes(variant) ?? true;
  return fields.filter((description) => description.key !== "title" && applies(description));
}

// The item as it was, with the keys that the user has touched. An emptied field removes its key.
function typedItem({ list, seen, typed }) {
  const item = { ...seen };
  for (const description of ownFields({ list, seen, typed }).filter(({ key }) => key !== "name")) {
    const value = typedValue(description, typed);
    if (value === null) delete item[description.key];
    else if (value !== undefined) item[description.key] = value;
  }
  return "key-name" in typed ? named(list, item, typed["key-name"]) : item;
}

function explanation({ help, type, min, max, seconds, choices = [] }) {
  if (seconds) return `${plain(help).replace(/^Seconds/, "The time")} At most ${duration(max)}.`;
  if (min === undefined || !NUMBERS.includes(type)) return plain(help);
  return `${plain(help)} From ${[`${min} to ${max}`, ...choices].join(", or ")}.`;
}

const keyLabel = ({ key }) => capitalized(words(key.split(".").at(-1)));

function control(description, value, typed, label = keyLabel(description)) {
  const id = `key-${description.key}`;
  const enter = (entry) => {
    typed[id] = entry;
    redraw();
  };
  if (description.type === "bool") {
    const checked = typed[id] ?? value ?? description.default;
    const onchange = ({ target }) => enter(target.checked);
    const box = h("input", { id, type: "checkbox", checked, onchange });
    return h("label", { class: "row" }, box, label);
  }
  if (description.type === "choice") {
    const unset = ["", description.default ? `${description.default} (default)` : "not set"];
    const options = [unset, ...description.choices.map((choice) => [choice, choice])];
    const chosen = typed[id] ?? value?.toLowerCase() ?? "";
    return labelled(label, chooser(id, options, chosen, enter));
  }
  if (description.seconds) {
    return labelled(label, durationField(id, value ?? description.default, typed));
  }
  const placeholder = description.default ?? description.item?.choices?.join(", ");
  const more = { placeholder, required: description.required };
  return labelled(label, field(id, toText(description, value), more, typed));
}

// The control for one key, with its help. What is typed is kept in `typed`.
export const keyRow = (description, value, typed) =>
  h("div", {}, control(description, value, typed), hint(explanation(description)));

// One key of an item, in the item's own panel. It is saved when it is left, and refused text stays.
export function itemKey(list, item, key, label, help) {
  const description = formOf(list, key);
  const typed = (state.form.typed ??= {});
  const save = async () => {
    // An earlier key may have been saved since this one was drawn.
    const seen = findItem(list, item.name);
    const value = typedValue(description, typed);
    if (value === undefined) return;
    const changed = { ...seen, [key]: value };
    if (value === null || value === description.default) delete changed[key];
    const taken = await change(list, seen, changed);
    if (taken || description.type === "bool") delete typed[`key-${key}`];
    redraw();
  };
  const given = description.type === "name" && item[key] ? words(item[key]) : item[key];
  return h(
    "fieldset",
    { disabled: isFixed(list, item), onchange: save },
    h("div", {}, control(description, given, typed, label), help && hint(help)),
  );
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
export const openForm = (list, seen) => select("form", null, { list, seen, typed: {} });

export function formPanel() {
  const { list, seen, typed } = state.form;
  const locked = Boolean(seen) && isFixed(list, seen);
  const row = (description) => {
    if (description.key !== "name") return keyRow(description, seen?.[description.key], typed);
    const help = seen ? `In topics and reports, it is ${seen.name}.` : "";
    return keyRow({ ...description, help }, seen && itemLabel(seen), typed);
  };
  const actions = [
    seen && deleteButton(list, seen),
    h("button", { id: "save", class: "primary" }, seen ? "Save" : "Add"),
  ];
  const title = seen ? itemLabel(seen) : `New ${singular(list)}`;
  return card(
    null,
    null,
    h("div", { class: "row" }, backButton(), h("h2", { class: "title" }, title)),
    seen && fixedNote(list, seen),
    form(
      submit,
      {},
      h("fieldset", { disabled: locked }, ownFields(state.form).map(row)),
      !locked && h("div", { class: "row end" }, actions),
    ),
  );
}
