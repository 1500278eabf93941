// Talk to the bot. Without a model the message is still stored, and what it would recall is shown.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { caveats, recalledList } from "./evidence.js";
import { timezone } from "./format.js";
import { field, form, loading, notice, problem, storedText } from "./widgets.js";

const OWN_THREAD = "console";
const SCROLL_BACK = 30;

const bubble = (role, text) =>
  h(`li.bubble.${role}`, h("span.unseen", role === "user" ? "User: " : "Bot: "), storedText(text));

async function exchange({ scope, thread, author, learn, message, id }, onDelta) {
  const common = { scope, thread, learn, timezone };
  try {
    return await api.stream("/v1/reply", { ...common, author, message, id }, onDelta);
  } catch (error) {
    if (error.code !== "no_model") throw error;
  }
  // Recall comes first, or the message would find itself; and without the thread, whose window would hide its finds.
  const recalled = await api.post("/v1/recall", { scope, query: message, timezone });
  const kept = await api.post("/v1/turns", { ...common, messages: [{ role: "user", content: message, author, id }] });
  return { ...recalled, reply: null, stored: true, queued: kept.degraded.includes("database") };
}

export async function render({ scope, changed }) {
  const log = h("ol.log");
  const scroller = h("div.scroller", { role: "log", "aria-label": "Conversation", tabindex: 0 }, log);
  const found = h(
    "div.found",
    { tabindex: 0, role: "group", "aria-label": "Items" },
    h("p.hint", "Send a message to see what the bot recalls for it."),
  );
  const message = h("textarea", {
    rows: 1,
    required: true,
    "aria-label": "Message",
    placeholder: "Write a message",
    onkeydown,
  });
  const thread = h("input", { maxlength: 200, autocapitalize: "off", value: OWN_THREAD, onchange: scrollBack });
  const author = h("input", { maxlength: 200, autocapitalize: "off", placeholder: "anyone" });
  const unlearned = h("input", { type: "checkbox" });
  const threadName = () => thread.value || OWN_THREAD;
  let attempt = null;
  let scrolledBack;

  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  }

  function append(...items) {
    log.append(...items);
    scroller.scrollTop = scroller.scrollHeight;
  }

  function scrollBack() {
    scrolledBack = showThread(threadName());
  }

  async function showThread(name) {
    const before = h("li", loading());
    fill(log, h("li.aside", "Try “remember that I am vegetarian”, or “what do you remember?”"), before);
    try {
      const { messages } = await api.get("/v1/messages", { scope, thread: name, limit: SCROLL_BACK });
      before.replaceWith(...messages.reverse().map(({ role, content }) => bubble(role, content)));
    } catch (error) {
      fill(before, problem(error, scrollBack));
    }
    append();
  }

  async function send() {
    const request = { scope, thread: threadName(), author: author.value || undefined, message: message.value };
    // The same message sent again keeps its id, so one whose answer was lost is not stored twice.
    const signature = JSON.stringify(request);
    if (attempt?.signature !== signature) attempt = { signature, id: crypto.randomUUID() };
    const [sent, waiting] = [bubble("user", request.message), h("li.aside", "Thinking…")];
    const written = h("p.text");
    function show(delta) {
      if (!written.isConnected) {
        // Screen readers get the whole answer once, when it takes this one's place.
        Object.assign(waiting, { className: "bubble assistant", ariaHidden: "true" });
        fill(waiting, written);
      }
      written.append(delta);
      append();
    }
    message.value = "";
    append(sent, waiting);
    try {
      await scrolledBack; // Or a late scroll-back would show this exchange a second time.
      const learn = unlearned.checked ? false : undefined;
      const answer = await exchange({ ...request, id: attempt.id, learn }, show);
      attempt = null;
      waiting.replaceWith(
        answer.reply === null
          ? h(
              "li.aside",
              answer.queued ? "Queued until the database is back." : "Stored.",
              " No model is set, so there is no answer; set ",
              h("code", "OPENAI_API_KEY"),
              " for one.",
            )
          : bubble("assistant", answer.reply),
      );
      append();
      fill(
        found,
        !answer.stored && notice("This exchange could not be stored."),
        caveats(answer),
        recalledList(answer),
        !answer.profile && h("p.aside", "The profile, with the pinned memories, is in every prompt as well."),
      );
      changed();
    } catch (error) {
      sent.remove();
      waiting.remove();
      message.value = [request.message, message.value].filter(Boolean).join("\n");
      throw error;
    }
  }

  const composer = form(
    "form.composer",
    send,
    message,
    h("button.primary", { type: "submit", "aria-label": "Send" }, icon("send")),
  );
  const options = h(
    "div.options",
    h("p.hint", "What you send is stored in this scope, as its user's own words."),
    field("Thread", thread),
    field("Author", author),
    h("label.check", unlearned, "Do not learn from this"),
  );
  const recalled = h(
    "section",
    { "aria-label": "Recalled" },
    h("div.section-head", h("h2", "Recalled for the last message")),
    found,
  );
  scrollBack();
  return h("div.columns.chat", h("div", h("div.card.conversation", scroller, composer), options), recalled);
}
