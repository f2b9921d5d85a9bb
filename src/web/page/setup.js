// Changes the setup. A change is a function, which is shown at once and then applied to whatever
// the daemon has by then, so two browsers do not undo each other. With editing off, it is only shown.

import { ask, report } from "./api.js";
import { refreshNumbers } from "./feed.js";
import { toText } from "./libconfig.js";
import { notify, set, state } from "./state.js";

const LISTS = ["zones", "lines", "classifiers", "rules"];
const CONFLICT = 409;
const ATTEMPTS = 4;

let pending = [];
let queue = Promise.resolve();

const pick = (items) => Object.fromEntries(LISTS.map((list) => [list, items(list)]));

export const exported = () => toText(pick((list) => state.setup[list]));

export const hasUnsavedChanges = () => pending.length > 0;

// Whether the configuration file has it, so that the page cannot change it.
export function isFixed(list, item, setup = state.setup) {
  const index = setup[list].findIndex((other) => other.name === item.name);
  return state.schema.editable && index >= 0 && index < setup.fixed[list];
}

function applied(setup, apply) {
  const changed = structuredClone(setup);
  apply(changed);
  return changed;
}

function show() {
  let setup = state.schema.setup;
  for (const apply of pending) {
    try {
      setup = applied(setup, apply);
    } catch {
      // It has just been saved, or else its save will say what is wrong.
    }
  }
  set({ setup });
}

async function save(apply) {
  for (let attempt = 1; ; attempt++) {
    const setup = applied(state.schema.setup, apply);
    const text = toText(pick((list) => setup[list].slice(setup.fixed[list])));
    try {
      return await ask("save", { revision: setup.revision, text });
    } catch (error) {
      if (error.status !== CONFLICT || attempt === ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, 200 * attempt));
    } finally {
      await refreshNumbers();
    }
  }
}

async function saveAndTell(apply) {
  notify("Saving…", "busy");
  const slow = setTimeout(notify, 2000, "Compiling for this device. It happens once…", "busy");
  try {
    await save(apply);
    notify("Saved", "good");
    return true;
  } catch (error) {
    report(error);
    return false;
  } finally {
    clearTimeout(slow);
    pending = pending.filter((other) => other !== apply);
    show();
  }
}

// Resolves to whether the change was taken.
export function change(apply) {
  try {
    applied(state.setup, apply);
  } catch (error) {
    report(error);
    return Promise.resolve(false);
  }
  pending.push(apply);
  show();
  if (!state.schema.editable) return Promise.resolve(true);
  return (queue = queue.then(() => saveAndTell(apply)));
}

// Within a change: finds an item, which must still be as the user saw it.
export function locate(setup, list, seen) {
  const item = setup[list].find((other) => other.name === seen.name);
  if (JSON.stringify(item) !== JSON.stringify(seen) || isFixed(list, item, setup)) {
    throw new Error(`"${seen.name}" was changed elsewhere meanwhile, so this was not saved.`);
  }
  return item;
}

export function checkName(name, taken = []) {
  if (!/^[\w-]+$/.test(name) || name.length > state.schema.limits.name) {
    const most = state.schema.limits.name;
    throw new Error(`A name has 1 to ${most} plain letters, digits, _ and -, and no spaces.`);
  }
  if (taken.includes(name)) throw new Error(`The name "${name}" is taken; choose another.`);
}

export const namesIn = (setup, list) => setup[list].map((item) => item.name);

export function insert(setup, list, item) {
  checkName(item.name, namesIn(setup, list));
  setup[list].push(structuredClone(item));
}

// The stem itself if that is free and has no number, or else the stem with the next number.
export function freeName(list, stem) {
  const names = namesIn(state.setup, list);
  const [, word, digits] = stem.slice(0, state.schema.limits.name - 4).match(/^(.*?)(\d*)$/);
  let name = word + digits;
  for (let number = Number(digits || 1) + 1; names.includes(name); number++) {
    name = `${word}${digits ? "" : "_"}${number}`;
  }
  return name;
}

addEventListener("schema", show);
