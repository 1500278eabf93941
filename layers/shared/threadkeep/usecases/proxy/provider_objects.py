"""Keep what the owner's account at the provider holds, such as files, from keys that are held to a tenant or scopes.

Those things are made outside Threadkeep, so nothing says whose they are, and the provider would show them to anyone.
"""

from collections.abc import Iterator

from threadkeep.api.fields import Json
from threadkeep.domain.access import Access
from threadkeep.errors import Forbidden

_ID_FIELDS = ("file_id", "file_ids", "vector_store_ids", "container", "container_id", "skill_id", "cached_content")
_NAMED_BY_ID = ("prompt", "audio")
# The client's own schemas and labels, and citations in an earlier answer. The provider fetches nothing for them.
_INERT_FIELDS = ("parameters", "schema", "metadata", "annotations", "headers")


def require_right_to_objects(access: Access, body: Json) -> None:
    """Refuse a request that names such a thing, unless the key is the owner's."""
    if not access.is_owners and (field := next(_naming_fields(body), None)):
        raise Forbidden(
            f"{field}: names something in the model provider's account, which all tenants share. Send the content "
            "itself, or use a key of the default tenant that is not held to a scope or prefix."
        )


def _naming_fields(body: Json) -> Iterator[str]:
    waiting: list[object] = [body]
    while waiting:
        holder = waiting.pop()
        if isinstance(holder, list):
            waiting += holder
        elif isinstance(holder, dict):
            for name, value in holder.items():
                if name in _ID_FIELDS and value and not isinstance(value, dict):
                    yield name
                elif name in _NAMED_BY_ID and isinstance(value, dict) and value.get("id"):
                    yield f"{name}.id"
                elif name not in _INERT_FIELDS:
                    waiting.append(value)
