"""Find the messages that an extracted memory rests on, and refuse one that rests on the bot's words alone."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from threadkeep.prompts.extract import BatchMessage
from threadkeep.search.words import terms
from threadkeep.text.cleaning import normalise
from threadkeep.text.quotes import is_own_wording, is_quoted

# A quote as short as "yes" may stand in messages that have nothing to do with the fact.
_DISTINCTIVE_QUOTE_BYTES = 12


class Agreement(NamedTuple):
    proposal: BatchMessage
    acceptance: BatchMessage


class Sources:
    """The messages of a batch, in order, to be searched for what supports each memory."""

    def __init__(self, messages: Sequence[BatchMessage]) -> None:
        self._messages = list(messages)
        self._folded = {message.seq: normalise(message.content) for message in messages}
        self._terms = {message.seq: set(terms(message.content)) for message in messages}
        self.have_quotes = any(message.quotes for message in messages)

    def of_fact(self, text: str, quote: str) -> list[BatchMessage]:
        """Every message in which the same person says it, so that forgetting the fact hides them all."""
        return self._stating(text, quote, [m for m in self._quoting(text, quote) if m.read_for == "everything"])

    def of_event(self, text: str, quote: str, on: date | None) -> list[BatchMessage]:
        """The messages of one day: the same words on another day tell of another event."""
        matches = self._quoting(text, quote)
        if not matches:
            return []
        day = min((m.day for m in matches if on and m.day >= on), default=matches[-1].day)
        return self._stating(text, quote, [m for m in matches if m.day == day])

    def of_plan(self, text: str, quote: str) -> Agreement | None:
        """The bot's message that is most like the plan, and the first user's message after it that holds the quote."""
        words, matches = set(terms(text)), self._quoting(text, quote)
        agreements = [
            Agreement(message, acceptance)
            for message in self._messages
            if message.role == "assistant"
            and (acceptance := next((m for m in self._after(message) if m in matches), None))
        ]
        best = max(reversed(agreements), key=lambda one: len(words & self._terms[one.proposal.seq]), default=None)
        return None if best is None or self.is_said_only_after(text, best.acceptance) else best

    def is_said_only_after(self, text: str, message: BatchMessage) -> bool:
        """Whether its substance first stands in the bot's later words, which this message cannot have accepted."""
        words, later = set(terms(text)), self._after(message)
        before = words & {term for m in self._messages if m not in later for term in self._terms[m.seq]}
        after = words & {term for m in later if m.role == "assistant" for term in self._terms[m.seq]}
        return len(after - before) > 2 * len(before)

    def _after(self, message: BatchMessage) -> list[BatchMessage]:
        return self._messages[self._messages.index(message) + 1 :]

    def _quoting(self, text: str, quote: str) -> list[BatchMessage]:
        """One person's messages that hold the quote. Where several used these words, the text names the one meant."""
        matches = [m for m in self._messages if m.is_quotable and is_quoted(quote, self._folded[m.seq])]
        matches = [m for m in matches if is_own_wording(quote, m.content)]
        named = [m for m in matches if is_quoted(m.author or "", normalise(text))] or sorted(
            (m for m in matches if is_quoted(m.speaker or "", normalise(text))), key=lambda m: len(m.speaker or "")
        )
        return [m for m in matches if m.author == (named or matches)[-1].author]

    def _stating(self, text: str, quote: str, matches: list[BatchMessage]) -> list[BatchMessage]:
        if len(quote.encode()) < _DISTINCTIVE_QUOTE_BYTES:
            matches = [m for m in matches if self._folded[m.seq] == self._folded[matches[-1].seq]]
        return [] if self._copies_the_bot(text, matches) or self._is_about_a_quote(text, matches) else matches

    def _is_about_a_quote(self, text: str, sources: Sequence[BatchMessage]) -> bool:
        """Whether it rests only on messages that point at another, and none of its words had been said by then."""
        if not (sources and all(source.quotes for source in sources)):
            return False
        said = self._messages[: self._messages.index(sources[-1]) + 1]
        return not any(self._terms[message.seq].intersection(terms(text)) for message in said)

    def _copies_the_bot(self, text: str, sources: Sequence[BatchMessage]) -> bool:
        """Whether it is a sentence of the bot's, which a weak model gives with any words of the user's as its quote.

        It is not if most of its words are the user's, as when the bot confirms "Mia is allergic to peanuts".
        """
        words, own = set(terms(text)), {term for source in sources for term in self._terms[source.seq]}
        return 2 * len(words & own) <= len(words) and any(
            m.role == "assistant" and is_quoted(text, self._folded[m.seq]) for m in self._messages
        )
