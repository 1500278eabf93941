"""Scopes, their settings and their backlog."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from threadkeep.api.answers import ScopeInfo, ScopeSettings, Status
from threadkeep.domain.access import ScopeFilter
from threadkeep.domain.conversation import Scope
from threadkeep.store.name_pattern import name_pattern
from threadkeep.store.pages import Page, read_page
from threadkeep.store.subject import Subject


class ConfiguredScope(NamedTuple):
    info: ScopeInfo
    purge_version: int | None  # The scope's cache must be purged up to this version.


class FlushedScope(NamedTuple):
    scope_id: int | None  # None if the scope does not exist.
    due_messages: int


class ScopesStore(Subject):
    def list_scopes(self, scopes: ScopeFilter, *, contains: str, after: str | None, limit: int) -> Page[ScopeInfo, str]:
        """Those whose name `contains` a text, however it is written, in the order of their names."""
        pattern = name_pattern(contains) or None
        rows = self._db.call("list_scopes", **scopes._asdict(), pattern=pattern, after=after, limit=limit + 1)
        return read_page(rows, limit, ScopeInfo.model_validate)

    def scope_settings(self, scope: Scope) -> ScopeSettings:
        """Also of a scope that is new or erased."""
        return ScopeSettings.model_validate(self._db.call("scope_settings", scope=scope.digest))

    def status(self, scopes: ScopeFilter, *, embedding: str | None, extraction: bool) -> Status:
        """Counts what the scopes hold, and what still waits for the embedder or for extraction."""
        row = self._db.call("status", **scopes._asdict(), embedding=embedding, extraction=extraction)
        return Status.model_validate(row)

    def configure_scope(
        self, scope: Scope, *, shared: bool | None, learn: bool | None, at: datetime
    ) -> ConfiguredScope:
        """Changes the settings that are not None, and creates the scope if it is new."""
        result = self._db.call("configure_scope", scope=scope.row(), shared=shared, learn=learn, at=at)
        return ConfiguredScope(ScopeInfo.model_validate(result["scope"]), result["purge"])

    def flush(self, scope: Scope, *, imported: bool) -> FlushedScope:
        """Makes waiting and failed messages due for extraction now, and imported ones too if asked."""
        result = self._db.call("flush", scope=scope.digest, imported=imported)
        return FlushedScope(result["scope_id"], result["messages"])

    def was_erased_since(self, scope: Scope, thread_marks: Sequence[bytes], at: datetime, *, seconds: float) -> bool:
        """Whether the scope was erased since then, or a thread with one of these marks was deleted."""
        marks = [mark.hex() for mark in thread_marks]
        return self._db.call("was_erased_since", seconds=seconds, scope=scope.digest, thread_marks=marks, at=at) is True

    def record_failure(self, scope_id: int, step: Literal["embedding", "extraction"], reason: str | None) -> None:
        """Sets the failure that `status` reports. With no reason, clears the one that this step left."""
        self._db.call("record_failure", scope_id=scope_id, step=step, reason=reason)
