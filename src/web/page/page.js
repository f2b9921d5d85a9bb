// Keeps the picture and the numbers current. A hidden tab asks the daemon for nothing.

import { Charts } from "./charts.js";
import { byId, html, isPressed, makeToggle } from "./dom.js";
import { loadZones } from "./zones.js";

const WHOLE_FRAME = -1;
const DETECTIONS = {
  edges: "Edges",
  blobs: "Blobs",
  keypoints: "Keypoints",
  objects: "Objects",
  motion: "Motion",
};
const RATE_SECONDS = 4;

let schema = null;
let charts = null;
let recent = []; // the updates that rates are taken over
const hiddenOverlays = new Set();

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

async function get(path) {
  // fetch() refuses an address that has a password in it, so the page's own is rebuilt.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(15000) });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

function makeOverlayToggle([name, label]) {
  const button = html("button", {}, label);
  button.dataset.metric = name;
  return makeToggle(button, !hiddenOverlays.has(name), (shown) => {
    hiddenOverlays[shown ? "delete" : "add"](name);
    byId("stage").classList.toggle("no-zones", hiddenOverlays.has("zones"));
  });
}

async function loadSchema() {
  const chosen = schema?.zones[charts.zone]?.name;
  schema = await (await get("schema.json")).json();
  document.title = `${schema.name} · camstat`;
  byId("name").textContent = schema.name;

  const measured = ([name]) => schema.values.some((value) => value.metric === name);
  const overlays = [...Object.entries(DETECTIONS).filter(measured), ["zones", "Zones"]];
  byId("overlays").replaceChildren(...overlays.map(makeOverlayToggle));

  const regions = schema.zones.map((zone, i) => new Option(zone.name, i));
  byId("region").replaceChildren(new Option("Whole frame", WHOLE_FRAME), ...regions);
  byId("region").value = schema.zones.findIndex((zone) => zone.name === chosen);
  byId("region").hidden = regions.length === 0;
  byId("judged").hidden = schema.states.length === 0;
  recent = [];
  chooseRegion();
  loadZones(schema);
}

function chooseRegion() {
  charts = new Charts(schema, Number(byId("region").value));
}

function showStatus(text, kind) {
  if (byId("status").textContent !== text) byId("status").textContent = text;
  byId("status").className = `pill ${kind}`;
  document.body.classList.toggle("stale", kind === "bad");
}

function showStates(values) {
  const items = schema.states.map(({ name, fault }, i) => {
    const [word, kind] = {
      null: ["n/a", ""],
      0: fault ? ["no", "good"] : ["off", "off"],
      1: fault ? ["yes", "bad"] : ["on", "on"],
    }[values[i]];
    return html("li", { className: `pill ${kind}` }, html("span", {}, name), html("b", {}, word));
  });
  byId("states").replaceChildren(...items);
}

function showFacts(update) {
  recent = [...recent.filter((old) => old.now > update.now - RATE_SECONDS), update];
  const change = (key) => update[key] - recent[0][key];
  const facts = update.width ? [`${update.width} × ${update.height} ${update.format}`] : [];
  if (change("frames") > 0) {
    facts.push(`${(change("frames") / change("now")).toFixed(1)} fps`);
    facts.push(`${((change("seconds") / change("frames")) * 1000).toFixed(1)} ms/frame`);
  }
  facts.push(`${update.dropped} dropped`);
  byId("facts").replaceChildren(...facts.map((fact) => html("span", {}, fact)));
  byId("facts").title = update.device ?? "";
  if (update.width) byId("stage").style.setProperty("--shape", update.width / update.height);
}

async function refreshNumbers() {
  if (!schema) await loadSchema();
  const asked = charts;
  const update = await (await get(`update.json?zone=${asked.zone}&since=${asked.rows}`)).json();
  if (update.id !== schema.id) return loadSchema();
  if (asked !== charts) return;
  if (update.online) showStatus("Live", "good");
  else showStatus("Camera offline", "bad");
  showFacts(update);
  showStates(update.states);
  charts.show(update);
  await sleep(0.5);
}

// The daemon answers with its next frame, so this runs at the pace of the slower side.
async function refreshPicture() {
  if (isPressed(byId("pause"))) return sleep(0.2);
  const shown = Object.keys(DETECTIONS).filter((name) => !hiddenOverlays.has(name));
  const jpeg = await (await get(`picture.jpg?show=${shown}`)).blob();
  if (isPressed(byId("pause"))) return;
  const picture = byId("picture");
  const previous = picture.src;
  picture.src = URL.createObjectURL(jpeg);
  await picture.decode().finally(() => URL.revokeObjectURL(previous));
}

async function repeat(step, failed) {
  for (;;) {
    while (document.hidden) await sleep(0.5);
    await step().catch(() => {
      failed();
      return sleep(1);
    });
  }
}

byId("region").onchange = chooseRegion;
makeToggle(byId("all"), false, (all) => byId("charts").classList.toggle("all", all));
makeToggle(byId("pause"), false, () => {});
repeat(refreshNumbers, () => showStatus("No connection", "bad"));
repeat(refreshPicture, () => {});
