// Requests to the server.

import { t } from "./words.js";

const BUSY_WAIT = 1000; // milliseconds

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Without the values that are empty. */
export function url(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().filter(Boolean).map((one) => [name, one]));
  return `v1/${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** Waits while the server's queue is full. Throws a `Refusal` with the server's words. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Refusal(t("The server does not answer."));
  });
  if (response.ok) return response;
  if (response.status === 503 && response.headers.has("Retry-After")) {
    await new Promise((resume) => setTimeout(resume, BUSY_WAIT));
    return request(address, options);
  }
  const { error, detail } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? detail?.[0]?.msg ?? detail ?? response.statusText, response.status);
}

export const get = async (path, query) => (await request(url(path, query))).json();

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url(path), { method, headers, body: JSON.stringify(body) })).json();
}

export function upload(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return request(url(path), { method: "POST", body });
}

export const snapshotOf = (event) => url(`events/${encodeURIComponent(event.id)}/snapshot`);

/** Calls `listener` when the log changes, and after any break, until `signal` aborts.
 *  A hidden tab lets go, since a browser allows a server only six connections. */
export function follow(listener, signal) {
  let source;
  const connect = () => {
    source?.close();
    if (document.hidden || signal.aborted) return;
    source = new EventSource(url("stream"));
    for (const name of ["open", "pass", "alert"]) source.addEventListener(name, listener);
  };
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}
