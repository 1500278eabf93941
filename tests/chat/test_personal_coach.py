from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices
from threadkeep.usecases.commands import answers

ALLERGY = {
    "facts": [{"text": "Is allergic to peanuts", "quote": "allergic to peanuts", "pinned": True, "replaces": []}]
}


def test_what_a_person_says_is_learned_for_them_alone(chat, service, model, prompt):
    model.extract.then(ALLERGY)
    assert chat.say("I am allergic to peanuts") == [DEFAULT_ANSWER]
    service.post("/v1/flush", scope=chat.scope)
    service.drain()
    chat.say("Suggest a snack")
    assert "Is allergic to peanuts" in prompt()
    assert "Is allergic to peanuts" in chat.say("what do you remember?")[0]
    chat.say("Suggest a snack", user=2)
    assert "peanuts" not in prompt()


def test_a_person_forgets_part_of_their_memory(chat):
    chat.say("remember that I live in Oslo")
    chat.say("remember that my dog is called Rex")
    chat.say("forget that I live in Oslo")
    assert chat.say("1") == ["Forgotten."]
    assert chat.notes() == ["my dog is called Rex"]


def test_erasing_waits_for_a_yes_and_leaves_nothing(chat, service):
    chat.say("remember that I live in Oslo")
    chat.say("forget everything")
    chat.say("no")
    assert chat.notes() == ["I live in Oslo"]
    chat.say("forget everything")
    assert chat.say("yes") == [answers.ERASED]
    assert service.sql("select 1 from scopes") == service.sql("select 1 from chat_events where posts is not null") == []


def test_a_note_that_crosses_an_erasure_is_not_lost_in_silence(slack):
    slack.say("forget everything")
    assert slack.hear(slack.message("yes"), slack.message("remember that I moved")) == [
        answers.ERASED,
        notices.CROSSED_ERASURE,
    ]


def test_a_note_is_taken_while_postgres_is_down(slack, service, database_down):
    with database_down():
        assert slack.say("remember that I live in Oslo") == ["Noted."]
    service.drain(hidden=True)
    assert slack.notes() == ["I live in Oslo"]


def test_a_yes_that_answers_no_question_goes_to_the_model(slack):
    assert slack.say("yes") == [DEFAULT_ANSWER]
