// The mouse, fingers and keys on the picture. A gesture is { move, end }, each given a place.

import { byId } from "./dom.js";
import { SHAPE_LISTS, commitPreview, finishDrawing } from "./editing.js";
import { handlesOf, mostCorners, movable, withCorner } from "./editing.js";
import { dials, radiusOf, readingInZone } from "./faces.js";
import { area, between, contains, distance, distanceToOutline } from "./geometry.js";
import { rectangle, ringsOf, shifted, tidy } from "./geometry.js";
import { redraw, select, set, state } from "./state.js";
import { pin, placeOf, placeOfEvent, pointAt, view } from "./viewport.js";

// In pixels of the stage. A corner this near the border, or another zone's corner, lands on it.
const SNAP = 7;
const LEAST_DRAG = 6;
const REACH = { mouse: 9, finger: 18 };

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pointers = new Map(); // each one's place
let press = null; // { start, reach, gesture }

function snapped(place, except) {
  const others = state.setup.zones.filter((zone) => zone.name !== except?.name);
  const corner = others
    .flatMap((zone) => zone.polygon ?? [])
    .find((point) => distance(placeOf(point), place) < SNAP);
  const near = (border, axis) => Math.abs(placeOf([border, border])[axis] - place[axis]) < SNAP;
  const point = pointAt(place).map((value, axis) => [0, 1].find((b) => near(b, axis)) ?? value);
  return tidy(corner ?? point);
}

function touches(list, rings, place, reach) {
  const outline = rings[0].map(placeOf);
  if (list === "readings") return distance(outline[0], place) < radiusOf(outline) && "inside";
  if (list === "zones" && contains(outline, place)) return "inside";
  return distanceToOutline(outline, place) < reach && (list === "lines" ? "inside" : "near");
}

// The smallest, so that a zone within another can be reached.
function shapeAt(place, reach) {
  const hits = [...SHAPE_LISTS, "readings"].flatMap((list) =>
    (list === "readings" ? dials() : state.setup[list]).map((item) => {
      const rings = ringsOf(list, item);
      const how = touches(list, rings, place, reach);
      return how && { list, item, rank: area(rings[0]) + (how === "near" ? 1 : 0) };
    }),
  );
  return hits.filter(Boolean).sort((a, b) => a.rank - b.rank)[0];
}

function pan(start) {
  const point = pointAt(start);
  return { move: (place) => pin(point, place) };
}

function pinch() {
  const spread = () => distance(...pointers.values());
  const middle = () => between(...pointers.values());
  const [point, ratio] = [pointAt(middle()), view.zoom / spread()];
  return { move: () => pin(point, middle(), ratio * spread()) };
}

function dragNew(start) {
  const { tool } = state;
  const first = snapped(start);
  const move = (place) => {
    tool.points = tool.kind === "line" ? [first, snapped(place)] : rectangle(first, snapped(place));
    tool.pointer = null;
    redraw();
  };
  const end = () => {
    if (tool.kind === "line" || area(tool.points.map(placeOf)) > LEAST_DRAG ** 2) finishDrawing();
    else set({ tool: { ...tool, points: [] } });
  };
  return { move, end, cancel: () => (tool.points = []) };
}

function dragShape(shape, start, reach) {
  const away = (handle) => distance(placeOf(handle.point), start);
  const handle = handlesOf(shape).sort((a, b) => away(a) - away(b))[0];
  const preview = (rings) => set({ preview: { ...shape, rings } });
  if (away(handle) < reach) {
    const move = (place) => preview(withCorner(shape.rings, handle, snapped(place, shape.item)));
    return { move, end: () => commitPreview(true) };
  }
  if (!touches(shape.list, shape.rings, start, reach)) return null;
  const from = pointAt(start);
  const offset = (place) => pointAt(place).map((value, axis) => value - from[axis]);
  return { move: (place) => preview(shifted(shape.rings, offset(place))), end: commitPreview };
}

