// What needs the user's attention, above every view: a pause, an absent broker, actions that fail,
// and the daemon's notices, such as that a damaged file was set aside.

import { command, sentence } from "./api.js";
import { localTime, moment } from "./calendar.js";
import { button, card } from "./controls.js";
import { h } from "./dom.js";
import { words } from "./names.js";
import { redraw, state } from "./state.js";

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const banner = (id, kind, heading, text, action) =>
  h("div", { id, class: `banner ${kind}` }, h("p", {}, h("b", {}, heading), " ", text), action);

function pauseBanner() {
  if (!state.update.paused) return false;
  const resume = () => command("resume", {}, "Opening the camera");
  return banner(
    "paused",
    "",
    "The camera is paused.",
    "Nothing is seen or counted until it is resumed.",
    state.schema.editable && button("Resume", resume, { id: "resume", class: "primary" }),
  );
}

function brokerBanner() {
  const { broker } = state.update;
  if (!broker || broker.connected) return false;
  const waiting = `${counted(broker.waiting, "message")} will be sent when it is back.`;
  const lost = broker.lost > 0 ? ` ${counted(broker.lost, "message")} could not be kept.` : "";
  const text = `Alerts are not being delivered. ${broker.waiting > 0 ? waiting : ""}${lost}`;
  return banner("broker", "bad", "The MQTT broker is away.", text);
}

function actionBanner({ name, failing, runs, failures, dropped, last_failure: last }) {
  if (!failing) return false;
  const sentences = [
    last && `It last failed at ${moment(localTime(last.time))}: ${last.cause}.`,
    failures > 0 && `${failures} of ${counted(runs, "run")} failed.`,
    dropped > 0 && `It was too slow, and missed ${counted(dropped, "event")}.`,
  ];
  const text = sentences.filter(Boolean).join(" ");
  return banner(`action-${name}`, "bad", `The action “${words(name)}” is failing.`, text);
}

// A dismissed notice comes back if its cause happens again.
const identity = ({ text, count }) => `${count} ${text}`;

function noticeRow({ text, time }) {
  const when = moment(localTime(time));
  return h("p", { class: "daemon-notice" }, h("small", {}, when), h("span", {}, sentence(text)));
}

function noticesCard() {
  const shown = state.update.notices.filter((notice) => !state.dismissed.has(identity(notice)));
  if (shown.length === 0) return false;
  const dismiss = () => {
    for (const notice of shown) state.dismissed.add(identity(notice));
    redraw();
  };
  return card("Notices", button("Dismiss", dismiss, { class: "quiet" }), shown.map(noticeRow));
}

export function warnings() {
  const actions = state.update.actions ?? [];
  return [pauseBanner(), brokerBanner(), actions.map(actionBanner), noticesCard()];
}
