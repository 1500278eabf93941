// A scope's facts, plans and notes, each beside the words it came from and above what it replaced.

import * as api from "./api.js";
import { addNote, correctMemory, forgetMemory, memoryPath, pinOutcome } from "./dialogs.js";
import { fill, focusOn, h } from "./dom.js";
import { type } from "./drafts.js";
import { count, day, hasLapsed, number } from "./format.js";
import { MemoryShelf } from "./shelf.js";
import { shelfProgress } from "./shelf_progress.js";
import {
  authorOf,
  badge,
  button,
  empty,
  expiry,
  iconButton,
  pinnedBadge,
  searchBox,
  segments,
  sourceLink,
  storedText,
  toast,
} from "./widgets.js";

const SHOWN_AT_ONCE = 50;
const EARLIER_AT_FIRST = 2;
const KINDS = {
  All: () => true,
  Pinned: ({ memory }) => memory.pinned,
  Facts: ({ memory }) => memory.type === "fact",
  Plans: ({ memory }) => memory.type === "plan",
  Notes: ({ memory }) => memory.kind === "note",
  Changed: ({ earlier }) => earlier.length > 0,
};

function origin(scope, { quotes, sources, kind }) {
  if (!quotes.length) {
    const text =
      kind === "note"
        ? "Saved directly, not taken from a message."
        : "Imported, or its message was forgotten, so nothing is quoted.";
    return h("div.origin", h("p.hint", text));
  }
  const quote = (said) => h("figure", h("blockquote", storedText(said.text)), h("figcaption", sourceLink(scope, said)));
  const unquoted = sources.length - quotes.length;
  return h("div.origin", quotes.map(quote), unquoted > 0 && h("p.hint", `and ${count(unquoted, "more message")}`));
}

function version(memory, actions) {
  const { id, pinned } = memory;
  const isCurrent = memory.status === "current";
  const action = (label, symbol, work) =>
    iconButton(label, symbol, () => work(memory), { "data-focus": `${symbol} ${id}`, "aria-describedby": id });
  const changes = [action(pinned ? "Unpin" : "Pin", "pin", actions.pin), action("Edit", "edit", actions.correct)];
  const labels = isCurrent
    ? [badge(memory.type, memory.type), pinned && pinnedBadge(), expiry(memory)]
    : badge(memory.never_true ? "Corrected" : "Replaced");
  return h(
    !isCurrent ? "div.version.replaced" : hasLapsed(memory) ? "div.version.lapsed" : "div.version",
    h(
      "div.statement",
      h("div", { id }, storedText(memory.text)),
      h(
        "div.meta",
        labels,
        authorOf(memory),
        api.mayWrite() && h("div.actions", isCurrent && changes, action("Forget", "trash", actions.forget)),
      ),
    ),
    origin(actions.scope, memory),
  );
}

function timelineEntry({ memory, earlier }, previous, actions) {
  const date = day(memory.created_at);
  const startsDay = !previous || day(previous.memory.created_at) !== date;
  const isFolded = earlier.length > EARLIER_AT_FIRST && !actions.isUnfolded(memory);
  const versions = [memory, ...(isFolded ? earlier.slice(0, EARLIER_AT_FIRST) : earlier)];
  const more = `Show ${count(earlier.length - EARLIER_AT_FIRST, "earlier version")}`;
  return h(
    memory.pinned ? "li.is-pinned" : "li",
    startsDay && h("time", { datetime: memory.created_at }, date),
    h(
      "article.card",
      versions.map((each) => version(each, actions)),
      isFolded &&
        h(
          "div.unfold",
          button(more, () => actions.unfold(memory), { style: "link" }),
        ),
    ),
  );
}

export async function render(view) {
  const { scope } = view;
  const shelf = new MemoryShelf(scope, ["fact", "plan", "note"]);
  const results = h("div");
  const search = searchBox(scope, "Filter memories", refilter);
  const kinds = segments(scope, Object.keys(KINDS), refilter);
  let shown = SHOWN_AT_ONCE;

  function refilter() {
    shown = SHOWN_AT_ONCE;
    paint();
  }

  function paint() {
    const entries = shelf.entries(search.input.value).filter(KINDS[kinds.chosen()]);
    const list = h(
      "ol.timeline",
      entries.slice(0, shown).map((entry, n) => timelineEntry(entry, entries[n - 1], actions)),
    );
    function showOlder() {
      shown += SHOWN_AT_ONCE;
      focusOn(paint().children[shown - SHOWN_AT_ONCE]);
    }
    const none = shelf.size
      ? empty("Nothing matches", h("p", "The filter looks for these very letters. Recall searches by meaning."))
      : empty("No memories yet", h("p", "Notes appear here, and facts once a conversation has been learned from."));
    const older =
      entries.length > shown && h("div.list-foot", button(`Show older (${number(entries.length - shown)})`, showOlder));
    fill(results, entries.length ? [list, older] : none);
    return list;
  }

  const unfolded = new Set();
  const actions = {
    scope,
    // A filter may have matched any version.
    isUnfolded: ({ id }) => unfolded.has(id) || search.input.value !== "",
    unfold({ id }) {
      unfolded.add(id);
      paint();
    },
    async pin(memory) {
      const saved = await api.patch(memoryPath(memory), { pinned: !memory.pinned });
      toast(saved.pinned ? await pinOutcome(scope, saved) : "Unpinned.");
    },
    correct: (memory) => correctMemory(scope, memory),
    forget: forgetMemory,
  };

  // Behind a filter, a new note would seem lost.
  async function addAndShow() {
    if (!(await addNote(scope))) return;
    type(search.input, "");
    kinds.reset();
    refilter();
  }

  await shelf.readPage();
  paint();
  const add = api.mayWrite() && button("Add a note", addAndShow, { style: "primary", symbol: "plus" });
  return [h("div.toolbar", kinds.element, search.element, add), results, shelfProgress(shelf, view, paint)];
}
