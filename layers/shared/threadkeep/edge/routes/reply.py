"""The route that answers a message."""

from threadkeep.api.answers import Reply
from threadkeep.api.requests import MAIN_THREAD, ReplyRequest
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.usecases.conversation.reply import reply
from threadkeep.wiring import services

router = new_router()


@router.post("/v1/reply", summary="Answer a message with memory")
def post_reply(body: ReplyRequest) -> Reply:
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
    seconds = caller().time_limit.left()
    return reply(services(), conversation, body.message, seconds=seconds, message_id=body.id, system=body.system)
