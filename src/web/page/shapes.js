// Zones, lines and dials over the picture. They are in the stage's pixels, to be sharp at any zoom.

import { h } from "./dom.js";
import { handlesOf, movable } from "./editing.js";
import { dials, drawCells, drawCross, drawScale, meterOf } from "./faces.js";
import { readingInZone, scaleArc, upright } from "./faces.js";
import { area, between, bounds, distance, ringsOf } from "./geometry.js";
import { directionName, itemLabel } from "./names.js";
import { markLetter } from "./placing.js";
import { isMeasuring, selected, state } from "./state.js";
import { readingAnswer, zoneAnswer } from "./values.js";
import { clamp, placeOf, view } from "./viewport.js";

const TAG = { height: 18, padding: 6, font: "600 11px system-ui, sans-serif" };
const ARROW = 22;
const MARK_GAP = 9;
// With more zones than this, a tag beside its zone would hide another.
const FEW_ZONES = 6;

const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: TAG.font });
const tagWidth = (text) => ruler.measureText(text).width + 2 * TAG.padding;

const path = (places, closed = true) =>
  places.length ? `M${places.join("L")}${closed ? "Z" : ""}` : "";

function placesOf(list, item) {
  const moved = state.preview?.list === list && state.preview.item.name === item.name;
  return (moved ? state.preview.rings : ringsOf(list, item)).map((ring) => ring.map(placeOf));
}

function tag(text, [x, y], tint) {
  const width = tagWidth(text);
  const left = clamp(x, 1, view.size[0] - width - 1);
  const top = clamp(y, 1, view.size[1] - TAG.height - 1);
  return h(
    "g",
    { class: "tag", transform: `translate(${left} ${top})`, style: { "--tint": tint } },
    h("rect", { width, height: TAG.height, rx: 4 }),
    h("text", { x: TAG.padding, y: 13, style: { font: TAG.font } }, text),
  );
}

const isInView = ([low, high]) =>
  [0, 1].every((axis) => high[axis] > 0 && low[axis] < view.size[axis]);

// It stands above its zone, so as to hide none of it. Among many zones it stands inside, and has
// the longest text that leaves most of the zone to be seen.
function zoneTag(item, outline, { text, tint }, isSelected) {
  const [low, high] = bounds(outline);
  const label = itemLabel(item);
  const whole = text ? `${label} · ${text}` : label;
  if (!isInView([low, high])) return false;
  if (isSelected) return tag(whole, [low[0], low[1] - TAG.height - 7], tint);
  const isNarrower = (words) => words && tagWidth(words) < high[0] - low[0];
  if (state.setup.zones.length <= FEW_ZONES) {
    const words = isNarrower(whole) ? whole : text || label;
    return tag(words, [low[0] - 1, low[1] - TAG.height - 3], tint);
  }
  const fits = (words) => isNarrower(words) && 3 * tagWidth(words) * TAG.height < area(outline);
  const words = [whole, text, label].find(fits);
  if (!words) return false;
  return tag(words, [(low[0] + high[0] - tagWidth(words)) / 2, Math.max(low[1], 0) + 4], tint);
}

// Only its outline has colour, so that what it watches is seen as it is.
function drawZone(zone) {
  const [outline, ...exclusions] = placesOf("zones", zone);
  const reading = readingInZone(zone.name);
  const answer = reading ? readingAnswer(reading) : zoneAnswer(zone.name);
  const isRead = Boolean(reading) && reading === selected("readings");
  const isSelected = isRead || zone === selected("zones");
  const shape = h(
    "g",
    { "data-zone": zone.name, style: { "--tint": answer.tint } },
    zone.ignore_motion && h("path", { class: "exclusion", d: path(outline) }),
    h("path", { class: "casing", d: path(outline) }),
    h("path", { class: isSelected ? "zone selected" : "zone", d: path(outline) }),
    exclusions.map((ring) => h("path", { class: "exclusion", d: path(ring) })),
    isRead && outline.length === 4 && drawCells(outline, reading.digits, reading.decimals),
  );
  return [shape, zoneTag(reading ?? zone, outline, answer, isSelected)];
}

// Each stands just outside its mark.
function markTags([centre, ...marks], texts) {
  return marks.map((mark, index) => {
    const text = String(texts[index]);
    const size = [tagWidth(text), TAG.height];
    const corner = mark.map((place, axis) => {
      const outwards = (place - centre[axis]) / (distance(centre, mark) || 1);
      return place + outwards * (size[axis] / 2 + MARK_GAP) - size[axis] / 2;
    });
    return isInView([mark, mark]) && tag(text, corner, "#fff");
  });
}

