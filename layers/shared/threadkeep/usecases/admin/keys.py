"""Create, list and revoke API keys."""

from threadkeep.api.fields import Name
from threadkeep.api.keys import CreatedKey, KeyPage, KeyRequest, KeysQuery
from threadkeep.domain.key_format import KEY_ID, digest_of, new_key
from threadkeep.errors import InvalidInput, NotFound
from threadkeep.services import Services
from threadkeep.usecases.admin.paging import decode_cursor, page


def create_key(services: Services, wanted: KeyRequest) -> CreatedKey:
    if wanted.scope is not None and wanted.prefix is not None:
        raise InvalidInput("prefix: a key is held to a scope or to a prefix. Send only one of them.")
    key_id, key = new_key(services.db.call("read_key_seal"))
    return CreatedKey(**services.db.call("create_key", id=key_id, digest=digest_of(key), key=wanted), key=key)


def list_keys(services: Services, query: KeysQuery) -> KeyPage:
    after = decode_cursor(query.cursor, Name, None)
    rows = services.db.call("list_keys", tenant=query.tenant, after=after, limit=query.limit + 1)
    keys, cursor = page(rows, query.limit)
    return KeyPage(keys=keys, cursor=cursor)


def revoke_key(services: Services, key_id: str) -> None:
    digest = services.db.call("revoke_key", id=key_id) if KEY_ID.fullmatch(key_id) else None
    if digest is None:
        raise NotFound("id: no key has this id. List them with GET /v1/keys.")
    services.keyring.refuse(digest)
