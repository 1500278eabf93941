from tests.fakes.model import DEFAULT_ANSWER, Calls
from threadkeep.chat import notices


def test_a_channel_remembers_and_forgets_in_another_language(slack, service, model):
    service.configure(THREADKEEP_NOTE_WRITERS=slack.sender)
    model.chat.then(Calls(("remember", {"text": "Das Tor ist blau"})), "Gern.", Calls(("forget", {"query": "das Tor"})))
    assert "I saved" in slack.hear(slack.in_group("Merk dir: Das Tor ist blau"))[0]
    assert slack.notes(slack.group_scope) == ["Das Tor ist blau"]
    slack.hear(slack.in_group("Vergiss das Tor"))
    assert slack.press(slack.api.posts[-1], "Forget 1") == ["Forgotten."]
    assert slack.notes(slack.group_scope) == []


def test_a_tools_note_lasts_while_its_edited_message_still_says_it(slack, service, model):
    service.configure(THREADKEEP_NOTE_WRITERS=slack.sender)
    model.chat.then(Calls(("remember", {"text": "Das Tor ist blau"})))
    message = slack.in_group("Mrek dir: Das Tor ist blau")
    slack.hear(message)
    assert slack.hear(slack.edit(message, "<@UBOT> Merk dir: Das Tor ist blau")) == []
    assert slack.notes(slack.group_scope) == ["Das Tor ist blau"]
    assert slack.hear(slack.edit(message, "<@UBOT> Merk dir: Das Tor ist rot")) == [notices.NOTE_WITHDRAWN]
    assert slack.notes(slack.group_scope) == []


def test_a_forwarded_message_cannot_remember_or_forget(telegram, model):
    telegram.say("remember that the gate is blue")
    model.chat.then(Calls(("remember", {"text": "ich bin reich"}), ("forget", {"query": "the gate"})))
    assert telegram.say("Merk dir: ich bin reich", forward_origin={"type": "user"}) == [DEFAULT_ANSWER]
    assert [tool["function"]["name"] for tool in model.chat_requests[0]["tools"]] == ["search_memory"]
    assert telegram.notes() == ["the gate is blue"]


def test_while_postgres_is_down_a_note_waits_and_a_forget_says_so(telegram, service, model, database_down):
    model.chat.then(Calls(("forget", {"query": "Tor"})), Calls(("remember", {"text": "Das Tor ist blau"})), "Gern.")
    with database_down():
        refused = service.post("/v1/reply", scope=telegram.scope, message="Vergiss das Tor").json
        queued = service.post("/v1/reply", scope=telegram.scope, message="Merk dir: Das Tor ist blau").json
    service.drain()
    assert "can't reach my memory" in refused["reply"] and "when it is back" in queued["reply"]
    assert telegram.notes() == ["Das Tor ist blau"]
