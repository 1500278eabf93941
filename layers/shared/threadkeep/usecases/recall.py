"""Gather what a message should be answered with. Nothing here fails because a service is down."""

from dataclasses import dataclass

from threadkeep.models import Conversation, ExchangeState, Profile, Snapshot
from threadkeep.prompts.reply import WINDOW_MESSAGE_BYTES, build_prompt
from threadkeep.schemas import DEFAULT_RECALL_TOKENS, ChatMessage, Json, Recalled
from threadkeep.search.context import Selection, select
from threadkeep.search.query import Query, parse_query
from threadkeep.services import Services
from threadkeep.text.cleaning import cut, size
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases import caching
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.profile import Fitted, fit_pinned, fit_profile

BYTES_PER_TOKEN = 4
# Shares of the request's deadline. The cache and the embedder are asked at once, and each later step keeps back
# enough for the turn to be stored or queued.
EMBEDDING_SECONDS = 1.2
STORING_SECONDS = 0.8


@dataclass(frozen=True)
class Recollection:
    conversation: Conversation
    message: str
    snapshot: Snapshot
    from_cache: bool
    profile: Fitted
    pinned: Fitted
    selection: Selection
    unembedded: int
    exchange: ExchangeState | None
    outages: Outages

    @property
    def context(self) -> str:
        return "\n".join(filter(None, [*self.pinned.lines_in_order, self.selection.render()]))

    @property
    def recalled_beyond_profile(self) -> str:
        return self.selection.render(without=self.profile.ids)

    def prompt(self, max_tokens: int) -> list[ChatMessage]:
        conversation = self.conversation
        return build_prompt(
            profile=self.profile.lines_in_order,
            window=self.snapshot.window,
            recalled=self.recalled_beyond_profile,
            message=self.message,
            author=conversation.author,
            shared=conversation.scope.shared or bool(self.snapshot.shared),
            today=conversation.accepted_at.astimezone(conversation.zone),
            max_bytes=max_tokens * BYTES_PER_TOKEN,
        )


def gather(
    services: Services,
    conversation: Conversation,
    masked_message: str,
    *,
    max_tokens: int = DEFAULT_RECALL_TOKENS,
    exchange: Json | None = None,
) -> Recollection:
    outages, deadline = Outages(), conversation.deadline
    query = parse_query(masked_message, conversation.zone, conversation.accepted_at, services.embedding)
    # With no window to fetch, asking the cache would cost more than it saves, unless Postgres fails.
    reading = caching.start_read(services, conversation, conversation.thread) if conversation.thread else None
    vector = _embed(services, conversation, query, outages)
    cached = caching.finish_read(reading, outages)

    row = None
    with outages.tolerated("recall"):
        seconds = deadline.left(keep=STORING_SECONDS)
        wanted = query.parameters(max(max_tokens, DEFAULT_RECALL_TOKENS) * BYTES_PER_TOKEN)
        row = _search(services, conversation, wanted, vector, seconds, cached.version or None, exchange)
    if row is None and not conversation.thread:
        cached = caching.finish_read(caching.start_read(services, conversation, None), outages)

    from_cache = row is None or row["snapshot"] is None
    snapshot = cached if row is None or from_cache else Snapshot.model_validate(row["snapshot"])
    also = [Profile.model_validate(profile) for profile in row["also"]] if row else []
    profile = fit_profile([snapshot.profile, *also], conversation.accepted_at, conversation.zone)
    pinned = fit_pinned(profile, max_tokens * BYTES_PER_TOKEN)
    room = max_tokens * BYTES_PER_TOKEN - sum(size(line) + 1 for line in pinned.lines)
    return Recollection(
        conversation=conversation,
        message=masked_message,
        snapshot=snapshot,
        from_cache=from_cache,
        profile=profile,
        pinned=pinned,
        selection=select(query, row["found"], room, shown=pinned.ids) if row else Selection([], conversation.zone),
        unembedded=row["found"]["unembedded"] if row else 0,
        exchange=ExchangeState.model_validate(row["exchange"]) if row and row["exchange"] else None,
        outages=outages,
    )


def recall(services: Services, conversation: Conversation, query: str, max_tokens: int) -> Recalled:
    found = gather(services, conversation, mask_secrets(query), max_tokens=max_tokens)
    snapshot, outages = found.snapshot, found.outages
    if conversation.thread and snapshot.version and not found.from_cache:
        caching.fill(services, conversation, conversation.thread, snapshot, outages)
    return Recalled(
        context=found.context,
        items=found.selection.items,
        profile=found.profile.entries,
        recent=[m.model_copy(update={"content": cut(m.content, WINDOW_MESSAGE_BYTES)}) for m in snapshot.window],
        prompt=found.prompt(services.bot.prompt_tokens),
        unembedded=found.unembedded,
        pinned_left_out=found.pinned.pinned_left_out,
        degraded=outages.names(),
    )


def search_alone(services: Services, conversation: Conversation, text: str, outages: Outages) -> tuple[Query, Json]:
    """Searches this scope and no other, its windows included."""
    alone = Conversation(conversation.scope, thread=None, deadline=conversation.deadline)
    query = parse_query(mask_secrets(text), conversation.zone, conversation.accepted_at, services.embedding)
    vector = _embed(services, alone, query, outages)
    seconds = alone.deadline.left(keep=STORING_SECONDS)
    return query, _search(services, alone, query.parameters(), vector, seconds, None, None)["found"]


def _embed(services: Services, conversation: Conversation, query: Query, outages: Outages) -> str | None:
    if services.embedder and (text := query.text_to_embed):
        with outages.tolerated("embed query"):
            seconds = conversation.deadline.left(at_most=EMBEDDING_SECONDS, keep=STORING_SECONDS)
            return services.embedder.embed([text], seconds).result()[0]
    return None


def _search(
    services: Services,
    conversation: Conversation,
    query: Json,
    vector: str | None,
    seconds: float,
    known_version: int | None,
    exchange: Json | None,
) -> Json:
    others = dict.fromkeys(
        scope.digest.hex() for scope in conversation.also if scope.digest != conversation.scope.digest
    )
    row: Json = services.db.call(
        "recall",
        seconds=seconds,
        scope=conversation.scope.digest,
        also=list(others),
        thread=conversation.thread,
        known_version=known_version,
        query=query,
        vector=vector,
        exchange=exchange,
    )
    return row
