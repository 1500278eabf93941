"""OpenAI's clients resend, retry and regenerate; each thing that was said is stored once."""

import httpx2
import openai
import pytest

from tests.fakes.model import DEFAULT_ANSWER
from tests.harness.talk import SCOPE, bot, fact, flush, last_prompt, memories, ok, prompt_text, recall, store, texts
from tests.usecases.proxy.chatting import SYSTEM, Chat, ask, completion, stored, tool_calls, user

RETRY = {"extra_headers": {"x-stainless-retry-count": "1"}}


def test_resent_history_is_stored_once_and_shown_once(service, sdk):
    chat = Chat(sdk)
    for text in ("I run on Sundays", "yes", "yes", "yes"):
        chat.say(text)
    assert stored(service) == [message["content"] for message in chat.messages[1:]]
    assert last_prompt(service)[:-1] == chat.messages[:-2]


def test_history_from_before_threadkeep_is_not_stored(service, sdk):
    earlier = [user("remember that I am vegan"), bot("I will.")]
    ask(sdk, *earlier, "Dinner?")
    assert last_prompt(service)[:-1] == earlier
    assert stored(service) == ["Dinner?", DEFAULT_ANSWER]


def test_a_client_that_sends_no_history_gets_the_window_and_keeps_its_second_yes(service, sdk):
    store(service, "Hello")
    service.model.chat.then("First", "Second", "Third")
    assert [ask(sdk, SYSTEM, "yes").choices[0].message.content for _ in range(3)] == ["First", "Second", "Third"]
    assert last_prompt(service)[:-1] == [SYSTEM, user("Hello"), user("yes"), bot("First"), user("yes"), bot("Second")]
    assert stored(service).count("yes") == 3


def test_a_new_conversation_keeps_seeing_the_end_of_the_last(service, sdk):
    store(service, "I moved to Porto", bot("Nice."))
    chat = Chat(sdk)
    chat.say("Hello")
    chat.say("Where do I live?")
    assert last_prompt(service)[:-1] == [SYSTEM, user("I moved to Porto"), bot("Nice."), *chat.messages[1:3]]


def test_a_tool_loop_stores_the_question_and_the_final_answer(service, sdk):
    service.model.chat.then(tool_calls("a"), tool_calls("b"), "Sunny.")
    messages = [SYSTEM, user("Weather?")]
    while (message := ask(sdk, *messages).choices[0].message).tool_calls:
        assert stored(service) == ["Weather?"]
        messages += [message.to_dict(), {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "22 C"}]
    assert last_prompt(service)[2:] == messages[2:] and len(messages) == 6
    assert stored(service) == ["Weather?", "Sunny."]


@pytest.mark.parametrize("known_scope", [False, True])
def test_the_sdks_retry_after_a_timeout_stores_nothing_twice(service, sdk, known_scope):
    if known_scope:
        store(service, "Hello", thread="other")
    tries = []

    def time_out_once(response):
        tries.append(response.status_code)
        if len(tries) == 1:
            raise httpx2.ReadTimeout("The answer came too late.", request=response.request)

    service.model.chat.then("First", "Second")
    with httpx2.Client(timeout=None, event_hooks={"response": [time_out_once]}) as http:
        answer = ask(sdk.with_options(http_client=http, max_retries=1), "yes")
    assert (tries, answer.choices[0].message.content) == ([200, 200], "First")
    assert stored(service, thread="main") == ["yes", "First"]


def test_the_retry_of_a_second_yes_is_not_taken_for_the_first(service, sdk):
    store(service, "Hello")
    service.model.chat.then("First", 500, "Second")
    ask(sdk, "yes")
    assert ask(sdk.with_options(max_retries=1), "yes").choices[0].message.content == "Second"
    assert stored(service) == ["Hello", "yes", "First", "yes", "Second"]


def test_a_retry_that_overtakes_its_first_attempt_gives_both_one_answer(dev):
    fields = {"user": "user:overtaken"}
    with openai.OpenAI(base_url=f"{dev.url}/v1", api_key=dev.key, max_retries=0) as client:
        ask(client, "Hello", **fields)
        dev.model.chat.then(lambda _: ask(client, "yes", **fields, **RETRY) and "Late", "Early")
        assert ask(client, "yes", **fields).choices[0].message.content == "Early"
    assert stored(dev, "user:overtaken")[2:] == ["yes", "Early"]


def test_a_retry_is_not_matched_with_a_request_of_long_ago(service, sdk):
    store(service, "Hello")
    ask(sdk, "yes")
    ask(sdk, "yes")
    service.sql("update attempts set made_at = made_at - interval '1 hour'")
    service.sql("update messages set created_at = created_at - interval '1 hour'")
    ask(sdk, "yes", **RETRY)
    assert stored(service).count("yes") == 3


def test_a_message_id_makes_any_clients_retry_safe(service, sdk):
    service.model.chat.then("First", "Second")
    for _ in range(2):
        assert ask(sdk, "yes", extra_body={"threadkeep": {"id": "m1"}}).choices[0].message.content == "First"
    assert stored(service) == ["yes", "First"]


def test_messages_sent_in_a_row_are_each_stored_once(service, sdk):
    ask(sdk, "I am vegan", "Dinner?")
    ask(sdk, "I am vegan", "Dinner?", "Quick, please", "And cheap")
    assert stored(service) == ["I am vegan", "Dinner?", DEFAULT_ANSWER, "Quick, please", "And cheap", DEFAULT_ANSWER]


def test_an_empty_answer_is_passed_on_and_the_users_words_are_kept(service, sdk):
    service.model.chat.then(completion("length", content=""))
    assert ask(sdk, "I am vegan").choices[0].finish_reason == "length"
    assert stored(service) == ["I am vegan"]


@pytest.mark.parametrize("messages", [[SYSTEM], [SYSTEM, user("Hi"), bot("Well,")]])
def test_a_request_with_no_new_message_has_memory_and_stores_nothing(service, sdk, messages):
    store(service, "I moved to Porto")
    assert ask(sdk, *messages).threadkeep["stored"] is False
    assert "Porto" in prompt_text(service) and stored(service) == ["I moved to Porto"]


def test_resending_or_regenerating_does_not_teach_a_forgotten_fact_again(service, sdk):
    chat = Chat(sdk)
    chat.say("Hi")
    chat.say("I take lithium")
    service.model.extract.always({"facts": [fact("Takes lithium", "I take lithium")]})
    flush(service)
    (learned,) = memories(service)
    ok(service.delete(f"/v1/memories/{learned['id']}"), 204)
    del chat.messages[-2:]
    chat.say("I take lithium")
    chat.say("Dinner?")
    flush(service)
    assert not texts(service) and "lithium" not in recall(service, "lithium")["context"]
    ask(sdk, "What do I take?")
    assert "lithium" not in prompt_text(service)


def test_erasing_takes_the_record_of_attempts_too(service, sdk):
    ask(sdk, "Hi")
    ask(sdk, "I take lithium")
    assert service.sql("select request from attempts")
    ok(service.post("/v1/erase", scope=SCOPE))
    assert not service.sql("select request from attempts")


def test_a_client_that_resends_without_our_answers_does_not_undo_an_erase(service, sdk):
    said = ["I take lithium", "Dinner?", "Hello again", "Lunch?"]
    for count in range(1, 5):
        ask(sdk, *said[:count])
        if count == 2:
            ok(service.post("/v1/erase", scope=SCOPE))
    assert stored(service)[::2] == said[2:]
