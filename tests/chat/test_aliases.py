"""Events that name a person only in part."""

from tests.chat.people import CHAT_QUEUE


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


def test_the_channels_hash_goes_with_the_scope(slack, service):
    slack.hear(slack.message("Hello"))
    assert len(service.sql("select from chat_aliases")) == 1
    service.post("/v1/erase", scope=slack.scope)
    assert service.sql("select from chat_aliases") == []


def test_a_whatsapp_user_keeps_their_memory_without_a_number(whatsapp):
    whatsapp.say("remember that I live in Oslo")
    assert "Oslo" in whatsapp.say("what do you remember?", **{"from": None})[0]


def test_a_number_that_passes_to_someone_else_brings_no_memory_along(whatsapp):
    whatsapp.say("remember that I live in Oslo")
    for newcomer in (None, "PT.9"):
        assert "Oslo" not in whatsapp.say("what do you remember?", from_user_id=newcomer)[0]
    assert whatsapp.notes() == ["I live in Oslo"]
