"""Payloads without their optional fields, and APIs that do nothing but post."""

import pytest

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat.platforms.slack import mentions
from threadkeep_local.loopback import Response, json_response

NO_METHOD = Response(404, b"Not Found", {})
ODD_BODY = json_response(200, {"ok": True, "result": {"message_id": 1}})


@pytest.fixture(autouse=True)
def _anyone_writes(service):
    service.configure(THREADKEEP_NOTE_WRITERS="*")


@pytest.fixture(params=["auth.test", "warm worker", "cold worker"])
def hear(request, slack):
    """Delivers events without `authorizations`. The parameter is what is left to learn the bot's id from."""
    slack.api.optional_methods = None if request.param == "auth.test" else NO_METHOD

    def deliver(*payloads):
        texts = []
        for payload in payloads:
            if request.param == "cold worker":
                mentions._seen.clear()
            texts += slack.hear({name: payload[name] for name in ("type", "team_id", "event")})
        return texts

    return deliver


def as_mention(payload):
    return payload | {"event": payload["event"] | {"type": "app_mention"}}


@pytest.mark.parametrize("opening", ["<@UBOT>", "hey <@UBOT|keep>,"])
def test_an_edit_updates_its_note_without_the_bots_id(slack, hear, opening):
    note = slack.message(f"{opening} remember that <@U7> deploys on Mondays", channel="C1")
    assert hear(note, as_mention(note)) == ["Noted."]
    edit = slack.edit(note, f"{opening} remember that <@U7> deploys on Fridays")
    assert hear(as_mention(slack.envelope(edit["event"]["message"])), edit) == []
    assert slack.notes(slack.group_scope) == ["@U7 deploys on Fridays"]


def test_a_command_in_a_joined_thread_is_obeyed_whichever_copy_comes_first(slack, hear, model):
    first = slack.in_group("hello")
    note = slack.follow_up(first, "<@UBOT> remember that lunch is at noon")
    assert hear(as_mention(first), note, as_mention(note)) == [DEFAULT_ANSWER, "Noted."]
    assert (slack.notes(slack.group_scope), len(model.chat_requests)) == (["lunch is at noon"], 1)


def test_someone_elses_mention_stays_without_the_bots_id(slack, hear, prompt):
    first = slack.in_group("hello")
    hear(as_mention(first), slack.follow_up(first, "<@U7> can you check?"))
    assert prompt().endswith("@U7 can you check?")


@pytest.mark.parametrize("hear", ["auth.test", "warm worker"], indirect=True)
def test_once_the_bots_id_is_learned_it_obeys_neither_itself_nor_words_to_others(slack, hear):
    first = slack.in_group("hello")
    hear(as_mention(first), slack.follow_up(first, "<@U7> remember that you owe me lunch"))
    assert hear(slack.follow_up(first, "remember that I am a bot", user="BOT")) == []
    assert slack.notes(slack.group_scope) == []


def test_an_edit_that_adds_the_mention_is_answered_once_without_the_bots_id(slack, hear):
    message = slack.message("what time is it?", channel="C1")
    edit = slack.edit(message, "<@UBOT> what time is it?")
    assert hear(message, edit, as_mention(slack.envelope(edit["event"]["message"]))) == [DEFAULT_ANSWER]


def test_a_person_who_installed_the_app_is_not_taken_for_the_bot(slack):
    installation = {"team_id": "T1", "user_id": "U1", "is_bot": False}
    assert slack.hear(slack.message("Hello") | {"authorizations": [installation]}) == [DEFAULT_ANSWER]


def test_a_follow_up_waits_for_postgres_if_slack_does_not_say_who_is_in_the_thread(slack, service, database_down):
    slack.api.optional_methods = NO_METHOD
    first = slack.in_group("hello")
    slack.hear(first)
    with database_down():
        assert slack.hear(slack.follow_up(first, "remember that lunch is at noon")) == []
    service.drain(hidden=True)
    assert slack.notes(slack.group_scope) == ["lunch is at noon"]


@pytest.mark.parametrize("get_me", [NO_METHOD, ODD_BODY, Response(200, b"ok", {})])
def test_a_telegram_group_is_answered_without_the_bots_name(telegram, prompt, get_me):
    telegram.api.optional_methods = get_me
    assert telegram.hear(telegram.in_group("remember that lunch is at noon")) == ["Noted."]
    assert "noon" in telegram.say("/memories@keep_bot", group=-50)[0]
    assert telegram.say("@kim remember that you owe me", group=-50) == telegram.say("a@b.bot", group=-50) == []
    to_the_bot = {"from": {"id": telegram.api.bot, "is_bot": True}}
    assert telegram.say("ask @kim at kim@example.com", group=-50, reply_to_message=to_the_bot) == [DEFAULT_ANSWER]
    assert prompt().endswith("ask @kim at kim@example.com")


def test_a_passing_failure_of_get_me_is_waited_out_rather_than_answering_for_another_bot(telegram, service):
    telegram.api.optional_methods = telegram.api.rate_limit(1)
    telegram.hear(telegram.message("@other_bot hello", group=-50), telegram.in_group("hello"))
    telegram.api.optional_methods = None
    service.drain(hidden=True)
    assert telegram.api.texts == [DEFAULT_ANSWER]


def test_a_plain_number_in_a_telegram_group_counts_only_from_someone_with_a_list_open(telegram, service, model):
    telegram.hear(telegram.in_group("remember that lunch is at noon"))
    assert telegram.say("1", group=-50) == []
    assert "as a reply to this message, or as /forget 1" in telegram.say("/forget lunch", group=-50)[0]
    to_kim = {"message_id": 1, "from": {"id": 2, "is_bot": False}}
    assert telegram.say("1", group=-50, user=2) == telegram.say("1", group=-50, reply_to_message=to_kim) == []
    assert telegram.say("yes", group=-50) == []
    assert telegram.say("1", group=-50) == ["Forgotten."]
    assert telegram.say("1", group=-50) == telegram.notes(telegram.group_scope) == []
    assert model.chat_requests == service.queued(CHAT_QUEUE) == []


def test_discord_says_which_command_answers_its_question(discord):
    discord.say("I live in Oslo", command="remember")
    assert discord.say("Oslo", command="forget")[0].endswith("/forget 1")
    assert "forgot nothing" in discord.say("none", command="forget")[0]
    assert discord.say("", command="erase")[0].endswith("/ask yes")


@pytest.mark.parametrize(
    ("fields", "scope"),
    [
        ({}, "discord:1"),
        ({"channel": {"type": 1}}, "discord:1"),
        ({"channel": {"type": 3}}, "discord:group:61"),
        ({"authorizing_integration_owners": {"1": "1"}}, "discord:group:61"),
        ({"guild": {"id": "70"}}, "discord:70:61"),
    ],
)
def test_without_a_context_discord_is_personal_only_if_nothing_points_to_others(discord, fields, scope):
    data = {"name": "remember", "options": [{"value": "lunch is at noon"}]}
    assert discord.say("", context=None, data=data, **fields) == ["Noted."]
    assert discord.notes(scope) == ["lunch is at noon"]


@pytest.mark.parametrize("fields", [{"type": None}, {"id": "wamid." + "A" * 300}, {"from": None, "from_user_id": None}])
def test_a_whatsapp_message_is_read_from_whatever_names_it(whatsapp, fields):
    message = whatsapp.entry("remember that I live in Oslo", **fields)
    assert whatsapp.hear(whatsapp.envelope(messages=[message], contacts=[{"user_id": "PT.1"}])) == ["Noted."]
    assert whatsapp.notes() == ["I live in Oslo"]
