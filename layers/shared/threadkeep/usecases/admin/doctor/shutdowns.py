"""The days on which OpenAI stops serving its chat models, as announced in its Python SDK 3.77."""

import re
from datetime import date

_ANNOUNCED = {
    date(2024, 9, 13): "gpt-3.5-turbo-16k gpt-3.5-turbo-0301 gpt-3.5-turbo-0613",
    date(2025, 6, 6): "gpt-4-32k",
    date(2025, 7, 28): "o1-preview",
    date(2025, 10, 27): "o1-mini",
    date(2026, 2, 17): "chatgpt-4o-latest",
    date(2026, 3, 26): "gpt-4-0125-preview gpt-4-turbo-preview gpt-4-0314",
    date(2026, 7, 23): "gpt-5-chat-latest gpt-5.1-chat-latest gpt-5.1-codex",
    date(2026, 8, 10): "gpt-5.2-chat-latest gpt-5.3-chat-latest",
    date(2026, 9, 28): "gpt-3.5-turbo-1106",
    date(2026, 10, 23): "gpt-4.1-nano o4-mini o3-mini o1 gpt-4o-2024-05-13 gpt-4-turbo gpt-4-1106-preview gpt-4 "
    "gpt-4-0613 gpt-3.5-turbo gpt-3.5-turbo-0125",
    date(2026, 12, 11): "gpt-5 gpt-5-mini gpt-5-nano o3",
    date(2027, 1, 14): "gpt-4o gpt-4o-mini gpt-4.1 gpt-4.1-mini",
    date(2027, 4, 1): "gpt-5.1 gpt-5.4-nano",
}


def shutdown_of(model: str) -> date | None:
    """Also for a dated snapshot, and for a gateway's name such as openai/gpt-4o."""
    days = {name: day for day, names in _ANNOUNCED.items() for name in names.split()}
    name = model.removeprefix("openai/")
    return days.get(name) or days.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name))
