"""OpenAI's Responses API: where memory goes in a request, and what an answer says."""

from collections.abc import Callable, Iterator, Sequence

from threadkeep.api.answers import Message
from threadkeep.api.fields import Json
from threadkeep.domain.chat_model import ProviderPath, ServerEvent
from threadkeep.domain.conversation import Conversation, now
from threadkeep.errors import InvalidInput, ThreadkeepError
from threadkeep.prompts.instructions import instructions_with_memory
from threadkeep.services import Services
from threadkeep.usecases.commands.outcome import Kind
from threadkeep.usecases.commands.past_answers import kind_of
from threadkeep.usecases.proxy.chains import Chain
from threadkeep.usecases.proxy.protocol import (
    Remembered,
    Said,
    error_fields,
    opened_with,
    readable,
    wants_json,
)
from threadkeep.usecases.proxy.response_items import (
    UNSEEN_CALLS,
    as_items,
    as_messages,
    own_item,
    said_in,
    with_signed_ids,
)
from threadkeep.usecases.proxy.signed_ids import Signer
from threadkeep.usecases.proxy.transcript import Transcript, user_texts

_A_RESPONSE = "a response"
_NOT_SERVED = {
    "conversation": "is not served, since its id could not be held to one scope; use `previous_response_id`",
    "background": "is not served, since the answer could not be stored; use `stream`",
}
_NO_USAGE = {
    "input_tokens": 0,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 0,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 0,
}
# What a response repeats of its request, and says when that has no such field.
_REPEATED: Json = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "metadata": {}, "store": True}


class ResponseCall:
    """Implements `ClientRequest`."""

    path: ProviderPath = "/responses"

    def __init__(self, services: Services, conversation: Conversation, body: Json) -> None:
        for name, reason in _NOT_SERVED.items():
            if body.get(name):
                raise InvalidInput(f"{name}: {reason}.")
        self._chain = Chain.ending_in(services, conversation, body.get("previous_response_id"), "previous_response_id")
        self._signer = self._chain.signer
        self._as_given = {name: body.get(name) for name in ("instructions", "previous_response_id")}
        self._input = body.get("input")
        self.parameters = _for_the_provider(services, conversation, body, self._chain)
        self.wants_structure = wants_json((body.get("text") or {}).get("format"))
        self.is_chained = self._chain.provider_id is not None

        items = [{"role": "user", "content": self._input}] if isinstance(self._input, str) else self._input or []
        self.messages: Sequence[Json] = as_messages(items, self._signer)
        roles = {message["role"] for message in self.messages}
        # With the question put back, a chain's tool results read like those of a client that resends everything.
        if "tool" in roles and "user" not in roles and (question := self._chain.last_question(services, conversation)):
            held = [{"role": "user", "content": question.content}, UNSEEN_CALLS]
            self.messages = [*(message | {"items": []} for message in held), *self.messages]

    def chain_questions(self) -> Sequence[Callable[[str], bool]]:
        return self._chain.questions()

    def not_in_chain(self, window: Sequence[Message]) -> Sequence[Message]:
        return self._chain.lacks(window)

    def for_provider(self, transcript: Transcript, remembered: Remembered) -> Json:
        """All memory goes in `instructions`, which the next response of a chain does not inherit."""
        profile, window, preamble, speaker = remembered
        instructions = instructions_with_memory(self._as_given["instructions"], profile, window, preamble)
        body = self.parameters | ({"instructions": instructions} if instructions else {})
        if self._input is not None:
            items = list(as_items(opened_with(speaker, transcript.messages, "input_text")))
            body["input"] = items[0]["content"] if isinstance(self._input, str) else items
        return body

    def read_answer(self, answer: Json, transcript: Transcript) -> tuple[Json, Said]:
        with readable(_A_RESPONSE):
            return self._for_client(answer, transcript), said_in(answer["output"])

    def read_stream(self, transcript: Transcript) -> "_StreamedResponse":
        return _StreamedResponse(self._signer, lambda response: self._for_client(response, transcript))

    def _for_client(self, response: Json, transcript: Transcript) -> Json:
        sent = user_texts([message for message in transcript.messages if message["items"]])
        output = [with_signed_ids(item, self._signer) for item in response.get("output") or []]
        return response | self._as_given | {"id": self._chain.next_id(response["id"], sent), "output": output}

    def own_answer(self, text: str) -> Json:
        return {
            "id": self._chain.own_id(starts_anew=kind_of(text) in (Kind.ERASED, Kind.ERASED_MEANWHILE)),
            "object": "response",
            "created_at": int(now().timestamp()),
            "status": "completed",
            "model": self.parameters["model"],
            "output": [own_item(text, self._signer)],
            "usage": _NO_USAGE,
            "error": None,
            "incomplete_details": None,
            **{name: self.parameters.get(name, default) for name, default in _REPEATED.items()},
            **self._as_given,
        }

    def as_events(self, own_answer: Json) -> Iterator[ServerEvent]:
        (item,) = own_answer["output"]
        (part,) = item["content"]
        begun: Json = {"response": own_answer | {"status": "in_progress", "output": [], "usage": None}}
        at = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        events: dict[str, Json] = {
            "response.created": begun,
            "response.in_progress": begun,
            "response.output_item.added": {"output_index": 0, "item": item | {"status": "in_progress", "content": []}},
            "response.content_part.added": at | {"part": part | {"text": ""}},
            "response.output_text.delta": at | {"delta": part["text"], "logprobs": []},
            "response.output_text.done": at | {"text": part["text"], "logprobs": []},
            "response.content_part.done": at | {"part": part},
            "response.output_item.done": {"output_index": 0, "item": item},
            "response.completed": {"response": own_answer},
        }
        for number, (name, fields) in enumerate(events.items()):
            yield ServerEvent(name, {"type": name, "sequence_number": number} | fields)


