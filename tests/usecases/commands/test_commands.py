import pytest

from tests.fakes.model import DEFAULT_ANSWER
from tests.harness.talk import (
    CLOSED_PORT,
    SCOPE,
    all_stored_text,
    flush,
    history,
    last_prompt,
    memories,
    note,
    ok,
    prompt_text,
    recall,
    say,
    store,
    texts,
)

SECRET = "ghp_" + "Zq8xT2mWv9Lr4Kd7Yb3Nc6Hf1Js5Pg0AeU2i"


def command(service, message, **fields):
    return ok(service.post("/v1/commands", scope=SCOPE, message=message, **fields))


@pytest.mark.parametrize("opening", ["remember that", "Remember:", "please remember"])
def test_a_note_is_saved_with_no_model_call(service, opening):
    assert say(service, f"{opening} staging is read-only on Fridays", id="m1", author="ana")["reply"] == "Noted."
    (saved,) = memories(service)
    assert (saved["kind"], saved["text"].lower()) == ("note", "staging is read-only on fridays")
    assert (saved["author"], saved["sources"], service.model.chat_requests) == ("ana", ["m1"], [])


@pytest.mark.parametrize("message", ["Remember when we talked about Lisbon?", "forget it, let's move on", "2", "yes"])
def test_chat_is_not_taken_for_a_command(service, message):
    assert command(service, message) == {"handled": False, "reply": None}
    assert (say(service, message)["reply"], memories(service)) == (DEFAULT_ANSWER, [])


def test_commands_stay_out_of_windows_recall_and_extraction(service):
    say(service, "remember that the gate is blue")
    say(service, "what do you remember?")
    flush(service)
    found = recall(service, "Which colour is the gate?", thread="main")
    assert (found["recent"], [item["kind"] for item in found["items"]]) == ([], ["note"])
    assert (len(history(service)), service.model.extract_requests) == (4, [])


def test_a_note_is_recalled_by_meaning_at_once_with_its_date(service):
    saved = note(service, "The spare key is under the flower pot")
    context = recall(service, "I am locked out of the house, how do I open the door?")["context"]
    assert "flower pot" in context and saved["created_at"][:4] in context
    assert recall(service, "Explain photosynthesis")["context"] == ""


def test_saving_a_note_again_gives_the_existing_one(service):
    first = note(service, "Lunch is at noon.")
    assert note(service, "  lunch is at  NOON")["id"] == first["id"]
    say(service, "remember that lunch is at noon")
    assert texts(service) == ["Lunch is at noon."]


def test_the_same_words_about_oneself_from_two_people_are_two_notes(service):
    assert note(service, "I am on call", author="ana")["id"] != note(service, "I am on call", author="ben")["id"]


def test_a_note_with_a_secret_is_refused_and_not_repeated(service):
    saved = note(service, "The token rotates on Fridays")
    answers = [
        service.post("/v1/memories", scope=SCOPE, text=f"The token is {SECRET}"),
        service.patch(f"/v1/memories/{saved['id']}", text=f"The token is {SECRET}"),
        service.post("/v1/reply", scope=SCOPE, message=f"remember that the token is {SECRET}"),
    ]
    assert [answer.status for answer in answers] == [422, 422, 200] and "secret" in answers[2].json["reply"]
    assert texts(service) == ["The token rotates on Fridays"]
    assert SECRET not in all_stored_text(service) + "".join(answer.text for answer in answers)


def test_forget_deletes_only_what_the_same_person_then_picks(service):
    note(service, "The gate is blue")
    note(service, "The gate is oiled in March")
    listed = say(service, "forget everything about the colour of the gate", author="ana")
    assert listed["reply"].splitlines()[1].startswith(f"1. {listed['items'][0]['text']}")
    assert len(memories(service)) == 2

    assert say(service, "1", author="ben")["reply"] == DEFAULT_ANSWER
    assert say(service, "1", author="ana", thread="other")["reply"] == DEFAULT_ANSWER
    assert "1 to" in say(service, "7", author="ana")["reply"]
    assert len(memories(service)) == 2

    assert say(service, "1", author="ana")["reply"] == "Forgotten."
    (left,) = texts(service)
    assert left != listed["items"][0]["text"]
    assert listed["items"][0]["text"] not in "".join(m["content"] for m in history(service))


@pytest.mark.parametrize("between", ["none", "What is the weather like?"])
@pytest.mark.parametrize("send", [say, command])
def test_a_list_lapses_once_the_person_moves_on(service, between, send):
    note(service, "The gate is blue")
    for message in ("forget the gate", between, "1"):
        send(service, message)
    assert texts(service) == ["The gate is blue"]


def test_a_message_can_be_forgotten_through_commands(service):
    store(service, "My landlord is called Ferreira")
    service.drain()
    assert "1. My landlord" in command(service, "forget my landlord")["reply"]
    assert command(service, "1") == {"handled": True, "reply": "Forgotten."}
    say(service, "Who is my landlord?")
    assert "Ferreira" not in prompt_text(service) + all_stored_text(service)


