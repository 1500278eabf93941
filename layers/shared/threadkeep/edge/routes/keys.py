"""The routes about keys, and `doctor`."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.findings import Findings
from threadkeep.api.keys import CreatedKey, KeyPage, KeyRequest, KeysQuery, Rights
from threadkeep.edge.auth.keyring import keyring_of
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.runtime import variables
from threadkeep.usecases.admin import keys
from threadkeep.wiring import services

router = new_router()


@router.get("/v1/rights", summary="What the caller's key may do")
def get_rights() -> Rights:
    access = caller().access
    return Rights(
        tenant=access.tenant, read_only=access.read_only, scope=access.only_scope, prefix=access.prefix or None
    )


@router.post("/v1/keys", summary="Create a key; for the root key only")
def post_key(body: KeyRequest) -> CreatedKey:
    caller().access.require_root()
    return keys.create_key(services(), body)


@router.get("/v1/keys", summary="List keys; for the root key only")
def get_keys(query: Annotated[KeysQuery, Query()]) -> KeyPage:
    caller().access.require_root()
    return keys.list_keys(services(), query)


@router.delete("/v1/keys/<id>", summary="Revoke a key; for the root key only", status_code=204)
def delete_key(id: str) -> Response[None]:
    caller().access.require_root()
    digest = keys.revoke_key(services(), id)
    keyring_of(services()).refuse(digest)
    return Response(204)


@router.post("/v1/doctor", summary="Check the settings, stores, models and backlog; for the root key only")
def post_doctor() -> Findings:
    caller().access.require_root()
    from threadkeep.usecases.admin.doctor.examine import examine

    deployed = variables.SECRETS_PATH.value() is not None
    return Findings(findings=examine(services(), for_lambda=deployed))
