"""What it would cost to extract a scope's imported history, or to read its old history again."""

import json
import math

from threadkeep.api.records import ExtractionEstimate
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import (
    BOT_MESSAGE_CHARS,
    BYTES_PER_TOKEN,
    EXTRACTION_BOT_BYTES,
    EXTRACTION_CHARS,
    EXTRACTION_MESSAGES,
    KNOWN_BYTES_A_MESSAGE,
    KNOWN_BYTES_AT_LEAST,
    KNOWN_BYTES_AT_MOST,
)
from threadkeep.prompts.extract import INSTRUCTIONS, SCHEMA
from threadkeep.runtime.settings import ModelSettings
from threadkeep.runtime.usage import Counts
from threadkeep.services import Services
from threadkeep.store.transfer import HeldThread

_LABEL_BYTES = 12  # What the prompt adds to each message.


def estimate_extraction(services: Services, conversation: Conversation, *, reread: bool) -> ExtractionEstimate:
    """Counts calls and tokens, assuming that the memories learned are as long as what the users said."""
    measure = services.store.extraction.history_to_reread if reread else services.store.transfer.held_history
    threads = measure(conversation.scope, assistant_chars=BOT_MESSAGE_CHARS, seconds=conversation.deadline.left())
    messages = sum(thread.messages for thread in threads)
    said = sum(thread.user_bytes for thread in threads)
    answered = sum(thread.assistant_bytes for thread in threads)
    calls = sum(map(_calls_for, threads))
    fixed = len(INSTRUCTIONS) + len(json.dumps(SCHEMA)) + len(services.bot.extract_focus or "")
    room = min(calls * KNOWN_BYTES_AT_MOST, calls * KNOWN_BYTES_AT_LEAST + messages // 2 * KNOWN_BYTES_A_MESSAGE)
    # With its number and date, a memory takes up to twice its text.
    known = min(room, 2 * calls * (said + max((thread.scope_memory_bytes for thread in threads), default=0)))
    tokens_in = math.ceil((calls * fixed + known + said + answered + messages * _LABEL_BYTES) / BYTES_PER_TOKEN)
    tokens_out = math.ceil(said / BYTES_PER_TOKEN)
    model = ModelSettings.load().extract_model
    return ExtractionEstimate(
        messages=messages,
        model=model if services.model else None,
        calls=calls,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        dollars=Counts(input_tokens=tokens_in, output_tokens=tokens_out).dollars(model),
    )


def _calls_for(thread: HeldThread) -> int:
    by_words = max(thread.user_bytes / EXTRACTION_CHARS, thread.assistant_bytes / EXTRACTION_BOT_BYTES)
    return math.ceil(max(thread.messages / EXTRACTION_MESSAGES, by_words))
