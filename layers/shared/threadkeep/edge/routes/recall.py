"""The route that returns what matters for a message."""

from dataclasses import replace

from threadkeep.api.answers import Recalled
from threadkeep.api.requests import RecallRequest
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.usecases.conversation.recall import recall
from threadkeep.wiring import services

router = new_router()


@router.post("/v1/recall", summary="Recall what matters for a message")
def post_recall(body: RecallRequest) -> Recalled:
    conversation = caller().conversation(
        body.scope, write=False, thread=body.thread, author=body.author, also=body.also, timezone=body.timezone
    )
    if body.now:
        conversation = replace(conversation, accepted_at=body.now.replace(tzinfo=body.now.tzinfo or conversation.zone))
    return recall(services(), conversation, body.query, body.max_tokens)
