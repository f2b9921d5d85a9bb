// The camera's own settings: the single keys that the page may set, and its backups.

import { backupCard } from "./backup.js";
import { card, hint } from "./controls.js";
import { h } from "./dom.js";
import { keyRow, plain, typedValue } from "./forms.js";
import { capitalized } from "./names.js";
import { isFixedKey, keyValue, setKey } from "./setup.js";
import { redraw, state } from "./state.js";
import { latest } from "./values.js";

const groupOf = ({ key }) => key.split(".")[0];

function whyLocked(key) {
  if (!state.schema.editable) return "To change this here, set http.edit.";
  return isFixedKey(key) ? "This is in the configuration file, so change it there." : "";
}

// A key that is true or false. It is saved at once.
export function keySwitch(key, text) {
  const box = h("input", {
    id: `key-${key}`,
    type: "checkbox",
    role: "switch",
    checked: Boolean(keyValue(key)),
    disabled: Boolean(whyLocked(key)),
    onchange: ({ target }) => setKey(key, target.checked),
  });
  return h("label", { class: "row switch", title: whyLocked(key) }, box, h("span", {}, text));
}

// It is saved when it is left. Refused text stays in it.
function keyField(description) {
  const { key } = description;
  const typed = (state.form.typed ??= {});
  const save = async () => {
    const value = typedValue(description, typed);
    if (value === undefined || !(await setKey(key, value))) return;
    delete typed[`key-${key}`];
    redraw();
  };
  const given = state.setup.fixed_keys[key] ?? state.setup.keys[key];
  const disabled = Boolean(whyLocked(key));
  return h("fieldset", { disabled, onchange: save }, keyRow(description, given, typed));
}

function keyControl(description) {
  const { key, type, help } = description;
  const text = capitalized(plain(help).replace(/^Whether to /, ""));
  return [
    type === "bool" ? keySwitch(key, text) : keyField(description),
    state.schema.editable && isFixedKey(key) && hint(whyLocked(key)),
  ];
}

function detectorCard(forms) {
  const down = latest().get("states.detector_down");
  if (!down) return false;
  const [text, kind] = {
    null: ["unknown", ""],
    0: ["working", "good"],
    1: ["down", "bad"],
  }[down.number];
  return card(
    "Detector",
    h("span", { id: "detector", class: `pill ${kind}` }, text),
    hint("Its command can be changed only in the configuration file."),
    forms.map(keyControl),
  );
}

// A metric's keys are left out while it is not measured.
function groupCard(group) {
  const forms = state.schema.setup.key_forms.filter((form) => groupOf(form) === group);
  if (group === "detector") return detectorCard(forms);
  const isInUse = group === "history" || state.schema.values.some(({ metric }) => metric === group);
  return isInUse && card(capitalized(group), false, forms.map(keyControl));
}

export function settingsPanel() {
  const groups = new Set(state.schema.setup.key_forms.map(groupOf));
  return [backupCard(), [...groups].sort().map(groupCard)];
}
