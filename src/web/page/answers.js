// The first view: whether the camera sees, and what its zones, lines and rules say.

import { command } from "./api.js";
import { button, card, confirm, hint, statePill } from "./controls.js";
import { lineTotals } from "./details.js";
import { h } from "./dom.js";
import { startDrawing } from "./editing.js";
import { ruleRow } from "./rule.js";
import { classifierOf } from "./setup.js";
import { select, state } from "./state.js";
import { classTint, latest, numberAt, zoneAnswer } from "./values.js";

const FAULTS = {
  dark: "It is too dark",
  overexposed: "It is overexposed",
  covered: "The lens is covered",
  blurred: "It is out of focus",
  moved: "The camera has moved",
  frozen: "The picture is frozen",
};
// With more zones than this, each is a chip and not a row.
const MANY_ZONES = 6;

const nameOf = (value) => value.path.replace("states.", "");

function healthCard() {
  const faults = [...latest().values()].filter((value) => value.fault);
  if (faults.length === 0) return false;
  const raised = faults.filter(({ number }) => number === 1).map(nameOf);
  const [text, kind] = raised.length
    ? [raised.map((name) => FAULTS[name] ?? name).join(". "), "bad"]
    : !state.update.online
      ? ["The camera is offline", "bad"]
      : faults.some(({ number }) => number === null)
        ? ["Learning the scene", "off"]
        : ["The camera sees well", "good"];
  const relearn = () =>
    confirm(
      "Learn the scene again?",
      "What the camera sees now becomes its healthy view. Do this after you have moved it.",
      "Relearn",
      () => command("relearn", {}, "Learning the scene again"),
    );
  const row = (value) => h("li", {}, nameOf(value), statePill(nameOf(value), true));
  return h(
    "details",
    { id: "health", class: "card" },
    h("summary", {}, h("span", { class: `pill ${kind}` }, text)),
    h("ul", {}, faults.map(row)),
    state.schema.editable && button("Relearn the scene", relearn, { id: "relearn" }),
  );
}

function zoneButton({ name }) {
  const { text, tint } = zoneAnswer(name);
  const more = {
    "data-zone": name,
    style: { "--tint": tint },
    onclick: () => select("zones", name),
  };
  if (state.setup.zones.length > MANY_ZONES) {
    return h(
      "button",
      { class: "chip", title: text, "aria-label": `${name} ${text}`, ...more },
      name,
    );
  }
  const answer = text && h("span", { class: "pill tinted" }, text);
  return h("button", { class: "item", ...more }, h("span", {}, h("b", {}, name)), answer);
}

// How many zones have each class, which is also the key to their colours.
function tally({ name, classes }) {
  const count = (word) => numberAt(`classifiers.${name}.${word}`) ?? 0;
  const words = [...classes, "unknown"];
  const pill = (word, index) => {
    const style = { "--tint": index < classes.length ? classTint(index) : "var(--unknown)" };
    const shown = index < classes.length || count(word) > 0;
    return shown && h("span", { class: "pill tinted", style }, h("b", {}, count(word)), ` ${word}`);
  };
  return h("span", { class: "row" }, words.map(pill));
}

// Zones that share a classifier have a card of their own.
function zoneCards() {
  const { zones, classifiers } = state.setup;
  const layout = zones.length > MANY_ZONES ? "chips" : "items";
  const list = (members) => h("div", { class: `zones ${layout}` }, members.map(zoneButton));
  const judges = zones.map(({ name }) => classifierOf(name));
  const groups = classifiers
    .map((classifier) => [classifier, zones.filter((_, i) => judges[i] === classifier)])
    .filter(([, members]) => members.length > 1);
  const others = zones.filter((zone) => !groups.some(([, members]) => members.includes(zone)));
  return [
    others.length > 0 && card("Zones", false, list(others)),
    groups.map(([classifier, members]) => card(classifier.name, tally(classifier), list(members))),
  ];
}

function lineRow({ name }) {
  const more = { class: "item", "data-line": name, onclick: () => select("lines", name) };
  return h("button", more, h("span", {}, h("b", {}, name)), lineTotals(name));
}

function welcomeCard() {
  const step = (heading, text, verb, kind) =>
    h(
      "div",
      { class: "step" },
      h("h3", {}, heading),
      hint(text),
      button(verb, () => startDrawing(kind)),
    );
  return card(
    "What should this camera tell you?",
    false,
    step(
      "Is it open? Is it taken? Is it lit?",
      "Draw a zone around the thing. Then teach it by example, or make a rule on its numbers.",
      "Draw a zone",
      "zone",
    ),
    step(
      "How many went by?",
      "Draw a line across the way, to count each direction.",
      "Draw a line",
      "line",
    ),
  );
}

export function answersPanel() {
  const { zones, lines, rules } = state.setup;
  const motion =
    latest().has("states.motion") &&
    !rules.some(({ name }) => name === "motion") &&
    h("div", { class: "item" }, h("span", {}, h("b", {}, "motion")), statePill("motion"));
  return [
    healthCard(),
    zones.length + lines.length + rules.length === 0 && welcomeCard(),
    zoneCards(),
    lines.length > 0 && card("Lines", false, h("div", { class: "items" }, lines.map(lineRow))),
    (motion || rules.length > 0) &&
      card("States", false, h("div", { class: "items" }, rules.map(ruleRow), motion)),
  ];
}
