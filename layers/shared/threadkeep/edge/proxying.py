"""What OpenAI's routes share: whose memory a request is, and the provider's answer or refusal as an HTTP answer."""

import json
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from threadkeep.api.fields import Json
from threadkeep.api.openai import MemoryOptions, ProviderError, ProxiedRequest
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.domain.chat_model import Forwarded, ServerEvent
from threadkeep.domain.conversation import Conversation
from threadkeep.edge.caller import caller
from threadkeep.edge.http_errors import error_answer
from threadkeep.edge.name_headers import OPEN_WEBUI_PREFIX
from threadkeep.edge.streaming import Chunks, streamed
from threadkeep.errors import InvalidInput
from threadkeep.runtime.settings import ModelSettings
from threadkeep.usecases.proxy.answering import Call, answer_streamed, answer_whole
from threadkeep.usecases.proxy.protocol import ClientRequest
from threadkeep.usecases.proxy.provider_objects import require_right_to_objects
from threadkeep.wiring import services


class NameHeaders(NamedTuple):
    scope: str | None
    thread: str | None
    open_webui_user: str | None
    open_webui_chat: str | None


def conversation_of(body: ProxiedRequest, headers: NameHeaders, speaker: str | None = None) -> Conversation:
    """Whose memory and which thread a request names. `speaker` is the name on its last user message."""
    open_webui_user = headers.open_webui_user and OPEN_WEBUI_PREFIX + headers.open_webui_user
    person = body.user or body.safety_identifier or open_webui_user
    if not (scope := headers.scope or person):
        raise InvalidInput(
            "user: is required; pass whose memory this is as `user`, as `safety_identifier` or in the header "
            "X-Threadkeep-Scope. For Open WebUI, set ENABLE_FORWARD_USER_INFO_HEADERS=true."
        )
    options = body.threadkeep or MemoryOptions()
    return caller().conversation(
        scope,
        write=True,
        thread=headers.thread or headers.open_webui_chat or MAIN_THREAD,
        author=options.author or speaker or (person if person != scope else None) or None,
        also=options.also,
        learn=options.learn,
        timezone=options.timezone,
        commands=options.commands,
        store=options.store,
    )


def providers_part(body: ProxiedRequest, event: BaseProxyEvent) -> Json:
    """The body as it was sent, without our own field, and with a model."""
    ours = ("threadkeep", "stream") if body.stream else ("threadkeep", "stream", "stream_options")
    given = {name: value for name, value in event.json_body.items() if name not in ours}
    require_right_to_objects(caller().access, given)
    return given | {"model": body.model or ModelSettings.load().chat_model}


def answer_with_memory(
    conversation: Conversation, request: ClientRequest, body: ProxiedRequest, event: BaseProxyEvent
) -> Response[str]:
    options = body.threadkeep or MemoryOptions()
    call = Call(
        conversation,
        request,
        caller().time_limit,
        is_retry=event.headers.get("x-stainless-retry-count", "0") != "0",
        message_id=options.id,
        shows_recalled=bool(options.recalled),
    )
    if not body.stream:
        return passed_on(lambda: answer_whole(services(), call))
    try:
        events, headers = answer_streamed(services(), call)
        first = next(events)  # A refusal may come as the first event, and is still an error answer then.
    except ProviderError as error:
        return _refusal(error)
    return streamed(_encoded(first, events), headers)


def passed_on(ask: Callable[[], Forwarded]) -> Response[str]:
    """The provider's whole answer, or its refusal, with its headers."""
    try:
        body, headers = ask()
    except ProviderError as error:
        return _refusal(error)
    return Response(200, "application/json", json.dumps(body), headers=dict(headers))


def _refusal(error: ProviderError) -> Response[str]:
    headers = error.headers | error_answer(error)["headers"]
    return Response(error.status, body=json.dumps({"error": error.fields}), headers=dict(headers))


def _encoded(first: ServerEvent, rest: Generator[ServerEvent, None, None]) -> Chunks:
    with closing(rest):
        yield _bytes_of(last := first)
        for last in rest:
            yield _bytes_of(last)
    if last.name is None and "error" not in last.data:  # How chat completions end.
        yield b"data: [DONE]\n\n"


def _bytes_of(event: ServerEvent) -> bytes:
    name = f"event: {event.name}\n" if event.name else ""
    return f"{name}data: {json.dumps(event.data)}\n\n".encode()
