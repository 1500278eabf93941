// A scope's threads and their messages, newest first: the latest, those that a search finds, or those around one.

import * as api from "./api.js";
import { deleteMessage, deleteThread } from "./dialogs.js";
import { fill, focusOn, h } from "./dom.js";
import { kept, type } from "./drafts.js";
import { count, day, endOfDay, moment } from "./format.js";
import { link, markCurrent, messageLink } from "./route.js";
import {
  authorOf,
  badge,
  button,
  empty,
  field,
  hiddenBadge,
  iconButton,
  pagedList,
  searchBox,
  storedText,
} from "./widgets.js";

const noMessages = () => empty("No messages yet", h("p", "What the bot is sent, and what it answers, is kept here."));
const noMatch = () =>
  empty("Nothing matches", h("p", "A message must have every word, whole. Recall searches by meaning."));

/** `wanted` is the query of the list, and `moveTo(id)` opens the list around another message. */
function messageList(wanted, moveTo) {
  const { scope, thread, query, before, around } = wanted;
  const [list, newer] = [h("ol.messages"), h("div.list-foot.newer")];
  let isScrolled = false;

  async function load(cursor) {
    const page = await api.get("/v1/messages", { ...wanted, cursor });
    const [top] = page.messages;
    if (!cursor && top && !query && (around || before)) {
      const [latest] = (await api.get("/v1/messages", { scope, thread, limit: 1 })).messages;
      fill(newer, latest?.id !== top.id && button("Newer messages", () => moveTo(top.id)));
    }
    return { rows: page.messages, cursor: page.cursor };
  }

  async function drop({ id, content }, item) {
    if (!(await deleteMessage(scope, id, content))) return;
    const neighbour = item.nextElementSibling ?? item.previousElementSibling;
    focusOn(neighbour ?? list);
    item.remove();
    if (id === around) moveTo(neighbour?.dataset.focus);
  }

  function row(message) {
    const { id, role, created_at } = message;
    const place = { href: messageLink(scope, id, message.thread), title: "Show it in its thread" };
    const item = h(
      `li.card.${role}`,
      { "data-focus": id, tabindex: -1, "aria-current": id === around && "true" },
      h(
        "div.meta",
        authorOf(message) ?? h("strong", role === "user" ? "User" : "Bot"),
        h("time", { datetime: created_at }, moment(created_at)),
        (!thread || query) && h("a.source", place, "in ", h("bdi.name", message.thread)),
        message.command && badge("Command"),
        hiddenBadge(message),
        api.mayWrite() &&
          h(
            "div.actions",
            iconButton("Delete", "trash", () => drop(message, item)),
          ),
      ),
      message.quoted && h("blockquote.quoted", h("small", "Quoting"), storedText(message.quoted)),
      storedText(message.content),
    );
    item.classList.toggle("forgotten", message.forgotten);
    if (id === around && !isScrolled) {
      isScrolled = true;
      requestAnimationFrame(() => {
        item.scrollIntoView({ block: "center" });
        focusOn(item);
      });
    }
    return item;
  }

  const none = query ? noMatch() : before ? empty("Nothing was said by that day") : noMessages();
  const { element, refresh } = pagedList({ list, load, row, more: "Older messages", none });
  return { element: [newer, element], refresh };
}

export async function render({ scope, thread, message, onChange }) {
  let firstPage = await api.get("/v1/threads", { scope });
  const results = h("section", { "aria-label": "Messages, newest first" });
  const words = searchBox(scope, "Search the messages", null, "Search");
  const date = kept(scope, "history day", h("input", { type: "date", min: "1900-01-01", max: "2199-12-31" }));
  const controls = h("div.controls");
  let shown;

  // Only the messages change, so that a long list of threads keeps its place.
  function go(toThread, toMessage) {
    [thread, message] = [toThread, toMessage];
    const address = messageLink(scope, message, thread);
    if (address !== location.hash) history.pushState(null, "", address);
    open();
  }

  function open() {
    const search = {
      query: words.input.value.trim(),
      before: date.value && date.validity.valid && endOfDay(date.value),
    };
    const isSearching = search.query || search.before;
    shown = messageList({ scope, thread, ...(message ? { around: message } : search) }, (id) => go(thread, id));
    markCurrent(threads, thread);
    fill(results, shown.element);
    fill(
      controls,
      message && button(isSearching ? "Back to the search" : "Latest", () => go(thread)),
      !message && isSearching && button("Clear", clear),
      // Beside a search it would seem to delete only what was found.
      thread && !isSearching && api.mayWrite() && button("Delete thread", dropThread, { style: "danger.outline" }),
    );
  }

  function clear() {
    for (const control of [words.input, date]) type(control, "");
    go(thread);
  }

  async function dropThread() {
    if (await deleteThread(scope, thread)) go(null);
  }

  function threadLink(name, ...label) {
    function onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(name);
    }
    const href = link({ scope, view: "history", thread: name });
    return h(
      "a.row",
      { href, onclick, title: name, "data-name": name ?? "", "aria-current": name === thread && "page" },
      label,
    );
  }

  async function load(cursor) {
    const page = firstPage ?? (await api.get("/v1/threads", { scope, cursor }));
    firstPage = null;
    return { rows: page.threads, cursor: page.cursor };
  }

  const summary = (info) => `${count(info.messages, "message")} · ${day(info.last_said_at ?? info.last_stored_at)}`;
  const row = (info) => h("li", threadLink(info.thread, h("span.name", info.thread), h("small", summary(info))));
  const threadList = pagedList({ list: h("ul"), load, row, more: "More threads" });
  const threads = h("nav.threads", { "aria-label": "Threads" }, threadLink(null, "All threads"), threadList.element);

  words.input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && go(thread));
  words.input.addEventListener("input", (event) => event.isTrusted && !words.input.value && go(thread));
  date.addEventListener("change", () => date.validity.valid && go(thread));
  onChange(() => [threadList, shown].forEach(({ refresh }) => refresh()));
  open();
  const finder = h("div.toolbar.finder", words.element, h("div.period", field("Jump to", date)), controls);
  return h("div.history", threads, h("div", finder, results));
}
