// The events of a day, a week or a chosen bar, newest first.

import { clockOf, dateOf, dayName } from "./calendar.js";
import { button, card, hint, toggle } from "./controls.js";
import { h } from "./dom.js";
import { describeEvent, isFault, openEvent, pictureOf } from "./events.js";
import { periodEvents } from "./history.js";
import { spreadRow } from "./movers.js";
import { capitalized, labelOf, listOf } from "./names.js";
import { keySwitch } from "./settings.js";
import { FIRST_EVENTS, setDay, state } from "./state.js";

const MOST_EVENTS = 1000; // in one answer from the daemon

// Each start says of every fault that it is off. That is news only if it was on before.
function withoutRoutine(events) {
  const raised = new Set();
  const isNews = (event) => {
    if (!isFault(event)) return true;
    if (event.value === 1) return raised.add(event.state);
    return event.value === 0 && raised.delete(event.state);
  };
  return events.toReversed().filter(isNews).reverse();
}

function eventButton(events, index, showsDays) {
  const event = events[index];
  const { subject, what, raised } = describeEvent(event);
  const day = showsDays ? `${dayName(dateOf(event.time))} ` : "";
  return h(
    "button",
    {
      key: event.id,
      class: raised ? "event raised" : "event",
      "data-event": event.id,
      onclick: () => openEvent(events, index),
    },
    event.picture && pictureOf(event, { loading: "lazy" }),
    h("time", {}, day, clockOf(event.time)),
    h("span", {}, h("span", {}, subject), " ", h("b", {}, what)),
  );
}

// Of a path such as "lines.door", or "classes".
function subjectLabel(path) {
  const [group, name] = path.split(".");
  return name ? labelOf(listOf(group), name) : capitalized(group);
}

// The topic's own events, those of each of its series, or all.
function filters(topic, chosen) {
  if (!topic.events) return false;
  const isSplit = topic.events === topic.key && topic.series.length > 1;
  const choices = [
    [topic.events, topic.events === topic.key ? topic.title : subjectLabel(topic.events)],
    ...(isSplit ? topic.series.map(({ path, name }) => [path, name]) : []),
    ["", "All events"],
  ];
  const choice = ([path, text]) =>
    toggle(text, path === chosen, () => setDay({ events: path }), { "data-events": path });
  return h("div", { id: "filters", class: "row pills" }, choices.map(choice));
}

// `span` has a `from`, a `to` and, if it is only a part of the period, a `name`.
export function timelineCard(period, { name, ...span }, topic) {
  const { limit } = state.day;
  const path = state.day.events ?? topic.events;
  const { events: fetched, error, busy } = periodEvents(period, span, path, limit);
  const events = withoutRoutine(fetched);
  const hasMore = fetched.length >= limit;
  const more = () => setDay({ limit: Math.min(limit + 2 * FIRST_EVENTS, MOST_EVENTS) });
  const showsDays = period.by === "day" && !name;
  const layout = events.some(({ picture }) => picture) ? "pictures" : "lines";
  return card(
    name ? `Events, ${name.replace(/^(Today|Yesterday)/, (day) => day.toLowerCase())}` : "Events",
    keySwitch("history.pictures", "Keep pictures"),
    filters(topic, path),
    spreadRow(period, span, path),
    h(
      "div",
      { id: "timeline", class: layout, "aria-busy": busy },
      events.map((_, index) => eventButton(events, index, showsDays)),
    ),
    events.length === 0 && !busy && hint(error || "There are none."),
    hasMore && limit < MOST_EVENTS && button("Show earlier ones", more, { id: "more-events" }),
    hasMore && limit >= MOST_EVENTS && hint("Choose a bar to see the earlier ones."),
  );
}
