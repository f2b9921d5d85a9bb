// What things are called. An item's `name` must be safe in topics and reports, so what the user has
// typed is kept as its `title`, and a name is made from that.

import { formOf, freeName } from "./setup.js";
import { state } from "./state.js";

const LONGEST_NAME = 63; // characters

// The list that has the item which a group of values, or a key of an event, is about.
const LISTS = { states: "rules", totals: "rules", classes: "zones", rates: "readings" };

export const listOf = (group) => LISTS[group] ?? group;
export const singular = (list) => list.replace(/s$/, "");
export const words = (name) => name.replaceAll("_", " ");
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const itemLabel = (item) => item.title || words(item.name);

export function findItem(list, name) {
  const items = state.setup[list];
  return Array.isArray(items) ? items.find((item) => item.name === name) : undefined;
}

export const labelOf = (list, name) => itemLabel(findItem(list, name) ?? { name });

// What the user calls a line's "in" or "out". A line that is gone has only those words.
export const directionName = (line, direction) => words(line?.[`${direction}_name`] || direction);

const isName = (text) => /^[\w-]+$/.test(text) && text.length <= LONGEST_NAME;

// "Mum's café" gives "mums_cafe". Text with no Latin letter gives "".
function slug(text) {
  const plain = text.toLowerCase().replaceAll("ß", "ss").normalize("NFKD");
  const parts = plain.replace(/[\p{Mark}'’]/gu, "").match(/[a-z0-9-]+/g) ?? [];
  const name = parts.join("_").slice(0, LONGEST_NAME);
  return /[a-z]/.test(name) ? name : "";
}

// For what has no title, such as a class. Text that gives no name is left for the daemon to refuse.
export function toName(typed) {
  const text = typed.trim();
  return isName(text) ? text : slug(text) || text;
}

function nameFor(list, oldName, text) {
  if (isName(text) || !text) return text;
  const name = slug(text);
  if (!name) return oldName ?? freeName(list, `${singular(list)}_1`);
  // Two different titles may give one name. Two that are the same are left to be refused.
  const rival = name !== oldName && findItem(list, name);
  if (rival && itemLabel(rival).toLowerCase() !== text.toLowerCase()) return freeName(list, name);
  return name;
}

// A copy of an item, called as the user has typed. A new item has no name yet.
export function named(list, item, typed) {
  const text = typed.trim();
  if (item.name && text === itemLabel(item)) return item;
  const { name: oldName, title: _, ...keys } = item;
  if (!formOf(list, "title")) return { name: toName(text), ...keys };
  const name = nameFor(list, oldName, text);
  if (text === name || text === words(name)) return { name, ...keys };
  return { name, title: text, ...keys };
}
