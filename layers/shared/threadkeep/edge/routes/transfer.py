"""The routes of export and import."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.records import ExportPage, ExportQuery, ExtractionEstimate, Imported, ImportRequest
from threadkeep.api.requests import EstimateQuery
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.usecases.admin.estimate import estimate_extraction
from threadkeep.usecases.admin.exporting import export_page
from threadkeep.usecases.admin.importing import import_page
from threadkeep.wiring import services

router = new_router()


@router.get("/v1/export", summary="Export a scope, or all that the key covers, page by page")
def get_export(query: Annotated[ExportQuery, Query()]) -> ExportPage:
    return export_page(services(), caller().access, query, caller().accepted_at, caller().time_limit.left(keep=2))


@router.post("/v1/import", summary="Import a page of records")
def post_import(body: ImportRequest) -> Imported:
    return import_page(services(), caller().access, body, caller().accepted_at, caller().time_limit)


@router.get("/v1/import/estimate", summary="What extracting a scope's imported history, or rereading, would cost")
def get_import_estimate(query: Annotated[EstimateQuery, Query()]) -> ExtractionEstimate:
    return estimate_extraction(services(), caller().manage(query.scope, write=False), reread=query.reread)
