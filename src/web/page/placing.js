// Puts a new reading on the picture: a box round a row of digits, or a dial's centre and marks.
// Each is a tool with its own panel. What the daemon refuses stays in the tool, to be put right.

import { button, card, closeDialog, field, form, hint, toggle } from "./controls.js";
import { byId, h } from "./dom.js";
import { upright } from "./faces.js";
import { itemLabel } from "./names.js";
import { formOf, freeName, operationOn, perform } from "./setup.js";
import { redraw, select, set, state } from "./state.js";

const CORNERS = 4;
// Three marks show which way a small dial turns, and how it is tilted.
const SMALL_DIAL = { turn: 10, values: [0, 3, 6] };

// The icons are paths in a box of 48 by 32.
const KINDS = {
  wheels: {
    title: "Rolling digits",
    note: "A water, gas or electricity meter",
    stem: "meter",
    icon: "M3 7h42v18H3zM17 7v18M31 7v18M8 13l2-2v10M21 11h6l-4 10M35 11h5V7M38 25v-7l-2 2",
  },
  segments: {
    title: "A display",
    note: "Digits of seven segments, LCD or LED",
    stem: "display",
    icon: "M3 4h42v24H3zM9 9h7v7H9v7h7M21 9v7h7M28 9v14M40 9h-7v7h7v7h-7",
  },
  dial: {
    title: "A needle",
    note: "A pressure gauge or a thermometer",
    stem: "gauge",
    icon: "M13 29a15 15 0 1 1 22 0M24 19l8-8M24 4v3M9 19h3M36 19h3",
  },
};

// Keeps the tool until the daemon has taken the operations, and then shows the reading.
async function save(name, operations) {
  const { tool } = state;
  if (tool.busy) return;
  tool.busy = true;
  const taken = await perform(...operations);
  tool.busy = false;
  if (taken && state.tool === tool) select("readings", name);
}

const addition = (list, item) => ({ op: "add", list, item });

// --- A row of digits

const hasBox = () => state.tool.points.length === CORNERS;

function saveRow() {
  const { tool } = state;
  if (!tool.isReady()) return redraw();
  const name = freeName("readings", KINDS[tool.type].stem);
  const zone = freeName("zones", `${name}_digits`);
  save(name, [
    addition("zones", { name: zone, polygon: upright(tool.points), metrics: [] }),
    addition("readings", { name, type: tool.type, zone, digits: tool.digits }),
  ]);
}

function rowPanel() {
  const { tool } = state;
  const most = formOf("readings", "digits").max;
  const choice = (_, index) => {
    const digits = index + 1;
    const choose = () => {
      tool.digits = digits;
      saveRow();
    };
    return toggle(String(digits), tool.digits === digits, choose, { "data-digits": digits });
  };
  const again = () => set({ tool: Object.assign(tool, { points: [] }) });
  return card(
    "How many digits?",
    hasBox() && button("Draw it again", again, { id: "again", class: "quiet" }),
    h("div", { id: "digit-counts" }, Array.from({ length: most }, choice)),
    hint("Count the decimals in the box too, and places that are blank now. Leave out the unit."),
  );
}

function startRow(type) {
  const tool = {
    kind: "row",
    type,
    points: [],
    digits: 0,
    panel: rowPanel,
    isReady: () => hasBox() && state.tool.digits > 0,
    finish: saveRow,
    prompt() {
      if (hasBox()) return "Now say how many digits it has.";
      return "Zoom in, and drag a box round the digits. If they slant, mark the four corners.";
    },
    addPoint(point) {
      if (hasBox()) return;
      state.tool.points.push(point);
      saveRow();
    },
  };
  select(null);
  set({ tab: "setup", tool });
}

// --- A dial. Its first point is the centre, and `typed` has the text for the value of each other.

function typedScale() {
  const [centre, ...places] = state.tool.points;
  const marks = places.map((place, index) => [...place, Number(state.tool.typed[index])]);
  return { centre, marks: marks.toSorted((a, b) => a[2] - b[2]) };
}

function markRow(_, index) {
  const { tool } = state;
  const oninput = ({ target }) => {
    tool.typed[index] = target.value;
    redraw();
  };
  const remove = () => {
    tool.points.splice(index + 1, 1);
    tool.typed.splice(index, 1);
    redraw();
  };
  const letter = markLetter(index);
  const value = tool.typed[index] ?? "";
  const input = { type: "number", step: "any", required: true, "aria-label": `Mark ${letter}` };
  return h(
    "div",
    { class: "row" },
    h("b", { class: "mark-letter" }, letter),
    field(`mark-${index}`, value, { ...input, placeholder: "Value", oninput }, {}),
    button("Remove", remove, { class: "quiet" }),
  );
}

