"""Page through all that a scope, or a tenant, holds."""

from datetime import datetime

from pydantic import AwareDatetime

from threadkeep.api.fields import Name
from threadkeep.api.records import ADDED_FIELDS, PAGE_BYTES, VERSION, ExportPage, ExportQuery
from threadkeep.domain.access import Access
from threadkeep.errors import NotFound
from threadkeep.services import Services
from threadkeep.usecases.admin.paging import Serial, decode_cursor, encode_cursor

# When the export began, then a scope and the last of its removals, messages and memories that went out.
_Cursor = tuple[AwareDatetime, tuple[Name, Serial, Serial, Serial]]


def export_page(services: Services, access: Access, query: ExportQuery, at: datetime, seconds: float) -> ExportPage:
    name = access.only_scope if query.scope is None else access.scope(query.scope, write=False).name
    exported_at, after = decode_cursor(query.cursor, _Cursor, (at, ("", 0, 0, 0)))
    shorter, longer = sorted([access.prefix, query.prefix], key=len)
    rows = []
    if longer.startswith(shorter):
        where = {"tenant": access.tenant, "name": name, "prefix": longer, "after": list(after)}
        rows = services.db.call("export_page", seconds=seconds, **where, limit=query.limit, bytes=PAGE_BYTES)
    if not rows and query.scope is not None and not query.cursor:
        raise NotFound("scope: nothing is stored under this name. Check its spelling.")
    records = [row["row"] for row in rows if row["row"] is not None]
    cursor = encode_cursor([exported_at, rows[-2]["position"]]) if len(records) < len(rows) else None
    additions = {
        record["id"]: added
        for record in records
        if (added := {name: value for name in ADDED_FIELDS if (value := record.pop(name, None))})
    }
    return ExportPage(version=VERSION, exported_at=exported_at, records=records, additions=additions, cursor=cursor)
