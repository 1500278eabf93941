// Ask a question, and see what is recalled, why, the budget that it takes and the prompt that it makes.

import * as api from "./api.js";
import { deleteMessage, forgetMemory } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { draft, kept } from "./drafts.js";
import { bar, caveats, recalledList } from "./evidence.js";
import { count, number, timezone, tokens, trimmed } from "./format.js";
import { button, empty, field, form, iconButton, loading, nameInput, problem, segments, toast } from "./widgets.js";

function budget({ context, items }, allowed, milliseconds) {
  const used = tokens(context);
  return h(
    "div.budget",
    { role: "status" },
    h("p", h("strong", number(used)), ` of ${count(allowed, "token")} used`),
    h("p.hint", `${count(items.length, "item")} · ${number(Math.round(milliseconds))} ms round trip`),
    bar(used / allowed),
  );
}

function promptPane({ prompt, context }) {
  async function copy() {
    await navigator.clipboard.writeText(JSON.stringify(prompt, null, 2));
    toast("The prompt is copied, as JSON.");
  }
  const size = tokens(prompt.map((message) => message.content).join(""));
  return h(
    "section.for-prompt",
    { "aria-label": "Prompt" },
    h(
      "div.section-head",
      h("h2", "Prompt"),
      h("span.hint", `${count(size, "token")}, after your system prompt`),
      button("Copy", copy, { style: "quiet", symbol: "copy" }),
    ),
    h(
      "ol.prompt",
      prompt.map(({ role, content }) => h("li", h("span.role", role), h("pre.text", content))),
    ),
    context &&
      h("details", h("summary", "As one text, for a prompt of your own"), h("div.prompt", h("pre.text", context))),
  );
}

export async function render({ scope, onChange }) {
  const text = h("input", { required: true, autocomplete: "off", placeholder: "Anything a user might say" });
  const question = kept(scope, "question", text);
  const thread = kept(scope, "recall thread", nameInput({ placeholder: "none" }));
  const allowed = kept(
    scope,
    "budget",
    h("input", { type: "number", required: true, min: 1, max: 32_000, value: 1_000 }),
  );
  const asked = draft(scope, "asked");
  // Where the two do not fit side by side.
  const panes = segments(scope, ["Items", "Prompt"]);
  const results = h(
    "div.answer",
    empty("Ask as a user would", h("p", "See what is recalled, why, and the exact prompt. Asking stores nothing.")),
  );
  let latest;

  function forgetButton(item) {
    const isMessage = item.kind === "message";
    const forget = () => (isMessage ? deleteMessage(scope, item.id, item.text) : forgetMemory(item));
    return api.mayWrite() && iconButton(isMessage ? "Delete" : "Forget", "trash", forget);
  }

  async function answerTo(request) {
    const started = performance.now();
    const answer = await api.recall(request);
    const head = h("div.section-head", h("h2", "Recalled"), h("span.hint", "pinned first, then by score"));
    const found = h("section.for-items", { "aria-label": "Recalled" }, head, recalledList(scope, answer, forgetButton));
    return [
      caveats(answer),
      budget(answer, request.max_tokens, performance.now() - started),
      panes.element,
      h("div.columns", found, promptPane(answer)),
    ];
  }

  // The question is kept and not its answer, which would go on showing what has been forgotten since.
  async function ask(request = asked.read()) {
    if (!request) return;
    asked.write((latest = request));
    const shown = await answerTo(request).catch((error) => problem(error, ask));
    if (request === latest) fill(results, shown);
  }

  const asking = form(
    "form.ask",
    () =>
      ask({
        scope,
        query: question.value,
        thread: trimmed(thread.value) || undefined,
        max_tokens: allowed.valueAsNumber,
        timezone,
      }),
    field("Question", question),
    field("Thread", thread),
    field("Token budget", allowed),
    h("button.primary", { type: "submit" }, "Recall"),
  );
  if (asked.read()) fill(results, loading());
  ask();
  onChange(ask);
  return [asking, results];
}
