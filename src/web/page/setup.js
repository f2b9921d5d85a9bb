// Changes the setup by sending operations to the daemon, which checks them and applies them to
// whatever it has by then, so two browsers do not undo each other. With editing off, the daemon
// only says what would result, and this tab keeps that as its draft.

import { ask, post, report } from "./api.js";
import { refreshNumbers } from "./feed.js";
import { notify, set, state } from "./state.js";

const CONFLICT = 409;
const ATTEMPTS = 4;

let pending = []; // the operations that the daemon has yet to answer
let draft = null;
let queue = Promise.resolve();

export const hasDraft = () => draft !== null;

// The daemon's description of a list, or of a key of its items.
export function formOf(list, key) {
  const form = state.schema.setup.forms.find((other) => other.key === list);
  return key ? form.item.fields.find((field) => field.key === key) : form;
}

// Whether the configuration file has it, so that the page cannot change it.
export function isFixed(list, item) {
  const index = state.setup[list].findIndex((other) => other.name === item.name);
  return state.schema.editable && index >= 0 && index < state.setup.fixed[list];
}

// Of a single key, such as "motion.absorb".
export const isFixedKey = (key) => key in state.setup.fixed_keys;

export function keyValue(key) {
  const form = state.schema.setup.key_forms.find((other) => other.key === key);
  return state.setup.fixed_keys[key] ?? state.setup.keys[key] ?? form?.default;
}

// The names in another list that an item refers to. One that is still on its way refers to none.
export const namesUsedBy = (list, item, other) => state.setup.uses[list][item.name]?.[other] ?? [];

export const classifierOf = (zone) =>
  state.setup.classifiers.find(
    (item) => item.zones.includes(zone) || namesUsedBy("classifiers", item, "zones").includes(zone),
  );

// How an operation's own item will look, so that a shape does not jump back while it is saved.
// What follows for other items is shown once the daemon has said it.
function anticipate(items, { op, seen, item }) {
  const isFree = (name) => !items.some((other) => other.name === name);
  if (op === "add" || op === "copy") return isFree(item.name) ? [...items, item] : items;
  const index = items.findIndex((other) => JSON.stringify(other) === JSON.stringify(seen));
  if (index < 0) return items;
  if (op === "change" && (item.name === seen.name || isFree(item.name))) {
    return items.with(index, item);
  }
  if (op === "reverse") return items.with(index, { ...seen, from: seen.to, to: seen.from });
  if (op === "delete") return items.toSpliced(index, 1);
  return items;
}

function show() {
  if (state.schema.editable) draft = null;
  const setup = { ...(draft ?? state.schema.setup) };
  for (const operation of pending) {
    if (operation.op === "set") setup.keys = { ...setup.keys, [operation.key]: operation.value };
    else setup[operation.list] = anticipate(setup[operation.list], operation);
  }
  set({ setup });
}

// Resolves to the `setup` that operations would leave, and what else would be `removed`.
async function preview(operations) {
  const request = { operations };
  if (!state.schema.editable) {
    const { forms } = state.schema.setup;
    const setup = draft ?? state.schema.setup;
    request.lists = Object.fromEntries(forms.map(({ key }) => [key, setup[key]]));
  }
  const reply = await post("preview", request);
  if (reply.problem) throw new Error(reply.problem);
  return reply;
}

// Runs a step after those before it.
function inTurn(step) {
  const result = queue.then(step);
  queue = result.catch(() => {});
  return result;
}

export const removedBy = async (operations) => (await inTurn(() => preview(operations))).removed;

async function saveWithRetries(operations) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask("edit", { operations });
    } catch (error) {
      if (error.status !== CONFLICT || attempt === ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, 200 * attempt));
    } finally {
      await refreshNumbers();
    }
  }
}

async function save(operations) {
  notify("Saving…", "busy");
  const slow = setTimeout(notify, 2000, "Compiling for this device. It happens once…", "busy");
  try {
    await saveWithRetries(operations);
    notify("Saved", "good");
  } finally {
    clearTimeout(slow);
  }
}

// Takes operations as src/daemon/operations.h describes them. Resolves to whether they were taken,
// which is all or none.
export function perform(...operations) {
  pending.push(...operations);
  show();
  return inTurn(async () => {
    try {
      if (state.schema.editable) await save(operations);
      else draft = (await preview(operations)).setup;
      return true;
    } catch (error) {
      report(error);
      return false;
    } finally {
      pending = pending.filter((other) => !operations.includes(other));
      show();
    }
  });
}

// An operation on an item, which must still be as the user has seen it.
export const operationOn = (op, list, seen, more = {}) => ({
  op,
  list,
  name: seen.name,
  seen,
  ...more,
});

export const add = (list, item) => perform({ op: "add", list, item });

export const change = (list, seen, item) => perform(operationOn("change", list, seen, { item }));

// Null returns the key to its default.
export const setKey = (key, value) => perform({ op: "set", key, value });

// A name to suggest: the stem itself if that is free, or else the stem with the next number.
export function freeName(list, stem) {
  const names = state.setup[list].map((item) => item.name);
  const [, word, digits] = stem.slice(0, formOf(list, "name").length - 4).match(/^(.*?)(\d*)$/);
  let name = word + digits;
  for (let number = Number(digits || 1) + 1; names.includes(name); number++) {
    name = `${word}${digits ? "" : "_"}${number}`;
  }
  return name;
}

addEventListener("schema", show);
