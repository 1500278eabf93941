// The door: the sign-in form until there is a key, then the workspace.

import { dropKey, hasKey, session, useKey } from "./api.js";
import { fill, h } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { brand, field, form, notice } from "./widgets.js";
import { openWorkspace } from "./workspace.js";

const app = document.getElementById("app");
let workspace = null;

function enter() {
  workspace = new AbortController();
  openWorkspace(app, workspace.signal, signOut);
}

function signOut() {
  history.replaceState(null, "", location.pathname);
  dropDrafts();
  askForKey();
}

function askForKey(reason) {
  workspace?.abort();
  dropKey();
  document.title = "Sign in · Threadkeep";
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const door = form(
    "form.card",
    () => useKey(key.value.trim()).then(enter),
    brand(),
    h("h1", "See what your bot remembers"),
    reason && notice(reason),
    field("API key", key),
    h("button.primary", { type: "submit" }, "Open the console"),
    h("p.hint", h("code", "threadkeep dev"), " prints a key when it starts. It is kept in this tab only."),
  );
  fill(app, h("main.door", door));
  key.focus();
}

session.addEventListener("refused", () => askForKey("The key is no longer valid."));
if (hasKey()) enter();
else askForKey();
