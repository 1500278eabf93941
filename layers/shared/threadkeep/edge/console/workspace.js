// The frame around the views: the sidebar, the scope's heading and its tabs. It keeps them all up to date.

import * as api from "./api.js";
import { fill, focusOn, h, icon } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { holdings } from "./format.js";
import { currentRoute, link, markCurrent } from "./route.js";
import { sidebar } from "./sidebar.js";
import { badge, button, loading, oneAtATime, problem } from "./widgets.js";

const TABS = {
  memories: "Memories",
  timeline: "Timeline",
  history: "History",
  recall: "Recall",
  chat: "Chat",
  status: "Status",
};
const LIMITED_KEYS = { read: "Read-only key", unknown: "Key not checked yet: read-only for now" };

const loadedViews = new Set();
const tabs = () => Object.entries(TABS).filter(([view]) => view !== "chat" || api.mayWrite());

/**
 * A view is the module of its name, whose `render` gives its elements. That is given the route's fields, and:
 * `signal`, which is aborted when the reader leaves; `onChange(reread)`, to hear when what it shows may be stale;
 * `recount()`, for when it has seen a change itself; `erased()`; and `chats`, which outlasts the view.
 */
export function openWorkspace(app, closed, signOut) {
  const side = sidebar(signOut);
  const [heading, content] = [h("header.heading"), h("div.content")];
  const main = h("main", heading, content);
  const skip = button("Skip to the content", () => focusOn(main), { style: "skip" });
  const frame = h("div.workspace", skip, side.element, main);
  const [chats, inTurn] = [new Map(), oneAtATime()];
  let shownScope, summary, visit, reread;

  async function describe(scope, slot) {
    const [info] = (await api.get("/v1/scopes", { scope })).scopes;
    const { shared, learn } = info ?? (await api.get("/v1/status", { scope })).settings;
    const held = info ? holdings(info) : "Nothing is stored here yet";
    fill(slot, badge(shared ? "Shared" : "Personal"), !learn && badge("Not learning"), held);
  }

  function recount() {
    const [scope, slot] = [shownScope, summary];
    side.refresh();
    // The view below reports an outage; the heading just goes without its counts.
    if (scope) inTurn(() => describe(scope, slot).catch(() => fill(slot)));
    if (api.rights() === "unknown") api.checkRights().then(showAnew, () => {});
  }

  function refresh() {
    const dialog = app.querySelector("dialog[open]");
    // The button that opened it must still be there to take the focus back.
    if (dialog) return dialog.addEventListener("close", refresh);
    if (closed.aborted) return;
    recount();
    reread?.();
  }

  function showHeading(scope) {
    const title = h(scope ? "h1.name" : "h1", scope ?? "Overview");
    summary = h("p.summary", !scope && "Everything that this key can read");
    const tab = ([view, label]) => h("a", { href: link({ scope, view }), "data-name": view }, icon(view), label);
    fill(
      heading,
      scope && h("a.back", { href: link() }, icon("back"), "Scopes"),
      h("div.title", title, summary, !api.mayWrite() && badge(LIMITED_KEYS[api.rights()])),
      scope && h("nav.tabs", { "aria-label": "Views" }, tabs().map(tab)),
    );
    if (shownScope !== undefined) focusOn(title);
    shownScope = scope;
  }

  function showAnew() {
    shownScope = undefined;
    if (!closed.aborted) show();
  }

  async function show() {
    const route = currentRoute();
    const { scope } = route;
    const view = !scope ? "overview" : tabs().some(([name]) => name === route.view) ? route.view : "memories";
    visit?.abort();
    [visit, reread] = [new AbortController(), null];
    app.querySelector("dialog")?.close();
    const signal = AbortSignal.any([visit.signal, closed]);
    if (scope !== shownScope) showHeading(scope);
    recount();
    frame.classList.toggle("in-scope", Boolean(scope));
    document.title = `${TABS[view] ?? "Overview"} · Threadkeep`;
    markCurrent(heading, view);
    markCurrent(side.element, scope);
    fill(content, loading());
    scrollTo(0, 0);

    const onChange = (listener) => signal.aborted || (reread = listener);
    function erased() {
      dropDrafts(scope);
      chats.delete(scope);
      if (!signal.aborted) location.hash = link();
    }
    const shown = await loadView(view)
      .then(({ render }) => render({ ...route, signal, onChange, recount, erased, chats }))
      .catch((error) => problem(error, error.needsReload ? reloadPage : showAnew));
    if (!signal.aborted) fill(content, shown);
  }

  fill(app, frame);
  addEventListener("hashchange", show, { signal: closed });
  api.session.addEventListener("changed", refresh, { signal: closed });
  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal: closed });
  show();
}

/** Views are fetched on first use: each file asked for at the same moment can cost a cold start. */
async function loadView(view) {
  const address = new URL(`${view}.js`, import.meta.url);
  const failure = (text) => Object.assign(new Error(text), { needsReload: true });
  // Asked for first, because a failed import does not say why, and is never tried again.
  if (!loadedViews.has(view) && !(await api.hasFile(address))) {
    throw failure("The console has been updated, and this page must be loaded again.");
  }
  const module = await import(address).catch(() => Promise.reject(failure("This view did not load.")));
  loadedViews.add(view);
  return module;
}

// Only once the service answers, or the browser's error page would take the console's place.
const reloadPage = () => api.hasFile("./console").then(() => location.reload());
