"""The routes that list and delete messages and threads."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.answers import MessagePage, ThreadPage
from threadkeep.api.requests import MessageQuery, MessagesQuery, ThreadsQuery
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.errors import NotFound
from threadkeep.usecases.admin import history
from threadkeep.usecases.commands.deleting import delete_messages
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

router = new_router()


@router.get("/v1/messages", summary="Scroll back, newest first")
def get_messages(query: Annotated[MessagesQuery, Query()]) -> MessagePage:
    return history.list_messages(services(), caller().manage(query.scope, write=False), query)


@router.delete("/v1/messages", summary="Delete a message and what was learned only from it", status_code=204)
def delete_message(query: Annotated[MessageQuery, Query()]) -> Response[None]:
    conversation = caller().manage(query.scope, write=True)
    if not delete_messages(services(), conversation, [query.id], Outages()):
        raise NotFound("id: no message of this scope has this id. List them with GET /v1/messages.")
    return Response(204)


@router.get("/v1/threads", summary="List a scope's threads")
def get_threads(query: Annotated[ThreadsQuery, Query()]) -> ThreadPage:
    return history.list_threads(services(), caller().manage(query.scope, write=False), query)
