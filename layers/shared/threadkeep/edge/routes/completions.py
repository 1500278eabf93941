"""The routes that follow OpenAI's API."""

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.types import OpenAPIResponseContentSchema

from threadkeep.api.openai import (
    Completion,
    CompletionRequest,
    EmbeddingRequest,
    Embeddings,
    ModelInfo,
    ModelList,
    ModelResponse,
    ResponseRequest,
)
from threadkeep.edge.caller import caller
from threadkeep.edge.name_headers import OpenWebUIChatHeader, OpenWebUIUserHeader, ScopeHeader, ThreadHeader
from threadkeep.edge.proxying import NameHeaders, answer_with_memory, conversation_of, passed_on, providers_part
from threadkeep.edge.routing import new_router
from threadkeep.runtime.settings import ModelSettings
from threadkeep.usecases.proxy.completions import CompletionCall
from threadkeep.usecases.proxy.responses import ResponseCall
from threadkeep.wiring import services

router = new_router()

_EVENT: OpenAPIResponseContentSchema = {"schema": {"type": "object"}}


@router.post(
    "/v1/chat/completions",
    summary="OpenAI's chat completions, with memory",
    responses={
        200: {
            "description": "The provider's completion, or with `stream` its chunks.",
            "content": {"application/json": {"model": Completion}, "text/event-stream": _EVENT},
        }
    },
)
def post_completion(
    body: CompletionRequest,
    scope: ScopeHeader = None,
    thread: ThreadHeader = None,
    open_webui_user: OpenWebUIUserHeader = None,
    open_webui_chat: OpenWebUIChatHeader = None,
) -> Response[str]:
    speakers = [message.get("name") for message in body.messages if message["role"] == "user"]
    headers = NameHeaders(scope, thread, open_webui_user, open_webui_chat)
    conversation = conversation_of(body, headers, speakers[-1] if speakers else None)
    event = router.current_event
    return answer_with_memory(conversation, CompletionCall(providers_part(body, event)), body, event)


@router.post(
    "/v1/responses",
    summary="OpenAI's Responses API, with memory",
    responses={
        200: {
            "description": "The provider's response, or with `stream` its events.",
            "content": {"application/json": {"model": ModelResponse}, "text/event-stream": _EVENT},
        }
    },
)
def post_response(
    body: ResponseRequest,
    scope: ScopeHeader = None,
    thread: ThreadHeader = None,
    open_webui_user: OpenWebUIUserHeader = None,
    open_webui_chat: OpenWebUIChatHeader = None,
) -> Response[str]:
    conversation = conversation_of(body, NameHeaders(scope, thread, open_webui_user, open_webui_chat))
    event = router.current_event
    request = ResponseCall(services(), conversation, providers_part(body, event))
    return answer_with_memory(conversation, request, body, event)


@router.post(
    "/v1/embeddings",
    summary="OpenAI's embeddings, passed on with no memory",
    responses={200: {"description": "The provider's answer.", "content": {"application/json": {"model": Embeddings}}}},
)
def post_embeddings(body: EmbeddingRequest) -> Response[str]:
    caller().access.require_write()  # It spends the owner's money, as a reply does.
    model, seconds = services().required_model(), caller().time_limit.left()
    return passed_on(lambda: model.forward("/embeddings", [body.model_dump()], seconds))


@router.get("/v1/models", summary="The configured chat model, in OpenAI's shape")
def get_models() -> ModelList:
    return ModelList(data=[ModelInfo(id=ModelSettings.load().chat_model)])
