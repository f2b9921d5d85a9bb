// Keeps the picture and the numbers current. A hidden tab asks the daemon for nothing.

import { get } from "./api.js";
import { byId } from "./dom.js";
import { isMeasuring, set, state } from "./state.js";
import { view } from "./viewport.js";

export const WHOLE_FRAME = -1;
const RATE_SECONDS = 4;

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const getJson = async (path) => (await get(path)).json();

let latest = Promise.resolve();
let recent = []; // the updates that rates are taken over

// How much a running total has grown in the last seconds.
export const growth = (key) => recent.at(-1)[key] - recent[0][key];

function chartedZone(schema) {
  const { list, name } = state.selection ?? {};
  const ofRule = state.form.rule?.value?.match(/^zones\.([^.]+)/)?.[1];
  const wanted = list === "zones" ? name : list ? ofRule : state.region;
  return schema.setup.zones.findIndex((zone) => zone.name === wanted);
}

// The schema and the numbers change together, since the one says what the others are.
async function fetchNumbers() {
  let schema = state.schema;
  for (;;) {
    schema ??= await getJson("schema.json");
    const zone = chartedZone(schema);
    const continues = schema === state.schema && zone === state.update.zone;
    const since = continues ? state.update.rows : 0;
    const update = { ...(await getJson(`update.json?zone=${zone}&since=${since}`)), zone };
    if (update.id === schema.id) {
      const rows = [...(continues ? state.history : []), ...update.history];
      const history = rows.filter(([time]) => time > update.now - schema.history);
      const kept = schema === state.schema ? recent : [];
      recent = [...kept.filter((old) => old.now > update.now - RATE_SECONDS), update];
      const changed = schema !== state.schema;
      set({ schema, update, history, connected: true });
      if (changed) dispatchEvent(new Event("schema"));
      return;
    }
    schema = null;
  }
}

export function refreshNumbers() {
  latest = latest.then(fetchNumbers).catch(() => set({ connected: false }));
  return latest;
}

function pictureAddress() {
  const measuring = isMeasuring();
  const shown = (layer) => !state.hiddenLayers.has(layer);
  const all = ["edges", "blobs", "keypoints", "objects", "motion"];
  const layers = measuring ? all.filter(shown) : ["movers"];
  const colour = !measuring || shown("colour") ? "&colour=1" : "";
  return `picture.jpg?show=${[...layers, "answers"]}${colour}${view.zoom > 1.2 ? "&full=1" : ""}`;
}

let shownAddress = null;

// The daemon answers with its next frame, so this runs at the pace of the slower side.
async function refreshPicture() {
  const address = pictureAddress();
  const frozen = () => state.held && address === shownAddress;
  if (frozen() || !state.update?.online) return sleep(0.2);
  const jpeg = await (await get(address)).blob();
  if (frozen()) return;
  const picture = byId("picture");
  const previous = picture.src;
  picture.src = URL.createObjectURL(jpeg);
  shownAddress = address;
  await picture.decode().finally(() => URL.revokeObjectURL(previous));
}

async function repeat(step) {
  for (;;) {
    while (document.hidden) await sleep(0.5);
    await step().catch(() => sleep(1));
  }
}

export function startFeed() {
  addEventListener("selection", refreshNumbers);
  repeat(() => refreshNumbers().then(() => sleep(0.5)));
  repeat(refreshPicture);
}
