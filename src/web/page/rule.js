// A rule's panel. It works on a copy, state.form.rule, until that is saved.

import { chartable, curve, extremes, spanText } from "./charts.js";
import { backButton, card, chooser, deleteButton, field, fixedNote } from "./controls.js";
import { form, hint, labelled, resetButton, statePill, toggle } from "./controls.js";
import { h } from "./dom.js";
import { add, change, classifierOf, freeName, isFixed } from "./setup.js";
import { redraw, select, state } from "./state.js";
import { describeRule, duration, format, latest, numberAt, title } from "./values.js";
import { clamp } from "./viewport.js";

// So that a value which hovers at its level does not flood the broker.
const DELAYS = { on_delay: 1, off_delay: 1 };

export function newRule(condition) {
  const level = condition.value ? { above: null } : {};
  select("rules", null, { rule: { ...condition, ...level, ...DELAYS } });
}

export function openRule(rule) {
  select("rules", rule.name, { rule: structuredClone(rule), seen: rule });
}

export function ruleRow(rule) {
  return h(
    "button",
    { class: "item", "data-rule": rule.name, onclick: () => openRule(rule) },
    h("span", {}, h("b", {}, rule.name), h("small", {}, describeRule(rule))),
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
  rule[side] = rule[old];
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

function levelChart(rule, value, locked) {
  const side = sideOf(rule);
  if (rule[side] === null) {
    const middle = (extremes(value)[0] + extremes(value)[1]) / 2;
    const [low, high] = rangeOf(value, middle);
    rule[side] = rounded(middle, high - low, value.whole);
  }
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

function valueCondition(rule, locked) {
  const value = latest().get(rule.value);
  const side = sideOf(rule);
  if (!value?.column || typeof rule[side] === "string") return hint(describeRule(rule));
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
      zone ? `On when, in ${zone},` : "On when",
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
  const options = classes.map((name) => [name, name]);
  return labelled(`On when ${rule.zone} is`, chooser("is", options, rule.is, choose));
}

function suggestedName(rule) {
  if (rule.zone) return freeName("rules", `${rule.zone}_${rule.is}`);
  const words = rule.value.replace(/^(zones|lines|classifiers|totals)\./, "").split(".");
  const stem = rule.value.startsWith("zones.") ? words[0] : words.join("_");
  return freeName("rules", `${stem}_${sideOf(rule) === "above" ? "high" : "low"}`);
}

async function save(name) {
  const { form } = state;
  const { seen } = form;
  const rule = { name, ...form.rule };
  rule.name = name;
  for (const key in DELAYS) if (key in form) rule[key] = Number(form[key]);
  const taken = await (seen ? change("rules", seen, rule) : add("rules", rule));
  if (taken && state.form === form) select(null);
}

function totalsCard({ name, totals }) {
  const total = (key) => numberAt(`totals.${name}.${key}`);
  if (!totals || total("count") === null) return false;
  const text = `On ${format(total("count"), true)} times, for ${duration(total("seconds"))} in all.`;
  return card("Totals", resetButton(name), hint(text));
}

export function rulePanel() {
  const { rule, seen } = state.form;
  const locked = Boolean(seen) && isFixed("rules", seen);
  const name = state.form.name ?? seen?.name ?? suggestedName(rule);
  const delay = (key, text) =>
    labelled(text, field(key, rule[key] ?? 0, { type: "number", min: 0, step: "any" }));
  const flipTotals = () => {
    rule.totals = !rule.totals;
    redraw();
  };
  const submit = () => {
    state.form.name = name;
    save(name.trim());
  };
  const fields = [
    rule.value
      ? valueCondition(rule, locked)
      : rule.zone
        ? classCondition(rule)
        : hint(describeRule(rule)),
    h(
      "div",
      { class: "row fields" },
      delay("on_delay", "Seconds before on"),
      delay("off_delay", "Seconds before off"),
    ),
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
        h("h2", { class: "title" }, seen?.name ?? "New rule"),
        seen && statePill(seen.name),
      ),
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
