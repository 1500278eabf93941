"""SQS: answer a chat platform's event, and post the answer."""

from threadkeep.wiring import cold_start, services

with cold_start("store", "cache", "embedder", "model", "jobs"):
    from pydantic import TypeAdapter

    from threadkeep.chat.platforms.events import ChatEvent
    from threadkeep.chat.worker import handle_event
    from threadkeep.edge.sqs import sqs_handler

    _event = TypeAdapter(ChatEvent)
    handler = sqs_handler(
        "chat event", lambda body: handle_event(services(), _event.validate_json(body)), lambda: services().chat_queue
    )
