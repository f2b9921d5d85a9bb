// All that the page shows. Whoever changes it calls redraw().

export const FIRST_EVENTS = 24; // in the timeline, until the user asks for more

export const state = {
  schema: null, // what only a reload changes
  update: null, // the latest numbers
  history: [], // of the charted region: rows of a time and its values
  connected: true,
  setup: null, // its lists, such as the zones, with the changes that are on their way

  tab: "day",
  day: {
    span: "day", // or "week"
    date: null, // any in that span, or null for today
    topic: null, // the key of the one that is charted, or null for the first
    slot: null, // the time of the chosen bar
    events: null, // the path that the timeline shows, "" for all, or null for the topic's own
    limit: FIRST_EVENTS,
  },
  selection: null, // { list, name }; a new rule has no name, and the list "form" is for forms.js
  form: {}, // what has been typed for the selection
  region: null, // the zone that the measurements are of, or null for the whole frame
  allValues: false,
  hiddenLayers: new Set(["colour"]),
  held: false, // the picture stands still, so that a shape can be drawn on it
  dismissed: new Set(), // the daemon's notices that this tab no longer shows

  tool: null, // while drawing: { kind, points, pointer, zone }; placing.js has tools with more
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

export const setDay = (changes) => set({ day: { ...state.day, limit: FIRST_EVENTS, ...changes } });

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
