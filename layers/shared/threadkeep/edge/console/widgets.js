// The small parts that every view is made of.

import { fill, focusOn, h, icon } from "./dom.js";
import { number } from "./format.js";

const TOAST_MS = 7_000;
const FOLDED_CHARS = 700;
const TITLES = {
  database_unavailable: "The database is not answering",
  forbidden: "This key may not do that",
  rate_limited: "Too many requests",
  unreachable: "No connection",
};

export const brand = () =>
  h(
    "span.brand",
    h("img", { src: new URL("logo.svg", import.meta.url), alt: "", width: 28, height: 28 }),
    "Threadkeep",
  );

export const badge = (label, tone = "plain") => h(`span.badge.${tone}`, label);
export const pinnedBadge = () => badge([icon("pin"), "Pinned"], "pinned");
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

/** A form that shows its failures in itself and keeps what was typed. */
export function form(selector, work, ...children) {
  const failure = h("div.failure");
  async function onsubmit(event) {
    event.preventDefault();
    fill(failure);
    await busy(element.querySelector("[type=submit]"), work).catch((error) => fill(failure, problem(error)));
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
  const title = TITLES[error.code];
  return h(
    "div.problem",
    { role: "alert" },
    icon("alert"),
    h("div", title && h("strong", title), h("p", error.message), retry && button("Try again", retry)),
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

/** A list that grows a page at a time. `load(cursor)` gives `{rows, cursor}`, and `row` makes a row's `li`. */
export function pagedList({ list, load, row, more, none }) {
  const foot = h("div.list-foot", loading());
  let cursor = null;

  async function next() {
    try {
      const page = await load(cursor);
      const rows = page.rows.map(row);
      list.append(...rows);
      cursor = page.cursor;
      if (foot.contains(document.activeElement) && rows.length) focusOn(rows[0]);
      fill(foot, cursor ? button(more, next) : !list.children.length && none);
    } catch (error) {
      fill(foot, problem(error, next));
    }
  }

  next();
  return h("div", list, foot);
}

/** Radio buttons in a row, with the first one chosen. */
export function segments(labels, onchange) {
  const segment = (label, n) => h("label", h("input", { type: "radio", name: "kind", value: label, checked: !n }), label);
  const element = h("fieldset.segments", { "aria-label": "Show", onchange }, labels.map(segment));
  return { element, chosen: () => element.querySelector(":checked").value };
}

export function searchBox(label, oninput) {
  const input = h("input", { type: "search", placeholder: "Filter", "aria-label": label, oninput });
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
