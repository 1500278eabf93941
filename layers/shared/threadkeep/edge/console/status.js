// One scope's backlog and settings, and the way to erase it.

import * as api from "./api.js";
import { backlogPanel } from "./backlog.js";
import { eraseScope } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { button, toast } from "./widgets.js";

const setting = (title, effect, control) => h("li", h("div", h("h2", title), h("p.hint", effect)), control);

export async function render(view) {
  const { scope, erased } = view;
  const settings = h("ul.card.settings");
  let shown;

  function toggle(info, name, title, effect) {
    const flip = () => api.patch("/v1/scopes", { scope, [name]: !info[name] });
    const attributes = { role: "switch", "aria-checked": String(info[name]), "aria-label": title, "data-focus": name };
    return setting(title, effect, button(null, flip, { style: "switch", ...attributes }));
  }

  async function extract() {
    const { messages } = await api.post("/v1/flush", { scope });
    toast(messages ? `${count(messages, "message")} sent to be extracted.` : "No message is waiting.");
  }

  async function erase() {
    if (await eraseScope(scope, await api.get("/v1/status", { scope }))) erased();
  }

  function paint({ settings: info, extracts }) {
    // Only on a change: this is called every few seconds, also while a button's dialog is open.
    if (shown === (shown = JSON.stringify([info, extracts]))) return;
    fill(
      settings,
      setting(
        "Extraction",
        extracts
          ? "Learn from every waiting message now, failed ones included. This calls the model."
          : "No chat model is set, so nothing is extracted. Messages wait, and are recalled word for word.",
        extracts && button("Extract now", extract, { "data-focus": "extract" }),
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

  const panel = await backlogPanel(view, paint);
  return [panel.element, api.mayWrite() && settings, panel.usage];
}
