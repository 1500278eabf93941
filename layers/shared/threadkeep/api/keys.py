"""The request and answer shapes of /v1/keys."""

from datetime import datetime

from pydantic import Field

from threadkeep.api.fields import DEFAULT_TENANT, Flag, Name, Request, Shape
from threadkeep.api.requests import PageQuery


class KeyRequest(Request):
    name: Name | None = Field(None, description="A label, for the list of keys.")
    tenant: Name = Field(DEFAULT_TENANT, description="`default` is the root key's. Any other name is a world apart.")
    read_only: Flag = False
    scope: Name | None = Field(None, description="Holds the key to this one scope.")
    prefix: Name | None = Field(None, description="Holds the key to the scopes that start with this.")


class KeysQuery(PageQuery):
    tenant: Name | None = None


class Rights(Shape):
    tenant: str
    read_only: bool
    scope: str | None
    prefix: str | None


class KeyInfo(Rights):
    id: str
    name: str | None
    created_at: datetime
    revoked_at: datetime | None


class CreatedKey(KeyInfo):
    key: str = Field(description="Shown only this once.")


class KeyPage(Shape):
    keys: list[KeyInfo]
    cursor: str | None
