// Where the reader is. It lives in the fragment, which is never sent to a server; no stored text goes there.

export function currentRoute() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { scope: fields.get("scope") || null, view: fields.get("view"), thread: fields.get("thread") || null };
}

export const link = (route = {}) => `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;

/** Marks the links in `parent` whose `data-name` is the current one. */
export function markCurrent(parent, name) {
  for (const anchor of parent.querySelectorAll("a[data-name]")) {
    anchor.ariaCurrent = anchor.dataset.name === (name ?? "") ? "page" : null;
  }
}
