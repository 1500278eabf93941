"""The routes that follow OpenAI's API."""

import json

from aws_lambda_powertools.event_handler import Response

from threadkeep.api.openai import Completion, CompletionRequest, MemoryOptions, ModelInfo, ModelList, ProviderError
from threadkeep.api.requests import MAIN_THREAD
from threadkeep.edge.caller import caller
from threadkeep.edge.completion_events import as_events
from threadkeep.edge.http_errors import error_answer
from threadkeep.edge.name_headers import ScopeHeader, ThreadHeader
from threadkeep.edge.routing import new_router
from threadkeep.errors import InvalidInput
from threadkeep.runtime.settings import ModelSettings
from threadkeep.usecases.proxy.completions import complete
from threadkeep.wiring import services

router = new_router()

_NOT_FOR_THE_PROVIDER = ("stream", "stream_options", "threadkeep")


@router.post(
    "/v1/chat/completions",
    summary="OpenAI's chat completions, with memory",
    responses={
        200: {
            "description": "The provider's completion, or with `stream` its chunks.",
            "content": {"application/json": {"model": Completion}, "text/event-stream": {"schema": {"type": "object"}}},
        }
    },
)
def post_completion(body: CompletionRequest, scope: ScopeHeader = None, thread: ThreadHeader = None) -> Response[str]:
    if not (name := scope or body.user):
        raise InvalidInput(
            "user: is required; pass whose memory this is as `user` or in the header X-Threadkeep-Scope."
        )
    options = body.threadkeep or MemoryOptions()
    speakers = [message.get("name") for message in body.messages if message["role"] == "user"]
    conversation = caller().conversation(
        name,
        write=True,
        thread=thread or MAIN_THREAD,
        author=options.author or (speakers[-1] if speakers else None) or (body.user if body.user != name else None),
        also=options.also,
        learn=options.learn,
        timezone=options.timezone,
        commands=options.commands,
        store=options.store,
    )
    event = router.current_event
    try:
        completion = complete(
            services(),
            conversation,
            {field: value for field, value in event.json_body.items() if field not in _NOT_FOR_THE_PROVIDER},
            seconds=caller().time_limit.left(),
            is_retry=event.headers.get("x-stainless-retry-count", "0") != "0",
            message_id=options.id,
        )
    except ProviderError as error:
        headers = error_answer(error)["headers"]
        return Response(error.status, body=json.dumps({"error": error.fields}), headers=headers)
    if body.stream:
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        return Response(200, "text/event-stream", as_events(completion, include_usage=include_usage))
    return Response(200, "application/json", json.dumps(completion))


@router.get("/v1/models", summary="The configured chat model, in OpenAI's shape")
def get_models() -> ModelList:
    return ModelList(data=[ModelInfo(id=ModelSettings.load().chat_model)])
