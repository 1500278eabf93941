// Counts, the work that waits and the last failure, of one scope or of all.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { count, duration, moment, number } from "./format.js";
import { link } from "./route.js";
import { usagePanel } from "./usage.js";
import { button, problem } from "./widgets.js";

const WATCH_MS = 4_000;
const WATCHES = 45; // A stuck backlog must not keep a forgotten tab calling Lambda.

const tile = (label, value, hint) =>
  h("div.card", h("dt", label), h("dd", h("strong", number(value)), h("small", hint)));
const isWorking = (status) => status.backlog_age_seconds !== null || status.unembedded > 0;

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
    return ["bad", title, failure && h("p.text", failure.reason), where, setAside];
  }
  if (age !== null) return ["busy", "Work is waiting", h("p", `Extraction or embedding has waited ${duration(age)}.`)];
  if (status.unembedded)
    return ["busy", "Embedding is under way", h("p", "New messages are already found by their words.")];
  return ["good", "No failures, and nothing is overdue"];
}

/** Gives the panel, the status that it first showed, and a way to refresh it. It does so itself while work is due. */
export async function backlogPanel(scope, signal) {
  const element = h("section.backlog", { "aria-label": "Backlog" });
  let timer;

  function paint(status, watches) {
    const [tone, title, ...details] = verdict(status, scope);
    const again = button("Refresh", () => refresh(), { "data-focus": "refresh" });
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
        tile("To extract", status.unextracted, "messages not yet learned from"),
        tile("To embed", status.unembedded, "passages found by words only"),
      ),
      h(
        `div.card.verdict.${tone}`,
        icon(tone === "bad" ? "alert" : "status"),
        h("div", h("h2", title), details),
        again,
      ),
      usagePanel(status.usage),
    );
    clearTimeout(timer);
    if (isWorking(status) && watches) timer = setTimeout(() => signal.aborted || refresh(watches - 1), WATCH_MS);
  }

  async function refresh(watches = WATCHES) {
    try {
      paint(await api.get("/v1/status", { scope }), watches);
    } catch (error) {
      fill(
        element,
        problem(error, () => refresh()),
      );
    }
  }

  const status = await api.get("/v1/status", { scope });
  paint(status, WATCHES);
  return { element, status, refresh };
}
