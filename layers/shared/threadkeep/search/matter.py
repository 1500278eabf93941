"""Work out what else must go when memories and messages are forgotten, and what must stay.

Another message goes if it restates the matter, or came later and holds a word of it that is rare in the scope.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from threadkeep.api.fields import Shape
from threadkeep.domain.offers import Offer
from threadkeep.search.holders import MEMORY_KINDS, Holders, Rarity, Said, SourceQuote, TermSearch, Wording
from threadkeep.search.statements import Statement, Suspect
from threadkeep.search.words import is_keyword, term_id, term_ids, terms
from threadkeep.text.clauses import clauses, without_clauses
from threadkeep.text.cleaning import normalise

# A word is rare if at most this many other messages hold it, or one in a hundred. A name says more than a plain word.
RARE_WORD = 3
RARE_NAME = 6
# Past these, what was picked shares the request's words with what is traced, and has no mentions of its own to find.
_TRACED_MEMORIES = 200
_TRACED_MESSAGES = 20
_TRACED_CLAUSES = 5


class Picked(Shape):
    """The memories and messages that were picked to be forgotten, and the state of their scope."""

    count: int  # Of the ids that were asked for, those that the scope has.
    memories: list[Said]  # With their earlier versions.
    messages: list[Said]
    going: set[int]  # These messages, the memories' sources, the command to forget, and the answers to them.
    scope_size: int
    last_seq: int
    memories_version: int

    @property
    def unexplained(self) -> list[Said]:
        """The picked messages of users that no picked memory rests on. A memory says what in its source is meant."""
        sources = {quote.message for memory in self.memories for quote in memory.quotes}
        return [message for message in self.messages if message.kind == "user" and message.seq not in sources]


class Plan(Shape):
    """What a forget deletes, hides and keeps. Memories and messages are given by their numbers."""

    memories: list[int]
    messages: list[int]
    remainders: dict[int, str]  # Of the messages that await extraction, what may still be read.
    quotes: list[SourceQuote]  # Of memories that stay, the quotes that show the matter.
    words: list[int]  # Its rare terms, by which a message that is still on its way is known.
    last_seq: int
    memories_version: int


@dataclass(frozen=True)
class _Topic:
    """One picked memory, or one clause of a picked message."""

    wordings: list[Statement]
    marks: set[str]  # The terms that give it away by themselves, if they are rare.
    first_seq: int
    first_said_at: datetime
    is_event: bool = False


class Matter:
    """The subject that is being forgotten, traced through a scope: call `suspects`, then `plan`.

    `offer` is what it was picked from, if someone asked to forget it.
    """

    def __init__(self, picked: Picked, offer: Offer | None) -> None:
        self._picked, self._was_asked = picked, offer is not None
        self._offer = offer or Offer(action="forget")
        self._request = set(self._offer.words)
        self._memories = {memory.seq for memory in picked.memories}
        self._topics = [_of_memory(memory) for memory in picked.memories[:_TRACED_MEMORIES]]
        self._unexplained = {message.seq for message in picked.unexplained}
        for message in picked.unexplained[:_TRACED_MESSAGES]:
            self._topics += self._of_message(message)
        self._wordings = [wording for topic in self._topics for wording in topic.wordings]
        sought = {frozenset(map(term_id, wording.sought)) for wording in self._wordings if wording.sought}
        # About four in five of its terms make a message worth reading.
        self._sought = [Wording(terms=list(ids), needed=(4 * len(ids) + 3) // 5) for ids in sought]
        self._holding: dict[int, set[int]] = defaultdict(set)  # For each term, the messages in use that hold it.
        self._common: set[int] = set()  # The terms of memories that stay, or of many messages.

    @property
    def search(self) -> TermSearch:
        """For what may restate the matter or the request, and for what holds a rare word of them."""
        wordings = self._sought + [Wording(terms=list(self._request), needed=len(self._request))] * bool(self._request)
        rarity = Rarity(
            most_messages=self._most_holders(RARE_NAME),
            going=self._picked.going | self._memories,
            last_offered=self._picked.last_seq if self._offer.last_seq is None else self._offer.last_seq,
        )
        return TermSearch(terms=sorted({t for w in wordings for t in w.terms}), wordings=wordings, rarity=rarity)

    def suspects(self, holders: Holders) -> list[int]:
        """Takes note of what `search` found, and names the messages and memories that `plan` must read."""
        terms_by_message: dict[int, set[int]] = defaultdict(set)
        staying: list[set[int]] = []
        unoffered = []
        for holder in holders.found:
            if holder.kind not in MEMORY_KINDS:
                terms_by_message[holder.seq].update(holder.term_ids)
                for term in holder.term_ids if holder.kind != "command" and not holder.hidden else ():
                    self._holding[term].add(holder.seq)
            elif self._came_after_the_offer(holder.seq):
                unoffered.append(holder.seq)
            elif holder.seq not in self._memories:
                staying.append(set(holder.term_ids))
        self._common = holders.common_terms.union(*staying)
        # Of an event that is remembered for other days too, the same words may tell of any of them.
        self._topics = [topic for topic in self._topics if not _recurs(topic, staying)]
        restating = {
            seq
            for seq, has in terms_by_message.items()
            if any(len(has.intersection(wording.terms)) >= wording.needed for wording in self._sought)
        }
        marks = set(map(term_id, self._rare_marks(self._picked.going | restating)))
        commands = {holder.seq for holder in holders.found if holder.kind == "command"}
        read = {message.seq for message in self._picked.messages}
        marked = {seq for seq, has in terms_by_message.items() if has & marks}
        # A source may hold none of its memory's words, and still be quoted by another memory.
        return unoffered + sorted((restating | marked | commands | self._picked.going) - read)

    def plan(self, found: Sequence[Said]) -> Plan:
        """Decides which of the suspects go too."""
        passed_over = {choice.id for choice in self._offer.choices + self._offer.counted}
        suspects = [m for m in found if m.kind not in MEMORY_KINDS and (self._was_asked or m.kind != "command")]
        going = self._picked.going | {message.seq for message in suspects if self._restates(message)}
        rare = self._rare_marks(going)
        going |= {
            message.seq
            for message in suspects
            if message.seq not in going
            and not (message.kind == "user" and message.id in passed_over)
            and self._mentions(message, rare)
        }
        read = [message for message in (*self._picked.messages, *suspects) if message.seq in going]
        revealing = self._revealing(rare)
        hidden = {message.seq: revealing | self._own_terms(message) for message in read}
        remainders = {message.seq: _remainder(message, hidden[message.seq]) for message in read}
        quotes = [(quote, quote.text) for message in read for quote in message.quotes if quote.text]
        # A message may have been extracted while the menu was open. What it taught of the matter goes with it.
        memories = self._memories | {
            quote.memory
            for quote, text in quotes
            if self._came_after_the_offer(quote.memory)
            and all(_shows(clause, hidden[quote.message]) for clause in clauses(text))
        }
        memories |= {
            memory.seq
            for memory in found
            if memory.kind in MEMORY_KINDS
            and any(quote.message in going for quote in memory.quotes)
            and (self._restates(memory) or self._has_the_request(memory))
        }
        gone = {(quote.message, normalise(text)) for quote, text in quotes if quote.memory in memories}
        return Plan(
            memories=sorted(memories),
            messages=sorted(going),
            remainders={seq: text for seq, text in remainders.items() if text},
            quotes=[
                quote.model_copy(update={"text": None})
                for quote, text in quotes
                if quote.memory not in memories
                and (
                    _shows(text, hidden[quote.message])
                    or any(source == quote.message and words in normalise(text) for source, words in gone)
                )
            ],
            words=[term_id(term) for term in rare if all(term != wording.subject for wording in self._wordings)],
            last_seq=self._picked.last_seq,
            memories_version=self._picked.memories_version,
        )

    def _came_after_the_offer(self, memory: int) -> bool:
        return self._offer.last_seq is not None and memory > self._offer.last_seq and memory not in self._memories

    def _has_the_request(self, said: Said) -> bool:
        return bool(self._request) and self._request <= set(term_ids(said.text))

    def _of_message(self, message: Said) -> Iterator[_Topic]:
        for clause in self._clauses_meant(message)[:_TRACED_CLAUSES]:
            wording = Statement.read(clause, message.author)
            marks = {term for term in wording.distinctive if term in wording.names or term_id(term) in self._request}
            if wording.distinctive:
                yield _Topic([wording], marks, message.seq, message.created_at)

    def _clauses_meant(self, message: Said) -> list[str]:
        """The clauses to trace: those that are known to be the matter, or else those that taught nothing else."""
        parts, meant = clauses(message.text), self._clauses_named(message)
        taught = {term for quote in message.quotes for term in terms(quote.text or "")}
        return meant or [part for part in parts if 2 * len(terms(part).keys() & taught) <= len(terms(part))] or parts

    def _clauses_named(self, message: Said) -> list[str]:
        """The clauses that a model picked, or that have the request's words."""
        judged = self._offer.clauses.get(message.id, ())
        return [part for n, part in enumerate(clauses(message.text)) if n in judged or _shows(part, self._request)]

    def _own_terms(self, message: Said) -> set[int]:
        """The terms in which a picked message tells the matter. All of them, if it is not known which clauses do."""
        if message.seq not in self._unexplained:
            return set()
        meant = self._clauses_named(message) or [message.text]
        return {term_id(term) for clause in meant for term in Statement.read(clause, message.author).sought}

    def _rare_marks(self, going: Collection[int]) -> set[str]:
        names = {name for wording in self._wordings for name in wording.names}
        return {
            term
            for topic in self._topics
            for term in topic.marks
            if term_id(term) not in self._common
            and len(self._holding[term_id(term)].difference(going))
            <= self._most_holders(RARE_NAME if term in names else RARE_WORD)
        }

    def _most_holders(self, in_a_small_scope: int) -> int:
        return max(in_a_small_scope, self._picked.scope_size // 100)

    def _restates(self, message: Said) -> bool:
        text = Suspect(message.text)
        return any(
            wording.is_made_in(text, by_another=_is_by_another(message, wording))
            for topic in self._topics
            for wording in topic.wordings
        )

    def _mentions(self, message: Said, rare: set[str]) -> bool:
        if not rare and message.kind != "command":
            return False
        said = terms(message.text).keys()
        if message.kind == "command":
            return not message.quotes and (self._has_the_request(message) or bool(said & rare))
        for topic in self._topics:
            found, wording = said & topic.marks & rare, topic.wordings[0]
            if not found or (message.seq < topic.first_seq and message.created_at <= topic.first_said_at):
                continue
            if message.kind == "assistant":
                # A plain word may be rare by chance, so there a model's reading counts for more.
                is_telling = found & wording.names or not self._request.isdisjoint(map(term_id, found))
                if is_telling or message.id not in self._offer.cleared:
                    return True
                continue
            # A user's own words are worth more: "Marta is visiting" is no repeat of "Marta likes tea".
            is_much_of_it = 2 * len(said & set(wording.distinctive)) >= len(wording.distinctive)
            if found - {wording.subject} and is_much_of_it and not _is_by_another(message, wording):
                return True
        return False

    def _revealing(self, rare: set[str]) -> set[int]:
        """The terms that no part of a forgotten message may keep."""
        told = {term for wording in self._wordings for term in wording.sought if term != wording.subject}
        return set(map(term_id, told | rare)) | self._request


def _shows(text: str, revealing: set[int]) -> bool:
    return not revealing.isdisjoint(term_ids(text))


def _recurs(topic: _Topic, staying: Sequence[set[int]]) -> bool:
    words = set(map(term_id, topic.wordings[0].sought))
    return topic.is_event and any(words <= memory for memory in staying)


def _of_memory(memory: Said) -> _Topic:
    own = Statement.read(memory.text, memory.author, memory.author_name)
    # The user's words may differ from the fact's, but a quote of several clauses may hold other facts too.
    quoted = [
        Statement.read(clause, memory.author)
        for text in list(dict.fromkeys(quote.text for quote in memory.quotes if quote.text))[:_TRACED_CLAUSES]
        for clause in _clauses_about(own, text, is_acceptance=memory.type == "plan")
    ]
    wordings = [own, *(wording for wording in quoted if wording.distinctive)]
    marks = {*own.distinctive, *(name for wording in quoted for name in wording.names)}
    first_seq = min([memory.seq, *(quote.message for quote in memory.quotes)])
    return _Topic(wordings, marks, first_seq, memory.created_at, memory.type == "event")


def _clauses_about(statement: Statement, quote: str, *, is_acceptance: bool) -> list[str]:
    """The clauses of a quote that say what the statement does. A bare "great idea" could accept any plan."""
    parts = clauses(quote)
    if len(parts) == 1 and not is_acceptance:
        return parts
    return [part for part in parts if terms(part).keys() & set(statement.sought)]


def _is_by_another(message: Said, wording: Statement) -> bool:
    return message.kind != "assistant" and len({message.author, wording.author} - {None}) > 1


def _remainder(message: Said, revealing: set[int]) -> str | None:
    """What a message that awaits extraction says beside the matter, if the two can be told apart."""
    text = message.unextracted
    if message.kind != "user" or not text:
        return None
    is_whole = text == message.text
    if is_whole and message.trace:  # What remains is learned from, and a tool's words must not pass for the user's.
        text = text.removesuffix(f"\n{message.trace}")
    if not _shows(text, revealing):
        return None if is_whole else text  # An earlier forget has taken the matter out.
    return said_beside(text, revealing)


def said_beside(text: str, revealing: set[int]) -> str | None:
    """The text without the clauses that hold one of these terms. None if no keyword is left."""
    rest = without_clauses(text, lambda clause: _shows(clause, revealing))
    return rest if any(is_keyword(term, word) for term, word in terms(rest).items()) else None
