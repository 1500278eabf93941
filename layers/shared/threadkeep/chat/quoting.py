"""Write out the messages that one replies to or forwards, as one text of bounded size."""

from collections.abc import Mapping, Sequence

from threadkeep.chat.platforms.events import ChatEvent, Quote
from threadkeep.domain.conversation import Quoted
from threadkeep.domain.limits import QUOTED_BYTES, QUOTED_MESSAGES
from threadkeep.text.cleaning import cut, size, storable
from threadkeep.text.masking import mask_secrets
from threadkeep.text.names import clean_name, labels_of

_HEADINGS = {"reply": "In reply to {}:", "forward": "Forwarded from {}:", "thread": "Earlier in this thread, {}:"}
_NO_TEXT = "(Its content cannot be read.)"
_FORGOTTEN = "(Its content was forgotten here on request.)"
_LEFT_OUT = "(Some messages are left out.)"
_LEAST_BYTES = 600


def written_out(event: ChatEvent, bot: str) -> Quoted | None:
    """The event's quotes, each under its author's name. Of too many, the first and the newest are kept."""
    if not event.quotes:
        return None
    first, *later = event.quotes
    people = [*((quote.author, quote.name) for quote in event.quotes), (event.sender, event.sender_name)]
    names = {author: clean for author, name in dict(people).items() if author and (clean := clean_name(name))}
    entries = [_entry(first, names, bot, QUOTED_BYTES // 2 if later else QUOTED_BYTES)]
    room, kept = QUOTED_BYTES - size(entries[0]) - size(_LEFT_OUT) - 2, list[Quote]()
    for quote in later[::-1][: QUOTED_MESSAGES - 1]:
        if room < _LEAST_BYTES:
            break
        entries.insert(1, _entry(quote, names, bot, max(room // 2, _LEAST_BYTES) if quote is not later[0] else room))
        room -= size(entries[1]) + 1
        kept.append(quote)
    if len(kept) < len(later):
        entries.insert(1, _LEFT_OUT)
    is_by_others = any(not quote.author or quote.author not in (bot, event.sender) for quote in event.quotes)
    return Quoted(text="\n".join(entries), ids=_ids([first, *kept]), is_by_others=is_by_others)


def _entry(quote: Quote, names: Mapping[str, str], bot: str, max_bytes: int) -> str:
    """Every line of the text is marked, so that none can pose as another person's heading."""
    heading = _HEADINGS[quote.how].format("you, the assistant" if quote.author == bot != "" else _label(quote, names))
    if quote.is_forgotten:
        return f"{heading}\n{_FORGOTTEN}"
    lines = mask_secrets(storable(quote.text)).strip().splitlines()
    return cut("\n".join([heading, *([f"> {line}" for line in lines] or [_NO_TEXT])]), max_bytes)


def _label(quote: Quote, names: Mapping[str, str]) -> str:
    author, name = quote.author or "account unknown", clean_name(quote.name)
    return labels_of({**names, author: name})[author] if name else quote.author or "someone else"


def _ids(quotes: Sequence[Quote]) -> list[str]:
    return [quote.message_id for quote in quotes if quote.message_id and not quote.is_forgotten]
