// Counts, the work that waits and the last failure, of one scope or of all.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { count, day, duration, holdings, moment, number } from "./format.js";
import { link, messageLink } from "./route.js";
import { usagePanel } from "./usage.js";
import { button, oneAtATime, problem } from "./widgets.js";

const WATCH_MS = 4_000;
const WATCHES = 45; // A stuck backlog must not keep a forgotten tab calling Lambda.

const tile = (label, value, hint) =>
  h("div.card", h("dt", label), h("dd", h("strong", number(value)), h("small", hint)));
const isWorking = (status) => status.backlog_age_seconds !== null || status.unembedded > 0;

const failingMessage = ({ scope, id, opening, created_at, set_aside }, ownScope) =>
  h(
    "li",
    h("a.text", { href: messageLink(scope, id) }, opening),
    h(
      "small",
      !ownScope && [h("bdi", scope), " · "],
      day(created_at),
      set_aside ? " · set aside" : " · to be tried again",
    ),
  );

function verdict(status, scope) {
  const { failed, last_failure: failure, backlog_age_seconds: age } = status;
  if (failure || failed) {
    const title = failure ? `The last failure was in ${failure.step}, on ${moment(failure.at)}` : "Extraction failed";
    const setAside =
      failed > 0 &&
      h(
        "p",
        `${count(failed, "message")} set aside after repeated failures. “Extract now”, in a scope's Status, tries again.`,
      );
    const where =
      failure &&
      !scope &&
      h("p.text", "In the scope ", h("a", { href: link({ scope: failure.scope, view: "status" }) }, failure.scope));
    const failing = status.failing.map((message) => failingMessage(message, scope));
    const named = failing.length > 0 && h("ul.failing", { "aria-label": "Messages that failed" }, failing);
    return ["bad", title, failure && h("p.text", failure.reason), where, setAside, named];
  }
  if (age !== null) return ["busy", "Work is waiting", h("p", `Extraction or embedding has waited ${duration(age)}.`)];
  if (status.unembedded)
    return ["busy", "Embedding is under way", h("p", "New messages are already found by their words.")];
  return ["good", "No failures, and nothing is overdue"];
}

/** Gives its two panels and the first status. It refreshes itself while work is due, and tells `painted` each time. */
export async function backlogPanel({ scope, signal, onChange, recount }, painted) {
  const [element, inTurn] = [h("section.backlog", { "aria-label": "Backlog" }), oneAtATime()];
  const usage = h("div.usage");
  let timer, held;

  function paint(status, watches) {
    held = holdings(status);
    painted?.(status);
    const [tone, title, ...details] = verdict(status, scope);
    const again = button("Refresh", () => Promise.all([refresh(), recount()]), { "data-focus": "refresh" });
    fill(
      element,
      h(
        "dl.tiles",
        tile(
          "Memories",
          status.memories,
          status.events ? `and ${count(status.events, "event")}` : "current facts, plans and notes",
        ),
        tile(
          "Messages",
          status.messages,
          status.held ? `${number(status.held)} imported and not extracted` : "kept word for word",
        ),
        tile(
          "To extract",
          status.unextracted,
          status.extracts ? "messages not yet learned from" : "waiting for a model to be set",
        ),
        tile("To embed", status.unembedded, "passages found by words only"),
      ),
      h(
        `div.card.verdict.${tone}`,
        icon(tone === "bad" ? "alert" : "status"),
        h("div", h("h2", title), details),
        again,
      ),
    );
    fill(usage, usagePanel(status.usage));
    clearTimeout(timer);
    if (isWorking(status) && watches) timer = setTimeout(() => signal.aborted || watch(watches - 1), WATCH_MS);
  }

  async function watch(watches) {
    const before = held;
    await refresh(watches);
    if (held !== before) recount();
  }

  const refresh = (watches = WATCHES) =>
    inTurn(() => api.get("/v1/status", { scope })).then(
      (status) => paint(status, watches),
      (error) => fill(element, problem(error, refresh)),
    );

  const status = await api.get("/v1/status", { scope });
  paint(status, WATCHES);
  onChange(refresh);
  return { element, usage, status };
}
