// What was recalled and why, as the Recall and Chat views show it.

import { fill, h } from "./dom.js";
import { count, day } from "./format.js";
import { SIGNALS } from "./signals.js";
import { badge, button, notice, pinnedBadge, sourceLink, storedText } from "./widgets.js";

const DIGITS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const SCORE = new Intl.NumberFormat(undefined, DIGITS);
const PART = new Intl.NumberFormat(undefined, { ...DIGITS, signDisplay: "always" });
const LEADING_SIGNALS = 3;
const OUTAGES = {
  cache: "The cache did not answer.",
  database: "The database did not answer, so only what the cache holds was recalled.",
  embeddings: "The embedding model did not answer, so this search went by words alone.",
};

/** A picture of a figure that is written beside it. */
export function bar(share) {
  const element = h("span.bar", { "aria-hidden": "true" });
  element.style.setProperty("--share", Math.max(0, Math.min(1, share || 0)));
  return element;
}

export function caveats({ degraded, unembedded, pinned_left_out }) {
  return [
    degraded.map((name) => notice(OUTAGES[name] ?? `Unavailable: ${name}.`)),
    unembedded > 0 && notice(`${count(unembedded, "passage")} can be found by words only, until embedded.`),
    pinned_left_out > 0 && notice(`${count(pinned_left_out, "pinned memory", "pinned memories")} did not fit.`),
  ];
}

/** The weightiest signals, and on request all, explained. One that weighs nothing is a label, and always shown. */
function signalList(signals) {
  const chip = ([name, value]) =>
    h(
      `span.signal.${value ? (value > 0 ? "for" : "against") : "label"}`,
      { title: SIGNALS[name] },
      name.replaceAll("_", " "),
      value !== 0 && [" ", h("b", PART.format(value))],
    );
  const all = Object.entries(signals).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const leading = all.filter(([, value], n) => n < LEADING_SIGNALS || value === 0);
  const explained = all.map((signal) => h("p.explained", chip(signal), h("span.hint", SIGNALS[signal[0]])));
  const explain = button("Explain", () => fill(list, explained), { style: "quiet.link" });
  const list = h("div.signals", { role: "group", "aria-label": "Signals" }, leading.map(chip), explain);
  return all.length > 0 && list;
}

/** The pinned memories, then the items. `action(item)` may give a control for each. */
export function recalledList(scope, { items, profile = [] }, action = () => null) {
  const best = Math.max(...items.map((item) => item.score));

  function entry(item) {
    const merit = item.pinned
      ? pinnedBadge()
      : h("span.score", bar(item.score / best), h("span.unseen", "score "), h("strong", SCORE.format(item.score)));
    return h(
      "li.card",
      h(
        "div.meta",
        badge(item.type ?? item.kind, item.type ?? item.kind),
        h(
          "time",
          { datetime: item.created_at },
          item.kind === "message" ? sourceLink(scope, item) : day(item.created_at),
        ),
        item.author && h("bdi", item.author),
        h("div.actions", merit, action(item)),
      ),
      storedText(item.text),
      signalList(item.signals ?? {}),
    );
  }

  const ranked = new Set(items.map((item) => item.id));
  const entries = [...profile.filter((memory) => memory.pinned && !ranked.has(memory.id)), ...items];
  return entries.length ? h("ol.recalled", entries.map(entry)) : h("p.hint", "Nothing was recalled.");
}
