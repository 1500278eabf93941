from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from threadkeep.edge.caller import caller
from threadkeep.edge.http import new_router
from threadkeep.errors import InvalidInput
from threadkeep.models import Choice, new_id
from threadkeep.schemas import (
    Candidates,
    CommandRequest,
    CommandResult,
    ForgetRequest,
    MemoriesQuery,
    Memory,
    MemoryChange,
    MemoryPage,
    NoteRequest,
)
from threadkeep.usecases import commands, forgetting, history, notes, scopes
from threadkeep.usecases.forget_menu import find_to_forget
from threadkeep.usecases.outages import Outages
from threadkeep.wiring import services

router = new_router()


@router.post("/v1/commands", summary="Carry out a remember, forget or list command, if the message is one")
def post_command(body: CommandRequest) -> CommandResult:
    conversation = caller().conversation(
        body.scope, write=True, thread=body.thread, author=body.author, timezone=body.timezone
    )
    outcome = commands.handle_command(
        services(), conversation, commands.Incoming.read(body.message, body.id or new_id())
    )
    return CommandResult(handled=outcome is not None, reply=outcome.reply if outcome else None)


@router.post("/v1/memories", summary="Save a note")
def post_memory(body: NoteRequest) -> Memory:
    conversation = caller().visit(body.scope, write=True, author=body.author)
    return notes.save_note(services(), conversation, body.text, body.pinned)


@router.get("/v1/memories", summary="List facts and notes, newest first")
def get_memories(query: Annotated[MemoriesQuery, Query()]) -> MemoryPage:
    return history.list_memories(services(), caller().visit(query.scope, write=False), query)


@router.patch("/v1/memories/<id>", summary="Correct or pin a memory")
def patch_memory(id: str, body: MemoryChange) -> Memory:
    if body.text is None and body.pinned is None:
        raise InvalidInput("body: nothing to change; send text, pinned or both.")
    conversation, memory_id = scopes.locate_memory(services(), caller().access, id)
    return forgetting.change_memory(services(), conversation, memory_id, body)


@router.delete("/v1/memories/<id>", summary="Forget a memory", status_code=204)
def delete_memory(id: str) -> Response[None]:
    conversation, memory_id = scopes.locate_memory(services(), caller().access, id)
    forgetting.forget(services(), conversation, [Choice(kind="note", id=memory_id)], Outages())
    return Response(204)


@router.post("/v1/forget", summary="Find the closest memories and messages; deletes nothing")
def post_forget(body: ForgetRequest) -> Candidates:
    conversation = caller().visit(body.scope, write=False)
    return Candidates(items=find_to_forget(services(), conversation, body.query, Outages()).items)
