// Zoom and pan. A point is in 0..1 of the frame, and a place is in pixels of the stage.

import { byId } from "./dom.js";
import { redraw, state } from "./state.js";

const FEWEST_PIXELS = 32; // of the frame, across the stage

export const view = { zoom: 1, corner: [0, 0], size: [1, 1] };

export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

export const placeOf = (point) =>
  point.map((value, axis) => (value - view.corner[axis]) * view.zoom * view.size[axis]);

export const pointAt = (place) =>
  place.map((value, axis) => view.corner[axis] + value / view.zoom / view.size[axis]);

export function placeOfEvent(event) {
  const box = byId("stage").getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

// Puts a point at a place, as far as the frame's borders allow.
export function pin(point, place, zoom = view.zoom) {
  view.zoom = clamp(zoom, 1, Math.max((state.update?.width ?? 0) / FEWEST_PIXELS, 1));
  view.corner = point.map((value, axis) =>
    clamp(value - place[axis] / view.zoom / view.size[axis], 0, 1 - 1 / view.zoom),
  );
  redraw();
}

export const centre = () => view.size.map((side) => side / 2);

export function showView() {
  const { width = 0, height = 0 } = state.update ?? {};
  const [x, y] = view.corner.map((value) => `${-100 * value}%`);
  byId("picture").style.transform = `scale(${view.zoom}) translate(${x}, ${y})`;
  byId("picture").classList.toggle("pixels", view.zoom * view.size[0] > 6 * width);
  if (width) document.body.style.setProperty("--shape", width / height);
}

new ResizeObserver(([{ contentRect }]) => {
  view.size = [contentRect.width, contentRect.height];
  redraw();
}).observe(byId("stage"));
