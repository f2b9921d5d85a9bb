// The daemon's notices, such as that a damaged file was set aside.

import { button, card } from "./controls.js";
import { h } from "./dom.js";
import { redraw, state } from "./state.js";

// A dismissed notice comes back if its cause happens again.
const identity = ({ text, count }) => `${count} ${text}`;

function noticeRow({ text, time }) {
  const when = new Date(time * 1000).toLocaleString();
  return h("p", { class: "daemon-notice" }, h("small", {}, when), h("span", {}, text));
}

export function noticesCard() {
  const shown = state.update.notices.filter((notice) => !state.dismissed.has(identity(notice)));
  if (shown.length === 0) return false;
  const dismiss = () => {
    for (const notice of shown) state.dismissed.add(identity(notice));
    redraw();
  };
  return card("Notices", button("Dismiss", dismiss, { class: "quiet" }), shown.map(noticeRow));
}
