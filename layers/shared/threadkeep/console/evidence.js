// What was recalled and why, as the Recall and Chat views show it.

import { h, icon } from "./dom.js";
import { count, day } from "./format.js";
import { badge, notice, storedText } from "./widgets.js";

const FIGURE = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });
const OUTAGES = {
  cache: "The cache did not answer.",
  database: "The database did not answer, so only what the cache holds was recalled.",
  embeddings: "The embedding model did not answer, so this search went by words alone.",
};

/** A picture of a figure that is written beside it. */
export function bar(share) {
  const element = h("span.bar", { "aria-hidden": "true" });
  element.style.setProperty("--share", Math.min(1, share || 0));
  return element;
}

export function caveats({ degraded, unembedded, pinned_left_out }) {
  return [
    degraded.map((name) => notice(OUTAGES[name] ?? `Unavailable: ${name}.`)),
    unembedded > 0 && notice(`${count(unembedded, "passage")} can be found by words only, until embedded.`),
    pinned_left_out > 0 && notice(`${count(pinned_left_out, "pinned memory", "pinned memories")} did not fit.`),
  ];
}

/** Pinned memories, then the items. Each signal's bar is drawn against its largest value among them. */
export function recalledList({ items, profile = [] }, action = () => null) {
  const largest = new Map();
  for (const [name, value] of items.flatMap((item) => Object.entries(item.signals))) {
    largest.set(name, Math.max(largest.get(name) ?? 0, Math.abs(value)));
  }

  function signal([name, value]) {
    const figure = h("dd", FIGURE.format(value), bar(Math.abs(value) / largest.get(name)));
    return h(value < 0 ? "div.against" : "div", h("dt", name.replaceAll("_", " ")), figure);
  }

  function entry(item) {
    const signals = Object.entries(item.signals ?? {});
    return h(
      "li.card",
      h(
        "div.meta",
        badge(item.kind, item.kind),
        h("time", { datetime: item.created_at }, day(item.created_at)),
        item.author && h("bdi", item.author),
        h("div.actions", item.pinned ? badge([icon("pin"), "Pinned"], "pinned") : h("span.score", "score ", h("strong", FIGURE.format(item.score))), action(item)),
      ),
      storedText(item.text),
      signals.length > 0 && h("dl.signals", signals.map(signal)),
    );
  }

  const ranked = new Set(items.map((item) => item.id));
  const entries = [...profile.filter((memory) => memory.pinned && !ranked.has(memory.id)), ...items];
  return entries.length ? h("ol.recalled", entries.map(entry)) : h("p.hint", "Nothing was recalled.");
}
