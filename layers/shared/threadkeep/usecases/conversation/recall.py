"""Gather what a message should be answered with. Nothing here fails because a service is down."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from threadkeep.api.answers import ChatMessage, Recalled
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import (
    BYTES_PER_TOKEN,
    LOOKUP_BYTES,
    PROFILE_BYTES,
    WINDOW_MESSAGE_BYTES,
)
from threadkeep.domain.offers import ExchangeState
from threadkeep.domain.snapshot import Snapshot
from threadkeep.domain.time_budgets import EMBEDDING_SECONDS, STORING_SECONDS
from threadkeep.domain.turns import Exchange
from threadkeep.prompts.notices import forgetting_notice, outage_notice, with_notice
from threadkeep.prompts.reply import build_prompt, window_limits, window_share
from threadkeep.runtime.activity import activity
from threadkeep.search.candidates import SearchAnswer
from threadkeep.search.context import Overflow, Selection
from threadkeep.search.demand import Demand
from threadkeep.search.query import Query, parse_query
from threadkeep.search.results import Results
from threadkeep.search.room import most_bytes
from threadkeep.services import Services
from threadkeep.store.recall import Wanted
from threadkeep.text.cleaning import cut
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.conversation.profile import Fitted, fit_profile, shortened
from threadkeep.usecases.conversation.room import labels_in, text_to_search, whole_message
from threadkeep.usecases.outages import Outages


@dataclass(frozen=True)
class Recollection:
    """All that memory has for one message, from which a context or a prompt is made."""

    conversation: Conversation
    message: str
    snapshot: Snapshot
    from_cache: bool
    profile: Fitted
    results: Results | None  # None for small talk, and when Postgres is down.
    recall_bytes: int
    prompt_tokens: int
    unembedded: int
    exchange: ExchangeState | None
    outages: Outages
    labels: Mapping[str, str]  # What to call the authors who have a name.
    _selections: dict[int, Selection] = field(default_factory=dict)  # By the window's share, which alone varies.

    @property
    def selection(self) -> Selection:
        """What a reply's prompt recalls beside the profile."""
        return self._beside_profile(self.prompt_tokens)

    def context(self, *, pinned_only: bool) -> tuple[Fitted, Selection]:
        """The profile and what is recalled, in one budget of which the profile takes at most half."""
        if not self.profile.entries and self._share(self.prompt_tokens) == WINDOW_MESSAGE_BYTES:
            return self.profile, self.selection
        front = shortened(self.profile, self.recall_bytes // 2, pinned_only=pinned_only)
        return front, self._select(self.recall_bytes - front.bytes, front, Overflow(), WINDOW_MESSAGE_BYTES)

    def prompt(self, max_tokens: int) -> list[ChatMessage]:
        """All of a reply's prompt that follows the system prompt."""
        conversation, window = self.conversation, self.snapshot.window
        if conversation.hides_traces:
            window = [message.model_copy(update={"trace": None}) for message in window]
        self.log_as_recalled(self._beside_profile(max_tokens))
        return build_prompt(
            profile=self.profile.lines_in_order,
            window=window,
            recalled=self._beside_profile(max_tokens).text,
            message=whole_message(conversation, self.message),
            quoted=self._quoted,
            author=conversation.author,
            labels=self.labels,
            shared=self._shared,
            today=conversation.accepted_at.astimezone(conversation.zone),
            max_bytes=max_tokens * BYTES_PER_TOKEN,
        )

    def log_as_recalled(self, selection: Selection) -> None:
        """Puts the sizes of what memory gave in the request's log line."""
        items, profile, window = len(selection.taken), len(self.profile.entries), len(self.snapshot.window)
        activity().recalled = {"items": items, "profile": profile, "window": window}

    @property
    def known_sharing(self) -> bool | None:
        """Whether the scope is shared. None if neither the caller, Postgres nor the cache could say."""
        return self.conversation.scope.shared or (self.exchange or self.snapshot).shared

    @property
    def _shared(self) -> bool:
        return self.conversation.scope.shared or bool(self.snapshot.shared)

    @property
    def _quoted(self) -> str | None:
        return self.conversation.quoted.text if self.conversation.quoted else None

    def _share(self, max_tokens: int) -> int:
        """The bytes that each message of the window is sure to get in a prompt of this size."""
        memory_bytes, max_bytes = self.profile.bytes + self.recall_bytes, max_tokens * BYTES_PER_TOKEN
        message = whole_message(self.conversation, self.message)
        return window_share(self.snapshot.window, message, self._quoted, memory_bytes=memory_bytes, max_bytes=max_bytes)

    def _beside_profile(self, max_tokens: int) -> Selection:
        if (share := self._share(max_tokens)) not in self._selections:
            # A note that a personal profile has no room for is recalled as freely as a message with its words.
            overflow = Overflow(pins=True, notes=self.profile.is_full and not self._shared)
            self._selections[share] = self._select(self.recall_bytes, self.profile, overflow, share)
        return self._selections[share]

    def _select(self, max_bytes: int, shown: Fitted, overflow: Overflow, share: int) -> Selection:
        if self.results is None:
            return Selection([])
        window = self.snapshot.window
        return self.results.select(max_bytes, shown=shown.entries, overflow=overflow, window=window, share=share)


def gather(
    services: Services,
    conversation: Conversation,
    masked_message: str,
    *,
    max_tokens: int | None = None,
    exchange: Exchange | None = None,
) -> Recollection:
    """Embeds the message, then searches and reads the window and the profile in one round trip.

    `max_tokens` is the ceiling of what is recalled, and by default that of a reply.
    """
    outages, deadline = Outages(), conversation.deadline
    text = text_to_search(conversation, masked_message)
    query = parse_query(text, conversation.zone, conversation.accepted_at, services.embedding)
    # With no window to fetch, asking the cache would cost more than it saves, unless Postgres fails.
    reading = caching.start_read(services, conversation, conversation.thread) if conversation.thread else None
    vector = embed_query(services, conversation, query, outages)
    cached = caching.finish_read(reading, outages)

    answer = None
    recall_bytes, prompt_tokens = (
        (max_tokens or services.bot.recall_tokens) * BYTES_PER_TOKEN,
        services.bot.prompt_tokens,
    )
    window = window_limits(
        masked_message, memory_bytes=PROFILE_BYTES + recall_bytes, max_bytes=prompt_tokens * BYTES_PER_TOKEN
    )
    with outages.tolerated("recall"):
        answer = services.store.recall.recall(
            conversation.scope,
            Wanted(query, vector, max(most_bytes(query.demand, recall_bytes), LOOKUP_BYTES), window),
            seconds=deadline.left(keep=STORING_SECONDS),
            also=conversation.also,
            thread=conversation.thread,
            known_version=cached.version or None,
            exchange=exchange,
        )
    if answer is None and not conversation.thread:
        cached = caching.finish_read(caching.start_read(services, conversation, None), outages)

    fresh = answer.snapshot if answer else None
    snapshot = fresh or cached
    profiles = [snapshot.profile, *(answer.other_profiles if answer else ())]
    if labels := labels_in(conversation, snapshot):
        query = replace(query, labels=labels)
    return Recollection(
        conversation=conversation,
        message=masked_message,
        snapshot=snapshot,
        from_cache=fresh is None,
        profile=fit_profile(profiles, conversation.accepted_at, conversation.zone, labels),
        results=Results(query, answer.search, answer.window_cuts, answer.last_time)
        if answer and not query.small_talk
        else None,
        recall_bytes=recall_bytes,
        prompt_tokens=prompt_tokens,
        unembedded=answer.search.unembedded if answer else 0,
        exchange=answer.exchange if answer else None,
        outages=outages,
        labels=labels,
    )


def recall(services: Services, conversation: Conversation, query: str, max_tokens: int) -> Recalled:
    """Answers a recall request, and caches the thread's window if the cache was behind."""
    found = gather(services, conversation, mask_secrets(query), max_tokens=max_tokens)
    snapshot, outages = found.snapshot, found.outages
    if conversation.thread and snapshot.version and not found.from_cache:
        caching.fill(services, conversation, conversation.thread, snapshot, outages)
    pinned, selection = found.context(pinned_only=True)
    notice = forgetting_notice(found.message, commands=services.bot.commands)
    if services.bot.commands and "database" in outages:
        notice += outage_notice(found.message)
    prompt = with_notice(found.prompt(services.bot.prompt_tokens), notice)
    found.log_as_recalled(selection)
    return Recalled(
        context=_written_out(pinned, selection),
        items=selection.items,
        profile=found.profile.entries,
        recent=[m.model_copy(update={"content": cut(m.content, WINDOW_MESSAGE_BYTES)}) for m in snapshot.window],
        prompt=prompt,
        unembedded=found.unembedded,
        pinned_left_out=pinned.pinned_left_out,
        degraded=outages.names(),
    )


def recall_with_profile(
    services: Services, conversation: Conversation, query: str, max_tokens: int | None
) -> tuple[str, int, Outages]:
    """What a reply's prompt has from memory as one text, the number of pins left out, and what was unavailable.

    With `max_tokens`, the whole text keeps within it.
    """
    found = gather(services, conversation, mask_secrets(query), max_tokens=max_tokens)
    profile, selection = found.context(pinned_only=False) if max_tokens else (found.profile, found.selection)
    found.log_as_recalled(selection)
    return _written_out(profile, selection), profile.pinned_left_out, found.outages


def search_alone(
    services: Services, conversation: Conversation, text: str, outages: Outages
) -> tuple[Query, SearchAnswer]:
    """Searches this scope and no other, its windows included."""
    query = parse_query(mask_secrets(text), conversation.zone, conversation.accepted_at, services.embedding)
    query = replace(query, demand=Demand())
    vector = embed_query(services, conversation, query, outages)
    seconds = conversation.deadline.left(keep=STORING_SECONDS)
    return query, services.store.recall.recall(conversation.scope, Wanted(query, vector), seconds=seconds).search


def _written_out(profile: Fitted, selection: Selection) -> str:
    return "\n".join(filter(None, [*profile.lines_in_order, selection.text]))


def embed_query(services: Services, conversation: Conversation, query: Query, outages: Outages) -> str | None:
    if services.embedder and (text := query.text_to_embed):
        activity().searched = True
        with outages.tolerated("embed query"):
            seconds = conversation.deadline.left(at_most=EMBEDDING_SECONDS, keep=STORING_SECONDS)
            return services.embedder.embed([text], seconds).result()[0]
    return None
