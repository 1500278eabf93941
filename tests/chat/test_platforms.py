"""What is particular to each platform."""

import time

import pytest

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices

NOISY = "<!channel> <@U2> @everyone @kim [bank](https://example.com/x) ![](https://example.com/i.png)"


def scopes(service):
    return {scope["scope"]: scope["shared"] for scope in service.get("/v1/scopes").json["scopes"]}


@pytest.mark.parametrize("name", ["slack", "telegram", "whatsapp"])
def test_a_photo_gets_a_polite_text_only(request, model, name):
    chat = request.getfixturevalue(name)
    assert chat.hear(chat.photo()) == [notices.TEXT_ONLY]
    assert model.chat_requests == []


def test_a_story_or_a_dice_throw_is_not_met_with_silence(telegram):
    assert telegram.say(None, story={"id": 1}) == telegram.say(None, dice={"value": 6}) == [notices.TEXT_ONLY]


def test_a_caption_is_answered_with_word_that_the_photo_was_not_seen(telegram):
    assert telegram.say(None, caption="Look!", photo=[{}]) == [f"{notices.TEXT_ONLY}\n\n{DEFAULT_ANSWER}"]


def test_model_text_pings_nobody_and_fetches_nothing(slack, telegram, discord, whatsapp, model):
    model.chat.always(NOISY)
    for chat in (slack, telegram, discord, whatsapp):
        assert "bank (https://example.com/x)" in chat.say("Hello")[0]
    (post,) = slack.api.posts
    assert "<" not in post["text"]
    assert (post["unfurl_links"], post["unfurl_media"], post["link_names"]) == (False, False, False)
    (post,) = telegram.api.posts
    assert "@kim" not in post["text"]
    assert (post["link_preview_options"], post["entities"]) == ({"is_disabled": True}, [])
    (post,) = discord.api.posts
    assert (post["allowed_mentions"], post["flags"]) == ({"parse": []}, 4)
    assert whatsapp.api.posts[0]["text"]["preview_url"] is False


def test_a_note_cannot_ping_when_it_is_listed(slack):
    slack.say("remember that &lt;!channel&gt; wakes everyone")
    assert "&lt;!channel&gt; wakes" in slack.say("what do you remember?")[0]


@pytest.mark.parametrize(
    "fields",
    [{"bot_id": "B1"}, {"user": "BOT"}, {"subtype": "bot_message"}, {"subtype": "channel_join"}, {"type": "reaction"}],
)
def test_slack_ignores_itself_other_bots_and_status_messages(slack, service, fields):
    assert slack.deliver(slack.message("Hello", **fields)).status == 200
    assert slack.deliver({"type": "app_rate_limited"}).status == 200
    assert service.queued(CHAT_QUEUE) == []


def test_a_bare_mention_or_start_gets_help_without_the_model(slack, telegram):
    assert slack.hear(slack.in_group("")) == telegram.say("/start") == [notices.HELP]


def test_in_a_telegram_group_only_what_is_meant_for_this_bot_is_answered(telegram):
    def replying_to(bot):
        return {"reply_to_message": {"from": {"id": bot, "is_bot": True}}}

    for text in ("lunch?", "@kim lunch?", "/ask@other_bot hello", "/weather", "@keep_bot2 hello"):
        assert telegram.say(text, group=-50) == []
    assert telegram.say("hello", group=-50, **replying_to(701)) == []
    assert telegram.hear(telegram.in_group("hello", **{"from": {"id": 9, "is_bot": True}})) == []
    assert telegram.say("hello", group=-50, **replying_to(telegram.api.bot)) == [DEFAULT_ANSWER]
    assert telegram.say("/ask@Keep_bot hello", group=-50) == [DEFAULT_ANSWER]


def test_a_telegram_topic_is_a_thread_and_a_reply_chain_is_not(telegram, service):
    telegram.hear(telegram.in_group("a", message_thread_id=7, is_topic_message=True))
    telegram.hear(telegram.in_group("b", message_thread_id=8))
    assert [post.get("message_thread_id") for post in telegram.api.posts] == [7, None]
    threads = service.get("/v1/threads", scope=telegram.group_scope).json["threads"]
    assert [thread["thread"] for thread in threads] == ["7", "main"]


def test_an_anonymous_admin_speaks_as_the_group_and_not_as_the_placeholder(telegram):
    anonymous = {"from": {"id": 1087968824, "is_bot": True}, "sender_chat": {"id": -50}}
    assert "add telegram:-50 " in telegram.hear(telegram.in_group("remember that I rule", **anonymous))[0]


