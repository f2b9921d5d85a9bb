// One tile for each value: its latest number over a line of its history.

import { byId, html, svg } from "./dom.js";

// Frames further apart than this, in seconds, are not joined.
const GAP = 15;
// A young history is stretched, but over no fewer seconds than this.
const SHORTEST_SPAN = 20;

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const realFormat = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 4,
  maximumSignificantDigits: 4,
});

function format(value, number) {
  if (number === null) return "–";
  if (value.labels) return value.labels[number];
  const whole = value.whole || number === 0 || Math.abs(number) >= 1000;
  return (whole ? wholeFormat : realFormat).format(number);
}

function makeTile(value) {
  const tile = {
    value,
    number: html("b", {}),
    range: html("small", {}),
    line: svg("path", { class: "line" }),
    area: svg("path", { class: "area" }),
  };
  const name = value.subject ? `${value.subject}: ${value.label}` : value.label;
  const label = value.element === null ? name : `${name} ${value.element}`;
  tile.element = html(
    "figure",
    { className: value.headline ? "" : "minor", title: value.path },
    html("figcaption", {}, label),
    html("p", {}, tile.number, " ", value.unit),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, tile.area, tile.line),
    html("footer", {}, html("code", {}, value.path), tile.range),
  );
  tile.element.dataset.metric = value.metric;
  return tile;
}

function drawTile(tile, samples, start, span) {
  const numbers = samples.map(([, number]) => number);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const runs = [];
  samples.forEach(([time, number], i) => {
    if (i === 0 || time - samples[i - 1][0] > GAP) runs.push([]);
    const height = high > low ? (number - low) / (high - low) : 0.5;
    runs.at(-1).push([(time - start) / span, 0.85 - 0.8 * height]);
  });
  const path = (run) => `M${run[0]}L${run.join(" ")}`;
  tile.line.setAttribute("d", runs.map(path).join(""));
  tile.area.setAttribute("d", runs.map((run) => `${path(run)}V1H${run[0][0]}Z`).join(""));
  tile.range.textContent =
    high > low && !tile.value.labels ? `${format(tile.value, low)} to ${format(tile.value, high)}` : "";
}

export class Charts {
  constructor(schema, zone) {
    this.zone = zone;
    this.seconds = schema.history;
    this.rows = 0;
    this.history = [];
    this.tiles = schema.values.filter((value) => value.zone === zone).map(makeTile);
    byId("charts").replaceChildren(...this.tiles.map((tile) => tile.element));
  }

  show(update) {
    this.rows = update.rows;
    this.history = [...this.history, ...update.history].filter(
      ([time]) => time > update.now - this.seconds,
    );
    const span = Math.max(update.now - (this.history[0]?.[0] ?? update.now), SHORTEST_SPAN);
    byId("span").textContent =
      span < 90 ? `Last ${Math.round(span)} seconds` : `Last ${Math.round(span / 60)} minutes`;
    const rows = [...this.history, [update.now, ...update.values]];
    this.tiles.forEach((tile, i) => {
      tile.number.textContent = format(tile.value, update.values[i]);
      const samples = rows.map((row) => [row[0], row[i + 1]]).filter(([, n]) => n !== null);
      drawTile(tile, samples, update.now - span, span);
    });
  }
}
