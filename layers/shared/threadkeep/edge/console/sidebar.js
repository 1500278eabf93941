// The list of scopes, narrowed by the start of their names.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { holdings } from "./format.js";
import { currentRoute, link } from "./route.js";
import { brand, iconButton, pagedList } from "./widgets.js";

const TYPING_PAUSE_MS = 200;

function scopeLink(info) {
  const { scope } = info;
  const current = scope === currentRoute().scope && "page";
  return h(
    "a.row",
    { href: link({ scope }), title: scope, "data-name": scope, "data-focus": scope, "aria-current": current },
    h("span.name", scope),
    h("small", holdings({ ...info, events: 0 }), info.shared && " · shared"),
  );
}

export function sidebar(signOut) {
  const results = h("nav.scopes", { "aria-label": "Scopes" });
  const search = h("input", {
    type: "search",
    placeholder: "Find a scope",
    "aria-label": "Find a scope by the start of its name",
    maxlength: 200,
    autocapitalize: "off",
    spellcheck: "false",
    oninput() {
      clearTimeout(pause);
      pause = setTimeout(reload, TYPING_PAUSE_MS);
    },
  });
  let pause, rows, isWhole;

  function reload() {
    const prefix = search.value;
    const listed = new Map();
    [rows, isWhole] = [listed, false];
    async function load(cursor) {
      const page = await api.get("/v1/scopes", { prefix, cursor });
      if (rows === listed) isWhole = !page.cursor;
      return { rows: page.scopes, cursor: page.cursor };
    }
    const row = (info) => listed.set(info.scope, h("li", scopeLink(info))).get(info.scope);
    const start = h(
      "a.row",
      { href: link({ scope: prefix, view: "chat" }) },
      h("span.name", prefix),
      h("small", "Start this scope"),
    );
    const none = prefix
      ? [h("p.hint", "No scope starts with that."), api.mayWrite() && start]
      : h("p.hint", "No scopes yet.");
    fill(results, pagedList({ list: h("ul"), load, row, more: "More scopes", none }));
  }

  function update(info) {
    if (rows.has(info.scope)) fill(rows.get(info.scope), scopeLink(info));
    else if (isWhole && info.scope.startsWith(search.value)) reload();
  }

  reload();
  const element = h(
    "aside.sidebar",
    h("div.masthead", brand(), iconButton("Sign out", "leave", signOut)),
    h("a.row.home", { href: link(), "data-name": "" }, icon("overview"), "Overview"),
    h("div.search", icon("recall"), search),
    results,
  );
  return { element, reload, update };
}
