"""The routes that follow OpenAI's API."""

from aws_lambda_powertools.event_handler import Response

from threadkeep.api.openai import Completion, CompletionRequest, ModelInfo, ModelList
from threadkeep.edge.name_headers import OpenWebUIChatHeader, OpenWebUIUserHeader, ScopeHeader, ThreadHeader
from threadkeep.edge.proxying import NameHeaders, answer_with_memory, conversation_of, providers_part
from threadkeep.edge.routing import new_router
from threadkeep.runtime.settings import ModelSettings
from threadkeep.usecases.proxy.completions import CompletionCall

router = new_router()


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


@router.get("/v1/models", summary="The configured chat model, in OpenAI's shape")
def get_models() -> ModelList:
    return ModelList(data=[ModelInfo(id=ModelSettings.load().chat_model)])