export const markLetter = (index) => String.fromCharCode("A".charCodeAt(0) + index);

function dialPanel() {
  const { tool } = state;
  const again = () => set({ tool: Object.assign(tool, { points: [], typed: [...tool.proposed] }) });
  const marks = tool.points.slice(1);
  return card(
    tool.title,
    tool.points.length > 0 && button("Start again", again, { id: "again", class: "quiet" }),
    form(
      tool.submit,
      { id: "marks" },
      marks.map(markRow),
      hint(tool.advice),
      marks.length > 0 &&
        h("button", { id: "read", class: "primary", disabled: !tool.isReady() }, "Read it"),
    ),
  );
}

// `more` has a `title`, `advice`, a prompt for the `nextMark`, and a function to `submit` the
// marks. A dial with `proposed` values is submitted once each of them has its mark.
function startDial(more) {
  const tool = {
    kind: "dial",
    points: [],
    proposed: [],
    typed: [],
    leastMarks: 2,
    panel: dialPanel,
    isReady: () => tool.points.length > tool.leastMarks,
    finish: () => byId("marks").requestSubmit(),
    prompt() {
      if (tool.points.length === 0) return "Zoom in, and mark the point that the needle turns on.";
      return tool.nextMark(tool.points.length - 1);
    },
    addPoint(point) {
      if (tool.points.length > formOf("readings", "marks").max) return;
      tool.points.push(point);
      redraw();
      if (tool.points.length === tool.proposed.length + 1 && tool.isReady()) tool.submit();
    },
    ...more,
  };
  set({ tool });
}

const GAUGE = {
  advice:
    "Mark both ends of the scale and a mark between them, and type the value of each. " +
    "Add more where the scale is uneven.",
  nextMark(count) {
    const place = ["start", "middle", "end"][count];
    return place ? `Mark the ${place} of the scale.` : "Type the value of each mark.";
  },
};

function startGauge() {
  const submit = () => {
    const name = freeName("readings", KINDS.dial.stem);
    save(name, [addition("readings", { name, type: "dial", ...typedScale() })]);
  };
  select(null);
  set({ tab: "setup" });
  startDial({ ...GAUGE, title: "The marks of the scale", submit });
}

export function changeMarks(seen) {
  const submit = () => {
    const item = { ...seen, ...typedScale() };
    save(seen.name, [operationOn("change", "readings", seen, { item })]);
  };
  startDial({
    ...GAUGE,
    title: `The marks of ${itemLabel(seen)}`,
    points: [seen.centre, ...seen.marks.map(([x, y]) => [x, y])],
    typed: seen.marks.map(([, , value]) => String(value)),
    leastMarks: "turn" in seen ? 1 : 2,
    submit,
  });
}

export function startSmallDial(meter) {
  const { turn, values } = SMALL_DIAL;
  const submit = () => {
    const name = freeName("readings", `${meter.name}_dial_1`);
    const item = { ...meter, dials: [...(meter.dials ?? []), name] };
    save(meter.name, [
      addition("readings", { name, type: "dial", ...typedScale(), turn }),
      operationOn("change", "readings", meter, { item }),
    ]);
  };
  startDial({
    title: `A small dial of ${itemLabel(meter)}`,
    advice: "Add the slowest dial first. It shows the digit after the last wheel.",
    proposed: values,
    typed: [...values],
    nextMark(count) {
      return count < values.length ? `Mark its ${values[count]}.` : "Check the marks.";
    },
    submit,
  });
}

// The first step to a new reading.
export function askWhatToRead() {
  const choice = ([type, { title, note, icon }]) => {
    const go = () => {
      closeDialog();
      if (type === "dial") startGauge();
      else startRow(type);
    };
    return h(
      "button",
      { class: "item instrument", "data-read": type, onclick: go },
      h("span", {}, h("b", {}, title), h("small", {}, note)),
      h("svg", { viewBox: "0 0 48 32", "aria-hidden": true }, h("path", { d: icon })),
    );
  };
  const dialog = () => [
    h("h2", {}, "What should it read?"),
    h("div", { class: "items" }, Object.entries(KINDS).map(choice)),
    h("div", { class: "row end" }, button("Cancel", closeDialog)),
  ];
  set({ dialog });
}