function beginDrag({ start, reach, button }) {
  if (button !== 0) return pan(start);
  if (state.tool?.points.length === 0 && state.tool.kind !== "dial") return dragNew(start);
  return (movable() && dragShape(movable(), start, reach)) ?? pan(start);
}

function addCorner(place, reach) {
  const { points, kind } = state.tool;
  const at = (point) => point && distance(placeOf(point), place) < reach;
  if (at(points[0]) || at(points.at(-1))) return finishDrawing();
  points.push(snapped(place));
  if (points.length === (kind === "line" ? 2 : mostCorners())) finishDrawing();
  redraw();
}

function tap({ start, reach }) {
  if (state.tool?.addPoint) return state.tool.addPoint(tidy(pointAt(start)));
  if (state.tool) return addCorner(start, reach);
  const hit = shapeAt(start, reach);
  const reading = hit?.list === "zones" && readingInZone(hit.item.name);
  if (reading) return select("readings", reading.name);
  select(hit?.list ?? null, hit?.item.name);
}

function abandon() {
  press?.gesture?.cancel?.();
  press = null;
  set({ preview: null });
}

function onPress(event) {
  if (!state.setup) return;
  byId("stage").setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, placeOfEvent(event));
  abandon();
  const reach = event.pointerType === "mouse" ? REACH.mouse : REACH.finger;
  if (pointers.size === 1) press = { start: placeOfEvent(event), reach, button: event.button };
  if (pointers.size === 2) press = { gesture: pinch() };
}

function onMove(event) {
  const place = placeOfEvent(event);
  if (pointers.has(event.pointerId)) pointers.set(event.pointerId, place);
  if (!press) {
    if (state.tool) set({ tool: Object.assign(state.tool, { pointer: snapped(place) }) });
    return;
  }
  if (!press.gesture && distance(press.start, place) > LEAST_DRAG) press.gesture = beginDrag(press);
  press.gesture?.move(place);
}

function onRelease(event) {
  pointers.delete(event.pointerId);
  if (event.type === "pointercancel") return abandon();
  const ended = press;
  press = null;
  if (ended?.gesture) ended.gesture.end?.();
  else if (ended?.button === 0) tap(ended);
}

function onWheel(event) {
  if (view.zoom === 1 && event.deltaY > 0) return; // the page scrolls
  event.preventDefault();
  const place = placeOfEvent(event);
  pin(pointAt(place), place, view.zoom * Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)));
}

// Moves the corner that has the focus, or else the whole shape, by one pixel of the frame.
function nudge(shape, handle, [right, down]) {
  const offset = [right / state.update.width, down / state.update.height];
  const rings = handle
    ? withCorner(shape.rings, handle, shifted([[handle.point]], offset)[0][0])
    : shifted(shape.rings, offset);
  set({ preview: { ...shape, rings } });
}

function onKey(event) {
  if (event.target.matches("input, select") || state.dialog || !state.setup) return;
  const shape = movable();
  const handle = shape && handlesOf(shape)[event.target.dataset.handle];
  if (event.key === "Escape") {
    abandon();
    if (state.tool) set({ tool: null });
    else select(null);
  } else if (event.key === "Enter" && state.tool && !event.target.matches("button")) {
    finishDrawing();
  } else if (event.key in ARROWS && shape) {
    event.preventDefault();
    nudge(shape, handle, ARROWS[event.key]);
  } else if (event.key === "Delete" && handle && !shape.rigid) {
    if (shape.rings[handle.ring].length <= 3) return;
    set({ preview: { ...shape, rings: withCorner(shape.rings, handle) } });
  }
}

export function listenForGestures() {
  const stage = byId("stage");
  Object.assign(stage, { onpointerdown: onPress, onpointermove: onMove });
  stage.onpointerup = stage.onpointercancel = onRelease;
  stage.addEventListener("wheel", onWheel, { passive: false });
  addEventListener("keydown", onKey);
  addEventListener("keyup", () => press || commitPreview());
}
