// Teaches what a crossing was, from its view in the timeline.

import { ask, report } from "./api.js";
import { field, form, hint, toggle } from "./controls.js";
import { h } from "./dom.js";
import { capitalized, toName, words } from "./names.js";
import { isFixedKey, setKey } from "./setup.js";
import { redraw, state } from "./state.js";

const KINDS_KEY = "motion.kinds";
const USUAL_KINDS = ["person", "car"];
// As the daemon takes them: that it was no mover, and to forget what it was taught to be.
const NOTHING = "none";
const FORGET = "unknown";

// By each event's id, what this tab has taught it to be, and the daemon's reply.
const lessons = new Map();
const typed = {};

const countedKinds = () => [...new Set(state.schema.values.flatMap(({ kind }) => kind ?? []))];

export const taughtKind = (event) => lessons.get(event.id)?.kind;

export const kindName = (kind) => (kind === NOTHING ? "nothing" : words(kind));

// A kind that is taught is also counted apart, unless the configuration file says which are.
async function teach(event, kind) {
  const isNew = ![NOTHING, FORGET, ...countedKinds()].includes(kind);
  try {
    let { said } = await ask("teach", { event: event.id, value: kind });
    if (isNew && !isFixedKey(KINDS_KEY) && (await setKey(KINDS_KEY, [...countedKinds(), kind]))) {
      said = said.replace(`To count it apart, add "${kind}" to ${KINDS_KEY}.\n`, "");
    }
    if (kind === FORGET) lessons.delete(event.id);
    else lessons.set(event.id, { kind, said });
    delete typed["new-kind"];
    redraw();
  } catch (error) {
    report(error);
  }
}

function progress(event) {
  const said = lessons.get(event.id)?.said;
  if (!said) return hint("Teach about five of each kind. It applies to later crossings.");
  const lines = said.trim().replace(`${NOTHING}:`, `${kindName(NOTHING)}:`).split("\n");
  return h(
    "div",
    { id: "kind-progress" },
    lines.map((line) => hint(capitalized(line))),
  );
}

export function kindControl(event) {
  if (!state.schema.editable || !event.line || !event.size) return false;
  const taught = taughtKind(event);
  const known = countedKinds();
  const offered = new Set([...known, ...(known.length < 2 ? USUAL_KINDS : []), taught, NOTHING]);
  const choice = (kind) =>
    toggle(kindName(kind), kind === taught, () => teach(event, kind === taught ? FORGET : kind), {
      "data-kind": kind,
    });
  const teachTyped = () => teach(event, toName((typed["new-kind"] ?? "").toLowerCase()));
  const more = { placeholder: "another kind", "aria-label": "Another kind", required: true };
  const input = field("new-kind", "", more, typed);
  return [
    h(
      "div",
      { id: "kinds", class: "row" },
      h("b", {}, "This was"),
      [...offered].filter(Boolean).map(choice),
      form(teachTyped, { class: "row" }, input, h("button", {}, "Teach")),
    ),
    progress(event),
  ];
}
