// Talk to the bot. Without a model the message is still stored, and what it would recall is shown.

import * as api from "./api.js";
import { fill, h, icon } from "./dom.js";
import { draft, kept, type } from "./drafts.js";
import { caveats, recalledList } from "./evidence.js";
import { timezone, trimmed } from "./format.js";
import { field, form, hiddenBadge, loading, nameInput, notice, problem, storedText } from "./widgets.js";

const OWN_THREAD = "console";
const SCROLL_BACK = 30;
const OFFER_MS = 15 * 60_000; // How long a list can be picked from.

const bubble = (role, text, label) =>
  h(`li.bubble.${role}`, h("span.unseen", role === "user" ? "User: " : "Bot: "), storedText(text), label);

async function exchange({ scope, thread, author, learn, message, id }, onDelta) {
  const common = { scope, thread, learn, timezone };
  try {
    return await api.stream("/v1/reply", { ...common, author, message, id }, onDelta);
  } catch (error) {
    if (error.code !== "no_model") throw error;
  }
  // Recall comes first, or the message would find itself; and without the thread, whose window would hide its finds.
  const recalled = await api.recall({ scope, query: message, timezone });
  const turn = await api.post("/v1/turns", { ...common, messages: [{ role: "user", content: message, author, id }] });
  return { ...recalled, reply: null, stored: true, queued: turn.degraded.includes("database") };
}

/** A scope's chat outlasts its view, so that a message on its way is still answered, or given back. */
export async function render({ scope, chats }) {
  if (!chats.has(scope)) chats.set(scope, chat(scope));
  return chats.get(scope).open();
}

function chat(scope) {
  const log = h("ol.log");
  const scroller = h("div.scroller", { role: "log", "aria-label": "Conversation", tabindex: 0 }, log);
  const found = h("div.found", { tabindex: 0, role: "group", "aria-label": "Items" });
  const box = { rows: 1, required: true, "aria-label": "Message", placeholder: "Write a message", onkeydown };
  const message = kept(scope, "message", h("textarea", box));
  const thread = kept(scope, "chat thread", nameInput({ value: OWN_THREAD, onchange: scrollBack }));
  const author = kept(scope, "author", nameInput({ placeholder: "anyone" }));
  const unlearned = h("label.check");
  const threadName = () => trimmed(thread.value) || OWN_THREAD;
  const attempt = draft(scope, "attempt"); // The message that has had no answer yet.
  const answers = new Map(); // By the id of what they answer. History keeps a placeholder in place of a list.
  const unseenOffers = new Set(); // The authors who may have a list open that this page cannot show.
  let scrolledBack, isSending;

  function open() {
    // One choice for all scopes: whoever tests in one user's memory must not start teaching in the next one's.
    fill(unlearned, kept(null, "unlearned", h("input", { type: "checkbox" })), "Do not learn from this");
    if (isSending) requestAnimationFrame(() => append());
    else {
      fill(found, h("p.hint", "Send a message to see what the bot recalls for it."));
      scrollBack();
    }
    return element;
  }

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
      if (before.parentNode) before.replaceWith(...earlier(messages.reverse()));
    } catch (error) {
      fill(before, problem(error, scrollBack));
    }
    append();
  }

  function earlier(messages) {
    const lastSaid = new Map(messages.filter(({ role }) => role === "user").map((said) => [said.author, said]));
    unseenOffers.clear();
    for (const [name, { id, command, created_at }] of lastSaid) {
      if (command && !answers.has(id) && Date.now() - Date.parse(created_at) < OFFER_MS) unseenOffers.add(name);
    }
    const shown = ({ role, command, content }, n) =>
      (command && role === "assistant" && answers.get(messages[n - 1]?.id)) || content;
    const bubbles = messages.map((said, n) => bubble(said.role, shown(said, n), hiddenBadge(said)));
    const closed = h("li.aside", "A list or question from before this page was loaded cannot be answered. Ask again.");
    return unseenOffers.size ? [...bubbles, closed] : bubbles;
  }

  async function send() {
    const request = { scope, thread: threadName(), author: trimmed(author.value) || undefined, message: message.value };
    const learn = unlearned.control.checked ? false : undefined;
    // The same message sent again keeps its id, so one whose answer was lost is not stored twice.
    const isRepeat = JSON.stringify(attempt.read()?.request) === JSON.stringify(request);
    const id = isRepeat ? attempt.read().id : crypto.randomUUID();
    attempt.write({ request, id, isSending: true });
    const [sent, waiting] = [bubble("user", request.message), h("li.aside", "Thinking…")];
    const written = h("p.text");
    function show(delta) {
      if (!written.parentNode) {
        // Screen readers get the whole answer once, when it takes this one's place.
        Object.assign(waiting, { className: "bubble assistant", ariaHidden: "true" });
        fill(waiting, written);
      }
      written.append(delta);
      append();
    }
    type(message, "");
    isSending = true;
    append(sent, waiting);
    try {
      await scrolledBack; // Or a late scroll-back would show this exchange a second time.
      // Any chat closes its author's list, and through this route it is not stored.
      if (unseenOffers.has(request.author ?? null)) await api.post("/v1/commands", { ...request, message: "Hello" });
      unseenOffers.delete(request.author ?? null);
      const answer = await exchange({ ...request, id, learn }, show);
      attempt.write(null);
      answers.set(id, answer.reply);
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
      append(...(answer.stored ? [] : [h("li", notice("This exchange could not be stored."))]));
      fill(
        found,
        caveats(answer),
        recalledList(scope, answer),
        !answer.profile && h("p.aside", "The prompt also had the profile, with the pins that fit. Recall shows it."),
      );
    } catch (error) {
      sent.remove();
      waiting.remove();
      giveBack(request, id);
      throw error;
    } finally {
      isSending = false;
    }
  }

  function giveBack(request, id) {
    type(message, [request.message, message.value].filter(Boolean).join("\n"));
    attempt.write({ request, id });
  }

  const composer = form(
    "form.composer",
    send,
    message,
    h("button.primary", { type: "submit", "aria-label": "Send" }, icon("send")),
  );
  composer.dataset.failed = `Your message to ${scope} failed, and is back in its Chat.`;
  const options = h(
    "div.options",
    h("p.hint", "What you send is stored in this scope, as its user's own words."),
    field("Thread", thread),
    field("Author", author),
    unlearned,
  );
  const recalled = h(
    "section",
    { "aria-label": "Recalled" },
    h("div.section-head", h("h2", "Recalled for the last message")),
    found,
  );
  const element = h("div.columns.chat", h("div", h("div.card.conversation", scroller, composer), options), recalled);
  // The page was left before the answer came.
  if (attempt.read()?.isSending) giveBack(attempt.read().request, attempt.read().id);
  return { open };
}