// A selected dial has the values of its marks in place of its own, which is in the panel. A meter
// speaks for its small dials.
function drawDial(dial) {
  const [places] = placesOf("readings", dial);
  const answer = readingAnswer(dial);
  const arc = scaleArc(places, "turn" in dial);
  const style = { "--tint": answer.tint };
  const shape = h("g", { "data-dial": dial.name, style }, drawScale(arc));
  if (dial === selected("readings")) {
    const values = dial.marks.map(([, , value]) => value);
    return [shape, h("g", {}, !state.tool && markTags(places, values))];
  }
  const [low, high] = bounds([places[0], ...arc]);
  const text = `${itemLabel(dial)} · ${answer.text}`;
  const corner = [(low[0] + high[0] - tagWidth(text)) / 2, low[1] - TAG.height - MARK_GAP];
  return [shape, !meterOf(dial.name) && isInView([low, high]) && tag(text, corner, answer.tint)];
}

// An arrow to each side, with its name. `in` is to the right of someone who walks along the line.
function drawLine(line) {
  const [[from, to]] = placesOf("lines", line);
  const length = distance(from, to) || 1;
  const inwards = [(from[1] - to[1]) / length, (to[0] - from[0]) / length];
  const directions = Object.entries({ in: 1, out: -1 }).map(([direction, sign]) => {
    const word = directionName(line, direction);
    const [dx, dy] = inwards.map((value) => sign * value);
    const foot = between(from, to);
    const [x, y] = [foot[0] + ARROW * dx, foot[1] + ARROW * dy];
    const barbs = [-1, 1].map((side) => [x - 7 * dx + 5 * side * dy, y - 7 * dy - 5 * side * dx]);
    const width = tagWidth(word);
    const corner = [
      x + (dx * (width + 8) - width) / 2,
      y + (dy * (TAG.height + 8) - TAG.height) / 2,
    ];
    const arrow = path([foot, [x, y]], false) + path([barbs[0], [x, y], barbs[1]], false);
    return { arrow, tag: isInView([foot, foot]) && tag(word, corner, "var(--line)") };
  });
  const d = path([from, to], false) + directions.map(({ arrow }) => arrow).join("");
  const shape = h(
    "g",
    { "data-line": line.name, class: line === selected("lines") ? "line selected" : "line" },
    h("path", { class: "casing", d }),
    h("path", { d }),
  );
  return [
    shape,
    h(
      "g",
      {},
      directions.map((direction) => direction.tag),
    ),
  ];
}

function drawHandle({ point, adds }, index) {
  const [cx, cy] = placeOf(point);
  const keys = adds ? {} : { tabindex: 0, "data-handle": index, "aria-label": "Corner" };
  return h("circle", {
    class: adds ? "handle middle" : "handle",
    cx,
    cy,
    r: adds ? 3.5 : 5,
    ...keys,
  });
}

function drawDialDraft({ points }) {
  const places = points.map(placeOf);
  const letters = places.map((_, index) => markLetter(index));
  return h(
    "g",
    { class: "draft" },
    places.length > 0 && [drawCross(places[0]), markTags(places, letters)],
    points.slice(1).map((point) => drawHandle({ point, adds: false })),
  );
}

function drawDraft({ kind, points, pointer, digits }) {
  if (kind === "dial") return drawDialDraft(state.tool);
  const isBox = kind === "row" && points.length === 4;
  const places = [...points, ...(pointer && !isBox ? [pointer] : [])].map(placeOf);
  return [
    h("path", { class: `draft ${kind}`, d: path(places, kind !== "line") }),
    h("g", { class: "draft" }, isBox && digits > 0 && drawCells(upright(places), digits)),
    points.map((point) => drawHandle({ point, adds: false })),
  ];
}

export function shapes() {
  if (isMeasuring() && state.hiddenLayers.has("shapes")) return [];
  const { zones, lines } = state.setup;
  const drawn = [...zones.map(drawZone), ...lines.map(drawLine), ...dials().map(drawDial)];
  return [
    h(
      "g",
      {},
      drawn.map(([shape]) => shape),
    ),
    h(
      "g",
      {},
      drawn.map(([, label]) => label),
    ),
    h("g", {}, movable() && handlesOf(movable()).map(drawHandle)),
    h("g", {}, state.tool && drawDraft(state.tool)),
  ];
}
