// Puts the page together.

import { answersPanel } from "./answers.js";
import { button, closeDialog, toggle } from "./controls.js";
import { linePanel, zonePanel } from "./details.js";
import { byId, h, render } from "./dom.js";
import { movable } from "./editing.js";
import { exportFooter } from "./export.js";
import { growth, startFeed } from "./feed.js";
import { listenForGestures } from "./gestures.js";
import { measurementsPanel } from "./measurements.js";
import { noticesCard } from "./notices.js";
import { rulePanel } from "./rule.js";
import { formPanel, settingsPanel } from "./settings.js";
import { shapes } from "./shapes.js";
import { redraw, selected, set, state } from "./state.js";
import { toolbar } from "./toolbar.js";
import { showView, view } from "./viewport.js";

const TABS = {
  answers: { text: "Answers", cards: answersPanel },
  measurements: { text: "Measurements", cards: measurementsPanel },
  settings: { text: "Settings", cards: settingsPanel },
};

function facts() {
  const { width, height, format, dropped } = state.update;
  const frames = growth("frames");
  return [
    width && `${width} × ${height} ${format}`,
    frames > 0 && `${(frames / growth("now")).toFixed(1)} fps`,
    frames > 0 && `${((growth("seconds") / frames) * 1000).toFixed(1)} ms/frame`,
    `${dropped} dropped`,
  ].filter(Boolean);
}

function status() {
  if (!state.connected) return ["No connection", "bad"];
  if (!state.update) return ["Connecting", ""];
  return state.update.online ? ["Live", "good"] : ["Camera offline", "bad"];
}

function header() {
  const [text, kind] = status();
  const fact = (words) => h("span", {}, words);
  return [
    h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }),
    h("h1", { id: "camera" }, state.schema?.name ?? "camstat"),
    h("span", { id: "status", class: `pill ${kind}`, role: "status" }, text),
    state.update && h("p", { id: "facts", title: state.update.device }, facts().map(fact)),
  ];
}

function panel() {
  if (selected("zones")) return ["zone", zonePanel(selected("zones"))];
  if (selected("lines")) return ["line", linePanel(selected("lines"))];
  if (state.selection?.list === "form") return ["form", formPanel()];
  if (state.form.rule) return ["rule", rulePanel()];
  const tab = ([id, { text }]) =>
    toggle(text, state.tab === id, () => set({ tab: id, selection: null }), { id });
  const tabs = h("nav", { class: "tabs" }, Object.entries(TABS).map(tab));
  return [state.tab, [tabs, TABS[state.tab].cards()]];
}

function notice() {
  const { text, kind } = state.notice;
  const dismiss =
    kind === "bad" && button("Dismiss", () => set({ notice: null }), { class: "quiet" });
  return h("p", { class: kind }, h("span", {}, text), dismiss);
}

function showDialog() {
  const dialog = byId("dialog");
  render(dialog, state.dialog && h("div", { class: "stack" }, state.dialog()));
  if (state.dialog && !dialog.open) dialog.showModal();
  if (!state.dialog) dialog.close();
}

function draw() {
  render(byId("header"), header());
  document.body.classList.toggle("stale", status()[1] === "bad");
  if (!state.setup) return;
  document.title = `${state.schema.name} · camstat`;
  const [key, cards] = panel();
  render(byId("panel"), noticesCard(), h("div", { key, class: "stack" }, cards), exportFooter());
  render(byId("tools"), toolbar());
  render(byId("shapes"), shapes());
  render(byId("notice"), state.notice && notice());
  // Otherwise a finger on the picture scrolls the page.
  byId("stage").classList.toggle("grabs", Boolean(state.tool || movable() || view.zoom > 1));
  byId("stage").classList.toggle("drawing", Boolean(state.tool));
  showView();
  showDialog();
}

byId("dialog").oncancel = closeDialog;
addEventListener("redraw", draw);
addEventListener("selection", () =>
  scrollTo({ top: Math.min(scrollY, byId("header").offsetHeight) }),
);
listenForGestures();
startFeed();
redraw();
