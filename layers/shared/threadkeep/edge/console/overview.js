// The first page: the state of all scopes together, and a way in.

import * as api from "./api.js";
import { backlogPanel } from "./backlog.js";
import { h } from "./dom.js";
import { kept } from "./drafts.js";
import { folded, trimmed } from "./format.js";
import { link } from "./route.js";
import { empty, field, form, nameInput } from "./widgets.js";

const lettersOf = (name) => folded(name).replace(/[\s\p{P}]/gu, "");

async function startChat(scope) {
  if (!scope) throw new Error("Give the scope a name.");
  const { scopes } = await api.get("/v1/scopes", { contains: scope, limit: 500 });
  const alike = scopes.map((info) => info.scope).filter((name) => lettersOf(name) === lettersOf(scope));
  if (alike.length && !alike.includes(scope))
    throw new Error(`There is already a scope ${alike[0]}. Names must match exactly.`);
  location.assign(link({ scope, view: "chat" }));
}

export async function render(view) {
  const { element, usage, status } = await backlogPanel(view);
  if (!api.mayWrite()) return [element, usage];
  const name = kept(null, "new scope", nameInput({ required: true, value: "user:test" }));
  const start = form(
    "form.start",
    () => startChat(trimmed(name.value)),
    field("Scope", name),
    h("button.primary", { type: "submit" }, "Start a chat"),
  );
  if (status.messages || status.memories || status.events) {
    return [
      element,
      empty("Pick a scope, or try a new one", h("p", "A scope is one user's or one channel's memory."), start),
      usage,
    ];
  }
  const welcome =
    "A scope is one user's or one channel's memory. It appears with its first message, from your bot or from here.";
  return [empty("Nothing is stored yet", h("p", welcome), start), element, usage];
}
