"""Other people's words reach no memory by way of the bot's answer, and do not come back once they are gone."""

import time

import pytest

from tests.chat.test_names import by, extraction_prompt
from tests.fakes.model import DEFAULT_ANSWER

TRANSLATION = "It says: I had a seizure on Monday."
GERMAN = "Ich hatte am Montag einen Krampfanfall"


def sent(seconds_ago=60):
    return {"date": int(time.time()) - seconds_ago}


def bens(**fields):
    return {"message_id": 77, "chat": {"id": -50, "type": "supergroup"}, "text": GERMAN, **by(502, "Ben")} | fields


def bots(telegram, text):
    author = {"id": int(telegram.api.token.partition(":")[0]), "is_bot": True, "first_name": "Keeper"}
    return {"message_id": 900, "from": author, "text": text, **sent()}


def recalled(service, scope, query):
    return service.post("/v1/recall", scope=scope, query=query).json["context"]


def test_a_translation_stays_in_its_thread_until_it_is_forgotten(telegram, service, model, prompt):
    model.chat.then(TRANSLATION)
    telegram.say("translate this", reply_to_message=bens())
    shown = extraction_prompt(service, telegram.scope)
    assert ("translate this" in shown, "seizure" in shown) == (True, False)
    assert "seizure" not in recalled(service, telegram.scope, "Did I have a seizure?")
    telegram.say("Is that serious?")
    assert TRANSLATION in prompt()
    telegram.say("Forget: seizure")
    assert telegram.say("all") == ["Forgotten."]
    assert "seizure" not in service.get("/v1/export", scope=telegram.scope).text


def test_a_later_answer_that_repeats_a_quote_teaches_nothing(telegram, service, model):
    model.chat.then("Es geht um Ben.", TRANSLATION)
    telegram.say("what is this?", reply_to_message=bens())
    telegram.say("and in English? I keep bees, by the way")
    facts = [("User had a seizure on Monday", "and in English?"), ("User keeps bees", "I keep bees")]
    model.extract.then({"facts": [{"text": text, "quote": quote} for text, quote in facts]})
    extraction_prompt(service, telegram.scope)
    assert telegram.notes() == ["User keeps bees"]


def test_lines_that_the_sender_marks_as_a_quote_are_not_learned(slack, service, model):
    slack.say("&gt; I am allergic to latex\nThat is from my brother. I keep bees.")
    facts = [("User is allergic to latex", "I am allergic to latex"), ("User keeps bees", "I keep bees")]
    model.extract.then({"facts": [{"text": text, "quote": quote} for text, quote in facts]})
    extraction_prompt(service, slack.scope)
    assert slack.notes() == ["User keeps bees"]


def test_the_answer_to_a_reply_to_the_bot_is_remembered(telegram, service, model):
    model.chat.then("Then use smoked tofu.")
    telegram.say("make it vegan", reply_to_message=bots(telegram, "Try a carbonara."))
    assert "smoked tofu" in recalled(service, telegram.scope, "Which tofu did you suggest?")


@pytest.mark.parametrize("change", ["deletion", "edit"])
def test_withdrawing_a_message_on_slack_takes_the_answer_that_repeats_it(slack, model, prompt, change):
    original = slack.message(GERMAN, user=2, channel="C1")
    thread = {"thread_ts": original["event"]["ts"]}
    slack.api.threads[thread["thread_ts"]] = [original["event"]]
    model.chat.then(TRANSLATION)
    slack.hear(slack.in_group("translate this", **thread))
    slack.hear(slack.deletion(original) if change == "deletion" else slack.edit(original, "Alles gut"))
    slack.hear(slack.message("and now?", channel="C1", **thread))
    assert [text in prompt() for text in ("translate this", GERMAN, "seizure")] == [True, False, False]


def test_an_edit_on_telegram_takes_the_old_words_and_the_new_can_be_quoted(telegram, service, model, prompt):
    model.chat.then(TRANSLATION)
    telegram.hear(telegram.in_group("translate this", reply_to_message=bens(**sent())))
    edited = bens(text="Alles gut", edit_date=int(time.time()), **sent())
    assert telegram.hear({"update_id": 500, "edited_message": edited}) == []
    telegram.hear(telegram.in_group("and now?", reply_to_message=edited))
    service.drain(hidden=True)
    telegram.hear(telegram.in_group("thanks"))
    assert [text in prompt() for text in (GERMAN, "seizure", "> Alles gut")] == [False, False, True]


def test_a_message_deleted_while_its_quote_waits_is_not_kept(slack, service, model, prompt):
    original = slack.message(GERMAN, user=2, channel="C1")
    slack.hear(slack.in_group("hello"))
    share = {"is_share": True, "text": GERMAN, "author_id": "U2", "channel_id": "C1", "ts": original["event"]["ts"]}

    def delete_meanwhile(_):
        service.delete("/v1/messages", id=share["ts"], scope=slack.group_scope)
        return TRANSLATION

    model.chat.then(delete_meanwhile)
    asked = slack.in_group("translate this", attachments=[share])
    slack.hear(asked)
    slack.hear(slack.follow_up(asked, "and now?"))
    assert [text in prompt() for text in ("translate this", GERMAN, "seizure")] == [True, False, False]


@pytest.mark.parametrize("commands", [("Forget: Tartu", "all"), ("forget everything", "yes")])
def test_a_reply_does_not_bring_back_what_was_forgotten(telegram, service, prompt, commands):
    said = telegram.message("Our offsite is in Tartu", **sent())
    telegram.hear(said)
    for text in commands:
        telegram.say(text)
    for replied in (said["message"], bots(telegram, "1. Our offsite is in Tartu")):
        assert telegram.say("is that gone?", reply_to_message=replied) == [DEFAULT_ANSWER]
        assert "forgotten here" in prompt()
        assert "Tartu" not in prompt() + service.get("/v1/export", scope=telegram.scope).text
    telegram.say("translate this", reply_to_message=bens(text="Tartu ist schön", **sent(-5)))
    assert "> Tartu ist schön" in prompt()


def test_a_forget_leaves_other_old_messages_to_be_quoted(telegram, prompt):
    telegram.say("Our offsite is in Tartu")
    telegram.say("Forget: Tartu")
    telegram.say("all")
    telegram.say("translate this", reply_to_message=bens(**sent()))
    assert GERMAN in prompt()


def test_discords_menu_does_not_bring_back_an_answer_that_was_forgotten(discord, prompt):
    snowflake = str((sent()["date"] - 1_420_070_400) * 1000 << 22)
    for text in ("Our offsite is in Tartu", "Forget: Tartu", "all"):
        discord.say(text)
    answer = {"id": snowflake, "content": "Tartu is lovely", "author": {"id": discord.api.application, "bot": True}}
    data = {"name": "Ask about this", "type": 3, "target_id": snowflake, "resolved": {"messages": {snowflake: answer}}}
    discord.say("", data=data)
    assert ("forgotten here" in prompt(), "Tartu" in prompt()) == (True, False)
