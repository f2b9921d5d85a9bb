// Downloads a backup, and restores one.

import { address, postBytes, query, report } from "./api.js";
import { button, card, confirm, hint } from "./controls.js";
import { byId, h } from "./dom.js";
import { notify, set, state } from "./state.js";

const PIECE_BYTES = 512 * 1024; // the most that the daemon takes in one request

export const backupLink = (more = {}) =>
  h("a", { class: "button", href: address("backup"), download: "", ...more }, "Download a backup");

// The daemon starts again with what it has restored, and so has a new schema.
const nextSchema = () =>
  new Promise((resolve) => addEventListener("schema", resolve, { once: true }));

async function restore(file) {
  try {
    let offset = 0;
    do {
      notify(`Sending the backup… ${Math.round((100 * offset) / (file.size || 1))}%`, "busy");
      const piece = file.slice(offset, offset + PIECE_BYTES);
      await postBytes(query("restore", { offset, size: file.size }), piece);
      offset += PIECE_BYTES;
    } while (offset < file.size);
    notify("Starting again with the backup…", "busy");
    await nextSchema();
    set({ tab: "day" });
    notify("Restored", "good");
  } catch (error) {
    report(error);
  }
}

function onFileChosen({ target }) {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  if (!file) return;
  confirm(
    `Restore ${file.name}?`,
    "It replaces all that has been set up on this page, taught and counted.",
    "Restore",
    () => restore(file),
  );
}

export function backupCard() {
  if (!state.schema.editable) {
    return card(
      "Backup",
      false,
      hint("Run camstat backup, or set http.edit to back up from here."),
    );
  }
  return card(
    "Backup",
    false,
    hint("One file has all that was set up, taught and counted. It has no password in it."),
    h(
      "div",
      { class: "row" },
      backupLink({ id: "backup" }),
      button("Restore…", () => byId("backup-file").click(), { id: "restore" }),
      h("input", { id: "backup-file", type: "file", hidden: true, onchange: onFileChosen }),
    ),
  );
}
