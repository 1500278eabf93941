"""Memory follows the conversation that the user sees: edits, regenerations, and second agents on one client."""

import openai
import pytest

from tests.harness.talk import (
    SCOPE,
    all_stored_text,
    bot,
    fact,
    flush,
    history,
    last_prompt,
    memories,
    number_of,
    ok,
    picks,
    prompt_text,
    recall,
    say,
    store,
    teach,
    texts,
)
from tests.usecases.proxy.chatting import ask, stored, tool_calls, user

OPENING = [user("Plan my party"), bot("Gladly.")]
FORTY = [user("We expect 40 guests"), bot("A marquee, then.")]
FOURTEEN = [user("We expect 14 guests"), bot("One table.")]
VERDICT = '{"is_safe": true}'
AS_JSON = {"response_format": {"type": "json_object"}}


def shown(service, scope=SCOPE):
    return [message["content"] for message in history(service, scope) if not message["forgotten"]]


def words(*messages):
    return [message["content"] for message in messages]


def play(service, sdk, *messages, **fields):
    """Sends all but the last message, which the model answers with."""
    service.model.chat.then(messages[-1]["content"])
    return ask(sdk, *messages[:-1], **fields).choices[0].message.content


def edit(service, sdk):
    for messages in (OPENING, OPENING + FORTY, OPENING + FOURTEEN):
        play(service, sdk, *messages)


def test_an_edit_hides_the_turn_and_its_facts_until_the_client_goes_back(service, sdk):
    teach(service, "About 30 guests", "Expects 30 guests", thread="earlier")
    play(service, sdk, *OPENING)
    play(service, sdk, *OPENING, *FORTY)
    service.model.extract.then(
        lambda asked: {
            "facts": [fact("Expects 40 guests", "40 guests", replaces=[number_of("Expects 30 guests", asked)])]
        }
    )
    flush(service)
    later = [user("Where to put it?"), bot("On the lawn.")]
    play(service, sdk, *OPENING, *FORTY, *later)
    assert texts(service) == ["Expects 40 guests"]

    play(service, sdk, *OPENING, *FOURTEEN)
    everything = prompt_text(service) + str(recall(service, "guests marquee lawn", thread="main")["prompt"])
    assert not any(gone in everything for gone in ("40 guests", "A marquee", "the lawn"))
    assert texts(service) == ["Expects 30 guests"]
    assert [m["content"] for m in history(service) if m["withdrawn"]] == words(*FORTY, *later)

    play(service, sdk, *OPENING, *FORTY, *later, user("Thanks"), bot("Welcome."))
    assert shown(service)[1:] == [*words(*OPENING, *FORTY, *later), "Thanks", "Welcome."]
    assert texts(service) == ["Expects 40 guests"] and not any(m["never_true"] for m in memories(service, status="all"))
    assert "marquee" in recall(service, "marquee", thread="other")["context"]
    flush(service)
    read = str(service.model.extract_requests[-1])
    assert "Where to put it?" in read and "14 guests" not in read


@pytest.mark.parametrize("before", [[], OPENING])
def test_a_regenerated_answer_takes_the_place_of_the_old_until_that_is_resent(service, sdk, before):
    if before:
        play(service, sdk, *before)
    asked = [*before, user("Name my dog")]
    for name in ("Rex", "Bo", "Pip"):
        assert play(service, sdk, *asked, bot(name)) == name and "Rex" not in prompt_text(service)
    assert shown(service) == [*words(*asked), "Pip"] and stored(service).count("Name my dog") == 1
    play(service, sdk, *asked, bot("Rex"), user("Good"), bot("Yes."))
    assert shown(service) == [*words(*asked), "Rex", "Good", "Yes."] and "Pip" not in prompt_text(service)


