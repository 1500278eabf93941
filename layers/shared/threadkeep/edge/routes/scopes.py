"""The routes that list, configure and erase scopes, and report their backlog."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.answers import ErasedCounts, Flushed, ScopeInfo, ScopePage, Status
from threadkeep.api.requests import FlushRequest, ScopeChange, ScopeRequest, ScopesQuery, StatusQuery
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.usecases.admin import scopes
from threadkeep.usecases.commands import erasing
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

router = new_router()


@router.get("/v1/scopes", summary="List scopes")
def get_scopes(query: Annotated[ScopesQuery, Query()]) -> ScopePage:
    return scopes.list_scopes(services(), caller().access, query)


@router.patch("/v1/scopes", summary="Mark a scope shared, or turn its learning on or off")
def patch_scope(body: ScopeChange) -> ScopeInfo:
    return scopes.configure_scope(services(), caller().manage(body.scope, write=True), body)


@router.get("/v1/status", summary="Counts, the backlog and the last failure")
def get_status(query: Annotated[StatusQuery, Query()]) -> Status:
    return scopes.status(services(), caller().access, query.scope)


@router.post("/v1/flush", summary="Extract all that is waiting, now", status_code=202)
def post_flush(body: FlushRequest) -> Flushed:
    return scopes.flush(services(), caller().manage(body.scope, write=True), body.imported, body.reread)


@router.post("/v1/erase", summary="Erase a scope")
def post_erase(body: ScopeRequest) -> ErasedCounts:
    scope = caller().access.scope(body.scope, write=True)
    return erasing.erase(services(), scope, caller().clearing_deadline(), Outages())
