// A rule's panel. It works on a copy, state.form.rule, until that is saved.

import { chartable, curve, extremes, spanText } from "./charts.js";
import {
  backButton,
  button,
  card,
  chooser,
  closeDialog,
  deleteButton,
  field,
  fixedNote,
} from "./controls.js";
import { form, hint, labelled, resetButton, statePill, toggle } from "./controls.js";
import { h } from "./dom.js";
import { durationField, typedSeconds } from "./durations.js";
import { meterOf } from "./faces.js";
import { openForm } from "./forms.js";
import { itemLabel, labelOf, named, words } from "./names.js";
import { add, change, classifierOf, formOf, freeName, isFixed } from "./setup.js";
import { redraw, select, set, state } from "./state.js";
import { describeCondition, describeRule, duration, format, fullTitle, latest } from "./values.js";
import { numberAt, title, whyUnknown } from "./values.js";
import { clamp } from "./viewport.js";

// So that a value which hovers at its level does not flood the broker.
const DELAYS = { on_delay: 1, off_delay: 1 };

// With no `name`, one is suggested.
export function newRule(condition, name) {
  const level = condition.value ? { above: null } : {};
  select("rules", null, { rule: { ...level, ...DELAYS, ...condition }, name });
}

function conditionOn(value) {
  if (value.state) return { all: [value.name] };
  if (value.labels) return { zone: value.name, is: value.labels[0] };
  return { value: value.path };
}

// The first step to a new rule.
export function askWhatToWatch() {
  const choice = (text, begin, more) => {
    const go = () => {
      closeDialog();
      begin();
    };
    return button(text, go, { class: "item", ...more });
  };
  const watch = (value) =>
    choice(fullTitle(value), () => newRule(conditionOn(value)), { "data-watch": value.path });
  const answers = state.schema.values.filter(({ answer, name }) => answer && !meterOf(name));
  const dialog = () => [
    h("h2", {}, "What should the rule watch?"),
    h(
      "div",
      { class: "items" },
      answers.map(watch),
      choice("A raw measurement…", () => set({ tab: "measurements" })),
      choice("Something else…", () => openForm("rules"), { id: "other-rule" }),
    ),
    h("div", { class: "row end" }, button("Cancel", closeDialog)),
  ];
  set({ dialog });
}

export function openRule(rule) {
  select("rules", rule.name, { rule: structuredClone(rule), seen: rule });
}

export function ruleRow(rule) {
  return h(
    "button",
    { class: "item", "data-rule": rule.name, onclick: () => openRule(rule) },
    h("span", {}, h("b", {}, itemLabel(rule)), h("small", {}, describeRule(rule))),
    statePill(rule.name),
  );
}

const sideOf = (rule) => ("above" in rule ? "above" : "below");

// As many digits as a chart of this height can tell apart.
function rounded(level, height, whole) {
  const digits = whole ? 0 : clamp(2 - Math.floor(Math.log10(height)), 0, 12);
  return Number(level.toFixed(digits));
}

// A release keeps its distance.
function setLevel(rule, level) {
  const side = sideOf(rule);
  if ("release" in rule) rule.release = Number((rule.release + level - rule[side]).toPrecision(12));
  rule[side] = level;
}

function setSide(rule, side) {
  const old = sideOf(rule);
  if (side === old) return;
  // A level that was only proposed is proposed again, for the new side.
  rule[side] = rule[old] === state.form.proposed ? null : rule[old];
  delete rule[old];
  if ("release" in rule) rule.release = Number((2 * rule[side] - rule.release).toPrecision(12));
  redraw();
}

function rangeOf(value, level) {
  const numbers = [...extremes(value), level];
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const margin = Math.max((high - low) / 3, Math.abs(high) / 10, value.whole ? 1 : 0) || 0.1;
  return [low >= 0 ? Math.max(low - margin, -margin / 4) : low - margin, high + margin];
}

