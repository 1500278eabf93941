"""One message gets one reply, whatever is repeated, fails or dies on the way."""

import copy
import time

import pytest
import urllib3
from psycopg.types.json import Jsonb

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices, worker
from threadkeep.chat.event_record import EventRecord
from threadkeep.chat.platforms import outbound
from threadkeep.domain.conversation import Scope
from threadkeep.usecases.commands import answers
from threadkeep_local.loopback import Response

LONG_ANSWER = "\n\n".join(f"Paragraph {number}. " + "word " * 150 for number in range(12))


class Death(BaseException):
    pass


@pytest.fixture
def die_at(service):
    """Runs the worker until it reaches the step, and ends it there as a timeout would."""

    def run(owner, step):
        def die(*_):
            raise Death

        with pytest.MonkeyPatch.context() as patch, pytest.raises(Death):
            patch.setattr(owner, step, die)
            service.drain()

    return run


def end_leases(service):
    service.sql("update chat_events set leased_until = now()")


def test_a_platforms_retry_is_not_answered_again(chat, model, forget_deduplication):
    message = chat.message("Hello")
    assert chat.hear(message, message) == [DEFAULT_ANSWER]
    forget_deduplication()
    assert chat.hear(message) == []
    assert len(model.chat_requests) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_mention_that_slack_sends_as_two_events_is_answered_once(slack, order, forget_deduplication):
    message = slack.in_group("Hello")
    mention = copy.deepcopy(message)
    mention["event"] |= {"type": "app_mention", "channel_type": None}
    first, second = [message, mention][::order]
    assert slack.hear(first) == [DEFAULT_ANSWER]
    forget_deduplication()
    assert slack.hear(second) == []


def test_a_retry_does_not_bring_back_an_erased_message(slack, service, forget_deduplication):
    message = slack.message("I live in Oslo")
    slack.hear(message)
    service.post("/v1/erase", scope=slack.scope)
    forget_deduplication()
    assert slack.hear(message) == slack.history() == []


@pytest.mark.parametrize(("owner", "step"), [(worker, "respond"), (EventRecord, "save"), (worker, "deliver")])
def test_a_worker_that_dies_is_replaced_once_its_lease_ends(slack, service, model, die_at, owner, step):
    slack.write("Hello")
    die_at(owner, step)
    service.drain(hidden=True)
    assert slack.api.texts == []
    end_leases(service)
    service.drain(hidden=True)
    assert slack.api.texts == [DEFAULT_ANSWER]
    assert len(model.chat_requests) == 1
    assert slack.history() == ["Hello", DEFAULT_ANSWER]


def test_a_worker_that_dies_after_erasing_still_says_so(slack, service, die_at):
    slack.say("forget everything")
    slack.write("yes")
    die_at(EventRecord, "save")
    end_leases(service)
    service.drain(hidden=True)
    assert slack.api.texts[1:] == [answers.ERASED]


def test_a_conversation_is_answered_in_order_even_behind_a_rate_limit(slack, service, model):
    model.chat.always(lambda asked: f"Re: {asked['messages'][-1]['content'][-1]}")
    slack.api.next_posts.append(slack.api.rate_limit(30))
    started = time.time()
    assert slack.hear(slack.message("1"), slack.message("2"), slack.message("9", user=2)) == ["Re: 9"]
    assert service.queues.messages(CHAT_QUEUE)[0].visible_at / 1000 >= started + 30
    service.drain(hidden=True)
    assert slack.api.texts == ["Re: 9", "Re: 1", "Re: 2"]


def test_a_short_rate_limit_is_waited_out(chat, monkeypatch):
    waits = []
    monkeypatch.setattr("threadkeep.chat.delivery.time", type("Clock", (), {"sleep": waits.append}))
    chat.api.next_posts.append(chat.api.rate_limit(1))
    assert chat.say("Hello") == [DEFAULT_ANSWER]
    assert waits == [1]


def test_a_final_error_is_not_retried(chat, service):
    chat.api.next_posts.append(chat.api.final_error())
    assert chat.say("Hello") == service.queued(CHAT_QUEUE) == []
    assert chat.api.attempts == 1
    assert service.sql("select 1 from chat_events where posts is not null") == []


def test_a_post_that_the_platform_is_slow_to_confirm_is_not_repeated(slack, service, monkeypatch):
    monkeypatch.setattr(outbound, "TIMEOUT", urllib3.Timeout(connect=3, read=0.05))
    slack.api.next_posts.append(lambda: time.sleep(0.3))
    slack.say("Hello")
    assert (slack.api.attempts, service.queued(CHAT_QUEUE)) == (1, [])


def test_a_long_reply_is_split_and_resumes_at_the_part_that_failed(chat, service, model):
    model.chat.then(LONG_ANSWER)
    chat.api.next_posts.extend([None, Response(503, b"<html>", {"Retry-After": "60"})])
    assert len(chat.say("Hello")) == 1
    service.drain(hidden=True)
    assert len(chat.api.texts) > 2
    assert " ".join(chat.api.texts).split() == LONG_ANSWER.split()
    assert service.sql("select 1 from chat_events where posts is not null") == []


def test_an_unsent_answer_goes_with_its_scope(slack, service):
    slack.api.next_posts.append(slack.api.rate_limit(60))
    slack.say("Hello")
    assert len(service.sql("select 1 from chat_events where posts is not null")) == 1
    service.post("/v1/erase", scope=slack.scope)
    assert service.sql("select 1 from chat_events where posts is not null or scope is not null") == []
    service.drain(hidden=True)
    assert slack.api.texts == []


def test_an_answer_written_during_an_erasure_is_not_saved(slack, service, model):
    def erase_meanwhile(asked):
        service.sql("select erase_scope(%s, now())", [Jsonb(Scope("default", slack.scope).row())])

    model.chat.then(erase_meanwhile)
    slack.api.next_posts.append(slack.api.rate_limit(60))
    slack.say("Hello")
    assert slack.api.attempts == 1
    assert service.sql("select 1 from chat_events where posts is not null") == []


def test_the_sweep_drops_old_answers_and_then_old_events(slack, service):
    slack.api.next_posts.append(slack.api.rate_limit(60))
    slack.say("Hello")
    for days, left in [(0, [{"saved": True}]), (2, [{"saved": False}]), (9, [])]:
        service.sql("update chat_events set created_at = now() - make_interval(days => %s)", [days])
        service.sql("select sweep_chat()")
        assert service.sql("select posts is not null as saved from chat_events") == left


def test_a_database_outage_holds_back_no_reply_and_loses_no_turn(chat, service, database_down):
    with database_down():
        assert chat.say("Hello") == [DEFAULT_ANSWER]
    service.drain(hidden=True)
    assert chat.history() == ["Hello", DEFAULT_ANSWER]


def test_a_failing_model_gets_an_apology_and_blocks_nothing(chat, model):
    model.chat.then(500)
    assert chat.hear(chat.message("Hello"), chat.message("Hello?")) == [notices.APOLOGY, DEFAULT_ANSWER]


def test_a_thread_is_joined_even_if_its_first_answer_was_an_apology(slack, model):
    model.chat.then(500)
    first = slack.in_group("Hello")
    assert slack.hear(first, slack.follow_up(first, "Hello?")) == [notices.APOLOGY, DEFAULT_ANSWER]
