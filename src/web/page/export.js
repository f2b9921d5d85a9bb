// The whole setup as text, for the configuration file.

import { button, closeDialog, hint } from "./controls.js";
import { byId, h } from "./dom.js";
import { hasDraft } from "./setup.js";
import { set, state } from "./state.js";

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
    hint("Put this in the configuration file, in place of any such lists there, and reload."),
    state.setup.classifiers.length > 0 &&
      hint("The examples that you have taught are not in it. They stay in the state folder."),
    h("pre", { id: "snippet", tabindex: 0 }, state.setup.export),
    h(
      "div",
      { class: "row end" },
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
