// The questions asked before something stored is changed. Each resolves to whether it was.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { draft, kept } from "./drafts.js";
import { count, hasLapsed, holdings, number } from "./format.js";
import { button, field, form, nameInput, storedText, toast } from "./widgets.js";

const MAX_NOTE_CHARS = 2_000;
const NAMED_MEMORIES = 10;

export const memoryPath = (memory) => `/v1/memories/${encodeURIComponent(memory.id)}`;

/** `work` makes the change, and gives the words that report it. */
function ask({ title, body, action, style = "primary", work, cancelled }) {
  const { promise, resolve } = Promise.withResolvers();
  let change = null;

  // A change that is under way cannot be called back, so nothing may look as if it did that.
  async function submit() {
    cancel.disabled = true;
    try {
      change = work();
      toast(await change);
      dialog.close();
    } finally {
      cancel.disabled = false;
    }
  }

  // The browser lets a second Escape, or Back, close it all the same.
  async function onclose() {
    dialog.remove();
    resolve(change !== null && (await change.then(Boolean, () => false)));
  }

  const oncancel = (event) => cancel.disabled && event.preventDefault();
  const cancel = button("Cancel", () => {
    cancelled?.();
    dialog.close();
  });
  const buttons = h("div.buttons", cancel, h(`button.${style}`, { type: "submit" }, action));
  const content = form("form", submit, h("h2", { id: "dialog-title" }, title), body, buttons);
  content.dataset.failed = `“${action}” failed.`;
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose, oncancel }, content);
  document.getElementById("app").append(dialog);
  dialog.showModal();
  return promise;
}

/** A field that says when it holds too much. With `maxlength` the browser would cut a paste without a word. */
function noteField(label, text) {
  const excess = h("p.hint.excess", { role: "status" });
  function measure() {
    const over = [...text.value].length - MAX_NOTE_CHARS;
    fill(excess, over > 0 && `${count(over, "character")} over the limit of ${number(MAX_NOTE_CHARS)}.`);
  }
  text.addEventListener("input", measure);
  measure();
  return [field(label, text), excess];
}

const noteInput = (text) => h("textarea", { rows: 3, required: true }, text);

/** What became of a pin. Only a recall can tell whether the prompt has room for it. */
export async function pinOutcome(scope, memory) {
  const answer = await api.recall({ scope, query: "hi" }).catch(() => null);
  if (!answer || answer.degraded.includes("database")) return "Pinned.";
  if (answer.profile.some(({ id }) => id === memory.id)) return "Pinned: it is now in every prompt.";
  if (hasLapsed(memory)) return "Pinned, but it has lapsed, so it is not in every prompt.";
  return "Pinned, but the pins do not all fit, and this one is recalled only when it matters. Unpin others to make room.";
}

export function addNote(scope) {
  const text = kept(scope, "note", noteInput(""));
  const pinned = kept(scope, "note pinned", h("input", { type: "checkbox" }));
  const clear = () => ["note", "note pinned"].forEach((name) => draft(scope, name).write(null));
  return ask({
    title: "Add a note",
    body: [
      noteField("What should the bot remember?", text),
      h("label.check", pinned, "Pin it, so that it comes first in every prompt that has room"),
    ],
    action: "Save note",
    cancelled: clear,
    async work() {
      const saved = await api.post("/v1/memories", { scope, text: text.value, pinned: pinned.checked });
      clear();
      return pinned.checked ? `Note saved. ${await pinOutcome(scope, saved)}` : "Note saved.";
    },
  });
}

export function correctMemory(scope, memory) {
  const text = kept(scope, memory.id, noteInput(memory.text));
  const clear = () => draft(scope, memory.id).write(null);
  const resumed = draft(scope, memory.id).read() !== null && [
    h("p.hint", "Your unsaved wording is below. What is saved is this:"),
    h("blockquote", storedText(memory.text)),
  ];
  let seen = memory.text;
  return ask({
    title: `Correct this ${memory.type}`,
    body: [
      resumed,
      noteField("Text", text),
      h("p.hint", "The old wording stays as an earlier version, marked as never true."),
    ],
    action: "Save",
    cancelled: clear,
    async work() {
      try {
        await api.patch(memoryPath(memory), { text: text.value, if_text: seen });
        clear();
        return "Corrected.";
      } catch (error) {
        if (error.field !== "if_text") throw error;
        seen = (await api.get(memoryPath(memory))).text;
        throw new Error(`${error.message} It now says: “${seen}”. Save again to put your wording in its place.`);
      }
    },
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
    work: () => api.remove(memoryPath(memory)).then(() => "Forgotten."),
  });
}

/** Names the memories that would go, or come back, with a message or a thread. */
async function effects(query) {
  const { removed, restored, more } = await api.get("/v1/deletion-preview", query).catch((error) => {
    if (error.status === 404) api.announceChange();
    throw error;
  });
  const list = (title, memories) =>
    memories.length > 0 &&
    h(
      "section.effects",
      { "aria-label": title },
      h("strong", title),
      h(
        "ul",
        memories.slice(0, NAMED_MEMORIES).map(({ text }) => h("li", storedText(text))),
      ),
      memories.length > NAMED_MEMORIES && h("p.hint", `and ${number(memories.length - NAMED_MEMORIES)} more`),
    );
  return [
    list("Forgotten with it", removed),
    list("Current again", restored),
    more &&
      h(
        "p.hint",
        "It taught too much to list: all else that was learned only from it goes too, and what that replaced returns.",
      ),
    !more && !removed.length && !restored.length && h("p.hint", "No current memory goes with it."),
  ];
}

export async function deleteMessage(scope, id, text) {
  return ask({
    title: "Delete this message?",
    body: [
      h("blockquote", storedText(text)),
      await effects({ scope, id }),
      h("p.hint", "If the bot answered it, that answer is hidden from every prompt."),
    ],
    action: "Delete",
    style: "danger",
    work: () => api.remove("/v1/messages", { scope, id }).then(() => "Message deleted."),
  });
}

export async function deleteThread(scope, thread) {
  return ask({
    title: "Delete this thread?",
    body: [
      h("blockquote", h("p.text.name", thread)),
      await effects({ scope, thread }),
      h("p.hint", "All its messages are deleted for good. This cannot be undone."),
    ],
    action: "Delete",
    style: "danger",
    async work() {
      const { finished } = await api.remove("/v1/threads", { scope, thread });
      return finished ? "Thread deleted." : "The thread is being deleted. Its last messages go in the background.";
    },
  });
}

export function eraseScope(scope, counts) {
  const typed = nameInput({ required: true });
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
      return "Scope erased.";
    },
  });
}
