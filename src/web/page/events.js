// An event in words, and its own view, with its picture. Both follow from the event's fields.

import { address, query } from "./api.js";
import { clockOf, dateOf, dayName } from "./calendar.js";
import { button, closeDialog, hint } from "./controls.js";
import { h } from "./dom.js";
import { kindControl, kindName, taughtKind } from "./kinds.js";
import { capitalized, directionName, findItem, labelOf, listOf, words } from "./names.js";
import { keyValue } from "./setup.js";
import { set } from "./state.js";
import { duration, format, latest, speed } from "./values.js";

export const FAULTS = {
  dark: "It is too dark",
  overexposed: "It is overexposed",
  covered: "The lens is covered",
  blurred: "It is out of focus",
  moved: "The camera has moved",
  frozen: "The picture is frozen",
  detector_down: "The detector is down, so only movers are counted",
};

// How numbers are written that have a unit. The `brief` ones are in the timeline too.
const NUMBERS = {
  stayed: { brief: true, label: "Stay", text: (seconds) => `stayed ${duration(seconds)}` },
  kmh: { brief: true, label: "Speed", text: speed },
  reading: { label: "Value", text: format },
  event: { text: String }, // as `camstat teach --event` takes it
  size: { text: (share) => `${format(100 * share)}% of the picture` },
  speed: { label: "Pace", text: (speed) => `${format(speed)} picture widths a second` },
};
const PICTURE_ATTEMPTS = 3;
const BOX = ["left", "top", "right", "bottom"]; // which the picture shows
const NOT_FIELDS = ["time", "id", "picture", "run", "seq", "track", ...BOX];

const fieldsOf = (event) => Object.entries(event).filter(([key]) => !NOT_FIELDS.includes(key));

export const isFault = (event) => Boolean(latest().get(`states.${event.state}`)?.fault);

// The daemon turns requests away while it has too many, so a picture is asked for a few times.
export function pictureOf(event, more) {
  const src = address(query("event.jpg", { id: event.id }));
  const onerror = ({ target }) => {
    target.failures = (target.failures ?? 0) + 1;
    if (target.failures < PICTURE_ATTEMPTS) setTimeout(() => (target.src = src), 1000);
  };
  return h("img", { key: event.id, src, alt: "", onerror, ...more });
}

// { subject, what, raised }. An event's first field says what it is about.
export function describeEvent(event) {
  if (isFault(event)) {
    if (event.value) return { subject: FAULTS[event.state] ?? event.state, what: "", raised: true };
    if (event.state === "detector_down") return { subject: "The detector", what: "answers again" };
    return { subject: "The camera", what: `is no longer ${event.state}` };
  }
  const [[key, first], ...others] = fieldsOf(event);
  const isNamed = typeof first === "string";
  const subject = isNamed ? labelOf(listOf(`${key}s`), first) : `${words(key)} ${format(first)}`;
  if ("state" in event) {
    const what = ["off", "on"][event.value] ?? "unknown";
    return { subject, what, raised: event.value === 1 };
  }
  if ("was" in event) return { subject, what: `corrected from ${event.was} to ${event.value}` };
  const brief = others.map(([name, value]) => {
    if (name === "direction") return directionName(findItem("lines", first), value);
    if (name === "kind" && taughtKind(event)) return `${kindName(taughtKind(event))} (taught)`;
    if (typeof value === "string") return words(value);
    return value !== null && NUMBERS[name]?.brief && NUMBERS[name].text(value);
  });
  const isUnknown = others.length > 0 && others.every(([, value]) => value === null);
  return { subject, what: isUnknown ? "unknown" : brief.filter(Boolean).join(" · ") };
}

// The numbers that its description leaves out.
function details(event) {
  const isDetail = ([key, value]) =>
    typeof value === "number" && !["value", "was"].includes(key) && !NUMBERS[key]?.brief;
  const pair = ([key, value]) =>
    h(
      "div",
      {},
      h("dt", {}, NUMBERS[key]?.label ?? capitalized(words(key))),
      h("dd", {}, NUMBERS[key]?.text(value) ?? format(value)),
    );
  const identity = ["event", event.id];
  return h("dl", {}, [...fieldsOf(event).filter(isDetail), identity].map(pair));
}

function picture(event) {
  if (event.picture) return pictureOf(event, { id: "event-picture" });
  const why = keyValue("history.pictures") ? "" : " Turn on “Keep pictures” to get one with each.";
  return hint(`This event has no picture.${why}`);
}

// `events` are those of the timeline, newest first, so that one can step through them.
export function openEvent(events, index) {
  const event = events[index];
  const step = (text, id, offset) =>
    button(text, () => openEvent(events, index + offset), {
      id,
      disabled: !events[index + offset],
    });
  const when = `${dayName(dateOf(event.time))}, ${clockOf(event.time)}${event.time.slice(16, 19)}`;
  const heading = ({ subject, what }) => h("h2", {}, subject, what && `: ${what}`);
  const dialog = () => [
    h(
      "div",
      { id: "event", class: "row" },
      heading(describeEvent(event)),
      h("small", {}, when),
    ),
    picture(event),
    details(event),
    kindControl(event),
    h(
      "div",
      { class: "row" },
      step("‹ Earlier", "earlier-event", 1),
      step("Later ›", "later-event", -1),
      button("Close", closeDialog, { id: "close", class: "last", autofocus: true }),
    ),
  ];
  set({ dialog });
}
