"""The routes that list and delete messages and threads."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.answers import DeletionPreview, MessagePage, ThreadDeletion, ThreadPage
from threadkeep.api.requests import DeletionQuery, MessageQuery, MessagesQuery, ThreadQuery, ThreadsQuery
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.errors import NotFound
from threadkeep.usecases.admin import history
from threadkeep.usecases.commands import deleting
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

router = new_router()


@router.get("/v1/messages", summary="Scroll back or search, newest first")
def get_messages(query: Annotated[MessagesQuery, Query()]) -> MessagePage:
    page = history.list_messages(services(), caller().manage(query.scope, write=False), query)
    if caller().access.is_user:
        for message in page.messages:
            message.trace = None  # What the owner's tools returned was never shown to the user.
    return page


@router.delete("/v1/messages", summary="Delete a message and what was learned only from it", status_code=204)
def delete_message(query: Annotated[MessageQuery, Query()]) -> Response[None]:
    conversation = caller().manage(query.scope, write=True)
    if not deleting.delete_messages(services(), conversation, [query.id], Outages()):
        raise NotFound("id: no message of this scope has this id. List them with GET /v1/messages.")
    return Response(204)


@router.get("/v1/deletion-preview", summary="Which memories would go or return with a message or a thread")
def get_deletion_preview(query: Annotated[DeletionQuery, Query()]) -> DeletionPreview:
    return history.preview_deletion(services(), caller().manage(query.scope, write=False), query)


@router.get("/v1/threads", summary="List a scope's threads")
def get_threads(query: Annotated[ThreadsQuery, Query()]) -> ThreadPage:
    return history.list_threads(services(), caller().manage(query.scope, write=False), query)


@router.delete("/v1/threads", summary="Delete a thread and what was learned only from it")
def delete_thread(query: Annotated[ThreadQuery, Query()]) -> ThreadDeletion:
    scope = caller().access.scope(query.scope, write=True)
    deleted = deleting.delete_thread(services(), scope, query.thread, caller().clearing_deadline(), Outages())
    if not deleted.messages:
        raise NotFound("thread: this scope has no thread of this name. List them with GET /v1/threads.")
    return deleted