// Between the extremes so far. Comparisons are strict, so a count that is 0 or 1 gets "above 0" or
// "below 1": with the other number the rule would never be on.
function proposedLevel(value, side) {
  const middle = (extremes(value)[0] + extremes(value)[1]) / 2;
  if (value.whole) {
    const under = Math.max(Math.ceil(middle) - 1, 0);
    return side === "above" ? under : under + 1;
  }
  const [low, high] = rangeOf(value, middle);
  return rounded(middle, high - low, false);
}

function levelChart(rule, value, locked) {
  const side = sideOf(rule);
  if (rule[side] === null) rule[side] = state.form.proposed = proposedLevel(value, side);
  // The scale stands still under the pointer.
  const [low, high] = state.form.range ?? rangeOf(value, rule[side]);
  const y = (high - rule[side]) / (high - low);
  const moveTo = (level) => {
    setLevel(rule, rounded(level, high - low, value.whole));
    delete state.form.level;
    redraw();
  };
  const drag = ({ currentTarget, clientY }) => {
    const box = currentTarget.getBoundingClientRect();
    moveTo(high - clamp((clientY - box.top) / box.height, 0, 1) * (high - low));
  };
  const dragging = {
    onpointerdown: (event) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      state.form.range = [low, high];
      drag(event);
    },
    onpointermove: (event) => state.form.range && drag(event),
    onlostpointercapture: () => delete state.form.range,
  };
  const on = { class: "on", x: 0, width: 1, y: side === "above" ? 0 : y };
  return h(
    "div",
    {
      id: "chart",
      class: locked ? "" : "draggable",
      "data-metric": value.metric,
      ...(locked || dragging),
    },
    curve(value, [low, high], h("rect", { ...on, height: side === "above" ? y : 1 - y })),
    h("div", { id: "bar", style: { top: `${100 * y}%` } }, h("b", {}, `${side} ${rule[side]}`)),
    h("small", {}, `${spanText()} · now ${format(value.number, value.whole)} ${value.unit}`),
  );
}

function conditionText(rule) {
  const text = describeCondition(rule);
  return text && h("p", {}, `On when ${text}`);
}

function valueCondition(rule, locked) {
  const value = latest().get(rule.value);
  const side = sideOf(rule);
  if (!value?.column || typeof rule[side] === "string") return conditionText(rule);
  const chart = levelChart(rule, value, locked);
  const options = chartable(value.zone).map((other) => [other.path, title(other)]);
  const choose = (path) => {
    Object.assign(rule, { value: path, [side]: null });
    delete rule.release;
    delete state.form.level;
    redraw();
  };
  const typed = ({ target }) => {
    state.form.level = target.value;
    if (Number.isFinite(target.valueAsNumber)) setLevel(rule, target.valueAsNumber);
    redraw();
  };
  const number = { type: "number", step: "any", required: true, "aria-label": "Level" };
  const zone = state.schema.setup.zones[value.zone]?.name;
  return [
    labelled(
      zone ? `On when, in ${labelOf("zones", zone)},` : "On when",
      chooser("value", options, rule.value, choose),
    ),
    h(
      "div",
      { class: "row" },
      h(
        "span",
        { class: "tabs" },
        ["above", "below"].map((id) =>
          toggle(`is ${id}`, id === side, () => setSide(rule, id), { id }),
        ),
      ),
      field("level", rule[side], { ...number, oninput: typed }),
    ),
    chart,
    !locked && hint("Drag the level. The rule is on in the shaded part."),
  ];
}

function classCondition(rule) {
  const classes = classifierOf(rule.zone)?.classes ?? [rule.is];
  const choose = (name) => {
    rule.is = name;
    redraw();
  };
  const options = classes.map((name) => [name, words(name)]);
  return labelled(
    `On when ${labelOf("zones", rule.zone)} is`,
    chooser("is", options, rule.is, choose),
  );
}

function condition(rule, locked) {
  if (rule.value) return valueCondition(rule, locked);
  return rule.zone ? classCondition(rule) : conditionText(rule);
}

