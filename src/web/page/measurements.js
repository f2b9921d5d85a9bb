// The raw values of the frame or of a zone, and what the metrics see in the picture.

import { chartable, spanText, tile } from "./charts.js";
import { card, chooser, hint, toggle } from "./controls.js";
import { h } from "./dom.js";
import { WHOLE_FRAME, growth, refreshNumbers } from "./feed.js";
import { labelOf } from "./names.js";
import { newRule } from "./rule.js";
import { redraw, set, state } from "./state.js";

const DETECTIONS = {
  edges: "Edges",
  blobs: "Blobs",
  keypoints: "Keypoints",
  objects: "Objects",
  motion: "Motion",
};

// `name` is a zone's, or null for the whole frame.
export function valuesCard(name, ...controls) {
  const index = state.schema.setup.zones.findIndex((zone) => zone.name === name);
  const values = name && index === WHOLE_FRAME ? [] : chartable(index);
  const shown = values.filter((value) => value.headline || state.allValues);
  const all = toggle("All values", state.allValues, () => set({ allValues: !state.allValues }), {
    id: "all",
    class: "quiet",
  });
  const tiles = shown.map((value) => tile(value, () => newRule({ value: value.path })));
  return (
    (values.length > 0 || controls.length > 0) &&
    card(
      spanText(),
      all,
      controls,
      h("div", { id: "charts" }, tiles),
      tiles.length > 0 && hint("Choose a value to make a rule on it."),
    )
  );
}

function layerToggle([layer, text]) {
  const flip = () => {
    if (!state.hiddenLayers.delete(layer)) state.hiddenLayers.add(layer);
    redraw();
  };
  return toggle(text, !state.hiddenLayers.has(layer), flip, { "data-metric": layer });
}

function facts() {
  const { width, height, format, dropped, device } = state.update;
  const frames = growth("frames");
  const texts = [
    width && `${width} × ${height} ${format}`,
    frames > 0 && `${(frames / growth("now")).toFixed(1)} fps`,
    frames > 0 && `${((growth("seconds") / frames) * 1000).toFixed(1)} ms/frame`,
    `${dropped} dropped`,
  ];
  return h("p", { id: "facts", class: "hint", title: device }, texts.filter(Boolean).join(" · "));
}

export function measurementsPanel() {
  const measured = ([name]) => state.schema.values.some((value) => value.metric === name);
  const layers = [...Object.entries(DETECTIONS).filter(measured), ["shapes", "Zones and lines"]];
  if (state.schema.editable) layers.push(["colour", "Colour"]);
  const names = state.schema.setup.zones.map((zone) => zone.name);
  const region = names.includes(state.region) ? state.region : null;
  const choose = (name) => {
    set({ region: name || null });
    refreshNumbers();
  };
  const options = [["", "Whole frame"], ...names.map((name) => [name, labelOf("zones", name)])];
  return [
    card(
      "On the picture",
      false,
      h("div", { id: "layers", class: "row" }, layers.map(layerToggle)),
      facts(),
    ),
    valuesCard(
      region,
      names.length > 0 &&
        chooser("region", options, region ?? "", choose, { "aria-label": "Region" }),
    ),
  ];
}