def test_a_regeneration_that_fails_or_calls_tools_keeps_one_answer(service, sdk):
    play(service, sdk, *OPENING)
    play(service, sdk, *OPENING, *FORTY)
    service.model.chat.then(400, tool_calls("a"))
    with pytest.raises(openai.BadRequestError):
        ask(sdk, *OPENING, FORTY[0])
    calls = ask(sdk, *OPENING, FORTY[0]).choices[0].message.to_dict()
    assert shown(service) == words(*OPENING, *FORTY)
    play(
        service,
        sdk,
        *OPENING,
        FORTY[0],
        calls,
        {"role": "tool", "tool_call_id": "a", "content": "Dry"},
        bot("Outside."),
    )
    assert shown(service) == [*words(*OPENING, FORTY[0]), "Outside."]


def test_other_conversations_authors_and_histories_hide_nothing(service, sdk):
    play(service, sdk, *OPENING)
    play(service, sdk, user("Another matter"), bot("Go on."))
    store(service, "From another route")
    play(service, sdk, *OPENING, *FORTY)
    play(service, sdk, *OPENING, user("I bring cake", name="ben"), bot("Lovely."))
    play(service, sdk, OPENING[0], bot("We never said this."), *FOURTEEN)
    play(service, sdk, *OPENING, user("Classify this"), bot(VERDICT), **AS_JSON)
    play(service, sdk, *OPENING, *FOURTEEN, extra_body={"threadkeep": {"store": False}})
    assert shown(service) == stored(service)


@pytest.mark.parametrize("chained", [False, True])
def test_responses_follow_an_edit_and_a_regeneration_when_streamed(service, sdk, chained):
    service.model.responses.then("Gladly.", "A marquee, then.", "Two tables.", "One table.")
    first = sdk.responses.create(model="their-model", user=SCOPE, input=OPENING[:1])
    for message in (FORTY[0], FOURTEEN[0], FOURTEEN[0]):
        given = {"input": [message], "previous_response_id": first.id} if chained else {"input": [*OPENING, message]}
        list(sdk.responses.create(model="their-model", user=SCOPE, stream=True, **given))
    assert shown(service) == words(*OPENING, *FOURTEEN)
    assert not any(gone in str(service.model.responses.requests[-1]) for gone in ("40 guests", "Two tables"))


@pytest.mark.parametrize("check_has_history", [False, True])
@pytest.mark.parametrize("order", ["check first", "check last", "side by side"])
def test_a_guardrail_leaves_the_message_once_with_the_real_answer(dev, order, check_has_history):
    scope = f"user:{order.replace(' ', '-')}-{check_has_history}"
    with openai.OpenAI(base_url=f"{dev.url}/v1", api_key=dev.key, max_retries=0) as sdk:

        def check():
            history = OPENING if check_has_history else []
            assert play(dev, sdk, *history, FORTY[0], bot(VERDICT), user=scope, **AS_JSON) == VERDICT

        play(dev, sdk, *OPENING, user=scope)
        if order == "check first":
            check()
        dev.model.chat.then(lambda _: (order == "side by side" and check()) or FORTY[1]["content"])
        assert ask(sdk, *OPENING, FORTY[0], user=scope).choices[0].message.content == FORTY[1]["content"]
        if order == "check last":
            check()
    assert shown(dev, scope) == words(*OPENING, *FORTY) and stored(dev, scope).count(FORTY[0]["content"]) == 1


def test_a_withdrawn_turn_can_be_forgotten_and_then_stays_gone(service, sdk):
    play(service, sdk, *OPENING)
    secret = [user("My cousin Ottoline is coming"), bot("Ottoline is welcome.")]
    play(service, sdk, *OPENING, *secret)
    service.model.extract.then({"facts": [fact("Has a cousin Ottoline", "My cousin Ottoline")]})
    flush(service)
    play(service, sdk, *OPENING, *FOURTEEN)
    picks(service, "Ottoline")
    assert "Ottoline is coming" in say(service, "forget Ottoline")["reply"]
    say(service, "1")
    say(service, "yes")
    play(service, sdk, *OPENING, *secret, user("Thanks"), bot("Welcome."))
    assert "Ottoline" not in all_stored_text(service)


