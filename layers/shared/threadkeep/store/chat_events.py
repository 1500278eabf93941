"""Chat platforms' events, the edits of their messages, and the other names of their scopes.

An event's `key`, its `conversation` and its `sender` are hashes in hex, so that these rows name nobody.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from threadkeep.api.fields import Json, Shape
from threadkeep.domain.conversation import Quoted, Scope
from threadkeep.domain.time_budgets import CHAT_LEASE_SECONDS, CHAT_QUERY_SECONDS
from threadkeep.store.subject import Subject


class Claim(Shape):
    """What a worker learns when it takes up an event."""

    busy_for: float | None = None  # Seconds that are left of another worker's lease.
    admitted: bool = False  # The sender was within their limits.
    erased: bool = False  # The scope was erased after the event was accepted.
    age: float = 0  # Seconds since the first claim.
    posts: list[Json] | None = None  # The answer that an earlier try saved, in the platform's own format.
    posted: int = 0  # How many of those posts were sent.
    parts: list[Json] | None = None  # Held events of its sender and conversation, the first of which may be this one.


class LearnedMemory(Shape):
    id: str
    pinned: bool


class MessageVersion(Shape):
    """A chat message as it was first sent, or after one edit."""

    id: str
    content: str
    created_at: datetime
    command: bool
    forgotten: bool
    quoted: Quoted | None
    memories: list[LearnedMemory]


class ChatEventsStore(Subject):
    def claim_chat_event(
        self,
        key: str,
        scope: Scope,
        *,
        conversation: str,
        only_in_thread: str | None,
        sender: str,
        hourly_limit: int,
        daily_limit: int,
        lease: str,
        accepted_at: datetime,
    ) -> Claim | None:
        """Leases an event to one worker. None if it is done, or if the bot has not joined `only_in_thread`."""
        row = self._db.call(
            "claim_chat_event",
            seconds=CHAT_QUERY_SECONDS,
            key=bytes.fromhex(key),
            scope=scope.digest,
            conversation=bytes.fromhex(conversation),
            thread=only_in_thread,
            sender=bytes.fromhex(sender),
            hourly=hourly_limit,
            daily=daily_limit,
            lease=lease,
            lease_seconds=CHAT_LEASE_SECONDS,
            accepted_at=accepted_at,
        )
        return None if row is None else Claim.model_validate(row)

    def hold_chat_part(self, key: str, first_key: str, part: Json) -> bool:
        """Adds an event to the parts of the first, which may be itself. False if that one's answer is written."""
        return bool(
            self._db.call(
                "hold_chat_part",
                seconds=CHAT_QUERY_SECONDS,
                key=bytes.fromhex(key),
                first=bytes.fromhex(first_key),
                part=part,
            )
        )

    def warn_chat_sender(self, key: str, sender: str) -> bool:
        """Whether this event may be answered with a refusal. Each sender gets one an hour."""
        return bool(
            self._db.call(
                "warn_chat_sender", seconds=CHAT_QUERY_SECONDS, key=bytes.fromhex(key), sender=bytes.fromhex(sender)
            )
        )

    def save_chat_posts(self, key: str, scope: Scope, posts: Sequence[Json], written_from: datetime) -> None:
        """Keeps an answer for a retry to send, unless the scope was erased after `written_from`."""
        self._db.call(
            "save_chat_posts",
            seconds=CHAT_QUERY_SECONDS,
            key=bytes.fromhex(key),
            scope=scope.digest,
            posts=list(posts),
            written_from=written_from,
        )

    def mark_chat_posted(self, key: str, posted: int) -> None:
        """Records how many of the answer's posts were sent."""
        self._db.call("mark_chat_posted", seconds=CHAT_QUERY_SECONDS, key=bytes.fromhex(key), posted=posted)

    def release_chat_event(self, key: str, lease: str) -> None:
        """Ends the lease, so that a retry need not wait for it."""
        self._db.call("release_chat_event", seconds=CHAT_QUERY_SECONDS, key=bytes.fromhex(key), lease=lease)

    def finish_chat_event(self, key: str, *, seconds: float) -> None:
        """Marks an event as done, even one that has not arrived yet, and drops its saved answer."""
        self._db.call("finish_chat_event", seconds=seconds, key=bytes.fromhex(key))

    def chat_message_versions(self, scope: Scope, message_id: str) -> list[MessageVersion]:
        """Newest first."""
        rows = self._db.call("chat_message_versions", scope=scope.digest, id=message_id)
        return [MessageVersion.model_validate(row) for row in rows]

    def rename_scope(self, scope: Scope, name: str) -> int | None:
        """Returns the version up to which the old name's cache must be purged, or None if nothing was renamed."""
        version: int | None = self._db.call("rename_scope", scope=scope.digest, to=replace(scope, name=name).row())
        return version

    def scope_with_alias(self, alias: Scope) -> str | None:
        """The name of the scope that this alias was linked to."""
        name: str | None = self._db.call("scope_with_alias", seconds=CHAT_QUERY_SECONDS, alias=alias.digest)
        return name

    def link_chat_alias(self, alias: Scope, scope: Scope) -> None:
        """Gives a scope that exists a second name."""
        self._db.call("link_chat_alias", seconds=CHAT_QUERY_SECONDS, alias=alias.digest, scope=scope.digest)

    def sweep_chat(self) -> None:
        """Drops old unsent answers, and events that no platform will deliver again."""
        self._db.call("sweep_chat")
