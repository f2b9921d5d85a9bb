// A field for a length of time, in seconds, minutes or hours.

import { chooser } from "./controls.js";
import { h } from "./dom.js";
import { redraw } from "./state.js";
import { HOUR, MINUTE } from "./values.js";

const UNITS = [
  [1, "seconds"],
  [MINUTE, "minutes"],
  [HOUR, "hours"],
];

// In the largest unit that needs no fraction.
function asTyped(seconds) {
  if (!seconds) return { text: seconds === 0 ? "0" : "", unit: 1 };
  const [unit] = UNITS.findLast(([length]) => seconds % length === 0) ?? UNITS[0];
  return { text: String(seconds / unit), unit };
}

// What is typed is kept in `store`, under the field's id.
export function durationField(id, seconds, store) {
  const shown = store[id] ?? asTyped(seconds);
  const enter = (changes) => {
    store[id] = { ...shown, ...changes };
    redraw();
  };
  const oninput = ({ target }) => enter({ text: target.value });
  const chooseUnit = (unit) => enter({ unit: Number(unit) });
  return h(
    "span",
    { class: "duration" },
    h("input", { id, value: shown.text, inputmode: "decimal", autocomplete: "off", oninput }),
    chooser(`${id}-unit`, UNITS, String(shown.unit), chooseUnit, { "aria-label": "Unit" }),
  );
}

// Undefined if the field is untouched, and null if it is empty. What is no number is returned as it
// was typed, for the daemon to refuse.
export function typedSeconds(id, store) {
  if (!store[id]) return undefined;
  const text = store[id].text.trim();
  if (text === "") return null;
  const seconds = Number(text.replace(",", ".")) * store[id].unit;
  return Number.isFinite(seconds) ? Number(seconds.toPrecision(12)) : text;
}
