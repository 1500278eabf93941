"""Answer a request in OpenAI's chat protocol with memory, and keep only what is new in it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from threadkeep.api.answers import Degraded, Reply
from threadkeep.api.fields import Json
from threadkeep.api.ids import new_id
from threadkeep.api.requests import NewMessage
from threadkeep.domain.chat_model import Relayed
from threadkeep.domain.conversation import Conversation, now
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS, MEMORY_SECONDS, SHORTEST_MODEL_SECONDS
from threadkeep.domain.turns import IdConflict
from threadkeep.errors import Erased
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.settings import ModelSettings
from threadkeep.services import Services
from threadkeep.store.attempts import Attempt
from threadkeep.usecases.commands.incoming import Incoming, commands_are_on
from threadkeep.usecases.commands.reminders import save_note_in_chat
from threadkeep.usecases.conversation import turns
from threadkeep.usecases.conversation.notices import notice_for
from threadkeep.usecases.conversation.recall import Recollection, gather
from threadkeep.usecases.conversation.reply import as_reply, consult_memory, keep_exchange
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.transcript import Transcript, command_indexes, is_final_answer

LOOK_BACK = 20  # How many stored user messages a resent history is compared with.


@dataclass(frozen=True)
class _NewMessages:
    """What a request adds to its thread."""

    id: str
    earlier: list[str]  # User messages that came before the last one with no answer in between.
    regenerates: bool  # The last one was answered before, and the client wants another answer.


def complete(
    services: Services,
    conversation: Conversation,
    request: Json,
    *,
    seconds: float,
    is_retry: bool,
    message_id: str | None = None,
) -> Json:
    """Answer a chat completion request and store its turn. `request` is what the provider would get without memory."""
    time_limit = Deadline(seconds)
    request = request | {"model": request.get("model") or ModelSettings.load().chat_model}
    had_commands = commands_are_on(services, replace(conversation, store=True))  # Earlier turns may have been kept.
    with conversation.deadline.paused():  # Masking a long history must not use up memory's time.
        transcript = Transcript.read(request["messages"], commands=had_commands)
    if not transcript.unanswered:  # The model is to go on with its own answer, or to speak first.
        found = gather(services, conversation, "".join(transcript.answered[-1:]))
        relayed = _ask_model(services, found, request, transcript, time_limit, notice="", repeats_last=False)
        return _with_report(relayed.completion, False, found.outages.names())

    news = _find_new_messages(services, conversation, request, transcript, is_retry)
    if _wants_structure(request):  # A command's answer is plain text, which the client could not parse.
        conversation = replace(conversation, commands=False)
    incoming = Incoming.read(transcript.unanswered[-1], message_id or news.id, transcript.had_secret)
    if transcript.awaits_tools:
        incoming = replace(incoming, command=None)
    consulted = consult_memory(services, conversation, incoming)
    if not isinstance(consulted, Recollection):
        return _own_completion(request["model"], as_reply(consulted))

    regenerates = news.regenerates and message_id is None
    notice = notice_for(services, consulted, incoming)
    relayed = _ask_model(services, consulted, request, transcript, time_limit, notice=notice, repeats_last=regenerates)
    if regenerates or not conversation.store or not is_final_answer(relayed.message):
        return _with_report(relayed.completion, regenerates, consulted.outages.names())

    earlier = {_digest(f"{incoming.id}\n{n}\n{text}")[:32]: text for n, text in enumerate(news.earlier)}
    if not relayed.text.strip():  # Cut off while reasoning, filtered, or spoken: the user's words still count.
        stored = _keep_unanswered(services, consulted, earlier | {incoming.id: incoming.text})
        save_note_in_chat(services, conversation, incoming, consulted.exchange, consulted.outages)
        return _with_report(relayed.completion, stored, consulted.outages.names())
    if earlier:
        _keep_unanswered(services, consulted, earlier)
    kept = keep_exchange(services, consulted, incoming, relayed.text)
    if kept.reply != relayed.text:  # Another attempt finished first.
        return _own_completion(request["model"], kept)
    return _with_report(relayed.completion, kept.stored, kept.degraded)


def _wants_structure(request: Json) -> bool:
    wanted = request.get("response_format")
    return bool(wanted) and not (isinstance(wanted, dict) and wanted.get("type") == "text")


def _find_new_messages(
    services: Services, conversation: Conversation, request: Json, transcript: Transcript, is_retry: bool
) -> _NewMessages:
    if not conversation.store:  # Not even the attempt is recorded.
        return _NewMessages(new_id(), earlier=[], regenerates=False)
    *earlier, last = transcript.unanswered
    before = [*transcript.answered, *earlier][-1:]
    attempt = Attempt(message_id=new_id())
    with Outages().tolerated("begin attempt"):
        attempt = services.store.attempts.begin_attempt(
            seconds=conversation.deadline.left(at_most=ATTEMPT_SECONDS),
            scope=conversation.scope.digest,
            thread=conversation.thread,
            request=_fingerprint(conversation, request, transcript),
            new_id=attempt.message_id,
            retry=is_retry,
            look_back=LOOK_BACK if before else 0,
        )
    known = attempt.recent_hashes
    # Some clients resend their messages without our answers. All up to one that we know, or to a command, is old.
    commands = command_indexes(transcript.unanswered) if commands_are_on(services, conversation) else set()
    old = max((n + 1 for n, text in enumerate(earlier) if _digest(text) in known or n in commands), default=0)
    return _NewMessages(
        id=attempt.message_id,
        earlier=[] if attempt.scope_was_erased else earlier[old:],
        # A second real "yes" comes after the first; the same one comes after what the first came after.
        regenerates=before not in ([], [last]) and known[:2] == [_digest(last), _digest(before[0])],
    )


def _fingerprint(conversation: Conversation, request: Json, transcript: Transcript) -> str:
    masked = request | {"messages": [*transcript.system, *transcript.history, *transcript.turn]}
    return _digest(json.dumps([conversation.thread, conversation.author, masked]))[:32]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _ask_model(
    services: Services,
    found: Recollection,
    request: Json,
    transcript: Transcript,
    time_limit: Deadline,
    *,
    notice: str,
    repeats_last: bool,
) -> Relayed:
    model = services.required_model()
    unsent = transcript.unsent(found.snapshot.window, repeats_last=repeats_last)
    prompts = []
    # The client fits its own messages to the model's context, and our window must not be what overflows it.
    for window in [unsent, []] if unsent else [unsent]:
        shown = replace(found, message="", snapshot=found.snapshot.model_copy(update={"window": window}))
        *remembered, opening = shown.prompt(services.bot.prompt_tokens)
        prompts.append(transcript.with_memory(remembered, notice + opening.content))
    with found.conversation.deadline.paused():
        return model.relay(request, prompts, max(SHORTEST_MODEL_SECONDS, time_limit.left(keep=MEMORY_SECONDS)))


def _keep_unanswered(services: Services, found: Recollection, texts: dict[str, str]) -> bool:
    """Store user messages, given by id, that have no answer. Return whether that worked."""
    conversation = found.conversation
    messages = [NewMessage(role="user", content=text, id=id, author=conversation.author) for id, text in texts.items()]
    with found.outages.tolerated("store turn"), suppress(Erased, IdConflict):
        turns.append_messages(services, conversation, messages)
        return True
    return False


def _own_completion(model: str, reply: Reply) -> Json:
    """A completion for an answer that the provider did not just write: a command's, or a stored one."""
    message = {"role": "assistant", "content": reply.reply, "refusal": None}
    completion = {
        "id": f"chatcmpl-{new_id()}",
        "object": "chat.completion",
        "created": int(now().timestamp()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop", "logprobs": None}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }
    return _with_report(completion, reply.stored, reply.degraded)


def _with_report(completion: Json, stored: bool, degraded: Sequence[Degraded]) -> Json:
    return completion | {"threadkeep": {"stored": stored, "degraded": degraded}}
