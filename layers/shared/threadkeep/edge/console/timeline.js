// What happened, was agreed and changed, day by day, beside the course of each value that changed.

import { mayWrite } from "./api.js";
import { course } from "./course.js";
import { correctMemory, forgetMemory } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { kept } from "./drafts.js";
import { calendarDay, dayOf } from "./format.js";
import { messageLink } from "./route.js";
import { MemoryShelf } from "./shelf.js";
import { shelfProgress } from "./shelf_progress.js";
import { badge, empty, expiry, field, growingList, iconButton, searchBox, segments, storedText } from "./widgets.js";

const COURSES_AT_ONCE = 3;
const TYPES = {
  All: () => true,
  Events: ({ memory }) => memory.type === "event",
  Plans: ({ memory }) => memory.type === "plan",
  Changes: ({ previous }) => Boolean(previous),
};

/** Each version that was once true, with its day and the value that it followed. */
function steps(entry) {
  const versions = [entry.memory, ...entry.earlier].filter((version) => !version.never_true);
  return versions.map((memory, n) => ({ entry, memory, previous: versions[n + 1], day: dayOf(memory) }));
}

const latestFirst = (a, b) =>
  b.day.localeCompare(a.day) || Date.parse(b.memory.created_at) - Date.parse(a.memory.created_at);

/** What a step followed or, for an event, the words that it came from. */
function detail(scope, { memory, previous }) {
  if (previous) return h("div.detail", "Before:", storedText(previous.text));
  const [quote] = memory.quotes;
  if (memory.type !== "event" || !quote) return null;
  const source = h("a.source", { href: messageLink(scope, quote.id), title: "Show the message in History" }, "message");
  return h("blockquote.detail", storedText(quote.text), source);
}

function stepRow(scope, step) {
  const { memory, previous } = step;
  const type = previous && memory.type === "fact" ? "change" : memory.type;
  const action = (label, symbol, work) =>
    iconButton(label, symbol, () => work(memory), {
      "data-focus": `${symbol} ${memory.id}`,
      "aria-describedby": memory.id,
    });
  // Other memories are corrected in their own view.
  const edit = memory.type === "event" && action("Edit", "edit", () => correctMemory(scope, memory));
  return h(
    "li",
    badge(type, type),
    h(
      "div.said",
      { id: memory.id },
      storedText(memory.text),
      detail(scope, step),
      memory.status === "current" && expiry(memory),
    ),
    mayWrite() && h("div.actions", edit, action("Forget", "trash", forgetMemory)),
  );
}

export async function render(view) {
  const { scope } = view;
  const shelf = new MemoryShelf(scope);
  const results = h("div");
  const types = segments(scope, Object.keys(TYPES), paint);
  const search = searchBox(scope, "Filter the timeline", paint);
  const [from, to] = ["from", "to"].map((name) => kept(scope, name, h("input", { type: "date", oninput: paint })));

  const dayItem = ([day, ofDay]) =>
    h(
      "li",
      h("time", { datetime: day }, calendarDay(day)),
      h(
        "ul.card.steps",
        ofDay.map((step) => stepRow(scope, step)),
      ),
    );

  function paint() {
    const shown = shelf
      .entries(search.input.value)
      .flatMap(steps)
      .filter(TYPES[types.chosen()])
      .filter(({ day }) => day >= from.value && (!to.value || day <= to.value))
      .sort(latestFirst);
    if (!shown.length) {
      const hint = "Events, plans and changes appear here once a conversation has been learned from.";
      return fill(results, shelf.size ? empty("Nothing matches") : empty("Nothing has happened yet", h("p", hint)));
    }
    const days = [...Map.groupBy(shown, ({ day }) => day)];
    const changing = [...new Set(shown.map(({ entry }) => entry))].filter((entry) => steps(entry).length > 1);
    const byDay = h("section", { "aria-label": "By day" }, growingList(h("ol.timeline"), days, dayItem));
    const courses = h(
      "section.courses",
      { "aria-label": "How values changed" },
      h("h2", "How values changed"),
      growingList(h("ol"), changing, (entry) => h("li", course(entry)), COURSES_AT_ONCE),
    );
    fill(results, changing.length ? h("div.columns.days", byDay, courses) : byDay);
  }

  await shelf.readPage();
  paint();
  const period = h("div.period", field("From", from), field("To", to));
  return [h("div.toolbar", types.element, period, search.element), results, shelfProgress(shelf, view, paint)];
}
