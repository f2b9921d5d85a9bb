// Where a reading is on the picture, and how it is drawn there. A dial has a centre and marks. A
// row of digits has a zone, whose corners run clockwise from the top left of the digits.

import { h } from "./dom.js";
import { between, distance, sides, signedArea } from "./geometry.js";
import { findItem } from "./names.js";
import { state } from "./state.js";

const TURN = 2 * Math.PI;
const ARC_STEP = 0.1; // radians
// In pixels of the stage.
const CROSS_ARM = 11;
const POINT_RADIUS = 3.5;

export const isCounter = (reading) => "max_rate" in reading;

export const dials = () => state.setup.readings.filter(({ type }) => type === "dial");

export const readingInZone = (zone) => state.setup.readings.find((other) => other.zone === zone);

// The reading that a small dial gives a further digit of.
export const meterOf = (name) => state.setup.readings.find((other) => other.dials?.includes(name));

// The list and the item that have its corners, or its centre and marks.
export function shapeOf(reading) {
  if (reading.type === "dial") return { list: "readings", item: reading };
  return { list: "zones", item: findItem("zones", reading.zone) };
}

// The same corners, in the order of an upright row.
export function upright(corners) {
  const ring = signedArea(corners) > 0 ? corners : corners.toReversed();
  const rightwards = sides(ring).map(([a, b]) => (b[0] - a[0]) / distance(a, b));
  const first = rightwards.indexOf(Math.max(...rightwards));
  return [...ring.slice(first), ...ring.slice(0, first)];
}

// The rest is in places of the stage.

export const radiusOf = ([centre, ...marks]) =>
  Math.max(0, ...marks.map((mark) => distance(centre, mark)));

// Along the scale, from mark to mark. As in the daemon, it runs clockwise unless three or more
// marks say otherwise.
export function scaleArc([centre, ...marks], goesRound) {
  const angleOf = ([x, y]) => Math.atan2(y - centre[1], x - centre[0]);
  const sweep = ([a, b], sense) => (sense * (angleOf(b) - angleOf(a)) + TURN) % TURN;
  const open = sides(marks).slice(0, -1);
  const whole = (sense) => open.reduce((sum, step) => sum + sweep(step, sense), 0);
  const sense = marks.length > 2 && whole(-1) < whole(1) ? -1 : 1;
  return (goesRound ? sides(marks) : open).flatMap(([a, b]) => {
    const angle = marks.length > 1 ? sweep([a, b], sense) : TURN;
    const steps = Math.ceil(angle / ARC_STEP) || 1;
    return Array.from({ length: steps + 1 }, (_, step) => {
      const [radius] = between([distance(centre, a)], [distance(centre, b)], step / steps);
      const direction = angleOf(a) + (sense * angle * step) / steps;
      return [centre[0] + radius * Math.cos(direction), centre[1] + radius * Math.sin(direction)];
    });
  });
}

const cased = (d, kind) => [h("path", { class: "casing", d }), h("path", { class: kind, d })];

export const drawScale = (arc) => cased(`M${arc.join("L")}`, "scale");

export function drawCross([x, y]) {
  const arms = `M${x - CROSS_ARM},${y}h${2 * CROSS_ARM}M${x},${y - CROSS_ARM}v${2 * CROSS_ARM}`;
  return cased(arms, "cross");
}

// The lines between the digits, a foot to show which way is down, and the decimal point.
export function drawCells([topLeft, topRight, bottomRight, bottomLeft], digits, decimals = 0) {
  const top = (cell) => between(topLeft, topRight, cell / digits);
  const bottom = (cell) => between(bottomLeft, bottomRight, cell / digits);
  const cells = Array.from({ length: digits - 1 }, (_, index) => index + 1);
  const [cx, cy] = bottom(digits - decimals);
  return [
    cased(cells.map((cell) => `M${top(cell)}L${bottom(cell)}`).join(""), "guide"),
    h("path", { class: "foot", d: `M${bottomLeft}L${bottomRight}` }),
    decimals > 0 && h("circle", { class: "decimal-point", cx, cy, r: POINT_RADIUS }),
  ];
}
