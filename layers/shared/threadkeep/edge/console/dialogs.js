// The questions asked before something stored is changed. Each resolves to the service's answer, or to
// true if that is empty; and to false if nothing was changed.

import * as api from "./api.js";
import { h } from "./dom.js";
import { holdings } from "./format.js";
import { button, field, form, storedText, toast } from "./widgets.js";

const MAX_NOTE_CHARS = 2_000;

export const memoryPath = (memory) => `/v1/memories/${encodeURIComponent(memory.id)}`;

function ask({ title, body, action, style = "primary", work, done }) {
  const { promise, resolve } = Promise.withResolvers();
  let change = null;

  async function submit() {
    change = work();
    await change;
    toast(done);
    dialog.close();
  }

  // A change that is under way goes through even if the dialog is dismissed, so the view must hear of it.
  function onclose() {
    dialog.remove();
    resolve(
      change?.then(
        (answer) => answer ?? true,
        () => false,
      ) ?? false,
    );
  }

  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div.buttons", cancel, h(`button.${style}`, { type: "submit" }, action));
  const content = form("form", submit, h("h2", { id: "dialog-title" }, title), body, buttons);
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose }, content);
  document.getElementById("app").append(dialog);
  dialog.showModal();
  return promise;
}

const noteInput = (text) => h("textarea", { rows: 3, required: true, maxlength: MAX_NOTE_CHARS }, text);

export function addNote(scope) {
  const [text, pinned] = [noteInput(""), h("input", { type: "checkbox" })];
  return ask({
    title: "Add a note",
    body: [
      field("What should the bot remember?", text),
      h("label.check", pinned, "Pin it, so that it is in every prompt"),
    ],
    action: "Save note",
    work: () => api.post("/v1/memories", { scope, text: text.value, pinned: pinned.checked }),
    done: "Note saved.",
  });
}

export function correctMemory(memory) {
  const text = noteInput(memory.text);
  return ask({
    title: `Correct this ${memory.type}`,
    body: [
      field("Text", text),
      h("p.hint", "The old wording stays as an earlier version, marked as never true."),
    ],
    action: "Save",
    work: () => api.patch(memoryPath(memory), { text: text.value }),
    done: "Corrected.",
  });
}

export function forgetMemory(memory) {
  const versions = memory.status === "replaced" ? "" : " with its earlier versions";
  const effect = `It is deleted${versions}. The messages that say it stay in History, hidden from every prompt.`;
  return ask({
    title: `Forget this ${memory.type}?`,
    body: [h("blockquote", storedText(memory.text)), h("p.hint", effect)],
    action: "Forget",
    style: "danger",
    work: () => api.remove(memoryPath(memory)),
    done: "Forgotten.",
  });
}

export function deleteMessage(scope, id, text) {
  const effect = "What was learned only from it goes too, and the bot's answer to it is hidden from every prompt.";
  return ask({
    title: "Delete this message?",
    body: [h("blockquote", storedText(text)), h("p.hint", effect)],
    action: "Delete",
    style: "danger",
    work: () => api.remove("/v1/messages", { scope, id }),
    done: "Message deleted.",
  });
}

export function eraseScope(scope, counts) {
  const typed = h("input", { required: true, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  // A name may hold line breaks and spaces that no one could type.
  const visible = (name) => name.replace(/[\s\p{C}]/gu, "");
  return ask({
    title: "Erase this scope?",
    body: [
      h("blockquote", h("p.text.name", scope), h("p.hint", holdings(counts))),
      h("p.hint", "All of it is deleted for good. This cannot be undone."),
      field("Type the scope's name to confirm", typed),
    ],
    action: "Erase",
    style: "danger",
    async work() {
      if (visible(typed.value) !== visible(scope))
        throw new Error("That is not this scope's name. Nothing was erased.");
      await api.post("/v1/erase", { scope });
    },
    done: "Scope erased.",
  });
}
