// Requests to the daemon.

import { notify } from "./state.js";

async function send(path, options) {
  // fetch() refuses an address that has a password in it, so the page's own is rebuilt.
  const response = await fetch(new URL(path, location.origin + location.pathname), options);
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const get = (path) => send(path, { signal: AbortSignal.timeout(15000) });

export async function post(path, request) {
  // Behind a proxy, only the token may show the daemon that this is its own page.
  const token = await (await get("token")).text();
  const headers = { "Content-Type": "application/json", "Camstat-Token": token };
  const body = JSON.stringify(request);
  return (await send(path, { method: "POST", headers, body })).json();
}

export const ask = (command, details) => post("edit", { command, ...details });

export function report(error) {
  const lost = error instanceof TypeError; // as fetch() says it
  const text = lost ? "The daemon did not answer." : error.message.trim();
  notify(
    text.replace(/^[a-z]+\b(?![.[])/, (word) => word[0].toUpperCase() + word.slice(1)),
    "bad",
  );
}

// Asks, and tells the user how it went.
export const command = (name, details, done) =>
  ask(name, details).then(() => notify(done, "good"), report);
