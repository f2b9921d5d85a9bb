// Renames and removes an item, with all that refers to it.

import { checkName, isFixed, locate, namesIn } from "./setup.js";

const PATHS = { zones: "zones", lines: "lines", classifiers: "classifiers", rules: "totals" };

const own = (setup, list) => setup[list].filter((item) => !isFixed(list, item, setup));

function matches(pattern, name) {
  if (!/[*?[]/.test(pattern)) return pattern === name;
  const source = pattern.replace(/[.+^${}()|\\]/g, "\\$&").replace(/\[!/g, "[^");
  return new RegExp(`^${source.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(name);
}

export const classifierOf = (setup, zone) =>
  setup.classifiers.find(({ zones }) => zones.some((pattern) => matches(pattern, zone)));

// A copy of a rule, in which the item has another name.
function renamedIn(rule, list, from, to) {
  const copy = { ...rule };
  const start = `${PATHS[list]}.${from}.`;
  for (const key of ["value", "above", "below"]) {
    if (rule[key]?.startsWith?.(start))
      copy[key] = rule[key].replace(start, `${PATHS[list]}.${to}.`);
  }
  if (list === "zones" && rule.zone === from) copy.zone = to;
  for (const key of list === "rules" ? ["all", "any", "none"] : []) {
    if (rule[key]) copy[key] = rule[key].map((name) => (name === from ? to : name));
  }
  return copy;
}

export const refersTo = (rule, list, name) =>
  JSON.stringify(renamedIn(rule, list, name, "")) !== JSON.stringify(rule);

export function rename(setup, list, seen, name) {
  const item = locate(setup, list, seen);
  checkName(name, namesIn(setup, list));
  item.name = name;
  for (const rule of own(setup, "rules")) {
    Object.assign(rule, renamedIn(rule, list, seen.name, name));
  }
  for (const classifier of list === "zones" ? own(setup, "classifiers") : []) {
    classifier.zones = classifier.zones.map((zone) => (zone === seen.name ? name : zone));
  }
}

function removeRules(setup, refers) {
  for (const rule of own(setup, "rules").filter(refers)) {
    if (setup.rules.includes(rule)) remove(setup, "rules", rule);
  }
}

// Takes a zone from its classifier, which goes with its last zone.
export function stopClassifying(setup, zone) {
  removeRules(setup, (rule) => rule.zone === zone || rule.value === `zones.${zone}.confidence`);
  for (const classifier of own(setup, "classifiers")) {
    classifier.zones = classifier.zones.filter((name) => name !== zone);
    if (classifier.zones.length === 0) remove(setup, "classifiers", classifier);
  }
}

export function remove(setup, list, seen) {
  setup[list].splice(setup[list].indexOf(locate(setup, list, seen)), 1);
  removeRules(setup, (rule) => refersTo(rule, list, seen.name));
  if (list === "zones") stopClassifying(setup, seen.name);
}

// What else a change would remove, in words.
export function losses(setup, apply, except) {
  const after = structuredClone(setup);
  apply(after);
  const lost = (list) =>
    setup[list].filter((item) => item !== except && !namesIn(after, list).includes(item.name));
  return [
    ...lost("classifiers").map(({ name }) => `the classifier ${name}, with its examples`),
    ...lost("rules").map(({ name }) => `the rule ${name}`),
  ];
}
