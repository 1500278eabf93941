"""Events that name a person only in part: by the channel of a direct message, or by a phone number."""

from itertools import permutations

import pytest

from tests.chat.people import CHAT_QUEUE
from tests.core.talk import all_stored_text, history, memories
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices
from threadkeep.usecases import answers

NAMED_BY = {"both": {}, "phone": {"from_user_id": None}, "id": {"from": None}}
PHONE = NAMED_BY["phone"]


def bare_deletion(slack, message):
    return slack.change(message, "message_deleted", deleted_ts=message["event"]["ts"], previous_message=None)


def test_in_a_direct_message_a_deletion_needs_only_the_channel_and_the_time(slack, service):
    mine = slack.message("remember that I live in Oslo")
    theirs = slack.message("remember that I live in Rome", user=2, ts=mine["event"]["ts"])
    slack.hear(mine, theirs)
    assert slack.hear(bare_deletion(slack, mine)) == slack.notes() == service.queued(CHAT_QUEUE) == []
    assert slack.notes("slack:T1:U2") == ["I live in Rome"]


def test_a_bare_deletion_that_overtakes_a_first_message_wins_and_ends(slack, service):
    message = slack.message("I live in Oslo")
    slack.hear(bare_deletion(slack, message))
    assert slack.hear(message) == []
    service.sql("update chat_events set created_at = now() - interval '1 hour'")
    service.drain(hidden=True)
    assert service.queued(CHAT_QUEUE) == service.get("/v1/scopes").json["scopes"] == []


def test_a_bare_deletion_waits_until_it_is_known_whose_channel_that_is(slack, service, database_down):
    message = slack.message("remember that I live in Oslo")
    with database_down():
        slack.hear(message)
    service.drain(hidden=True)
    slack.hear(bare_deletion(slack, message), slack.message("Hello"))
    service.drain(hidden=True)
    assert slack.notes() == []


@pytest.mark.parametrize("order", list(permutations(NAMED_BY)), ids="-".join)
def test_a_whatsapp_user_has_one_memory_and_erases_all_of_it(whatsapp, service, order):
    for name in order:
        whatsapp.say(f"remember that I was named by {name}", **NAMED_BY[name])
        whatsapp.say(f"Hello from {name}", **NAMED_BY[name])
    assert sorted(whatsapp.notes()) == [f"I was named by {name}" for name in sorted(order)]
    said = [m for m in history(service, whatsapp.scope) if m["role"] == "user"]
    assert [m["content"] for m in said[1::2]] == [f"Hello from {name}" for name in order]
    assert {row["author"] for row in said + memories(service, whatsapp.scope)} == {whatsapp.sender}
    whatsapp.say("forget everything")
    assert whatsapp.say("yes", **PHONE) == [answers.ERASED]
    assert service.sql("select from scopes") == service.sql("select from chat_aliases") == []
    assert "Hello from" not in all_stored_text(service)


def test_what_was_erased_under_the_id_does_not_come_back_from_under_the_number(whatsapp):
    whatsapp.say("remember that I live in Oslo", **PHONE)
    for text in ("forget everything", "yes"):
        whatsapp.say(text, **NAMED_BY["id"])
    assert "Oslo" not in whatsapp.say("what do you remember?")[0] + whatsapp.say("what do you remember?", **PHONE)[0]


def test_a_question_asked_of_the_number_can_be_answered_under_the_id(whatsapp):
    whatsapp.say("forget everything", **PHONE)
    assert whatsapp.say("yes") == [answers.ERASED]


def test_a_retry_that_adds_the_id_is_not_answered_again(whatsapp, forget_deduplication):
    entry = whatsapp.entry("Hello")
    assert whatsapp.hear(whatsapp.envelope(messages=[entry | PHONE])) == [DEFAULT_ANSWER]
    forget_deduplication()
    assert whatsapp.hear(whatsapp.envelope(messages=[entry]), whatsapp.envelope(messages=[entry | PHONE])) == []


def test_the_allowed_list_and_the_limit_follow_the_person(whatsapp, service):
    service.configure(THREADKEEP_ALLOWED_SENDERS=whatsapp.sender, THREADKEEP_SENDER_LIMIT=2)
    assert whatsapp.say("Hello") + whatsapp.say("Hello", **PHONE) == [DEFAULT_ANSWER] * 2
    assert whatsapp.say("Hello", **PHONE) == [notices.OVER_LIMIT]


def test_a_number_that_passes_to_someone_else_brings_no_memory_along(whatsapp):
    whatsapp.say("remember that I live in Oslo")
    assert "Oslo" not in whatsapp.say("what do you remember?", from_user_id="PT.9")[0]
    assert "Oslo" not in whatsapp.say("what do you remember?", **PHONE)[0]
    assert whatsapp.notes() == ["I live in Oslo"]


@pytest.mark.parametrize("stored", [True, False])
def test_an_erasure_takes_what_came_under_the_number_during_an_outage(whatsapp, service, database_down, stored):
    whatsapp.say("Hello")
    with database_down():
        whatsapp.say("remember that I live in Oslo", **PHONE)
    service.drain(hidden=stored)
    service.post("/v1/erase", scope=whatsapp.scope)
    service.sweep()
    service.drain(hidden=True)
    assert "Oslo" not in all_stored_text(service)
