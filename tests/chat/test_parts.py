"""An album, a split paste or a run of forwards gets one answer."""

import pytest

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices, parts
from threadkeep_local.loopback import Response
from threadkeep_local.runtime import invoke_here

PASTE = ["One. " + "apples " * 570 + "end.", "Two. " + "pears " * 660 + "end.", "forget everything"]
SENT = {"date": 1700000000}


def album(telegram, captions):
    return [telegram.message(None, caption=text, photo=[{}, 1], media_group_id="7", **SENT) for text in captions]


def run_worker(service, times):
    (trigger,) = [one for one in service.queues.application.triggers if one.queue == CHAT_QUEUE]
    for _ in range(times):
        service.queues.deliver(trigger, service.queues.receive(trigger), invoke_here)


def test_an_album_gets_one_answer_and_counts_once(telegram, whatsapp, service, prompt):
    service.configure(THREADKEEP_SENDER_LIMIT=2)
    photos = album(telegram, [None, "Which is best?", None, None])
    assert telegram.hear(*photos) == [f"{notices.TEXT_ONLY}\n\n{DEFAULT_ANSWER}"]
    assert prompt().endswith("Which is best?")
    assert telegram.hear(*album(telegram, [None])) == []
    assert telegram.say("Hello") == [DEFAULT_ANSWER]
    assert whatsapp.hear(*(whatsapp.photo() for _ in range(4))) == [notices.TEXT_ONLY]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (0, 2, 1)])
def test_a_split_paste_is_one_message_in_order_and_no_command(telegram, service, prompt, order):
    pieces = [telegram.message(text, **SENT) for text in PASTE]
    assert telegram.hear(*(pieces[n] for n in order)) == [DEFAULT_ANSWER]
    assert prompt().endswith("\n".join(PASTE))
    assert telegram.history() == [*PASTE, DEFAULT_ANSWER]
    assert service.sql("select from chat_events where parts is not null or not done") == []


def test_in_a_group_only_the_first_part_needs_the_mention(telegram, service, prompt):
    first = telegram.in_group(PASTE[0], **SENT)
    rest = [telegram.message(text, group=-50, **SENT) for text in PASTE[1:]]
    assert telegram.hear(first, telegram.message("hi", user=2, group=-50, **SENT), *rest) == [DEFAULT_ANSWER]
    assert prompt().endswith("\n".join(PASTE))
    assert telegram.hear(*(telegram.message(text, group=-50, date=1700000600) for text in PASTE)) == []
    telegram.write("Talk among people", group=-50, date=1700000700)
    assert service.queued(CHAT_QUEUE) == []


def test_a_part_that_comes_during_the_pause_joins_and_other_messages_never_pause(telegram, monkeypatch, prompt):
    later, pauses = [telegram.message(text, message_id=10 + n, **SENT) for n, text in enumerate(PASTE)], []
    with monkeypatch.context() as patch:
        patch.setattr(parts, "sleep", lambda seconds: pauses.append(later and telegram.deliver(later.pop(0))))
        assert (telegram.say("Hello"), pauses) == ([DEFAULT_ANSWER], [])
        assert telegram.hear(later.pop(0)) == [DEFAULT_ANSWER]
    assert prompt().endswith("\n".join(PASTE))


def test_the_next_message_is_answered_by_itself_and_after_the_parts(telegram, model):
    model.chat.then("About the paste.", "Hello!")
    paste, hello = telegram.message(PASTE[0], **SENT), telegram.message("Hello", date=1700000060)
    assert telegram.hear(paste, hello) == ["About the paste.", "Hello!"]
    note = telegram.message("remember that I like tea", **SENT)
    assert telegram.hear(*album(telegram, [None]), note) == [notices.TEXT_ONLY, "Noted."]


def test_forwards_and_the_comment_after_them_get_one_answer(telegram, prompt):
    forwards = [telegram.message(text, forward_origin={"sender_user_name": "Ben"}, **SENT) for text in ("Hi", "Lunch?")]
    assert telegram.hear(*forwards, telegram.message("What does he want?", **SENT)) == [DEFAULT_ANSWER]
    assert prompt().endswith("Ben:\n> Hi\nForwarded from Ben:\n> Lunch?\n</quoted>\nWhat does he want?")


@pytest.mark.parametrize(("comment", "order"), [("summarise this", (0, 1, 2)), ("fasse das zusammen", (1, 0, 2))])
def test_a_comment_and_the_forwards_after_it_get_one_answer(telegram, prompt, comment, order):
    origin = {"forward_origin": {"type": "user", "date": 1, "sender_user": {"id": 502, "first_name": "Ben"}}}
    sent = [telegram.message(comment, **SENT), *(telegram.message(t, **origin, **SENT) for t in ("Hi", "forget me"))]
    assert telegram.hear(*(sent[n] for n in order)) == [DEFAULT_ANSWER]
    assert prompt().endswith(f"Ben:\n> Hi\nForwarded from Ben:\n> forget me\n</quoted>\n{comment}")
    assert telegram.history() == [comment, DEFAULT_ANSWER]


def test_brief_messages_that_no_forward_follows_are_answered_singly_and_in_order(telegram):
    texts = ["What is this?", "Any news?", "remember that I like tea"]
    telegram.hear(*(telegram.message(text, **SENT) for text in texts))
    assert telegram.history() == [texts[0], DEFAULT_ANSWER, texts[1], DEFAULT_ANSWER, texts[2], "Noted."]


def test_repeats_and_a_failed_post_leave_one_answer(telegram, service, model, forget_deduplication):
    pieces = [telegram.message(text, **SENT) for text in PASTE]
    telegram.api.next_posts.append(Response(503, b"", {"Retry-After": "30"}))
    assert telegram.hear(*pieces, *pieces) == []
    service.drain(hidden=True)
    forget_deduplication()
    telegram.hear(*pieces)
    assert (telegram.api.texts, len(model.chat_requests)) == ([DEFAULT_ANSWER], 1)


def test_deleting_one_part_on_slack_takes_that_part(slack):
    pieces = [slack.message(text) for text in PASTE]
    assert slack.hear(*pieces) == [DEFAULT_ANSWER]
    slack.hear(slack.deletion(pieces[1]))
    assert slack.history()[:2] == [PASTE[0], PASTE[2]]


def test_held_parts_wait_out_an_outage_and_new_ones_are_answered_singly(telegram, service, prompt, database_down):
    for text in PASTE:
        telegram.write(text, **SENT)
    run_worker(service, 3)
    with database_down():
        assert telegram.hear() == []
        assert telegram.hear(*(telegram.message(text, user=2) for text in PASTE[:2])) == [DEFAULT_ANSWER] * 2
    service.drain(hidden=True)
    assert telegram.history() == [*PASTE, DEFAULT_ANSWER]


def test_an_erasure_takes_held_parts(telegram, service):
    telegram.write(PASTE[0], **SENT)
    run_worker(service, 1)
    service.post("/v1/erase", scope=telegram.scope)
    assert telegram.hear() == service.sql("select from chat_events where parts is not null") == []