def _for_the_provider(services: Services, conversation: Conversation, body: Json, chain: Chain) -> Json:
    """A request's parameters, with the provider's own ids of responses."""
    parameters = {name: value for name, value in body.items() if name not in ("input", "previous_response_id")}
    if chain.provider_id:
        parameters["previous_response_id"] = chain.provider_id
    options, name = body.get("prompt_cache_options"), "comparison_response_id"
    if isinstance(options, dict) and options.get(name) is not None:
        compared = Chain.ending_in(services, conversation, options[name], f"prompt_cache_options.{name}")
        parameters["prompt_cache_options"] = options | {name: compared.provider_id}
    return parameters


class _StreamedResponse:
    """Implements `StreamedAnswer`."""

    def __init__(self, signer: Signer, for_client: Callable[[Json], Json]) -> None:
        self._signer, self._for_client = signer, for_client
        self._items: list[Json] = []
        self.said: Said | None = None
        self._last: ServerEvent | None = None  # It says whether the response is complete or has failed.
        self._count = 0

    def take(self, event: ServerEvent) -> Iterator[ServerEvent]:
        with readable(_A_RESPONSE):
            data = with_signed_ids(event.data, self._signer)
            name = data["type"]
            if data.get("item"):
                data["item"] = with_signed_ids(data["item"], self._signer)
            if data.get("response"):
                data["response"] = self._for_client(data["response"])
            if name == "response.output_item.done":
                self._items.append(data["item"])
            elif name in ("response.completed", "response.incomplete"):
                self.said = said_in(data["response"]["output"] or self._items)
        if name in ("response.completed", "response.incomplete", "response.failed"):
            self._last = ServerEvent(name, data)
        else:
            self._count += 1
            yield ServerEvent(name, data)

    def close(self, report: Json) -> Iterator[ServerEvent]:
        if self._last:
            name, data = self._last
            yield ServerEvent(name, data | {"response": data["response"] | {"threadkeep": report}})

    def fail(self, error: ThreadkeepError) -> ServerEvent:
        # OpenAI's reference has the fields at the top, and its SDK raises only if they stand under `error`.
        fields = error_fields(error)
        event = fields | {"type": "error", "sequence_number": self._count, "error": fields}
        return self._last or ServerEvent("error", event)
