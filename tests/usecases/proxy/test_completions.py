"""What the model is sent, and what the app gets back."""

import json

import openai
import pytest
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage
from langchain_openai import ChatOpenAI

from tests.fakes.model import DEFAULT_ANSWER, HEADERS, Calls, Raw
from tests.harness.talk import (
    CLOSED_PORT,
    SCOPE,
    all_stored_text,
    bot,
    history,
    last_prompt,
    note,
    ok,
    prompt_text,
    store,
)
from tests.usecases.proxy.chatting import SYSTEM, TOOL, Chat, ask, completion, stored, tool_calls, user

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo=", "detail": "low"}}


def test_memory_follows_the_apps_own_system_prompt(service, sdk):
    note(service, "Allergic to peanuts", pinned=True)
    store(service, "My bicycle is a green Brompton", thread="earlier")
    developer = {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]}
    answer = ask(sdk, SYSTEM, developer, "What colour is my bicycle?")
    first, second, profile, last = last_prompt(service)
    assert [first, second] == [SYSTEM, developer]
    assert profile["role"] == "system" and "Allergic to peanuts" in profile["content"]
    assert "green Brompton" in last["content"] and last["content"].endswith("\n\nWhat colour is my bicycle?")
    assert answer.choices[0].message.content == DEFAULT_ANSWER
    assert answer.threadkeep == {"stored": True, "degraded": []}


def test_parameters_pass_through_and_none_is_added_but_store(service, sdk):
    given = {"temperature": 0.2, "tools": [TOOL], "tool_choice": "auto", "seed": 4, "stop": ["\n"]}
    ask(sdk, "Hi", **given, extra_body={"top_k": 3, "threadkeep": {"timezone": "Asia/Tokyo"}})
    (sent,) = service.model.chat_requests
    del sent["messages"]
    assert sent == given | {"model": "their-model", "user": SCOPE, "top_k": 3, "store": False}


def test_the_providers_answer_comes_back_whole(service, sdk):
    scripted = completion(content="<think>Hm.</think>Hello", annotations=[], reasoning="Hm.")
    service.model.chat.then(scripted)
    assert ask(sdk, "Hi").to_dict() == scripted.body | {"threadkeep": {"stored": True, "degraded": []}}
    assert stored(service) == ["Hi", "Hello"]


def test_pictures_reach_the_model_and_not_the_store(service, sdk):
    parts = [{"type": "text", "text": "How many calories?"}, PICTURE]
    ask(sdk, user(parts))
    assert last_prompt(service)[-1]["content"][1:] == parts
    ask(sdk, user([PICTURE]))
    assert stored(service)[::2] == ["How many calories?", "(An attachment was sent here.)"]
    assert "iVBOR" not in all_stored_text(service)


def test_secrets_in_new_and_resent_user_text_are_masked(service, sdk):
    ask(sdk, f"My token is {SECRET}", bot("I see."), user([{"type": "text", "text": f"Use {SECRET} for it"}]))
    sent = json.dumps([service.model.chat_requests, service.model.embedding_requests])
    assert "My token is" in sent and SECRET not in sent + all_stored_text(service)
    assert "secret" in ask(sdk, f"remember that my token is {SECRET}").choices[0].message.content


@pytest.mark.parametrize("fields", [{"user": openai.omit}, {"user": ""}, {"extra_headers": {"X-Threadkeep-Scope": ""}}])
def test_a_request_with_no_scope_is_refused(service, sdk, fields):
    with pytest.raises(openai.UnprocessableEntityError, match=r"user: |x-threadkeep-scope: "):
        ask(sdk, "Hi", **fields)
    assert not service.model.chat_requests and not ok(service.get("/v1/scopes"))["scopes"]


def test_headers_name_the_scope_and_thread_and_user_becomes_the_author(service, sdk):
    ask(sdk, "Hi", user="ana", extra_headers={"X-Threadkeep-Scope": "team:1", "X-Threadkeep-Thread": "t"})
    assert [(m["thread"], m["author"]) for m in history(service, "team:1")] == [("t", "ana"), ("t", None)]
    assert not history(service, "ana")


