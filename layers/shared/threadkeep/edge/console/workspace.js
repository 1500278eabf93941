// The frame around the views: the sidebar, the scope's heading and its tabs.

import * as api from "./api.js";
import { fill, focusOn, h, icon } from "./dom.js";
import { holdings } from "./format.js";
import { currentRoute, link, markCurrent } from "./route.js";
import { sidebar } from "./sidebar.js";
import { badge, button, loading, problem } from "./widgets.js";

const TABS = {
  memories: "Memories",
  timeline: "Timeline",
  history: "History",
  recall: "Recall",
  chat: "Chat",
  status: "Status",
};

/**
 * A view is the module of its name. Its `render({scope, thread, signal, changed, erased})` gives its elements;
 * it calls `changed` after a write, and `signal` is aborted when the reader leaves it.
 */
export function openWorkspace(app, closed, signOut) {
  const side = sidebar(signOut);
  const [heading, content] = [h("header.heading"), h("div.content")];
  const main = h("main", heading, content);
  const skip = button("Skip to the content", () => focusOn(main), { style: "skip" });
  const frame = h("div.workspace", skip, side.element, main);
  const tabs = Object.entries(TABS).filter(([view]) => view !== "chat" || api.mayWrite());
  let shownScope, summary, visit;

  async function describe(scope) {
    const slot = summary;
    // The view below reports an outage; the heading just goes without its counts.
    const page = await api.get("/v1/scopes", { scope }).catch(() => null);
    if (!page) return;
    const [info] = page.scopes;
    if (!info) return fill(slot, "Nothing is stored here yet");
    fill(slot, badge(info.shared ? "Shared" : "Personal"), !info.learn && badge("Not learning"), holdings(info));
    side.update(info);
  }

  function showHeading(scope) {
    const title = h(scope ? "h1.name" : "h1", scope ?? "Overview");
    summary = h("p.summary", !scope && "Everything that this key can read");
    const tab = ([view, label]) => h("a", { href: link({ scope, view }), "data-name": view }, icon(view), label);
    fill(
      heading,
      scope && h("a.back", { href: link() }, icon("back"), "Scopes"),
      h("div.title", title, summary, !api.mayWrite() && badge("Read-only key")),
      scope && h("nav.tabs", { "aria-label": "Views" }, tabs.map(tab)),
    );
    if (shownScope !== undefined) focusOn(title);
    shownScope = scope;
  }

  async function show() {
    const { scope, thread, view: asked } = currentRoute();
    const view = !scope ? "overview" : tabs.some(([name]) => name === asked) ? asked : "memories";
    visit?.abort();
    app.querySelector("dialog")?.close();
    visit = new AbortController();
    const signal = AbortSignal.any([visit.signal, closed]);
    if (scope !== shownScope) showHeading(scope);
    if (scope) describe(scope);
    frame.classList.toggle("in-scope", Boolean(scope));
    document.title = `${TABS[view] ?? "Overview"} · Threadkeep`;
    markCurrent(heading, view);
    markCurrent(side.element, scope);
    fill(content, loading());
    scrollTo(0, 0);

    const changed = () => signal.aborted || describe(scope);
    function erased() {
      side.reload();
      if (!signal.aborted) location.hash = link();
    }
    // Fetched on first use: each file asked for at the same moment can cost a cold start.
    const module = await import(`./${view}.js`).catch(() => null);
    const shown = module
      ? await module.render({ scope, thread, signal, changed, erased }).catch((error) => problem(error, show))
      : problem(new Error("This view did not load. The console may have been updated."), () => location.reload());
    if (!signal.aborted) fill(content, shown);
  }

  fill(app, frame);
  addEventListener("hashchange", show, { signal: closed });
  show();
}