// A field for each span of time, since a span may have commas in it.
function schedule(rule) {
  const spans = rule.during ?? [];
  const update = (changed) => {
    rule.during = changed;
    redraw();
  };
  const row = (span, index) => {
    const oninput = ({ target }) => update(spans.with(index, target.value));
    const more = { placeholder: "Mon-Fri 22:00-06:00", "aria-label": "Days and times", oninput };
    return h(
      "div",
      { class: "row" },
      field(`during-${index}`, span, more, {}),
      button("Remove", () => update(spans.toSpliced(index, 1)), { class: "quiet" }),
    );
  };
  const addSpan = button(
    spans.length > 0 ? "Add more" : "Only at certain times",
    () => update([...spans, ""]),
    {
      id: "add-during",
      class: "quiet",
      disabled: spans.length >= formOf("rules", "during")?.max,
    },
  );
  return h(
    "div",
    { id: "during" },
    spans.length > 0 && h("small", {}, "Only during"),
    spans.map(row),
    spans.length > 0 && hint("Days, times or both, such as Sat,Sun or 08:30-17:00."),
    addSpan,
  );
}

function suggestedName(rule) {
  if (rule.zone) return freeName("rules", `${rule.zone}_${rule.is}`);
  if (!rule.value) return freeName("rules", `${rule.all[0]}_alert`);
  const groups = /^(zones|lines|classifiers|totals|readings|rates)\./;
  const parts = rule.value.replace(groups, "").split(".");
  const stem = rule.value.startsWith("zones.") ? parts[0] : parts.join("_");
  return freeName("rules", `${stem}_${sideOf(rule) === "above" ? "high" : "low"}`);
}

function typedRule(form) {
  const { during = [], ...rule } = form.rule;
  for (const key in DELAYS) {
    const seconds = typedSeconds(key, form);
    if (seconds !== undefined) rule[key] = seconds ?? 0;
  }
  const spans = during.map((span) => span.trim()).filter(Boolean);
  if (spans.length > 0) rule.during = spans;
  return named("rules", rule, form.name);
}

async function save() {
  const { form } = state;
  const rule = typedRule(form);
  const taken = await (form.seen ? change("rules", form.seen, rule) : add("rules", rule));
  if (taken && state.form === form) select(null);
}

function totalsCard(rule) {
  const total = (key) => numberAt(`totals.${rule.name}.${key}`);
  if (!rule.totals || total("count") === null) return false;
  const text = `On ${format(total("count"), true)} times, for ${duration(total("seconds"))} in all.`;
  return card("Since the last reset", resetButton(rule), hint(text));
}

export function rulePanel() {
  const { rule, seen } = state.form;
  const locked = Boolean(seen) && isFixed("rules", seen);
  const name = state.form.name ?? (seen ? itemLabel(seen) : words(suggestedName(rule)));
  const delay = (key, text) => labelled(text, durationField(key, rule[key] ?? 0, state.form));
  const flipTotals = () => {
    rule.totals = !rule.totals;
    redraw();
  };
  const submit = () => {
    state.form.name = name;
    save();
  };
  const fields = [
    condition(rule, locked),
    h(
      "div",
      { class: "row fields" },
      delay("on_delay", "Wait before on"),
      delay("off_delay", "Wait before off"),
    ),
    schedule(rule),
    labelled("Name", field("name", name)),
    h(
      "label",
      { class: "row" },
      h("input", {
        id: "totals",
        type: "checkbox",
        checked: Boolean(rule.totals),
        onchange: flipTotals,
      }),
      "Count how often, and for how long",
    ),
  ];
  const actions = [
    seen && deleteButton("rules", seen),
    seen && button("More settings", () => openForm("rules", seen), { id: "more" }),
    h("button", { id: "save", class: "primary" }, state.schema.editable ? "Save rule" : "Add rule"),
  ];
  return [
    card(
      null,
      null,
      h(
        "div",
        { class: "row" },
        backButton(),
        h("h2", { class: "title" }, seen ? itemLabel(seen) : "New rule"),
        seen && statePill(seen.name),
      ),
      seen && hint(whyUnknown(`states.${seen.name}`)),
      seen && fixedNote("rules", seen),
      form(
        submit,
        {},
        h("fieldset", { disabled: locked }, fields),
        !locked && h("div", { class: "row end" }, actions),
      ),
    ),
    seen && totalsCard(seen),
  ];
}
