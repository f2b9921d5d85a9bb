// Requests to the daemon.

import { notify } from "./state.js";

// fetch() refuses an address that has a password in it, so the page's own is rebuilt.
export const address = (path) => new URL(path, location.origin + location.pathname).href;

// A path with arguments. Those that are "" are left out, and a list is joined by commas.
export function query(path, values) {
  const given = Object.entries(values).filter(([, value]) => value !== "");
  return `${path}?${new URLSearchParams(given)}`;
}

async function send(path, options) {
  const response = await fetch(address(path), options);
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const get = (path) => send(path, { signal: AbortSignal.timeout(15000) });

async function postAs(type, path, body) {
  // Behind a proxy, only the token may show the daemon that this is its own page.
  const token = await (await get("token")).text();
  const headers = { "Content-Type": type, "Camstat-Token": token };
  return (await send(path, { method: "POST", headers, body })).json();
}

export const post = (path, request) => postAs("application/json", path, JSON.stringify(request));

export const postBytes = (path, blob) => postAs("application/octet-stream", path, blob);

export const ask = (command, details) => post("edit", { command, ...details });

// One of the daemon's messages, with a capital letter unless it starts with a key or a path.
export const sentence = (text) =>
  text.replace(/^[a-z]+\b(?![.[])/, (word) => word[0].toUpperCase() + word.slice(1));

export function report(error) {
  const lost = error instanceof TypeError; // as fetch() says it
  const text = lost ? "The daemon did not answer." : error.message.trim();
  // An item's place in its list, as in "rules[2].during[0]: ", means nothing on the page.
  const cause = text.replace(/^[a-z]+\[\d+\]\.(\w+)\S*: /, "$1: ");
  notify(sentence(cause), "bad");
}

// Asks, and tells the user how it went.
export const command = (name, details, done) =>
  ask(name, details).then(() => notify(done, "good"), report);
