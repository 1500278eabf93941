// The list of scopes, narrowed by any part of their names.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { holdings, trimmed } from "./format.js";
import { currentRoute, link } from "./route.js";
import { brand, iconButton, nameInput, pagedList } from "./widgets.js";

const TYPING_PAUSE_MS = 200;

function scopeRow(info) {
  const { scope } = info;
  const current = scope === currentRoute().scope && "page";
  return h(
    "li",
    h(
      "a.row",
      { href: link({ scope }), title: scope, "data-name": scope, "data-focus": scope, "aria-current": current },
      h("span.name", scope),
      h("small", holdings({ ...info, events: 0 }), info.shared && " · shared"),
    ),
  );
}

export function sidebar(signOut) {
  const results = h("nav.scopes", { "aria-label": "Scopes" });
  const search = nameInput({
    type: "search",
    placeholder: "Find a scope",
    "aria-label": "Find a scope by any part of its name",
    oninput() {
      clearTimeout(pause);
      pause = setTimeout(list, TYPING_PAUSE_MS);
    },
  });
  let pause, listed;

  function list() {
    const contains = trimmed(search.value);
    async function load(cursor) {
      const page = await api.get("/v1/scopes", { contains, cursor });
      return { rows: page.scopes, cursor: page.cursor };
    }
    const start = h(
      "a.row",
      { href: link({ scope: contains, view: "chat" }) },
      h("span.name", contains),
      h("small", "Start this scope"),
    );
    const none = contains
      ? [h("p.hint", "No scope has that in its name."), api.mayWrite() && start]
      : h("p.hint", "No scopes yet.");
    listed = pagedList({ list: h("ul"), load, row: scopeRow, more: "More scopes", none });
    fill(results, listed.element);
  }

  const element = h(
    "aside.sidebar",
    h("div.masthead", brand(), iconButton("Sign out", "leave", signOut)),
    h("a.row.home", { href: link(), "data-name": "" }, icon("overview"), "Overview"),
    h("div.search", icon("recall"), search),
    results,
  );
  return { element, refresh: () => (listed ? listed.refresh() : list()) };
}
