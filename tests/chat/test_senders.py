from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices
from threadkeep.usecases.commands import answers


def test_a_sender_past_the_limit_reaches_no_model_even_without_redis(chat, service, model):
    service.configure(THREADKEEP_SENDER_LIMIT=2, THREADKEEP_REDIS_URL=None)
    heard = chat.hear(*(chat.message(text) for text in ("Hello", "Hi", "Hey", "yes", "remember that I spam")))
    # Discord shows a wait until it gets an answer; elsewhere one notice is enough.
    assert heard == [DEFAULT_ANSWER] * 2 + [notices.OVER_LIMIT] * (3 if chat.name == "discord" else 1)
    assert len(model.chat_requests) == 2
    assert chat.say("Hello", user=2) == [DEFAULT_ANSWER]


def test_a_sender_past_the_limit_causes_no_call_to_pick_what_to_forget(slack, service, model):
    service.configure(THREADKEEP_SENDER_LIMIT=1)
    slack.say("remember that the boat is in Visby")
    assert slack.say("forget everything about Visby") == [notices.OVER_LIMIT]
    assert model.pick.requests == []


def test_the_limit_is_on_by_default_for_an_hour_and_for_a_day(slack, service):
    def has_sent(count, ago):
        service.sql("delete from chat_events where length(key) < 32")
        service.sql(
            "insert into chat_events (key, sender, admitted, created_at) select int4send(n), sender, true, now() - %s"
            "::interval from generate_series(1, %s) n, (select sender from chat_events limit 1) known",
            [ago, count],
        )

    slack.say("Hello")
    has_sent(58, "1 minute")
    assert slack.say("Hello") + slack.say("Hello") == [DEFAULT_ANSWER, notices.OVER_LIMIT]
    has_sent(297, "2 hours")
    assert slack.say("Hello") + slack.say("Hello") == [DEFAULT_ANSWER]


def test_the_limit_holds_while_postgres_is_down(slack, service, model, database_down):
    service.configure(THREADKEEP_SENDER_LIMIT=2)
    with database_down():
        slack.hear(*(slack.message("Hello") for _ in range(4)))
    assert len(model.chat_requests) == 2


def test_someone_past_the_limit_can_still_erase_and_that_does_not_lift_it(slack, service):
    service.configure(THREADKEEP_SENDER_LIMIT=1)
    slack.say("Hello")
    slack.say("forget everything")
    assert slack.say("yes") == [answers.ERASED]
    assert slack.say("Hello") == [notices.OVER_LIMIT]


def test_only_allowed_senders_are_answered_and_others_learn_their_id(chat, service, model):
    service.configure(THREADKEEP_ALLOWED_SENDERS=f"someone:else, {chat.sender}")
    assert chat.sender[:-1] + "2" in chat.say("Hello", user=2)[0]
    assert model.chat_requests == service.get("/v1/scopes").json["scopes"] == []
    assert chat.say("Hello") == [DEFAULT_ANSWER]


def test_a_whole_platform_or_a_phone_number_can_be_allowed(slack, whatsapp, service):
    service.configure(THREADKEEP_ALLOWED_SENDERS="slack:*,whatsapp:+15550101")
    assert slack.say("Hello", user=5) == whatsapp.say("Hello") == [DEFAULT_ANSWER]
    assert whatsapp.say("Hello", user=2) != [DEFAULT_ANSWER]
