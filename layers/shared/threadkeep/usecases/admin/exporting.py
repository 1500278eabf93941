"""Page through all that a scope, or a tenant, holds."""

from datetime import datetime

from pydantic import AwareDatetime

from threadkeep.api.fields import Json, Name
from threadkeep.api.records import ADDED_FIELDS, PAGE_BYTES, VERSION, ExportPage, ExportQuery, Record, additions_key
from threadkeep.domain.access import Access
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.store.pages import Page
from threadkeep.store.transfer import ExportPosition
from threadkeep.usecases.admin.paging import Cursors, Serial

# A cursor also carries the time at which the export began.
_CURSORS = Cursors[tuple[datetime, ExportPosition]](tuple[AwareDatetime, tuple[Name, Serial, Serial, Serial]])


def export_page(services: Services, access: Access, query: ExportQuery, at: datetime, seconds: float) -> ExportPage:
    scopes = access.scopes(query.scope)
    exported_at, after = _CURSORS.decode(query.cursor) or (at, None)
    page: Page[Record, ExportPosition] = Page([], None)
    if (prefix := access.common_prefix(query.prefix)) is not None:
        page = services.store.transfer.export_page(
            scopes._replace(prefix=prefix), after=after, limit=query.limit, max_bytes=PAGE_BYTES, seconds=seconds
        )
    if not page.rows and query.scope is not None and not query.cursor:
        raise NotFound("scope: nothing is stored under this name. Check its spelling.")
    if access.is_user:
        for record in page.rows:
            if record.type == "message":
                record.trace = None  # What the owner's tools returned was never shown to the user.
    additions = {additions_key(dict(record)): added for record in page.rows if (added := _take_added_fields(record))}
    cursor = _CURSORS.encode((exported_at, page.continues_from)) if page.continues_from else None
    return ExportPage(version=VERSION, exported_at=exported_at, records=page.rows, additions=additions, cursor=cursor)


def _take_added_fields(record: Record) -> Json:
    """Clears and returns the fields that the first release's client would refuse inside a record."""
    added = {name: value for name in ADDED_FIELDS.get(record.type, ()) if (value := getattr(record, name))}
    for name in added:
        setattr(record, name, type(record).model_fields[name].get_default())
    return added
