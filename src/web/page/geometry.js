// Shapes as rings of points: a zone's outline and its exclusions, a line's two ends, or a dial's
// centre and marks.

import { clamp } from "./viewport.js";

const FRAME = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];

export const tidy = (point) => point.map((value) => Number(clamp(value, 0, 1).toFixed(4)));
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const between = (a, b, part = 0.5) =>
  a.map((value, axis) => value + part * (b[axis] - value));
export const rectangle = (a, b) => [a, [b[0], a[1]], b, [a[0], b[1]]];
export const sides = (ring) => ring.map((point, i) => [point, ring[(i + 1) % ring.length]]);

export function ringsOf(list, item) {
  if (list === "readings") return [[item.centre, ...item.marks.map(([x, y]) => [x, y])]];
  return list === "lines"
    ? [[item.from, item.to]]
    : [item.polygon ?? FRAME, ...(item.exclude ?? [])];
}

// A copy of an item, with another shape.
export function withRings(list, item, [first, ...rest]) {
  if (list === "lines") return { ...item, from: first[0], to: first[1] };
  if (list === "readings") {
    const marks = item.marks.map(([, , value], index) => [...first[index + 1], value]);
    return { ...item, centre: first[0], marks };
  }
  return { ...item, polygon: first, ...(rest.length > 0 && { exclude: rest }) };
}

// The least and the greatest point.
export function bounds(ring) {
  return [Math.min, Math.max].map((end) => [0, 1].map((axis) => end(...ring.map((p) => p[axis]))));
}

// It is above zero if the ring runs clockwise.
export const signedArea = (ring) =>
  sides(ring).reduce((sum, [a, b]) => sum + a[0] * b[1] - b[0] * a[1], 0) / 2;

export const area = (ring) => Math.abs(signedArea(ring));

export function contains(ring, [x, y]) {
  const crossed = sides(ring).filter(
    ([a, b]) => a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]),
  );
  return crossed.length % 2 === 1;
}

export function distanceToOutline(ring, point) {
  const toSide = ([a, b]) => {
    const along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    return distance(point, between(a, b, clamp(along / distance(a, b) ** 2 || 0, 0, 1)));
  };
  return Math.min(...sides(ring).map(toSide));
}

// No further than keeps it in the frame.
export function shifted(rings, offset) {
  const [low, high] = bounds(rings.flat());
  const kept = offset.map((value, axis) => clamp(value, -low[axis], 1 - high[axis]));
  return rings.map((ring) => ring.map(([x, y]) => tidy([x + kept[0], y + kept[1]])));
}
