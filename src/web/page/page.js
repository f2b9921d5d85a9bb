// Puts the page together.

import { command } from "./api.js";
import { button, closeDialog, confirm, toggle } from "./controls.js";
import { dayPanel } from "./day.js";
import { linePanel, zonePanel } from "./details.js";
import { byId, h, render } from "./dom.js";
import { movable } from "./editing.js";
import { exportFooter } from "./export.js";
import { startFeed } from "./feed.js";
import { formPanel } from "./forms.js";
import { listenForGestures } from "./gestures.js";
import { hasHistory } from "./history.js";
import { itemsPanel } from "./items.js";
import { measurementsPanel } from "./measurements.js";
import { warnings } from "./notices.js";
import { nowPanel } from "./now.js";
import { readingPanel } from "./reading.js";
import { rulePanel } from "./rule.js";
import { settingsPanel } from "./settings.js";
import { hasDraft } from "./setup.js";
import { shapes } from "./shapes.js";
import { redraw, select, selected, set, state } from "./state.js";
import { toolbar } from "./toolbar.js";
import { topics } from "./topics.js";
import { showView, view } from "./viewport.js";

const TABS = {
  day: { text: "Today", cards: nowPanel },
  setup: { text: "Setup", cards: itemsPanel },
  measurements: { text: "Measurements", cards: measurementsPanel },
  settings: { text: "Settings", cards: settingsPanel },
};

// The panel of a selected item, by its list.
const ITEM_PANELS = {
  zones: zonePanel,
  lines: linePanel,
  readings: readingPanel,
};

function status() {
  if (!state.connected) return ["No connection", "bad"];
  if (!state.update) return ["Connecting", ""];
  if (state.update.paused) return ["Paused", "on"];
  return state.update.online ? ["Live", "good"] : ["Camera offline", "bad"];
}

function tabButton([id, { text }]) {
  const open = () => {
    // Like a site's logo, the first tab also leads back from wherever one has browsed to.
    if (id === "day" && state.tab === "day" && !state.selection) {
      state.day = { ...state.day, span: "day", date: null, slot: null };
    }
    select(null);
    set({ tab: id });
  };
  return toggle(text, state.tab === id, open, { id });
}

function pauseButton() {
  const ask = () =>
    confirm(
      "Pause the camera?",
      "It is closed, and sees and counts nothing until you resume it, even after a restart.",
      "Pause",
      () => command("pause", {}, "Paused"),
    );
  return state.schema?.editable && !state.update.paused && button("Pause", ask, { id: "pause" });
}

function header() {
  const [text, kind] = status();
  return [
    h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }),
    h("h1", { id: "camera" }, state.schema?.name ?? "camstat"),
    h("span", { id: "status", class: `pill ${kind}`, role: "status" }, text),
    pauseButton(),
    h("nav", { class: "tabs" }, Object.entries(TABS).map(tabButton)),
  ];
}

function panel() {
  if (state.tool?.panel) return ["tool", state.tool.panel()];
  for (const [list, itemPanel] of Object.entries(ITEM_PANELS)) {
    if (selected(list)) return [list, itemPanel(selected(list))];
  }
  if (state.selection?.list === "form") return ["form", formPanel()];
  if (state.form.rule) return ["rule", rulePanel()];
  return [state.tab, TABS[state.tab].cards()];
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

function drawViews() {
  const [key, cards] = panel();
  // On the day itself, all that edits is out of the way.
  const isDaily = key === "day" && topics().length > 0;
  const showsHistory = isDaily && hasHistory();
  document.body.classList.toggle("daily", showsHistory);
  render(byId("warnings"), warnings());
  render(
    byId("panel"),
    h("div", { key, class: "stack" }, cards),
    (!isDaily || hasDraft()) && exportFooter(),
  );
  render(byId("history"), showsHistory && dayPanel());
  render(byId("tools"), toolbar(!isDaily));
}

function draw() {
  render(byId("header"), header());
  document.body.classList.toggle("stale", status()[1] === "bad");
  document.body.classList.toggle("paused", Boolean(state.update?.paused));
  if (!state.setup) return;
  document.title = `${state.schema.name} · camstat`;
  drawViews();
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
