"""Edits and tool loops of an OpenAI client while Postgres or the cache is down."""

from tests.harness.talk import SCOPE, bot, history, ok, prompt_text
from tests.usecases.proxy.chatting import stored, tool_calls, user

OPENING = [user("Plan my party"), bot("Gladly.")]


def complete(service, *messages, answer):
    service.model.chat.then(answer)
    return ok(service.post("/v1/chat/completions", model="any", user=SCOPE, messages=messages))["choices"][0]["message"]


def test_an_edit_made_while_postgres_is_down_is_followed_later_and_leaves_the_cache(service, rig):
    complete(service, OPENING[0], answer="Gladly.")
    complete(service, *OPENING, user("40 guests"), answer="A marquee.")
    edited = [*OPENING, user("14 guests")]
    with rig.down("database"):
        assert complete(service, *edited, answer="One table.")["content"] == "One table."
    rig.settle()
    with rig.down("cache"):
        complete(service, *edited, bot("One table."), user("Thanks"), answer="Welcome.")
    assert [message["content"] for message in history(service) if message["withdrawn"]] == ["40 guests", "A marquee."]
    rig.settle()
    with rig.down("database"):
        complete(service, user("How many?"), answer="I cannot say.")
    assert "40 guests" not in prompt_text(service)


def test_a_tool_loop_with_neither_postgres_nor_the_cache_stores_its_question_once(service, rig):
    with rig.down("database", "cache"):
        calls = complete(service, user("Weather?"), answer=tool_calls("a"))
        complete(
            service, user("Weather?"), calls, {"role": "tool", "tool_call_id": "a", "content": "Dry"}, answer="Sunny."
        )
    rig.settle()
    assert stored(service) == ["Weather?", "Sunny."]


def test_a_loop_that_ends_in_a_tool_call_while_postgres_is_down_keeps_its_trace(service, rig):
    complete(service, OPENING[0], answer="Gladly.")
    with rig.down("database"):
        calls = complete(service, user("Book it"), answer=tool_calls("a"))
        booked = {"role": "tool", "tool_call_id": "a", "content": "QX7731"}
        assert complete(service, user("Book it"), calls, booked, answer=tool_calls("b"))["tool_calls"]
        complete(service, user("Cancel that"), answer="Cancelled.")
        assert "QX7731" in prompt_text(service)
    rig.settle()
    assert [m["content"] for m in history(service) if "QX7731" in m.get("trace", "")] == ["Book it"]
