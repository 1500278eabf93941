// The public HTTP API, and the key that opens it. The key lasts as long as the tab.

import { ApiError } from "./errors.js";

const KEY_ITEM = "threadkeep.key";
const RIGHTS_ITEM = "threadkeep.rights";
const TIME_LIMIT_MS = 35_000; // Just over API Gateway's.
const STREAM_LIMIT_MS = 320_000; // Just over that of the address that streams.
const HEADER_SAFE = /^[\x20-\x7e]+$/;

/** Fires "refused" when the key in use stops working, and "changed" after each call that may have written. */
export const session = new EventTarget();

export const hasKey = () => sessionStorage.getItem(KEY_ITEM) !== null;
/** "write", "read" or "unknown". */
export const rights = () => sessionStorage.getItem(RIGHTS_ITEM) ?? "unknown";
export const mayWrite = () => rights() === "write";
export const dropKey = () => [KEY_ITEM, RIGHTS_ITEM].forEach((item) => sessionStorage.removeItem(item));

const keepRights = ({ read_only }) => sessionStorage.setItem(RIGHTS_ITEM, read_only ? "read" : "write");

export async function useKey(key) {
  if (!HEADER_SAFE.test(key)) throw new Error("A key is plain letters, digits and punctuation. Copy it again.");
  try {
    keepRights(await send(key, "GET", "/v1/rights"));
  } catch (error) {
    // An outage must not lock the owner out: each pane says what is down.
    if (error.status === 401) throw new Error("This key is not valid. Check it, or ask the owner for a new one.");
    if (error.status === 0) throw error;
  }
  sessionStorage.setItem(KEY_ITEM, key);
}

/** For a key that could not be checked at sign-in. */
export async function checkRights() {
  const key = sessionStorage.getItem(KEY_ITEM);
  const found = await get("/v1/rights");
  if (key === sessionStorage.getItem(KEY_ITEM)) keepRights(found);
}

export const announceChange = () => session.dispatchEvent(new Event("changed"));
// Also after a failure, which may have written all the same, or have met someone else's change.
const changing = (work) => work.finally(announceChange);

export const get = (path, query) => call("GET", withQuery(path, query));
export const recall = (body) => call("POST", "/v1/recall", body);
export const remove = (path, query) => changing(call("DELETE", withQuery(path, query)));
export const post = (path, body) => changing(call("POST", path, body));
export const patch = (path, body) => changing(call("PATCH", path, body));

/** Whether the service has one of the console's own files. Throws if it does not answer. */
export async function hasFile(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(TIME_LIMIT_MS) }).catch(unreachable);
  await response.text().catch(unreachable);
  return response.ok || (response.status !== 404 && unreachable());
}

/** Asks for server-sent events. Gives each piece of text to `onDelta`, and returns the whole answer. */
export const stream = (path, body, onDelta) => changing(readStream(path, body, onDelta));

async function readStream(path, body, onDelta) {
  const response = await call("POST", path, { ...body, stream: true });
  let answer;
  for await (const { name, data } of events(response)) {
    if (name === "delta") onDelta(data.delta);
    if (name === "done") answer = data;
    if (name === "error") throw new ApiError(502, data.error.code, data.error.message);
  }
  return answer ?? unreachable();
}

async function* events(response) {
  const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const blocks = (rest + decoder.decode(value, { stream: true })).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (.*)\ndata: (.*)$/);
      yield { name, data: JSON.parse(data) };
    }
  }
}

function unreachable() {
  throw new ApiError(0, "unreachable", "The service did not answer. Check your connection, and that it is running.");
}

function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `${path}?${new URLSearchParams(given)}`.replaceAll("+", "%20") : path;
}

async function call(method, target, body) {
  const key = sessionStorage.getItem(KEY_ITEM);
  try {
    return await send(key, method, target, body);
  } catch (error) {
    if (error.status === 401 && key !== null && key === sessionStorage.getItem(KEY_ITEM)) {
      session.dispatchEvent(new Event("refused"));
    }
    throw error;
  }
}

async function send(key, method, target, body) {
  // Relative to the page, since the address that streams has a prefix.
  const response = await fetch(`.${target}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    credentials: "omit",
    signal: AbortSignal.timeout(body?.stream ? STREAM_LIMIT_MS : TIME_LIMIT_MS),
  }).catch(unreachable);
  if (response.ok && body?.stream) return response;
  if (response.ok) return response.status === 204 ? null : response.json();
  // API Gateway's own refusals are not in our shape.
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    error?.code,
    error?.message ?? `The service is busy or did not answer in time (status ${response.status}). Try again.`,
  );
}