def test_whose_memory_it_is_comes_from_the_first_name_given_and_widens_no_key(service, sdk):
    open_webui = {"X-OpenWebUI-User-Id": "7", "X-OpenWebUI-Chat-Id": "chat-1"}
    ask(sdk, "One", user="a", safety_identifier="b", extra_headers=open_webui | {"X-Threadkeep-Thread": "t"})
    ask(sdk, "Two", user=openai.omit, safety_identifier="b", extra_headers=open_webui)
    sdk.responses.create(input="Three", extra_headers=open_webui)
    firsts = [history(service, scope)[0] for scope in ("a", "b", "openwebui:7")]
    assert [(m["content"], m["thread"]) for m in firsts] == [("One", "t"), ("Two", "chat-1"), ("Three", "chat-1")]
    held = sdk.with_options(api_key=ok(service.post("/v1/keys", scope="7"))["key"])
    for fields in ({"safety_identifier": "b"}, {"extra_headers": open_webui}):
        with pytest.raises(openai.PermissionDeniedError):
            ask(held, "Hi", user=openai.omit, **fields)


def test_embeddings_and_the_providers_headers_pass_through(service, sdk):
    raw, chat = sdk.with_raw_response, {"model": "m", "user": SCOPE, "messages": [user("Hi")]}
    embedded = raw.embeddings.create(model="their-embedder", input=["a", "b"], dimensions=8)
    assert [len(entry.embedding) for entry in embedded.parse().data] == [8, 8]
    assert service.model.embedding_requests[0]["model"] == "their-embedder"
    service.model.chat.then(429)
    with pytest.raises(openai.RateLimitError) as refused:
        raw.chat.completions.create(**chat)
    answers = [embedded, refused.value.response, raw.chat.completions.create(**chat)]
    answers.append(raw.responses.create(user=SCOPE, input="Hi", stream=True))
    assert all(dict(answer.headers).items() >= HEADERS.items() for answer in answers)
    answers[-1].parse().close()
    reader = sdk.with_options(api_key=ok(service.post("/v1/keys", read_only=True))["key"])
    with pytest.raises(openai.PermissionDeniedError):
        reader.embeddings.create(model="their-embedder", input="a")


def test_users_do_not_see_each_other(service, sdk):
    ask(sdk, "I live in Porto", user="joão")
    ask(sdk, "Where do I live?", user="joao")
    assert "Porto" not in prompt_text(service)
    ask(sdk, "Where do I live?", user="joão")
    assert "Porto" in prompt_text(service)


@pytest.mark.parametrize("rights", [{"read_only": True}, {"scope": "user:7"}])
def test_a_keys_rights_hold(service, sdk, rights):
    key = ok(service.post("/v1/keys", **rights))["key"]
    with pytest.raises(openai.PermissionDeniedError):
        ask(sdk.with_options(api_key=key), "Hi")
    assert not service.model.chat_requests


def test_a_stream_carries_text_tool_calls_and_usage(service, sdk):
    service.model.chat.then("Olá,\n\ndata: mundo", Calls(*[("weather", {"city": "Porto"})] * 2))
    chunks = list(ask(sdk, "Hi", stream=True, stream_options={"include_usage": True}))
    assert "".join(c.choices[0].delta.content or "" for c in chunks[:-1]) == "Olá,\n\ndata: mundo"
    assert chunks[-2].choices[0].finish_reason == "stop" and chunks[-1].usage.total_tokens == 2
    assert chunks[-1].threadkeep == {"stored": True, "degraded": []}
    assert stored(service) == ["Hi", "Olá,\n\ndata: mundo"]
    with sdk.chat.completions.stream(model="m", user=SCOPE, messages=[user("Weather?")]) as stream:
        calls = stream.get_final_completion().choices[0].message.tool_calls
    assert [call.function.arguments for call in calls] == ['{"city": "Porto"}'] * 2


def test_a_stream_is_an_event_stream_that_ends_with_done(service):
    answer = service.post("/v1/chat/completions", user=SCOPE, stream=True, messages=[user("remember that I swim")])
    assert answer.headers["content-type"] == "text/event-stream"
    assert "Noted." in answer.text and answer.text.endswith("\n\ndata: [DONE]\n\n")


