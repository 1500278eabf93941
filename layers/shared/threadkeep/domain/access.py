"""What the holder of a key may do."""

from dataclasses import dataclass

from threadkeep.api.fields import DEFAULT_TENANT
from threadkeep.domain.conversation import Scope
from threadkeep.errors import Forbidden


@dataclass(frozen=True)
class Access:
    tenant: str = DEFAULT_TENANT
    is_root: bool = False
    read_only: bool = False
    only_scope: str | None = None
    prefix: str = ""
    key_id: str = ""

    def allows(self, name: str) -> bool:
        return name.startswith(self.prefix) and self.only_scope in (None, name)

    def require_root(self) -> None:
        if not self.is_root:
            raise Forbidden("Only the root key may do this. Use the one in THREADKEEP_API_KEY.")

    def require_write(self) -> None:
        if self.read_only:
            raise Forbidden("This key is read-only. Use a key that may write.")

    def scope(self, name: str, *, write: bool, field: str = "scope") -> Scope:
        """The only way from a request's scope name to a scope."""
        if write:
            self.require_write()
        if not self.allows(name):
            raise Forbidden(f"{field}: this key is held to other scopes. Use a key that covers this one.")
        return Scope(self.tenant, name)
