// The selected zone's examples and doubts, as thumbnails that can be labelled or deleted.

import { ask, command } from "./api.js";
import { button, card, closeDialog, hint } from "./controls.js";
import { h } from "./dom.js";
import { labelOf, words } from "./names.js";
import { redraw, selected, set, state } from "./state.js";
import { classTint, latest } from "./values.js";

const SIDE = 32;
const REFRESH_SECONDS = 3;

let fetching = Promise.resolve();

// Leaves them in state.form.examples.
export function fetchExamples() {
  const fetchNow = async () => {
    const { form } = state;
    const zone = state.setup && selected("zones")?.name;
    if (!zone || !state.schema.editable || !latest().has(`classes.${zone}`)) return;
    form.examples = await ask("examples", { zone, from: form.from ?? {} });
    redraw();
  };
  return (fetching = fetching.then(fetchNow).catch(() => {}));
}

export const teach = (zone, name, more = {}) =>
  command("teach", { zone, class: name, ...more }, `Learned: this is ${words(name)}`).then(
    fetchExamples,
  );

function thumbnail(digits = "") {
  const paint = (canvas) => {
    canvas.width = canvas.height = SIDE;
    const colours = digits.match(/.{6}/g) ?? [];
    const context = canvas.getContext("2d");
    colours.forEach((colour, i) => {
      context.fillStyle = `#${colour}`;
      context.fillRect(i % SIDE, Math.floor(i / SIDE), 1, 1);
    });
  };
  return h("canvas", { key: digits, paint });
}

export function classButton(name, classes, onclick) {
  const more = {
    class: "class",
    "data-class": name,
    style: { "--tint": classTint(name, classes) },
  };
  return button(`This is ${words(name)}`, onclick, more);
}

// Shows one patch large, and asks what it is.
function review(patch, caption, current, relabel, [verb, discard]) {
  const then = (action) => () => {
    closeDialog();
    action();
  };
  const classes = state.form.examples.classes.map(({ name }) => name);
  const choice = (name) =>
    name !== current &&
    classButton(
      name,
      classes,
      then(() => relabel(name)),
    );
  const dialog = () => [
    h("div", { class: "large" }, thumbnail(patch)),
    hint(caption),
    h("div", { class: "classes" }, classes.map(choice)),
    h(
      "div",
      { class: "row end" },
      button(verb, then(discard), { id: "discard", class: "danger" }),
      button("Close", closeDialog),
    ),
  ];
  set({ dialog });
}

function exampleButton(zone, group, { name, patch }) {
  const move = (more, done) =>
    command("relabel", { zone, class: group.name, name, ...more }, done).then(fetchExamples);
  const caption = patch ? `Taught as ${group.name}.` : "This file is damaged, and is not used.";
  const open = () =>
    review(patch, caption, group.name, (to) => move({ to }, `Relabelled as ${to}`), [
      "Delete",
      () => move({}, "Deleted the example"),
    ]);
  return button(thumbnail(patch), open, { title: name, "aria-label": `Example of ${group.name}` });
}

function doubtButton({ id, zone, time, reason, patch }) {
  const when = new Date(time * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const dismiss = () => command("dismiss", { zone, doubt: id }, "Dismissed").then(fetchExamples);
  const label = (name) => teach(zone, name, { doubt: id });
  const open = () =>
    review(patch, `${labelOf("zones", zone)}, ${when}: ${reason}.`, null, label, [
      "Dismiss",
      dismiss,
    ]);
  return button(thumbnail(patch), open, { title: when, "aria-label": `Unsure at ${when}` });
}

function pager({ name, count, from, page }) {
  const turn = (to) => () => {
    state.form.from = { ...state.form.from, [name]: to };
    fetchExamples();
  };
  return (
    count > page && [
      button("Newer", turn(from - page), { class: "quiet", disabled: from === 0 }),
      button("Older", turn(from + page), { class: "quiet", disabled: from + page >= count }),
    ]
  );
}

export function examplesCards(zone) {
  const { classes = [], doubts = [] } = state.form.examples ?? {};
  const names = classes.map(({ name }) => name);
  const row = (group) =>
    h(
      "div",
      {
        class: "examples",
        "data-class": group.name,
        style: { "--tint": classTint(group.name, names) },
      },
      h(
        "div",
        { class: "row" },
        h("h3", {}, words(group.name), h("small", {}, group.count)),
        pager(group),
      ),
      h(
        "div",
        { class: "thumbnails" },
        group.items.map((item) => exampleButton(zone, group, item)),
      ),
    );
  return [
    doubts.length > 0 &&
      card(
        "When it was unsure",
        false,
        h("div", { id: "doubts", class: "thumbnails" }, doubts.map(doubtButton)),
        hint("Choose one, and say what it shows."),
      ),
    classes.some(({ count }) => count > 0) && card("Examples", false, classes.map(row)),
  ];
}

addEventListener("selection", fetchExamples);
addEventListener("schema", fetchExamples);
setInterval(() => document.hidden || fetchExamples(), REFRESH_SECONDS * 1000);
