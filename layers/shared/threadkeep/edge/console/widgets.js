// The small parts that every view is made of.

import { fill, focusOn, h, icon } from "./dom.js";
import { draft, kept } from "./drafts.js";
import { day, hasLapsed, lastDay, number } from "./format.js";
import { messageLink } from "./route.js";

const TOAST_MS = 7_000;
const FOLDED_CHARS = 700;

// A double click, or a key that is held, presses once. By the second press another button may be in that place.
for (const name of ["click", "keydown"]) addEventListener(name, ignoreRepeat, { capture: true });

function ignoreRepeat(event) {
  const isRepeat = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
  if (!isRepeat || !event.target.closest?.("button, a")) return;
  event.preventDefault();
  event.stopPropagation();
}

export const brand = () =>
  h(
    "span.brand",
    h("img", { src: new URL("logo.svg", import.meta.url), alt: "", width: 28, height: 28 }),
    "Threadkeep",
  );

export const badge = (label, tone = "plain") => h(`span.badge.${tone}`, label);
export const pinnedBadge = () => badge([icon("pin"), "Pinned"], "pinned");
export const hiddenBadge = ({ forgotten, withdrawn }) =>
  forgotten && badge(withdrawn ? "Edited or regenerated: hidden from prompts" : "Hidden from prompts", "pinned");
/** A name is only a label, which anyone can take, so the id stands beside it. */
export const authorOf = ({ author, author_name }) =>
  author && (author_name ? [h("strong", h("bdi", author_name)), h("bdi", author)] : h("strong", h("bdi", author)));
export const expiry = (memory) =>
  memory.expires_at &&
  (hasLapsed(memory)
    ? badge(`Lapsed after ${lastDay(memory.expires_at)}`)
    : h("span", `until ${lastDay(memory.expires_at)}`));
/** The day of a message or a quote, which leads to it in History. */
export const sourceLink = (scope, { id, created_at }) =>
  h("a.source", { href: messageLink(scope, id), title: "Show the message in History" }, day(created_at));
/** No field has a `maxlength`, with which the browser would cut a paste without a word. */
export const nameInput = (attributes) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
export const field = (label, control) => h("label.field", h("span", label), control);
export const loading = () => h("p.loading", { role: "status" }, "Loading…");
export const empty = (title, ...rest) => h("div.empty", icon("memories"), h("h2", title), rest);
export const notice = (...text) => h("p.notice", icon("alert"), h("span", text));

/** `style` is a list of classes, such as "primary". A press is ignored while the last one's work is under way. */
export function button(label, work, { style = "plain", symbol, ...attributes } = {}) {
  const onclick = () => busy(element, work).catch((error) => toast(error.message, "bad"));
  const element = h(`button.${style}`, { type: "button", onclick, ...attributes }, symbol && icon(symbol), label);
  return element;
}

/** A button that shows only its icon. */
export const iconButton = (label, symbol, work, attributes) =>
  button(null, work, { style: "quiet", symbol, title: label, "aria-label": label, ...attributes });

/** A form that shows its failures in itself and keeps what was typed. Off the page, it also toasts its `data-failed`. */
export function form(selector, work, ...children) {
  const failure = h("div.failure");
  async function onsubmit(event) {
    event.preventDefault();
    fill(failure);
    await busy(element.querySelector("[type=submit]"), work).catch((error) => {
      fill(failure, problem(error));
      if (!element.isConnected && element.dataset.failed) toast(`${element.dataset.failed} ${error.message}`, "bad");
    });
  }
  const element = h(selector, { onsubmit }, children, failure);
  return element;
}

// Not `disabled`, which would drop the keyboard's focus.
async function busy(control, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await work();
  } finally {
    control.ariaDisabled = null;
  }
}

export function problem(error, retry) {
  const { title, code } = error;
  const again = retry && code !== "invalid_input" && button("Try again", retry); // The same input would fail again.
  return h(
    "div.problem",
    { role: "alert" },
    icon("alert"),
    h("div", title && h("strong", title), h("p", error.message), again),
  );
}

export function toast(message, tone = "good") {
  const element = h(`p.toast.${tone}`, message);
  fill(document.getElementById("toasts"), element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Stored text. A long one starts folded. */
export function storedText(text) {
  if (text.length <= FOLDED_CHARS) return h("p.text", text);
  const element = h("p.text", `${text.slice(0, FOLDED_CHARS).toWellFormed()}… `);
  element.append(button("Show all", () => fill(element, text), { style: "link" }));
  return element;
}

/** Gives a function that runs each piece of work after the one before, so that no late answer overwrites a newer. */
export function oneAtATime() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}

/**
 * A list that grows a page at a time. `load(cursor)` gives `{rows, cursor}`, and `row` makes a row's `li`.
 * `refresh` reads all its pages again, and leaves alone the rows that have not changed.
 */
export function pagedList({ list, load, row, more, none }) {
  const [foot, inTurn] = [h("div.list-foot", loading()), oneAtATime()];
  let pages = [];
  let items = new Map();

  async function show(from, upTo, retry) {
    const read = pages.slice(0, from);
    try {
      while (read.length < upTo && read.at(-1)?.cursor !== null) read.push(await load(read.at(-1)?.cursor));
    } catch (error) {
      return fill(foot, problem(error, retry));
    }
    const [before, wasAsked] = [list.children.length, foot.contains(document.activeElement)];
    const keyed = read.flatMap(({ rows }) => rows).map((entry) => [JSON.stringify(entry), entry]);
    [pages, items] = [read, new Map(keyed.map(([key, entry]) => [key, items.get(key) ?? row(entry)]))];
    const wanted = [...items.values()];
    if (wanted.length !== before || wanted.some((item, n) => item !== list.children[n])) fill(list, wanted);
    if (wasAsked && wanted[before]) focusOn(wanted[before]);
    fill(foot, pages.at(-1).cursor ? moreButton : !wanted.length && none);
  }

  const next = () => inTurn(() => show(pages.length, pages.length + 1, next));
  const refresh = () => inTurn(() => show(0, pages.length || 1, refresh));
  const moreButton = button(more, next);
  next();
  return { element: h("div", list, foot), refresh };
}

/** Radio buttons in a row. At first the first is chosen. */
export function segments(scope, labels, onchange) {
  const choice = draft(scope, labels.join());
  const segment = (value) =>
    h(
      "label",
      h("input", { type: "radio", name: "kind", value, checked: value === (choice.read() ?? labels[0]) }),
      value,
    );
  const oninput = (event) => choice.write(event.target.value);
  const element = h("fieldset.segments", { "aria-label": "Show", oninput, onchange }, labels.map(segment));
  function reset() {
    element.querySelector("input").checked = true;
    choice.write(null);
  }
  return { element, reset, chosen: () => element.querySelector(":checked").value };
}

export function searchBox(scope, label, oninput, placeholder = "Filter") {
  const input = kept(scope, label, h("input", { type: "search", placeholder, "aria-label": label, oninput }));
  return { element: h("div.search", icon("recall"), input), input };
}

/** A list of entries that are all at hand, shown `step` at a time. `row` makes an entry's `li`. */
export function growingList(list, entries, row, step = 50) {
  const foot = h("div.list-foot");

  function grow() {
    const rows = entries.slice(list.children.length, list.children.length + step).map(row);
    list.append(...rows);
    if (foot.contains(document.activeElement)) focusOn(rows[0]);
    const left = entries.length - list.children.length;
    fill(foot, left > 0 && button(`Show older (${number(left)})`, grow));
  }

  grow();
  return [list, foot];
}
