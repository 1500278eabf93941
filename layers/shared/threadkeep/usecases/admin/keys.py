"""Create, list and revoke API keys."""

from threadkeep.api.keys import CreatedKey, KeyPage, KeyRequest, KeysQuery
from threadkeep.domain.key_format import KEY_ID, digest_of, new_key
from threadkeep.errors import InvalidInput, NotFound
from threadkeep.services import Services
from threadkeep.usecases.admin.paging import NAME_CURSORS


def create_key(services: Services, wanted: KeyRequest) -> CreatedKey:
    if wanted.scope is not None and wanted.prefix is not None:
        raise InvalidInput("prefix: a key is held to a scope or to a prefix. Send only one of them.")
    key_id, key = new_key(services.store.keys.read_key_seal())
    created = services.store.keys.create_key(key_id, digest_of(key), wanted)
    return CreatedKey(**created.model_dump(), key=key)


def list_keys(services: Services, query: KeysQuery) -> KeyPage:
    page = services.store.keys.list_keys(query.tenant, after=NAME_CURSORS.decode(query.cursor), limit=query.limit)
    return KeyPage(keys=page.rows, cursor=NAME_CURSORS.encode(page.continues_from))


def revoke_key(services: Services, key_id: str) -> bytes:
    """Revokes a key, and returns its hash so that the caller can stop accepting it at once."""
    digest = services.store.keys.revoke_key(key_id) if KEY_ID.fullmatch(key_id) else None
    if digest is None:
        raise NotFound("id: no key has this id. List them with GET /v1/keys.")
    return digest
