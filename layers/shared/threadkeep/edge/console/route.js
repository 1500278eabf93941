// Where the reader is. It lives in the fragment, which is never sent to a server; no stored text goes there.

export function currentRoute() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(["scope", "view", "thread", "message"].map((name) => [name, fields.get(name) || null]));
}

export const link = (route = {}) => `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
export const messageLink = (scope, message, thread) => link({ scope, view: "history", thread, message });

/** Marks the links in `parent` whose `data-name` is the current one. */
export function markCurrent(parent, name) {
  for (const anchor of parent.querySelectorAll("a[data-name]")) {
    anchor.ariaCurrent = anchor.dataset.name === (name ?? "") ? "page" : null;
  }
}
