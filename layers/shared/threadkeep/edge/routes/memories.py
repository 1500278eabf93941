"""The routes that list, save, correct and forget memories."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.api.answers import Candidates, ChangePage, CommandResult, Memory, MemoryPage
from threadkeep.api.fields import MAX_BATCH
from threadkeep.api.ids import new_id
from threadkeep.api.requests import (
    ChangesQuery,
    CommandRequest,
    ForgetRequest,
    MemoriesQuery,
    MemoryChange,
    MemoryQuery,
    NoteRequest,
    VersionsQuery,
)
from threadkeep.domain.offers import Choice
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.errors import InvalidInput
from threadkeep.usecases.admin import history
from threadkeep.usecases.commands import notes
from threadkeep.usecases.commands.corrections import change_memory
from threadkeep.usecases.commands.dispatch import handle_command
from threadkeep.usecases.commands.forget_matter import forget_matter
from threadkeep.usecases.commands.forget_menu import list_or_forget
from threadkeep.usecases.commands.incoming import Incoming
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

router = new_router()


@router.post("/v1/commands", summary="Carry out a remember, forget or list command, if the message is one")
def post_command(body: CommandRequest) -> CommandResult:
    conversation = caller().conversation(
        body.scope, write=True, thread=body.thread, author=body.author, timezone=body.timezone
    )
    outcome = handle_command(services(), conversation, Incoming.read(body.message, body.id or new_id()))
    return CommandResult(handled=outcome is not None, reply=outcome.reply if outcome else None)


@router.post("/v1/memories", summary="Save a note")
def post_memory(body: NoteRequest) -> Memory:
    conversation = caller().manage(body.scope, write=True, author=body.author)
    return notes.save_note(services(), conversation, body.text, body.pinned)


@router.get("/v1/memories", summary="List facts, events, plans and notes, newest first")
def get_memories(query: Annotated[MemoriesQuery, Query()]) -> MemoryPage:
    return history.list_memories(services(), caller().manage(query.scope, write=False), query)


@router.get("/v1/memories/<id>", summary="Read one memory")
def get_memory(id: str, query: Annotated[MemoryQuery, Query()]) -> Memory:
    return history.find_memory(services(), caller().access, id, query.scope, write=False)[1]


@router.get("/v1/memories/<id>/history", summary="List all versions of a memory, oldest first")
def get_memory_history(id: str, query: Annotated[VersionsQuery, Query()]) -> MemoryPage:
    scope, memory = history.find_memory(services(), caller().access, id, query.scope, write=False)
    return history.list_versions(services(), caller().manage(scope.name, write=False), memory.id, query)


@router.get("/v1/changes", summary="List the memories that were added, changed or removed since a moment")
def get_changes(query: Annotated[ChangesQuery, Query()]) -> ChangePage:
    return history.list_changes(services(), caller().manage(query.scope, write=False), query)


@router.patch("/v1/memories/<id>", summary="Correct or pin a memory")
def patch_memory(id: str, body: MemoryChange, query: Annotated[MemoryQuery, Query()]) -> Memory:
    if body.text is None and body.pinned is None:
        raise InvalidInput("body: nothing to change; send text, pinned or both.")
    if body.scope and query.scope and body.scope != query.scope:
        raise InvalidInput("scope: the body and the query name different scopes. Send it once.")
    scope, memory = history.find_memory(services(), caller().access, id, body.scope or query.scope, write=True)
    conversation = caller().manage(scope.name, write=True, author=memory.author)
    return change_memory(services(), conversation, memory.id, body, memory.on)


@router.delete("/v1/memories/<id>", summary="Forget a memory", status_code=204)
def delete_memory(id: str, query: Annotated[MemoryQuery, Query()]) -> Response[None]:
    scope, memory = history.find_memory(services(), caller().access, id, query.scope, write=True)
    conversation = caller().manage(scope.name, write=True)
    forget_matter(services(), conversation, [Choice(kind=memory.kind, id=memory.id)], Outages())
    return Response(204)


@router.post("/v1/forget", summary="Find the closest memories and messages or, with ids, forget those")
def post_forget(body: ForgetRequest) -> Candidates:
    if body.query is None and body.ids is None:
        raise InvalidInput("query: is required, unless you send ids; add it.")
    conversation = caller().manage(body.scope, write=body.ids is not None)
    return list_or_forget(services(), conversation, body.query, body.ids, listed=MAX_BATCH // 2)