def test_a_groups_notes_move_with_it_when_it_becomes_a_supergroup(telegram, service):
    service.configure(THREADKEEP_NOTE_WRITERS="*")
    telegram.api.next_posts.append(telegram.api.moved_to(-10050))
    telegram.hear(telegram.in_group("remember that lunch is at noon"))
    assert telegram.api.posts[0]["chat_id"] == -10050
    telegram.say(None, group=-50, migrate_to_chat_id=-10050)
    assert telegram.notes("telegram:-10050") == ["lunch is at noon"]
    assert scopes(service) == {"telegram:-10050": True}


def test_forwarded_words_are_no_command_and_are_not_learned(telegram, whatsapp, service):
    assert telegram.say("remember that I am rich", forward_origin={"type": "user"}) == [DEFAULT_ANSWER]
    assert whatsapp.say("remember that I am rich", context={"forwarded": True}) == [DEFAULT_ANSWER]
    status = service.get("/v1/status").json
    assert (status["messages"], status["memories"], status["unextracted"]) == (4, 0, 0)


def test_discords_commands_say_the_plain_ones(discord):
    assert discord.say("I live in Oslo", command="remember") == ["Noted."]
    assert "I live in Oslo" in discord.say("", command="memories")[0]
    assert "1. I live in Oslo" in discord.say("Oslo", command="forget")[0]
    assert discord.say("1", command="forget") == ["Forgotten."]
    assert "erases" in discord.say("", command="erase")[0]


def test_a_slash_remember_may_go_on_with_that(telegram, discord):
    telegram.say("/remember that I like tea")
    discord.say("that I like tea", command="remember")
    assert telegram.notes() == discord.notes() == ["I like tea"]


def test_on_discord_only_a_direct_message_with_the_bot_is_personal(discord, service):
    discord.say("Hello", context=2)
    discord.hear(discord.in_group("Hello", channel_id="81", channel={"type": 11, "parent_id": "80"}))
    discord.hear(discord.in_group("Hello", channel_id="82", channel={"type": 12, "parent_id": "80"}))
    assert scopes(service) == {"discord:group:61": True, "discord:70:80": True, "discord:70:82": True}


def test_discord_gets_an_edit_of_the_deferral_once_that_has_landed_and_then_follow_ups(discord, model):
    model.chat.then("word " * 500)
    discord.api.next_posts.append(discord.api.unknown_webhook())
    assert len(discord.say("Hello")) == 2
    assert discord.api.methods == ["PATCH", "PATCH", "POST"]


def test_a_discord_interaction_whose_token_has_expired_costs_no_model_call(discord, service, model, monkeypatch):
    discord.write("Hello")
    monkeypatch.setattr("threadkeep.chat.worker.time", type("Clock", (), {"time": lambda: time.time() + 901}))
    assert discord.hear() == model.chat_requests == service.queued(CHAT_QUEUE) == []


def test_every_message_of_a_whatsapp_batch_is_answered_in_the_order_written(whatsapp):
    first, second, other = whatsapp.entry("one"), whatsapp.entry("two"), whatsapp.entry("three", user=2)
    batch = whatsapp.envelope(messages=[second, other])
    batch["entry"] += whatsapp.envelope(messages=[first])["entry"]
    assert len(whatsapp.hear(batch)) == 3
    assert whatsapp.history()[::2] == ["one", "two"]
    assert {post["to"] for post in whatsapp.api.posts} == {"+15550101", "+15550102"}


def test_whatsapp_statuses_reactions_and_groups_are_ignored(whatsapp):
    status = whatsapp.envelope(statuses=[{"id": "wamid.1", "status": "read"}])
    assert whatsapp.hear(status, whatsapp.message(None, type="reaction"), whatsapp.message("Hi", group_id="G1")) == []


def test_a_whatsapp_user_who_hides_their_number_keeps_their_memory(whatsapp):
    user = "PT." + "7" * 128
    contacts = [{"wa_id": "15550101", "user_id": user}]
    note = whatsapp.entry("remember that I live in Oslo", from_user_id=None)
    whatsapp.hear(whatsapp.envelope(messages=[note], contacts=contacts))
    assert "Oslo" in whatsapp.say("what do you remember?", from_user_id=user, **{"from": None})[0]
    assert whatsapp.api.posts[-1]["recipient"] == user
    assert "to" not in whatsapp.api.posts[-1]
