"""The routes that say whether the service is up, and describe it."""

from threadkeep.api.answers import Health
from threadkeep.api.fields import Json
from threadkeep.edge.routing import new_router

router = new_router()


@router.get("/health", summary="Is the service up?")
def get_health() -> Health:
    return Health(status="ok")


@router.get("/openapi.json", summary="This document")
def get_openapi() -> Json:
    from threadkeep.edge.openapi import document

    return document()