@pytest.mark.parametrize("status", [400, 403, 404, 429, 500])
def test_a_providers_error_keeps_its_status_and_shape(service, sdk, status):
    error = {"message": "Unsupported value.", "type": "invalid_request_error", "param": "temperature", "code": "bad"}
    service.model.chat.then(Raw({"error": error}, status, {"Retry-After": "7"}))
    with pytest.raises(openai.APIStatusError) as raised:
        ask(sdk, "Hi", stream=True)
    assert (raised.value.status_code, raised.value.body) == (status, error)
    assert raised.value.response.headers["retry-after"] == "7"
    assert not stored(service)


@pytest.mark.parametrize("status", [200, 400, 401, 403, 429, 502])
@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Bad scripted-model-key, scripted-mo... or scr****-key.", "code": "scripted-model-key"}},
        {"error": {"message": "No.", "headers": {"authorization": "Bearer scripted-model-key"}}},
        "<html>Authorization: Bearer scripted-model-key</html>",
    ],
)
def test_no_error_shows_any_of_the_owners_key(service, status, body):
    service.model.chat.then(Raw(body, status))
    answer = service.post("/v1/chat/completions", user=SCOPE, messages=[user("Hi")])
    assert answer.status == (502 if status in (200, 401) else status)
    assert answer.json["error"]["message"] and "scr" not in answer.text and "-key" not in answer.text


def test_our_window_gives_way_when_the_context_overflows(service, sdk):
    store(service, "An old remark", bot("An old answer"))
    service.model.chat.then(Raw({"error": {"message": "Too long.", "code": "context_length_exceeded"}}, 400))
    assert ask(sdk, "Hi").choices[0].message.content == DEFAULT_ANSWER
    assert [len(request["messages"]) for request in service.model.chat_requests] == [3, 1]


def test_the_answer_survives_memory_being_down_and_the_turn_is_stored_later(service, sdk):
    service.configure(
        THREADKEEP_DATABASE_URL="postgresql://nobody@127.0.0.1:1/none",
        THREADKEEP_REDIS_URL=CLOSED_PORT,
        THREADKEEP_EMBEDDING_URL=CLOSED_PORT,
    )
    answer = ask(sdk, "I run on Sundays")
    assert answer.choices[0].message.content == DEFAULT_ANSWER
    assert answer.threadkeep == {"stored": True, "degraded": ["cache", "database", "embeddings"]}
    service.configure(THREADKEEP_DATABASE_URL=service.database_url)
    service.drain()
    assert stored(service) == ["I run on Sundays", DEFAULT_ANSWER]


def test_commands_need_no_model_and_their_lists_never_reach_it(service, sdk):
    chat = Chat(sdk)
    assert chat.say("remember that my locker is number 417") == "Noted."
    assert "417" in chat.say("what do you remember?")
    assert "417" in chat.say("forget my locker")
    assert chat.say("1") == "Forgotten."
    assert not service.model.chat_requests
    assert chat.say("yes") == DEFAULT_ANSWER
    chat.say("Which locker is mine?")
    assert "417" not in prompt_text(service)
    assert last_prompt(service)[:-1] == [SYSTEM, user("yes"), bot(DEFAULT_ANSWER)]


def test_chat_that_looks_like_a_command_stays_in_resent_history(service, sdk):
    chat = Chat(sdk)
    service.model.chat.then("Forgotten.", "Noted.")
    chat.say("forget the diet")
    assert "cannot forget" in last_prompt(service)[-1]["content"]
    chat.say("Remember that I swim. Plan my week.")
    assert "found nothing" in chat.say("forget that I own a yacht")
    chat.say("Go on")
    said = ["forget the diet", "Forgotten.", "Remember that I swim. Plan my week.", "Noted."]
    assert [message["content"] for message in last_prompt(service)[1:-1]] == said


