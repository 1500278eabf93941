"""The route that answers a message."""

from aws_lambda_powertools.event_handler import Response
from pydantic_core import to_json

from threadkeep.api.answers import Reply
from threadkeep.api.requests import MAIN_THREAD, ReplyRequest
from threadkeep.edge.caller import caller
from threadkeep.edge.reply_events import as_events
from threadkeep.edge.routing import new_router
from threadkeep.edge.streaming import streamed
from threadkeep.usecases.conversation.reply import reply
from threadkeep.wiring import services

router = new_router()


@router.post(
    "/v1/reply",
    summary="Answer a message with memory",
    responses={
        200: {
            "description": "The reply. With `stream`, `delta` events and then `done` with the reply, or `error`.",
            "content": {"application/json": {"model": Reply}, "text/event-stream": {"schema": {"type": "object"}}},
        }
    },
)
def post_reply(body: ReplyRequest) -> Response[str]:
    conversation = caller().conversation(
        body.scope,
        write=True,
        thread=body.thread or MAIN_THREAD,
        author=body.author,
        also=body.also,
        learn=body.learn,
        timezone=body.timezone,
        commands=body.commands,
        store=body.store,
    )
    parts = reply(
        services(),
        conversation,
        body.message,
        seconds=caller().time_limit.left(),
        message_id=body.id,
        system=body.system,
        stream=bool(body.stream),
    )
    if body.stream:
        return streamed(as_events(parts))
    (whole,) = parts
    return Response(200, "application/json", to_json(whole).decode())
