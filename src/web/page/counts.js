// "There are 88 here": tells the daemon how many objects the picture or a zone has.

import { ask, report } from "./api.js";
import { button, confirm, field, form, hint } from "./controls.js";
import { h } from "./dom.js";
import { redraw, state } from "./state.js";
import { format, numberAt } from "./values.js";

// For each name that can be taught: the typed `count`, whether it is `busy`, and what was `said`.
const lessons = {};

async function tell(name, value) {
  const lesson = lessons[name];
  Object.assign(lesson, { busy: true, said: "" });
  redraw();
  try {
    const { said } = await ask("teach", { name, value });
    const sentences = said.trim().split("\n");
    lesson.said = sentences.map((line) => `${line[0].toUpperCase()}${line.slice(1)}.`).join(" ");
    lesson.count = "";
  } catch (error) {
    report(error);
  }
  lesson.busy = false;
  redraw();
}

function advice(lesson) {
  if (lesson.busy) return "Trying many ways to count this frame…";
  if (state.held) return "It learns from the live picture, so end the hold to tell it.";
  return (
    lesson.said || "Count them yourself, and it adjusts to that. Three different scenes are best."
  );
}

// `zone` is a zone's name, or null for the whole frame.
export function countCard(zone) {
  const name = zone ? `zones.${zone}.objects` : "objects";
  const path = `${name}.count`;
  if (!state.schema.editable || !state.schema.values.some((value) => value.path === path)) {
    return false;
  }
  const lesson = (lessons[name] ??= { count: "" });
  const forget = () =>
    confirm(
      "Forget all the counts?",
      "Objects are then counted as they were at first, in every zone.",
      "Forget",
      () => tell(name, "auto"),
    );
  const input = { inputmode: "numeric", required: true, "aria-label": "How many there are" };
  const disabled = Boolean(lesson.busy || state.held);
  return h(
    "details",
    { id: "tell-count", class: "card" },
    h("summary", {}, `It counts ${format(numberAt(path), true)}. Is that wrong?`),
    form(
      () => tell(name, lesson.count.trim()),
      { class: "row" },
      field("count", "", { ...input, placeholder: "How many are there?" }, lesson),
      h("button", { id: "tell", class: "primary", disabled }, "Tell it"),
    ),
    h("div", { id: "told", role: "status" }, hint(advice(lesson))),
    button("Forget what it was told", forget, { id: "forget", class: "quiet", disabled }),
  );
}
