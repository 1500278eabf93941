// A scope's threads and their messages, newest first.

import * as api from "./api.js";
import { deleteMessage } from "./dialogs.js";
import { fill, focusOn, h } from "./dom.js";
import { count, day, moment } from "./format.js";
import { link, markCurrent } from "./route.js";
import { badge, empty, iconButton, pagedList, storedText } from "./widgets.js";

const noMessages = () => empty("No messages yet", h("p", "What the bot is sent, and what it answers, is kept here."));

function messageList(scope, thread, changed) {
  const list = h("ol.messages");
  const items = new Map();
  const cursors = new Map();

  async function load(cursor) {
    const page = await api.get("/v1/messages", { scope, thread, cursor });
    for (const { id } of page.messages) cursors.set(id, cursor);
    return { rows: page.messages, cursor: page.cursor };
  }

  async function drop({ id, content }) {
    if (!(await deleteMessage(scope, id, content))) return;
    const item = items.get(id);
    focusOn(item.nextElementSibling ?? item.previousElementSibling ?? list);
    item.remove();
    changed();
    // Its page is read again, since the answers to it are now marked as hidden.
    const page = await api.get("/v1/messages", { scope, thread, cursor: cursors.get(id) });
    for (const message of page.messages) if (message.forgotten && items.has(message.id)) row(message);
  }

  function row(message) {
    const { id, role, author, forgotten, withdrawn, command } = message;
    const item = items.get(id) ?? h(`li.card.${role}`);
    fill(
      item,
      h(
        "div.meta",
        h("strong", h("bdi", author ?? (role === "user" ? "User" : "Bot"))),
        h("time", { datetime: message.created_at }, moment(message.created_at)),
        !thread && h("bdi.name", message.thread),
        command && badge("Command"),
        forgotten && badge(withdrawn ? "Edited or regenerated: hidden from prompts" : "Hidden from prompts", "pinned"),
        api.mayWrite() &&
          h(
            "div.actions",
            iconButton("Delete", "trash", () => drop(message), { "data-focus": id }),
          ),
      ),
      storedText(message.content),
    );
    item.classList.toggle("forgotten", forgotten);
    items.set(id, item);
    return item;
  }

  return pagedList({ list, load, row, more: "Older messages", none: noMessages() });
}

export async function render({ scope, thread, changed }) {
  let firstPage = await api.get("/v1/threads", { scope });
  if (!firstPage.threads.length) return noMessages();
  const messages = h("section", { "aria-label": "Messages, newest first" });
  const threads = h("nav.threads", { "aria-label": "Threads" });
  let current = thread;

  function open(name) {
    current = name;
    markCurrent(threads, name);
    fill(messages, messageList(scope, name, recount));
  }

  function threadLink(name, ...label) {
    const href = link({ scope, view: "history", thread: name });
    // Only the messages change, so that a long list of threads keeps its place.
    function onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.pushState(null, "", href);
      open(name);
    }
    return h(
      "a.row",
      { href, onclick, title: name, "data-name": name ?? "", "aria-current": name === current && "page" },
      label,
    );
  }

  async function load(cursor) {
    const page = firstPage ?? (await api.get("/v1/threads", { scope, cursor }));
    firstPage = null;
    return { rows: page.threads, cursor: page.cursor };
  }

  const row = (info) =>
    h(
      "li",
      threadLink(
        info.thread,
        h("span.name", info.thread),
        h("small", `${count(info.messages, "message")} · ${day(info.last_stored_at)}`),
      ),
    );
  const listThreads = () =>
    fill(threads, threadLink(null, "All threads"), pagedList({ list: h("ul"), load, row, more: "More threads" }));

  function recount() {
    listThreads();
    changed();
  }

  listThreads();
  open(thread);
  return h("div.history", threads, messages);
}
