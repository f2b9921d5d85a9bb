// What can be done to a shape on the picture, by pointer or by key.

import { between, bounds, distance, ringsOf, setRings, shifted, sides } from "./geometry.js";
import { classifierOf } from "./references.js";
import { change, freeName, insert, isFixed, locate } from "./setup.js";
import { select, selected, set, state } from "./state.js";
import { placeOf } from "./viewport.js";

// In pixels of the stage.
const SPLITTABLE = 70;
const SAME_PLACE = 5;

export const SHAPE_LISTS = ["zones", "lines"];

// The selected shape, if it may be changed: { list, item, rings }.
export function movable() {
  if (state.preview) return state.preview;
  const list = SHAPE_LISTS.find((list) => selected(list));
  const item = list && selected(list);
  if (!item || state.tool || isFixed(list, item)) return null;
  return { list, item, rings: ringsOf(list, item) };
}

// Its corners, and the middle of each long side, which becomes a corner when it is dragged.
export function handlesOf({ list, rings }) {
  return rings.flatMap((points, ring) => {
    const corners = points.map((point, index) => ({ point, ring, index }));
    if (list === "lines" || points.length >= state.schema.limits.points) return corners;
    const middles = sides(points).map(
      ([a, b], index) =>
        distance(placeOf(a), placeOf(b)) > SPLITTABLE && {
          point: between(a, b),
          ring,
          index: index + 1,
          adds: true,
        },
    );
    return [...corners, ...middles.filter(Boolean)];
  });
}

// With no point, the corner goes.
export function withCorner(rings, { ring, index, adds }, ...point) {
  return rings.with(ring, rings[ring].toSpliced(index, adds ? 0 : 1, ...point));
}

// A corner that was dropped on its neighbour goes.
function withoutRepeats(ring) {
  const apart = sides(ring).filter(([a, b]) => distance(placeOf(a), placeOf(b)) > SAME_PLACE);
  return apart.length >= 3 && apart.length === ring.length - 1 ? apart.map(([a]) => a) : ring;
}

export function commitPreview(merges = false) {
  if (!state.preview) return;
  const { list, item, rings } = state.preview;
  set({ preview: null });
  change((setup) => {
    setRings(list, locate(setup, list, item), merges ? rings.map(withoutRepeats) : rings);
  });
}

export function startDrawing(kind) {
  const zone = selected("zones");
  if (kind !== "exclusion") select(null);
  set({ tool: { kind, points: [], zone } });
}

export const canFinish = () => state.tool?.points.length >= (state.tool?.kind === "line" ? 2 : 3);

export function finishDrawing() {
  if (!canFinish()) return;
  const { kind, points, zone } = state.tool;
  set({ tool: null });
  if (kind === "exclusion") {
    change((setup) => (locate(setup, "zones", zone).exclude ??= []).push(points));
    return;
  }
  const list = `${kind}s`;
  const item = { name: freeName(list, `${kind}_1`) };
  setRings(list, item, [points]);
  change((setup) => insert(setup, list, item));
  select(list, item.name);
}

// The copy stands beside the original, and a zone's shares its classifier.
export function copyShape(list, original) {
  const rings = ringsOf(list, original);
  const [low, high] = bounds(rings[0]);
  const [width, height] = [high[0] - low[0], high[1] - low[1]];
  const axis = list === "lines" && width > height ? 1 : 0;
  const step = list === "lines" ? 0.05 : width;
  const item = { ...original, name: freeName(list, original.name) };
  setRings(list, item, shifted(rings, [0, 0].with(axis, high[axis] + step > 1 ? -step : step)));
  change((setup) => {
    insert(setup, list, item);
    const classifier = list === "zones" && classifierOf(setup, original.name);
    if (classifier && !classifierOf(setup, item.name) && !isFixed("classifiers", classifier)) {
      classifier.zones.push(item.name);
    }
  });
  select(list, item.name);
}
