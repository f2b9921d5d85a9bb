// All that the page shows. Whoever changes it calls redraw().

export const state = {
  schema: null, // what only a reload changes
  update: null, // the latest numbers
  history: [], // of the charted region: rows of a time and its values
  connected: true,
  setup: null, // its lists, such as the zones, with the changes that are on their way

  tab: "answers",
  selection: null, // { list, name }; a new rule has no name, and the list "form" is for settings.js
  form: {}, // what has been typed for the selection
  region: null, // the zone that the measurements are of, or null for the whole frame
  allValues: false,
  hiddenLayers: new Set(["colour"]),
  paused: false,
  dismissed: new Set(), // the daemon's notices that this tab no longer shows

  tool: null, // while drawing: { kind, points, pointer, zone }
  preview: null, // while a shape is moved: { list, item, rings }
  notice: null, // { text, kind }
  dialog: null, // a function that describes it
};

let scheduled = false;

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  // Not in the midst of another redraw, which can take the focus and so cause a change.
  queueMicrotask(() => {
    scheduled = false;
    dispatchEvent(new Event("redraw"));
  });
}

export function set(changes) {
  Object.assign(state, changes);
  redraw();
}

export function select(list, name, form = {}) {
  set({ selection: list && { list, name }, form, tool: null, preview: null });
  dispatchEvent(new Event("selection"));
}

export const isMeasuring = () => state.tab === "measurements" && !state.selection && !state.tool;

const find = (list, name) => state.setup[list].find((item) => item.name === name);

export function selected(list) {
  return state.selection?.list === list ? find(list, state.selection.name) : undefined;
}

// Good news goes by itself.
export function notify(text, kind) {
  const notice = { text, kind };
  set({ notice });
  if (kind === "good") setTimeout(() => state.notice === notice && set({ notice: null }), 2000);
}
