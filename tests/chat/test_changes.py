"""Messages that are edited or deleted in the chat."""

import pytest

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER


@pytest.fixture
def learn(slack, service, model):
    def extract(city):
        model.extract.then({"facts": [{"text": f"Lives in {city}", "quote": city, "pinned": False, "replaces": []}]})
        service.post("/v1/flush", scope=slack.scope)
        service.drain()

    return extract


@pytest.fixture
def note(slack, service):
    service.configure(THREADKEEP_NOTE_WRITERS="slack:U1")
    message = slack.in_group("remember that standup is at 9")
    slack.hear(message)
    return message


def test_a_deleted_message_takes_what_was_learned_from_it(slack, learn, prompt):
    message = slack.message("I live in Oslo")
    slack.hear(message)
    learn("Oslo")
    assert slack.notes() == ["Lives in Oslo"]
    assert slack.hear(slack.deletion(message)) == slack.notes() == []
    slack.say("Where do I live?")
    assert "Oslo" not in prompt()


def test_an_edited_message_is_learned_anew_in_its_old_place(slack, learn):
    message = slack.message("I live in Oslo")
    slack.hear(message, slack.message("Nice weather"))
    learn("Oslo")
    assert slack.hear(slack.edit(message, "I live in Bergen")) == []
    learn("Bergen")
    assert slack.notes() == ["Lives in Bergen"]
    assert [text for text in slack.history() if text != DEFAULT_ANSWER] == ["I live in Bergen", "Nice weather"]


def test_an_edited_remember_updates_its_note_and_keeps_its_pin(slack, service, note):
    (memory,) = service.get("/v1/memories", scope=slack.group_scope).json["memories"]
    service.patch(f"/v1/memories/{memory['id']}", pinned=True)
    for hour in (10, 11):
        assert slack.hear(slack.edit(note, f"<@UBOT> remember that standup is at {hour}")) == []
    (memory,) = service.get("/v1/memories", scope=slack.group_scope).json["memories"]
    assert (memory["text"], memory["pinned"]) == ("standup is at 11", True)
    slack.hear(slack.deletion(note))
    assert slack.notes(slack.group_scope) == []


def test_a_note_follows_an_edit_of_its_capitals_and_an_edit_back(slack, note):
    for text in ("Standup is at 9", "standup is at 10", "standup is at 9"):
        edit = slack.edit(note, f"<@UBOT> remember that {text}")
        assert slack.hear(edit) == []
        assert slack.notes(slack.group_scope) == [text]
        note["event"]["text"] = edit["event"]["message"]["text"]


def test_a_remember_whose_thread_outlives_it_takes_its_note_along(slack, note):
    tombstone = {"subtype": "tombstone", "user": "USLACKBOT", "text": "This message was deleted."}
    slack.hear(slack.change(note, "message_changed", message=tombstone))
    assert slack.notes(slack.group_scope) == []


def test_an_edit_is_held_to_the_rules_for_notes(slack, service, note):
    assert "secret" in slack.hear(slack.edit(note, "<@UBOT> remember that the password is hunter2"))[0]
    service.configure(THREADKEEP_NOTE_WRITERS=None)
    assert "slack:U1" in slack.hear(slack.edit(note, "<@UBOT> remember that standup is off"))[0]
    assert slack.notes(slack.group_scope) == ["standup is at 9"]


def test_an_edit_does_not_bring_back_a_forgotten_note(slack, service, note):
    (memory,) = service.get("/v1/memories", scope=slack.group_scope).json["memories"]
    service.delete(f"/v1/memories/{memory['id']}")
    slack.hear(slack.edit(note, "<@UBOT> remember that the standup is at 9"))
    assert slack.notes(slack.group_scope) == []


def test_an_edit_that_adds_the_mention_is_answered_once(slack):
    message = slack.message("what time is it?", channel="C1")
    edit = slack.edit(message, "<@UBOT> what time is it?")
    mention = slack.envelope(edit["event"]["message"] | {"type": "app_mention"})
    assert slack.hear(message, edit, mention) == [DEFAULT_ANSWER]


def test_a_message_whose_mention_was_edited_away_can_still_be_changed_and_deleted(slack, note):
    slack.hear(slack.edit(note, "remember that standup is at 10"))
    note["event"]["text"] = "remember that standup is at 10"
    slack.hear(slack.edit(note, "remember that standup is at 11"))
    assert slack.notes(slack.group_scope) == ["standup is at 11"]
    slack.hear(slack.deletion(note))
    assert slack.notes(slack.group_scope) == []


@pytest.mark.parametrize("previous", [None, {"type": "message", "text": "remember that standup is at 9"}])
def test_in_a_channel_a_deletion_needs_only_the_messages_time(slack, note, previous):
    slack.hear(slack.change(note, "message_deleted", deleted_ts=note["event"]["ts"], previous_message=previous))
    assert slack.notes(slack.group_scope) == []


def test_changes_to_talk_that_the_bot_has_not_joined_store_nothing(slack, service):
    message = slack.message("lunch?", channel="C1")
    assert slack.hear(message, slack.edit(message, "remember that lunch is at 1"), slack.deletion(message)) == []
    assert service.get("/v1/scopes").json["scopes"] == service.queued(CHAT_QUEUE) == []


def test_a_link_preview_is_no_edit(slack, service):
    message = slack.message("see https://example.com")
    slack.hear(message)
    preview = message["event"] | {"attachments": [{"title": "Example"}]}
    slack.deliver(slack.change(message, "message_changed", message=preview))
    assert service.queued(CHAT_QUEUE) == []


def test_a_deletion_that_overtakes_its_message_wins(slack):
    message = slack.message("I live in Oslo")
    slack.hear(slack.deletion(message))
    assert slack.hear(message) == slack.history() == []


def test_an_edit_that_overtakes_its_message_waits_for_it(slack, service):
    message = slack.message("remember that I live in Oslo")
    slack.hear(slack.edit(message, "remember that I live in Bergen"), message)
    service.drain(hidden=True)
    assert slack.notes() == ["I live in Bergen"]


def test_an_edit_of_a_message_that_was_never_stored_is_dropped_in_the_end(slack, service):
    slack.hear(slack.edit(slack.message("I live in Oslo"), "I live in Bergen"))
    service.sql("update chat_events set created_at = now() - interval '1 hour'")
    service.drain(hidden=True)
    assert service.queued(CHAT_QUEUE) == slack.history() == []


def test_a_deletion_waits_for_postgres_without_blocking_the_conversation(slack, service, database_down):
    message = slack.message("remember that I live in Oslo")
    slack.hear(message)
    with database_down():
        assert slack.hear(slack.deletion(message), slack.message("Hello")) == [DEFAULT_ANSWER]
    service.drain(hidden=True)
    assert slack.notes() == []


def test_an_edit_on_telegram_updates_its_note_too(telegram):
    update = telegram.message("/remember I live in Oslo")
    edited = update["message"] | {"text": "/remember I live in Bergen"}
    assert telegram.hear(update, {"update_id": 99, "edited_message": edited}) == ["Noted."]
    assert telegram.notes() == ["I live in Bergen"]
