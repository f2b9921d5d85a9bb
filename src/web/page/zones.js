// Draws and edits zones on the picture, and writes them as configuration. Nothing is sent back.

import { byId, html, svg } from "./dom.js";

// A corner this near the picture's border, or another polygon's corner, lands on it.
const SNAP_PIXELS = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let limits = null;
let configured = null; // the daemon's zones, as JSON
let zones = [];
let draft = null; // { points, zone }: with a zone, the points are one of its exclusions

const polygonsOf = (zone) => [zone.polygon, ...zone.exclude];
const tidy = (number) => Math.round(Math.min(Math.max(number, 0), 1) * 1000) / 1000;

function pointAt(event, moving) {
  const box = byId("stage").getBoundingClientRect();
  const sizes = [box.width, box.height];
  const point = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  const near = (target, axis) => Math.abs(point[axis] - target) * sizes[axis] < SNAP_PIXELS;
  const corner = zones
    .flatMap(polygonsOf)
    .filter((polygon) => !polygon.includes(moving))
    .flat()
    .find((other) => other.every(near));
  const snapped = (value, axis) => [0, 1].find((border) => near(border, axis)) ?? tidy(value);
  return corner ? [...corner] : point.map(snapped);
}

function place(element, [x, y]) {
  element.style.left = `${x * 100}%`;
  element.style.top = `${y * 100}%`;
  return element;
}

function nameProblem({ name }) {
  if (!/^[\w-]+$/.test(name)) return "A name has only plain letters, digits, _ and -.";
  if (name.length > limits.name) return `A name has at most ${limits.name} characters.`;
  if (zones.filter((zone) => zone.name === name).length > 1) return "Two zones have one name.";
  return "";
}

function configuration() {
  const list = (items) => `( ${items.join(", ")} )`;
  const polygon = (points) => list(points.map(([x, y]) => `(${x}, ${y})`));
  const groups = zones.map((zone) => {
    const keys = [`name = "${zone.name}";`];
    if (zone.polygon.length) keys.push(`polygon = ${polygon(zone.polygon)};`);
    if (zone.exclude.length) keys.push(`exclude = ${list(zone.exclude.map(polygon))};`);
    return `  { ${keys.join("\n    ")} }`;
  });
  return `zones = (\n${groups.join(",\n")}\n);\n`;
}

function showConfiguration() {
  const problem = zones.map(nameProblem).find(Boolean);
  const ready = zones.length > 0 && !problem;
  let advice = "Draw a zone on the picture to measure that part by itself.";
  if (zones.length && JSON.stringify(zones) === configured) {
    advice = "These zones are being measured. Drag a corner to change one.";
  } else if (zones.length) {
    advice =
      "Put this in the configuration file, keeping any zone's own channel and filters, and reload.";
  }
  byId("advice").textContent = problem ?? advice;
  byId("advice").className = problem ? "problem" : "";
  byId("snippet").textContent = ready ? configuration() : "";
  byId("copy").textContent = "Copy configuration";
  byId("copy").hidden = byId("snippet").hidden = !ready;
}

function showOutlines() {
  const shape = (tag, kind, points) => svg(tag, { class: kind, points: points.join(" ") });
  byId("outlines").replaceChildren(
    ...zones.flatMap((zone) => [
      shape("polygon", "zone", zone.polygon),
      ...zone.exclude.map((points) => shape("polygon", "exclusion", points)),
    ]),
    shape("polyline", draft?.zone ? "exclusion" : "zone", draft?.points ?? []),
  );
  const sum = ([x, y]) => x + y;
  const tags = zones
    .filter((zone) => zone.polygon.length)
    .map((zone) => {
      const corner = zone.polygon.reduce((best, other) => (sum(other) < sum(best) ? other : best));
      return place(html("span", {}, zone.name), corner);
    });
  byId("tags").replaceChildren(...tags);
  showConfiguration();
}

function makeHandle(point) {
  const handle = place(html("button", { ariaLabel: "Corner" }), point);
  const move = (target) => {
    place(handle, Object.assign(point, target));
    showOutlines();
  };
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => {
    if (handle.hasPointerCapture(event.pointerId)) move(pointAt(event, point));
  };
  handle.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    move(point.map((value, axis) => tidy(value + 0.002 * ARROWS[event.key][axis])));
  };
  return handle;
}

function makeDraftHandle(point, index) {
  const handle = place(html("button", { ariaLabel: "Corner" }), point);
  handle.onclick = (event) => {
    event.stopPropagation();
    if (index === 0) finish();
  };
  handle.ondblclick = finish;
  return handle;
}

function makeRow(zone) {
  const name = html("input", { value: zone.name, ariaLabel: "Name", spellcheck: false });
  name.oninput = () => {
    zone.name = name.value.trim();
    showOutlines();
  };
  const exclude = html("button", { onclick: () => begin(zone) }, "Exclude a part");
  exclude.disabled = zone.exclude.length >= limits.exclusions;
  const remove = html("button", {}, "Remove");
  remove.onclick = () => {
    zones = zones.filter((other) => other !== zone);
    cancel();
  };
  return html("li", { className: "row" }, name, exclude, remove);
}

function show() {
  const handles = draft
    ? draft.points.map(makeDraftHandle)
    : zones.flatMap(polygonsOf).flat().map(makeHandle);
  byId("handles").replaceChildren(...handles);
  byId("zones").replaceChildren(...zones.map(makeRow));
  byId("stage").classList.toggle("drawing", draft !== null);
  byId("tools").hidden = draft !== null;
  byId("drawing").hidden = draft === null;
  byId("prompt").textContent = `Mark each corner of the ${draft?.zone ? "excluded part" : "zone"}.`;
  byId("finish").disabled = !(draft?.points.length >= 3);
  byId("draw").disabled = zones.length >= limits.zones;
  showOutlines();
}

function begin(zone) {
  draft = { points: [], zone };
  show();
  byId("view").scrollIntoView({ block: "nearest" });
}

function cancel() {
  draft = null;
  show();
}

function finish() {
  if (!(draft?.points.length >= 3)) return;
  if (draft.zone) {
    draft.zone.exclude.push(draft.points);
  } else {
    let number = zones.length + 1;
    while (zones.some((zone) => zone.name === `zone_${number}`)) number++;
    zones.push({ name: `zone_${number}`, polygon: draft.points, exclude: [] });
  }
  cancel();
}

function addCorner(event) {
  if (!draft) return;
  draft.points.push(pointAt(event));
  if (draft.points.length < limits.points) show();
  else finish();
}

// The newer clipboard interface does not exist on a page that comes over plain HTTP from a board.
function copy() {
  getSelection().selectAllChildren(byId("snippet"));
  if (document.execCommand("copy")) byId("copy").textContent = "Copied";
}

// A restart with the same zones leaves the user's drawing alone.
export function loadZones(schema) {
  limits = schema.limits;
  if (JSON.stringify(schema.zones) === configured) return;
  configured = JSON.stringify(schema.zones);
  zones = JSON.parse(configured);
  byId("draw").onclick = () => begin(null);
  cancel();
}

byId("stage").onclick = addCorner;
byId("finish").onclick = finish;
byId("cancel").onclick = cancel;
byId("copy").onclick = copy;
addEventListener("keydown", (event) => {
  if (draft && event.key === "Escape") cancel();
  if (draft && event.key === "Enter" && event.target === document.body) finish();
});
