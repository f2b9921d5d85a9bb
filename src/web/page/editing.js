// What can be done to a shape on the picture, by pointer or by key.

import { shapeOf } from "./faces.js";
import { between, bounds, distance, ringsOf, shifted, sides, withRings } from "./geometry.js";
import { add, change, formOf, freeName, isFixed, perform } from "./setup.js";
import { redraw, select, selected, set, state } from "./state.js";
import { placeOf } from "./viewport.js";

// In pixels of the stage.
const SPLITTABLE = 70;
const SAME_PLACE = 5;

export const SHAPE_LISTS = ["zones", "lines"];

export const mostCorners = () => formOf("zones", "polygon").max;

// The selected shape, if it may be changed: { list, item, rings }. A reading's is `rigid`: its
// points can be moved, but not added or removed.
export function movable() {
  if (state.preview) return state.preview;
  const reading = selected("readings");
  const own = SHAPE_LISTS.find((list) => selected(list));
  const { list, item } = reading ? shapeOf(reading) : { list: own, item: own && selected(own) };
  if (!item || state.tool || isFixed(list, item)) return null;
  return { list, item, rings: ringsOf(list, item), rigid: Boolean(reading) };
}

// Its corners, and the middle of each long side, which becomes a corner when it is dragged.
export function handlesOf({ list, rings, rigid }) {
  return rings.flatMap((points, ring) => {
    const corners = points.map((point, index) => ({ point, ring, index }));
    if (list === "lines" || rigid || points.length >= mostCorners()) return corners;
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
  const { list, item, rings, rigid } = state.preview;
  set({ preview: null });
  change(list, item, withRings(list, item, merges && !rigid ? rings.map(withoutRepeats) : rings));
}

export function startDrawing(kind) {
  const zone = selected("zones");
  if (kind !== "exclusion") select(null);
  set({ tab: "setup", tool: { kind, points: [], zone } });
}

export const canFinish = () =>
  state.tool.isReady?.() ?? state.tool.points.length >= (state.tool.kind === "line" ? 2 : 3);

export function finishDrawing() {
  if (!canFinish()) return redraw();
  if (state.tool.finish) return state.tool.finish();
  const { kind, points, zone } = state.tool;
  set({ tool: null });
  if (kind === "exclusion") {
    change("zones", zone, { ...zone, exclude: [...(zone.exclude ?? []), points] });
    return;
  }
  const list = `${kind}s`;
  const item = withRings(list, { name: freeName(list, `${kind}_1`) }, [points]);
  add(list, item);
  select(list, item.name);
}

// The copy stands beside the original, and a zone's shares its classifier.
export function copyShape(list, original) {
  const rings = ringsOf(list, original);
  const [low, high] = bounds(rings[0]);
  const [width, height] = [high[0] - low[0], high[1] - low[1]];
  const axis = list === "lines" && width > height ? 1 : 0;
  const step = list === "lines" ? 0.05 : width;
  const moved = shifted(rings, [0, 0].with(axis, high[axis] + step > 1 ? -step : step));
  const { title: _, ...keys } = original;
  const item = withRings(list, { ...keys, name: freeName(list, original.name) }, moved);
  perform({ op: "copy", list, name: original.name, item });
  select(list, item.name);
}
