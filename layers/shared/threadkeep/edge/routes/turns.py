"""The route that stores messages."""

from threadkeep.api.answers import Stored
from threadkeep.api.requests import TurnsRequest
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.usecases.conversation.turns import append_messages
from threadkeep.usecases.proxy.given_messages import spoken_in
from threadkeep.wiring import services

router = new_router()


@router.post("/v1/turns", summary="Store messages")
def post_turns(body: TurnsRequest) -> Stored:
    conversation = caller().conversation(
        body.scope, write=True, thread=body.thread, learn=body.learn, timezone=body.timezone
    )
    return append_messages(services(), conversation, list(spoken_in(body.messages)))
