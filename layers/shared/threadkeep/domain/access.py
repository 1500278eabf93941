"""What the holder of a key, or a signed-in user, may do."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.domain.conversation import Scope
from threadkeep.errors import Forbidden


class ScopeFilter(NamedTuple):
    """A tenant's scopes that start with `prefix`, or only the one of them that has this `name`."""

    tenant: str
    name: str | None
    prefix: str


@dataclass(frozen=True)
class Access:
    """A key's rights: its tenant, whether it may write, and which scopes it reaches."""

    tenant: str = DEFAULT_TENANT
    is_root: bool = False
    read_only: bool = False
    only_scope: str | None = None
    prefix: str = ""
    key_id: str = ""
    is_user: ClassVar[bool] = False

    def allows(self, name: str) -> bool:
        return name.startswith(self.prefix) and self.only_scope in (None, name)

    @property
    def is_owners(self) -> bool:
        """Whether it reaches all of the default tenant, as the root key does."""
        return self.tenant == DEFAULT_TENANT and self.only_scope is None and not self.prefix

    def require_root(self) -> None:
        if not self.is_root:
            raise Forbidden("Only the root key may do this. Use the one in THREADKEEP_API_KEY.")

    def require_write(self) -> None:
        if self.read_only:
            raise Forbidden("This key is read-only. Use a key that may write.")

    def scope(self, name: str, *, write: bool, field: str = "scope") -> Scope:
        """The scope of this name, if the key may use it. Every scope that a request names goes through here."""
        if write:
            self.require_write()
        if not self.allows(name):
            raise Forbidden(f"{field}: this key is held to other scopes. Use a key that covers this one.")
        return Scope(self.tenant, name)

    def scopes(self, name: str | None) -> ScopeFilter:
        """All the scopes that the key may read, or only the one that a request names."""
        only = self.only_scope if name is None else self.scope(name, write=False).name
        return ScopeFilter(self.tenant, only, self.prefix)

    def common_prefix(self, wanted: str) -> str | None:
        """What a scope starts with if it has both the key's prefix and this one. None if no scope can."""
        shorter, longer = sorted([self.prefix, wanted], key=len)
        return longer if longer.startswith(shorter) else None


@dataclass(frozen=True)
class UserAccess(Access):
    """A signed-in user's rights: one scope, and in it only what edge/auth/user_routes.py lists."""

    only_scope: str = ""
    is_user: ClassVar[bool] = True
