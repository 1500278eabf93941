"""SQS: answer a chat platform's event, and post the answer."""

from pydantic import TypeAdapter

from threadkeep.chat.worker import handle_event
from threadkeep.edge.sqs import sqs_handler
from threadkeep.platforms.events import ChatEvent
from threadkeep.wiring import prepare, services

_event = TypeAdapter(ChatEvent)

prepare("db", "cache", "embedder", "model", "jobs")
handler = sqs_handler(lambda body: handle_event(services(), _event.validate_json(body)), lambda: services().chat_queue)
