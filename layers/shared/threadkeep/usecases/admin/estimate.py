"""What it would cost to extract a scope's imported history."""

import json
import math

from threadkeep.api.records import ExtractionEstimate
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import (
    BOT_MESSAGE_CHARS,
    BYTES_PER_TOKEN,
    EXTRACTION_CHARS,
    EXTRACTION_MESSAGES,
    KNOWN_BYTES,
)
from threadkeep.prompts.extract import INSTRUCTIONS, SCHEMA
from threadkeep.runtime import variables
from threadkeep.runtime.settings import ModelSettings
from threadkeep.services import Services

_LABEL_BYTES = 12  # What the prompt adds to each message.


def estimate_extraction(services: Services, conversation: Conversation) -> ExtractionEstimate:
    """Counts calls and tokens, assuming a full list of known facts, and answers as long as what the users said."""
    threads = services.store.transfer.held_history(
        conversation.scope, assistant_chars=BOT_MESSAGE_CHARS, seconds=conversation.deadline.left()
    )
    messages = sum(thread.messages for thread in threads)
    said = sum(thread.user_bytes for thread in threads)
    answered = sum(thread.assistant_bytes for thread in threads)
    calls = sum(math.ceil(max(t.messages / EXTRACTION_MESSAGES, t.user_bytes / EXTRACTION_CHARS)) for t in threads)
    fixed = len(INSTRUCTIONS) + len(json.dumps(SCHEMA)) + len(services.bot.extract_focus or "")
    known = calls * KNOWN_BYTES
    tokens_in = math.ceil((calls * fixed + known + said + answered + messages * _LABEL_BYTES) / BYTES_PER_TOKEN)
    tokens_out = math.ceil(said / BYTES_PER_TOKEN)
    model = ModelSettings.load().extract_model
    price = (variables.MODEL_PRICES.value() or {}).get(model)
    return ExtractionEstimate(
        messages=messages,
        model=model if services.model else None,
        calls=calls,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        dollars=(tokens_in * price[0] + tokens_out * price[1]) / 1e6 if price else None,
    )
