from threadkeep.edge.http import new_router
from threadkeep.schemas import Health, Json

router = new_router()


@router.get("/health", summary="Is the service up?")
def get_health() -> Health:
    return Health(status="ok")


@router.get("/openapi.json", summary="This document")
def get_openapi() -> Json:
    from threadkeep.edge.openapi import document

    return document()
