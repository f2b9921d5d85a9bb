// The whole setup as text, for the configuration file.

import { backupLink } from "./backup.js";
import { button, closeDialog, hint } from "./controls.js";
import { byId, h } from "./dom.js";
import { hasDraft } from "./setup.js";
import { set, state } from "./state.js";

function omissions() {
  const keys = Object.entries(state.setup.keys).map(([key, value]) => `${key} = ${value}`);
  const settings = keys.length > 0 ? ` Nor are these settings: ${keys.join(", ")}.` : "";
  return `The examples that you have taught are not in it.${settings} A backup has everything.`;
}

function open() {
  let copied = false;
  // The newer clipboard interface does not exist on a page that comes over plain HTTP from a board.
  const copy = () => {
    getSelection().selectAllChildren(byId("snippet"));
    copied = document.execCommand("copy");
    set({ dialog });
  };
  const dialog = () => [
    h("h2", {}, "Configuration"),
    hint("Put this in the configuration file, replacing any lists of the same names, and reload."),
    hint(omissions()),
    h("pre", { id: "snippet", tabindex: 0 }, state.setup.export),
    h(
      "div",
      { class: "row end" },
      state.schema.editable && backupLink({ class: "button first" }),
      button("Close", closeDialog, { id: "close" }),
      button(copied ? "Copied" : "Copy", copy, { id: "copy-text", class: "primary" }),
    ),
  ];
  set({ dialog });
}

export function exportFooter() {
  const readOnly = !state.schema.editable;
  const unsaved = readOnly && hasDraft();
  const text = unsaved
    ? "Editing is off, so these changes are only in this tab, and are not measured."
    : "To save changes and to teach from this page, set http.edit.";
  return h(
    "footer",
    { class: unsaved ? "row unsaved" : "row" },
    readOnly && hint(text),
    state.setup.export &&
      button("Export configuration", open, { id: "export", class: unsaved ? "primary" : "quiet" }),
  );
}
