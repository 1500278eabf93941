// The first page: the state of all scopes together, and a way in.

import { mayWrite } from "./api.js";
import { backlogPanel } from "./backlog.js";
import { h } from "./dom.js";
import { link } from "./route.js";
import { empty, field, form } from "./widgets.js";

export async function render({ signal }) {
  const { element, status } = await backlogPanel(null, signal);
  if (!mayWrite()) return element;
  const name = h("input", {
    required: true,
    maxlength: 200,
    autocapitalize: "off",
    spellcheck: "false",
    value: "user:test",
  });
  const start = form(
    "form.start",
    () => location.assign(link({ scope: name.value, view: "chat" })),
    field("Scope", name),
    h("button.primary", { type: "submit" }, "Start a chat"),
  );
  if (status.messages || status.memories || status.events) {
    return [
      element,
      empty("Pick a scope, or try a new one", h("p", "A scope is one user's or one channel's memory."), start),
    ];
  }
  const welcome =
    "A scope is one user's or one channel's memory. It appears with its first message, from your bot or from here.";
  return [empty("Nothing is stored yet", h("p", welcome), start), element];
}
