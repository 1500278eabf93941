// One scope's backlog and settings, and the way to erase it.

import * as api from "./api.js";
import { backlogPanel } from "./backlog.js";
import { eraseScope } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { button, toast } from "./widgets.js";

const setting = (title, effect, control) => h("li", h("div", h("h2", title), h("p.hint", effect)), control);

export async function render({ scope, signal, changed, erased }) {
  const [panel, { scopes }] = await Promise.all([backlogPanel(scope, signal), api.get("/v1/scopes", { scope })]);
  const settings = h("ul.card.settings");

  function toggle(info, name, title, effect) {
    async function flip() {
      paint(await api.patch("/v1/scopes", { scope, [name]: !info[name] }));
      changed();
    }
    const attributes = { role: "switch", "aria-checked": String(info[name]), "aria-label": title, "data-focus": name };
    return setting(title, effect, button(null, flip, { style: "switch", ...attributes }));
  }

  async function extract() {
    const { messages } = await api.post("/v1/flush", { scope });
    toast(messages ? `${count(messages, "message")} sent to be extracted.` : "No message is waiting.");
    await panel.refresh();
  }

  async function erase() {
    if (await eraseScope(scope, await api.get("/v1/status", { scope }))) erased();
  }

  function paint(info) {
    fill(
      settings,
      setting(
        "Extraction",
        "Learn from every waiting message now, failed ones included. This calls the model.",
        button("Extract now", extract),
      ),
      toggle(
        info,
        "learn",
        "Learn from messages",
        "When off, new messages are kept but never extracted or recalled. Notes still are.",
      ),
      toggle(
        info,
        "shared",
        "Shared",
        "For a channel: only the note writers may remember and forget, and learning is off unless you set it.",
      ),
      setting(
        "Erase",
        "Delete every message and memory of this scope.",
        button("Erase scope", erase, { style: "danger.outline" }),
      ),
    );
  }

  paint(scopes[0] ?? { shared: false, learn: true });
  return [panel.element, api.mayWrite() && settings];
}