def test_nothing_is_a_command_with_a_response_format_or_with_commands_off(service, sdk):
    said = "remember that the gate is blue"
    for given in ({"response_format": {"type": "json_object"}}, {"extra_body": {"threadkeep": {"commands": False}}}):
        assert ask(sdk, said, **given).choices[0].message.content == DEFAULT_ANSWER
    assert ask(sdk, said, response_format={"type": "text"}).choices[0].message.content == "Noted."


@pytest.mark.parametrize(
    ("messages", "field"),
    [
        ([], "messages"),
        ([{"content": "Hi"}], "messages.0.role"),
        ([SYSTEM, user(7)], "messages.1.content"),
        ([user(["Hi"])], "messages.0.content"),
        ([user("x" * 256_001)], "messages"),
    ],
)
def test_a_malformed_message_is_refused_by_name(service, messages, field):
    answer = service.post("/v1/chat/completions", user=SCOPE, messages=messages)
    assert ok(answer, 422)["error"]["message"].startswith(f"{field}: ")


def test_text_that_postgres_cannot_hold_is_mended(service):
    messages = [{"role": "system", "content": "\ud83d"}, user("Half \ud83d and \0")]
    ok(service.post("/v1/chat/completions", user=SCOPE, messages=messages))
    assert stored(service)[0] == "Half \ufffd and \ufffd"


def test_models_lists_the_one_that_is_used_by_default(service, sdk):
    service.configure(THREADKEEP_CHAT_MODEL="house-model")
    assert [model.id for model in sdk.models.list()] == ["house-model"]
    ok(service.post("/v1/chat/completions", user=SCOPE, messages=[user("Hi")]))
    assert service.model.chat_requests[0]["model"] == "house-model"


def test_langchain_calls_tools_streams_and_remembers(service):
    llm = ChatOpenAI(
        model="their-model",
        base_url=f"{service.url}/v1",
        api_key=service.key,
        default_headers={"X-Threadkeep-Scope": SCOPE},
        use_responses_api=False,
    )
    service.model.chat.then(tool_calls("call_1"), "Sunny.", "In Porto.")
    messages = [SystemMessage("Be brief."), HumanMessage("I am in Porto. Weather?")]
    asked = llm.bind_tools([TOOL]).invoke(messages)
    assert asked.tool_calls[0]["args"] == {"city": "Porto"}
    assert llm.invoke([*messages, asked, ToolMessage("22 C", tool_call_id="call_1")]).content == "Sunny."
    assert "".join(chunk.content for chunk in llm.stream("Where am I?")) == "In Porto."
    assert "I am in Porto" in prompt_text(service)
    assert stored(service) == ["I am in Porto. Weather?", "Sunny.", "Where am I?", "In Porto."]


def test_in_a_shared_scope_only_a_note_writer_may_remember(service, sdk):
    service.configure(THREADKEEP_NOTE_WRITERS="ana")
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    said = "remember that staging is read-only"
    assert "Only note writers" in ask(sdk, user(said, name="bo")).choices[0].message.content
    assert ask(sdk, user(said, name="ana")).choices[0].message.content == "Noted."


def test_recall_builds_the_prompt_that_a_named_speaker_would_get(service, sdk):
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    prompt = ok(service.post("/v1/recall", scope=SCOPE, query="Hi", thread="main", author="bo"))["prompt"]
    ask(sdk, user("Hi", name="bo"))
    assert prompt[-1]["content"] == last_prompt(service)[-1]["content"] and prompt[-1]["content"].endswith("bo: Hi")


def test_openais_cache_is_marked_before_the_recalled_part_unless_the_app_steers_it(service, sdk, monkeypatch):
    monkeypatch.setattr("threadkeep.adapters.models.openai_chat.OPENAI_URL", service.model.url)
    messages = [SYSTEM, user("Hi"), bot("Hello."), user("Dinner?")]
    ask(sdk, *messages, model="gpt-6-luna")
    marked = {"type": "text", "text": "Hi", "prompt_cache_breakpoint": {"mode": "explicit"}}
    assert last_prompt(service)[1:3] == [user([marked]), bot("Hello.")]
    ask(sdk, *messages, model="gpt-6-luna", user="user:7", extra_body={"prompt_cache_options": {"mode": "implicit"}})
    assert last_prompt(service)[:3] == messages[:3]
