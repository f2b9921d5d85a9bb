// The buttons under the picture.

import { button, toggle } from "./controls.js";
import { h } from "./dom.js";
import { canFinish, finishDrawing, movable, startDrawing } from "./editing.js";
import { between, bounds } from "./geometry.js";
import { set, state } from "./state.js";
import { centre, pin, pointAt, view } from "./viewport.js";

const PROMPTS = {
  zone: "Drag a box, or mark each corner.",
  exclusion: "Drag a box over the part to leave out, or mark its corners.",
  line: "Drag across the way, or mark both ends.",
};

// On the selected shape, if there is one.
function zoomBy(factor) {
  const point = movable() ? between(...bounds(movable().rings[0])) : pointAt(centre());
  pin(point, centre(), view.zoom * factor);
}

function zoomButtons() {
  const whole = view.zoom === 1;
  return h(
    "span",
    { id: "zoom" },
    button("−", () => zoomBy(1 / 2), { id: "out", "aria-label": "Zoom out", disabled: whole }),
    button(`${Number(view.zoom.toFixed(1))}×`, () => zoomBy(0), {
      title: "Show all",
      disabled: whole,
    }),
    button("+", () => zoomBy(2), { id: "in", "aria-label": "Zoom in" }),
  );
}

// `edits` says whether to offer the tools that change the setup.
export function toolbar(edits) {
  if (state.tool) {
    return [
      h("span", { id: "prompt" }, state.tool.prompt?.() ?? PROMPTS[state.tool.kind]),
      button("Cancel", () => set({ tool: null }), { key: "cancel", id: "cancel" }),
      button("Finish", finishDrawing, { id: "finish", class: "primary", disabled: !canFinish() }),
      zoomButtons(),
    ];
  }
  if (!edits) return view.zoom > 1 && zoomButtons();
  return [
    button("+ Zone", () => startDrawing("zone"), { id: "draw-zone", class: "primary" }),
    button("+ Line", () => startDrawing("line"), { id: "draw-line", class: "primary" }),
    toggle("Hold", state.held, () => set({ held: !state.held }), {
      key: "hold",
      id: "hold",
      title: "Hold the picture still, to draw on it. The camera goes on.",
    }),
    zoomButtons(),
  ];
}