def test_a_withdrawn_turn_survives_an_export_and_can_still_come_back(service, sdk):
    edit(service, sdk)
    records = ok(service.get("/v1/export", scope=SCOPE))
    # The first release's client would refuse them.
    assert not any({"withdrawn", "follows"} & set(record) for record in records["records"])
    ok(service.post("/v1/import", **records | {"scope": "user:copy"}))
    assert shown(service, "user:copy") == words(*OPENING, *FOURTEEN)
    play(service, sdk, *OPENING, *FORTY, user("Thanks"), bot("Welcome."), user="user:copy")
    assert shown(service, "user:copy") == [*words(*OPENING, *FORTY), "Thanks", "Welcome."]


def test_a_note_is_saved_though_its_tool_loop_never_ends(service, sdk):
    service.model.chat.then(tool_calls("a"))
    ask(sdk, "Remember that the hall is booked. What is the weather?", extra_body={"threadkeep": {"learn": False}})
    assert ["hall is booked" in text for text in texts(service)] == [True]


def test_a_streamed_completion_follows_an_edit(service, sdk):
    for *messages, answer in (OPENING, OPENING + FORTY, OPENING + FOURTEEN):
        service.model.chat.then(answer["content"])
        list(ask(sdk, *messages, stream=True))
    assert shown(service) == words(*OPENING, *FOURTEEN)


def test_a_regenerated_answer_has_its_own_trace_and_erasure_reaches_the_old(service, sdk):
    for reference in ("QX1", "QX2"):
        service.model.chat.then(tool_calls("a"))
        calls = ask(sdk, "Book it").choices[0].message.to_dict()
        result = {"role": "tool", "tool_call_id": "a", "content": reference}
        play(service, sdk, user("Book it"), calls, result, bot("Booked."))
        assert reference == "QX1" or "QX1" not in str(last_prompt(service))
    prompt = str(recall(service, "Cancel it", thread="main")["prompt"])
    assert "QX2" in prompt and "QX1" not in prompt and "QX1" in all_stored_text(service)
    ok(service.post("/v1/erase", scope=SCOPE))
    assert "QX" not in all_stored_text(service)


def test_an_event_and_a_plan_are_hidden_with_their_turns_and_return_with_them(service, sdk):
    turns = [user("I booked the hall today. Any ideas?"), bot("Hire a jazz band."), user("ok"), bot("Good.")]
    for messages in (OPENING, OPENING + turns[:2], OPENING + turns):
        play(service, sdk, *messages)
    event = fact("Booked the hall", "I booked the hall today", kind="event", on=history(service)[0]["created_at"][:10])
    service.model.extract.then({"facts": [event, fact("Hire a jazz band", "ok", kind="plan")]})
    flush(service)
    learned = memories(service)
    assert sorted(memory["type"] for memory in learned) == ["event", "plan"]

    def recalled():
        return recall(service, "Which hall was booked, and which jazz band?", thread="other")["context"]

    before = recalled()
    assert "Booked the hall" in before and "Hire a jazz band" in before
    play(service, sdk, *OPENING, *FOURTEEN)
    assert not memories(service) and "hall" not in recalled() and "jazz" not in recalled()
    play(service, sdk, *OPENING, *turns, user("Thanks"), bot("Welcome."))
    assert texts(service) == [memory["text"] for memory in learned] and recalled().startswith(before)


def test_retention_takes_withdrawn_turns_their_traces_and_their_facts(service, sdk):
    play(service, sdk, *OPENING)
    play(service, sdk, *OPENING, *FORTY)
    service.model.extract.then({"facts": [fact("Expects 40 guests", "40 guests")]})
    flush(service)
    play(service, sdk, *OPENING, *FOURTEEN)
    page = ok(service.get("/v1/export", scope=SCOPE))
    for added in page["additions"].values():
        if added.get("withdrawn"):
            added["trace"] = "weather: Drizzle"
    for record in page["records"]:
        record |= {name: "2020-01-01T00:00:00Z" for name in ("created_at", "stored_at", "stated_at") if name in record}
    service.use_empty_database()
    service.migrate()
    ok(service.post("/v1/import", **page))
    assert "Drizzle" in all_stored_text(service)
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert not any(gone in all_stored_text(service) for gone in ("40 guests", "Drizzle"))
