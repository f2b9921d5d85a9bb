// A zone's classes: naming them, teaching them, and what it shows now.

import { button, card, confirmOperation, field, form, hint } from "./controls.js";
import { h } from "./dom.js";
import { classButton, examplesCards, teach } from "./examples.js";
import { openForm } from "./forms.js";
import { labelOf, toName, words } from "./names.js";
import { newRule } from "./rule.js";
import { add, change, classifierOf, freeName, isFixed } from "./setup.js";
import { redraw, set, state } from "./state.js";
import { latest, numberAt, whyUnknown, zoneAnswer } from "./values.js";

const ENOUGH_EXAMPLES = 5;

const typed = (key) => toName(state.form[key] ?? "");

function startCard(zone) {
  const start = () => {
    const classes = [typed("first"), typed("second")];
    add("classifiers", { name: freeName("classifiers", zone), zones: [zone], classes });
  };
  const join = (classifier) => {
    const joined = { ...classifier, zones: [...classifier.zones, zone] };
    return button(
      `${classifier.name}: ${classifier.classes.join(", ")}`,
      () => change("classifiers", classifier, joined),
      { "data-join": classifier.name },
    );
  };
  const others = state.setup.classifiers.filter((other) => !isFixed("classifiers", other));
  const name = (key, placeholder) =>
    field(key, "", { placeholder, required: true, "aria-label": `The ${key} class` });
  return card(
    "Teach it",
    false,
    hint("What can this zone show? Name two things, then show it each one."),
    form(
      start,
      { class: "row" },
      name("first", "such as open"),
      name("second", "and closed"),
      h("button", { id: "start", class: "primary" }, "Start"),
    ),
    others.length > 0 && [
      hint("Or share the examples of zones that look alike:"),
      h("div", { class: "row" }, others.map(join)),
    ],
  );
}

// The daemon lists no examples for a class that stands for blinking.
const takesExamples = (name) =>
  state.form.examples?.classes.some((listed) => listed.name === name) ?? true;

function advice(classes) {
  const counts = state.form.examples?.classes;
  const fewest = counts?.toSorted((a, b) => a.count - b.count)[0];
  if (state.held) return "It learns from the live picture, so turn off Hold first.";
  if (!fewest) return "";
  if (counts.filter(({ count }) => count > 0).length < 2) {
    const next = counts.some(({ count }) => count > 0) ? fewest.name : classes.join(" or ");
    return `Press a button while the picture shows ${words(next)}.`;
  }
  return fewest.count < ENOUGH_EXAMPLES
    ? "Give it about five of each, in different light."
    : "Add an example whenever it is wrong or unknown.";
}

function newClass(classifier) {
  if (!state.form.adding) {
    const begin = () => set({ form: Object.assign(state.form, { adding: true }) });
    return button("Add a class", begin, { id: "add-class", class: "quiet" });
  }
  const submit = async () => {
    const { form } = state;
    const classes = [...classifier.classes, typed("added")];
    if (await change("classifiers", classifier, { ...classifier, classes })) {
      Object.assign(form, { adding: false, added: "" });
      redraw();
    }
  };
  const input = field("added", "", { placeholder: "Another class", "aria-label": "Another class" });
  return form(submit, { class: "row" }, input, h("button", {}, "Add"));
}

function teachingCard(zone, classifier) {
  const { text, tint } = zoneAnswer(zone);
  const ready = latest().has(`classes.${zone}`);
  const confidence = numberAt(`zones.${zone}.confidence`);
  const leave = { op: "deselect", list: "zones", name: zone, from: "classifiers" };
  const stop = () => confirmOperation(`Stop judging ${labelOf("zones", zone)}?`, "Stop", leave);
  const teacher = (name) => classButton(name, classifier.classes, () => teach(zone, name));
  const rule = () => newRule({ zone, is: classifier.classes[0] });
  return card(
    null,
    null,
    h(
      "div",
      { class: "verdict", style: { "--tint": tint } },
      h("b", { id: "class" }, ready ? text : "…"),
      h("span", { id: "why" }, whyUnknown(`classes.${zone}`)),
      confidence !== null && [
        h("span", {}, "Confidence ", h("span", { id: "confidence" }, confidence.toFixed(2))),
        h("i", { style: { "--share": confidence } }),
      ],
    ),
    state.schema.editable && [
      h(
        "fieldset",
        { class: "classes", disabled: !ready || state.held },
        classifier.classes.filter(takesExamples).map(teacher),
      ),
      hint(advice(classifier.classes)),
    ],
    h(
      "div",
      { class: "row links" },
      button("Make a rule", rule, { id: "class-rule", class: "quiet" }),
      !isFixed("classifiers", classifier) && [
        newClass(classifier),
        button("Delay and strictness", () => openForm("classifiers", classifier), {
          id: "classifier-settings",
          class: "quiet",
        }),
        button("Stop judging", stop, { id: "stop", class: "quiet" }),
      ],
    ),
  );
}

export function classesCard(zone) {
  const classifier = classifierOf(zone);
  return classifier ? teachingCard(zone, classifier) : state.schema.editable && startCard(zone);
}

export const reviewCards = (zone) => (classifierOf(zone) ? examplesCards(zone) : []);
