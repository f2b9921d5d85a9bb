// "Is that wrong?": tells the daemon a true number, such as how many objects there are, or what a
// meter shows.

import { ask, report } from "./api.js";
import { button, confirm, field, form, hint } from "./controls.js";
import { h } from "./dom.js";
import { isCounter } from "./faces.js";
import { capitalized } from "./names.js";
import { redraw, state } from "./state.js";
import { format, numberAt } from "./values.js";

// For each name that can be taught: the typed `truth`, whether it is `busy`, and what was `said`.
const lessons = {};

// `reword` turns what the daemon has said into a text for the page.
async function tell(name, value, reword) {
  const lesson = lessons[name];
  Object.assign(lesson, { busy: true, said: "" });
  redraw();
  try {
    const { said } = await ask("teach", { name, value });
    Object.assign(lesson, { said: reword(said, value), truth: "" });
  } catch (error) {
    report(error);
  }
  lesson.busy = false;
  redraw();
}

function inSentences(said) {
  const lines = said.trim().split("\n");
  return lines.map((line) => `${capitalized(line)}.`).join(" ");
}

// The second argument has the card's texts, and says whether the lesson `needsPicture`.
function lessonCard(name, { summary, question, advice, reword, needsPicture }, ...controls) {
  const lesson = (lessons[name] ??= { truth: "" });
  const isHeld = needsPicture && state.held;
  let status = lesson.said || advice;
  if (isHeld) status = "It learns from the live picture, so turn off Hold first.";
  if (lesson.busy) status = "Learning…";
  const input = { type: "number", step: "any", required: true, placeholder: question };
  return h(
    "details",
    { key: name, id: "lesson", class: "card" },
    h("summary", {}, summary),
    h(
      "fieldset",
      { disabled: Boolean(lesson.busy || isHeld) },
      form(
        () => tell(name, lesson.truth, reword),
        { class: "row" },
        field("truth", "", { ...input, "aria-label": question }, lesson),
        h("button", { id: "tell", class: "primary" }, "Tell it"),
      ),
      h("div", { id: "told", role: "status" }, hint(status)),
      controls,
    ),
  );
}

const canTeach = (path) =>
  state.schema.editable && state.schema.values.some((value) => value.path === path);

// `zone` is a zone's name, or null for the whole frame.
export function countCard(zone) {
  const name = zone ? `zones.${zone}.objects` : "objects";
  if (!canTeach(`${name}.count`)) return false;
  const forget = () =>
    confirm(
      "Forget all the counts?",
      "Objects are then counted as they were at first, in every zone.",
      "Forget",
      () => tell(name, "auto", inSentences),
    );
  const texts = {
    summary: `It counts ${format(numberAt(`${name}.count`), true)}. Is that wrong?`,
    question: "How many are there?",
    advice: "Count them yourself, and it adjusts to that. Three different scenes are best.",
    reword: inSentences,
    needsPicture: true,
  };
  const forgetButton = button("Forget the taught counts", forget, { id: "forget", class: "quiet" });
  return lessonCard(name, texts, forgetButton);
}

const COUNTER_LESSON = {
  summary: "Tell it the true value",
  question: "What does the meter show?",
  advice: "Do this if it is stuck on a wrong value, or after the meter has been replaced.",
  reword: (_, value) => `It continues counting from ${value}.`,
};

const DIAL_LESSON = {
  summary: "Teach it this needle",
  question: "Where does it point now?",
  advice: "If it is often unknown, or takes the needle's tail, give it about three examples.",
  reword: (_, value) => `Learned: this is ${value}. Do it again when the needle has moved.`,
  needsPicture: true,
};

// A row of digits that is no counter has nothing to learn.
export function readingLessonCard(reading) {
  const path = `readings.${reading.name}`;
  if (!canTeach(path)) return false;
  if (isCounter(reading)) return lessonCard(path, COUNTER_LESSON);
  return reading.type === "dial" && lessonCard(path, DIAL_LESSON);
}
