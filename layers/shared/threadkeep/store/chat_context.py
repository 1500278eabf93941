"""What a chat platform leaves out of a message, and the store can tell."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from threadkeep.api.answers import Message
from threadkeep.domain.conversation import Scope
from threadkeep.domain.time_budgets import CHAT_QUERY_SECONDS
from threadkeep.search.words import term_ids
from threadkeep.store.subject import Subject


class ShownMessage(NamedTuple):
    """A message as its chat shows it, be it stored or not."""

    id: str
    sent_at: float
    text: str


class ChatContextStore(Subject):
    def knows_thread_start(self, scope: Scope, thread: str) -> bool:
        """Whether the thread's start is stored, or was and may have been forgotten."""
        return bool(self._db.call("knows_thread_start", seconds=CHAT_QUERY_SECONDS, scope=scope.digest, thread=thread))

    def last_timezone(self, scope: Scope, author: str) -> str | None:
        zone: str | None = self._db.call("last_timezone", seconds=CHAT_QUERY_SECONDS, scope=scope.digest, author=author)
        return zone

    def link_chat_posts(self, keys: Sequence[str], scope: Scope, answer_id: str) -> None:
        """Records which stored answer these posts show. Each key is a hash in hex."""
        self._db.call(
            "link_chat_posts", seconds=CHAT_QUERY_SECONDS, keys=list(keys), scope=scope.digest, answer_id=answer_id
        )

    def replied_message(self, scope: Scope, message_id: str, post_key: str) -> Message | None:
        """A person's message by its id, or the bot's by its post. None if it is gone or hidden."""
        row = self._db.call(
            "replied_message",
            seconds=CHAT_QUERY_SECONDS,
            scope=scope.digest,
            id=message_id,
            post_key=bytes.fromhex(post_key),
        )
        return Message.model_validate(row) if row else None

    def forgotten_quotes(self, scope: Scope, messages: Sequence[ShownMessage]) -> list[int]:
        """The places of those that were forgotten or erased since they were sent."""
        quotes = [{"id": m.id, "sent_at": m.sent_at, "terms": term_ids(m.text)} for m in messages]
        return list(self._db.call("forgotten_quotes", seconds=CHAT_QUERY_SECONDS, scope=scope.digest, quotes=quotes))

    def drop_outdated_quotes(self, scope: Scope, message_id: str, edited_at: datetime) -> int | None:
        """Returns the version up to which the cache must be purged, or None if nothing quotes the message."""
        version: int | None = self._db.call(
            "drop_outdated_quotes", scope=scope.digest, id=message_id, edited_at=edited_at
        )
        return version