def test_a_repeated_pick_deletes_nothing_more(service):
    note(service, "The gate is blue")
    note(service, "The gate is oiled in March")
    say(service, "forget the gate")
    say(service, "1", id="pick")
    say(service, "forget the gate")
    assert say(service, "1", id="pick")["reply"] == "Forgotten."
    assert len(memories(service)) == 1


def test_a_repeated_list_command_is_answered_with_the_list(service):
    note(service, "The gate is blue")
    for send in (say, command):
        assert all("gate is blue" in send(service, "what do you remember?", id="m1")["reply"] for _ in range(2))


def test_erasing_everything_needs_a_yes(service):
    note(service, "The gate is blue")
    for message in ("forget everything", "no", "yes"):
        say(service, message)
    assert len(memories(service)) == 1
    say(service, "forget everything")
    assert say(service, "yes")["reply"] == "Everything is erased."
    assert "gate" not in all_stored_text(service) and history(service) == []


def test_in_a_shared_scope_only_writers_remember_and_forget(service):
    service.configure(THREADKEEP_NOTE_WRITERS="slack:U1, slack:U2")
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    assert "slack:U9" in command(service, "remember that the gate is red", author="slack:U9")["reply"]
    assert "needs an author" in command(service, "remember that the gate is red")["reply"]
    assert command(service, "remember that the gate is blue", author="slack:U2")["reply"] == "Noted."
    assert "slack:U9" in command(service, "forget the gate", author="slack:U9")["reply"]
    assert "owner" in command(service, "forget everything", author="slack:U1")["reply"]

    command(service, "forget the gate", author="slack:U1")
    service.configure(THREADKEEP_NOTE_WRITERS=None)
    assert "slack:U1" in command(service, "1", author="slack:U1")["reply"]
    assert texts(service) == ["the gate is blue"]


def test_a_bare_forget_is_chat_unless_something_stored_matches(service):
    note(service, "The gate is blue")
    service.model.chat.then(400)  # It refuses tools.
    say(service, "Good morning")
    ordinary = last_prompt(service)
    assert command(service, "forget the diet") == {"handled": False, "reply": None}
    assert say(service, "forget the diet")["reply"] == DEFAULT_ANSWER
    *front, last = last_prompt(service)
    assert "cannot forget" in last["content"] and '"forget that …"' in last["content"]
    assert front[: len(ordinary) - 1] == ordinary[:-1] and "cannot forget" not in str(ordinary)
    assert say(service, "forget the diet")["reply"] == DEFAULT_ANSWER


def test_a_bare_forget_that_was_chat_closes_the_menu_before_it(service):
    note(service, "The gate is blue")
    handled = [command(service, message)["handled"] for message in ("forget the gate", "forget the diet", "1")]
    assert (handled, texts(service)) == ([True, False, False], ["The gate is blue"])


def test_a_bare_forget_is_chat_while_postgres_is_down(service):
    note(service, "The gate is blue")
    service.configure(THREADKEEP_DATABASE_URL=CLOSED_PORT.replace("http", "postgresql"))
    assert say(service, "forget the gate")["reply"] == DEFAULT_ANSWER
    assert "can't reach" in say(service, "forget that the gate is blue")["reply"]


def test_after_a_list_only_forget_and_a_number_deletes(service):
    for text in ("The gate is blue", "Lunch is at noon", "Ana keeps bees"):
        note(service, text)
    for message in ("1", "yes", "all"):
        assert "\n1. Ana keeps bees" in say(service, "what do you remember?")["reply"]
        assert say(service, message)["reply"] == DEFAULT_ANSWER
    say(service, "what do you remember?")
    assert "up to 3" in say(service, "forget 4")["reply"]
    assert [say(service, f"forget {number}")["reply"] for number in (1, 3)] == ["Forgotten."] * 2
    assert texts(service) == ["Lunch is at noon"]


def test_commands_can_be_switched_off_for_a_request_or_for_all(service):
    note(service, "The gate is blue")
    say(service, "forget the gate")
    for message in ("1", "Remember: lunch is at noon", "forget that the gate is blue"):
        assert say(service, message, commands=False)["reply"] == DEFAULT_ANSWER
    told = last_prompt(service)[-1]["content"]
    assert "cannot be done in this chat" in told and "Forget:" not in told
    service.configure(THREADKEEP_COMMANDS="false")
    assert say(service, "Remember: lunch is at noon", commands=True)["reply"] == DEFAULT_ANSWER
    assert not command(service, "what do you remember?")["handled"]
    assert texts(service) == ["The gate is blue"]


def test_a_longer_remember_is_a_note_too_only_where_nothing_is_learned(service):
    service.configure(THREADKEEP_NOTE_WRITERS="ana")
    said = "Remember that {} is frozen. Who can lift that?".format
    assert (say(service, said("dev"), author="ana")["reply"], texts(service)) == (DEFAULT_ANSWER, [])
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    assert say(service, said("test"), author="bo")["reply"] == DEFAULT_ANSWER
    assert "was not saved" in last_prompt(service)[-1]["content"]
    assert say(service, said("prod"), author="ana", id="m1")["reply"] == DEFAULT_ANSWER
    assert not command(service, said("staging"), author="ana")["handled"]
    saved = {memory["text"]: memory["sources"] for memory in memories(service)}
    assert saved == {"prod is frozen.": ["m1"], "staging is frozen.": []}
