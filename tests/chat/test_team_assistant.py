import pytest

from tests.chat.people import CHAT_QUEUE
from tests.fakes.model import DEFAULT_ANSWER
from threadkeep.chat import notices
from threadkeep.domain.conversation import now

NOTE = "staging is read-only on Fridays"
QUESTION = "can I deploy to staging on Friday?"


@pytest.fixture
def slack(slack, service):
    service.configure(THREADKEEP_NOTE_WRITERS="slack:U1,slack:U3")
    return slack


def test_a_note_reaches_later_questions_with_its_date(team, model, prompt):
    assert team.hear(team.in_group(f"remember that {NOTE}")) == ["Noted."]
    team.hear(team.in_group("remember that the coffee machine takes oat milk"))
    assert model.chat_requests == []
    assert team.hear(team.in_group(QUESTION, user=2)) == [DEFAULT_ANSWER]
    assert NOTE in prompt()
    assert f"{now():%Y-%m-%d}" in prompt().partition("<recalled>")[2]
    assert "oat milk" not in prompt()
    assert prompt().endswith(f"2: {QUESTION}")


def test_personal_memory_never_appears_in_a_shared_place_nor_notes_in_private(team, prompt):
    team.say("remember that I deploy drunk on Fridays")
    team.hear(team.in_group(f"remember that {NOTE}"), team.in_group(QUESTION))
    assert "drunk" not in prompt()
    team.say(QUESTION)
    assert "drunk" in prompt()
    assert NOTE not in prompt()


def test_only_note_writers_remember_or_forget_and_others_are_told_their_id(team):
    team.hear(team.in_group(f"remember that {NOTE}"))
    for command in ("remember that I am the boss", "forget staging"):
        (refusal,) = team.hear(team.in_group(command, user=2))
        assert team.sender[:-1] + "2" in refusal
    assert team.notes(team.group_scope) == [NOTE]


def test_a_secret_is_refused_without_being_repeated(team):
    (refusal,) = team.hear(team.in_group("remember that the password is hunter2"))
    assert "secret" in refusal
    assert "hunter2" not in refusal + str(team.history(team.group_scope))
    assert team.notes(team.group_scope) == []


def test_notes_are_listed_and_forgotten_by_number(team, service):
    first = team.in_group(f"remember that {NOTE}")
    thread = {"thread_ts": first["event"]["ts"]} if team.name == "slack" else {}
    team.hear(first)
    assert NOTE in team.hear(team.in_group("what do you remember?", user=2))[0]
    assert f"1. {NOTE}" in team.hear(team.in_group("forget staging", **thread))[0]
    team.hear(team.in_group("1", user=2, **thread))
    assert team.notes(team.group_scope) == [NOTE]
    assert team.hear(team.in_group("1", **thread)) == ["Forgotten."]
    assert team.notes(team.group_scope) == []


def test_a_channel_is_shared_from_its_first_write_also_while_postgres_is_down(team, service, database_down):
    with database_down():
        assert team.hear(team.in_group("I have a peanut allergy")) == [DEFAULT_ANSWER]
        assert "writers" in team.hear(team.in_group("remember that I am the boss", user=2))[0]
    service.drain(hidden=True)
    (scope,) = service.get("/v1/scopes").json["scopes"]
    assert (scope["scope"], scope["shared"], scope["messages"], scope["memories"]) == (team.group_scope, True, 4, 0)
    assert service.get("/v1/status").json["unextracted"] == 0


def test_a_follow_up_keeps_its_context_and_a_new_thread_starts_without_it(slack, prompt):
    first = slack.in_group("our launch is called Heron")
    slack.hear(first, slack.follow_up(first, "and what is it called?", user=2))
    assert "slack:U1: our launch is called Heron" in prompt()
    assert prompt().endswith("slack:U2: and what is it called?")
    assert [post["thread_ts"] for post in slack.api.posts] == [first["event"]["ts"]] * 2
    slack.hear(slack.in_group("what is our launch called?"))
    assert "Heron" not in prompt()


def test_chat_is_learned_only_once_the_owner_turns_learning_on(slack, service, prompt):
    assert service.patch("/v1/scopes", scope=slack.group_scope, learn=True).status == 200
    slack.hear(slack.in_group("our launch is called Heron"))
    slack.hear(slack.in_group("what is our launch called?"))
    assert "Heron" in prompt()


def test_the_bot_keeps_out_of_talk_that_it_has_not_joined(slack, service):
    first = slack.message("lunch?", channel="C1")
    assert slack.hear(first, slack.follow_up(first, "yes!")) == []
    assert service.get("/v1/scopes").json["scopes"] == service.queued(CHAT_QUEUE) == []


def test_while_postgres_is_down_slack_is_asked_which_threads_were_joined(slack, database_down):
    joined, other = slack.in_group("hello"), slack.message("lunch?", channel="C1")
    slack.hear(joined, other)
    with database_down():
        assert slack.hear(slack.follow_up(other, "yes!")) == []
        assert slack.hear(slack.follow_up(joined, "still there?")) == [DEFAULT_ANSWER]


def test_the_bots_mention_goes_and_other_mentions_keep_their_meaning(slack, prompt):
    slack.api.names["U7"] = "Ana"
    slack.hear(slack.in_group("ask <@U7> or <@U8> in <#C2|ops> if 1 &lt; 2, see <https://example.com|this>"))
    assert prompt().endswith("slack:U1: ask @Ana (U7) or @U8 in #ops if 1 < 2, see this (https://example.com)")


@pytest.mark.parametrize("elsewhere", [{"channel": "C2"}, {"team": "T2"}])
def test_a_channels_notes_reach_no_other_channel_or_workspace(slack, prompt, elsewhere):
    slack.hear(slack.in_group(f"remember that {NOTE}"))
    slack.hear(slack.in_group(QUESTION, **elsewhere))
    assert NOTE not in prompt()


def test_a_channel_shared_between_workspaces_belongs_to_the_one_that_installed_the_bot(slack):
    slack.hear(slack.in_group(f"remember that {NOTE}") | {"team_id": "T2"})
    assert slack.notes("slack:T1:C1") == [NOTE]


def test_a_group_direct_message_is_a_shared_place(slack, service):
    slack.hear(slack.in_group("hello", channel="G1", channel_type="mpim"))
    assert [(scope["scope"], scope["shared"]) for scope in service.get("/v1/scopes").json["scopes"]] == [
        ("slack:T1:G1", True)
    ]


@pytest.fixture
def offer(slack):
    slack.hear(slack.in_group(f"remember that {NOTE}"), slack.in_group("remember that lunch is at noon"))
    slack.hear(slack.in_group("forget staging on Fridays"))
    return slack.api.posts[-1]


def test_a_button_forgets_its_note_once(slack, offer):
    assert slack.press(offer, "Forget 1") == ["Forgotten."]
    assert slack.api.posts[-1]["thread_ts"] == offer["thread_ts"]
    assert slack.press(offer, "Forget 1") == [notices.LIST_CLOSED]
    assert slack.notes(slack.group_scope) == ["lunch is at noon"]


def test_a_button_forgets_all_that_is_listed(slack):
    slack.hear(*(slack.in_group(f"remember that the gate is {state}") for state in ("blue", "locked")))
    slack.hear(slack.in_group("forget the gate"))
    assert slack.press(slack.api.posts[-1], "All") == ["Forgotten."]
    assert slack.notes(slack.group_scope) == []


def test_a_longer_remember_is_saved_and_answered_and_follows_its_message(slack):
    message = slack.in_group("remember that prod is frozen. Who can lift that?")
    assert slack.hear(message) == [DEFAULT_ANSWER]
    assert slack.notes(slack.group_scope) == ["prod is frozen."]
    slack.hear(slack.edit(message, "<@UBOT> remember that staging is frozen. Who can lift that?"))
    assert slack.notes(slack.group_scope) == ["staging is frozen."]
    slack.hear(slack.deletion(message))
    assert slack.notes(slack.group_scope) == []


def test_with_commands_off_a_platform_has_none(slack, service):
    service.configure(THREADKEEP_COMMANDS="false")
    message = slack.in_group("remember that prod is frozen")
    assert slack.hear(message) == [DEFAULT_ANSWER]
    assert slack.hear(slack.edit(message, "<@UBOT> remember that staging is frozen")) == []
    assert slack.notes(slack.group_scope) == []


def test_whoever_presses_is_checked_at_that_moment(slack, service, offer):
    assert "slack:U2" in slack.press(offer, "Forget 1", user=2)[0]
    assert slack.press(offer, "Forget 1", user=3) == [notices.LIST_CLOSED]
    service.configure(THREADKEEP_NOTE_WRITERS=None)
    assert "slack:U1" in slack.press(offer, "Forget 1")[0]
    assert len(slack.notes(slack.group_scope)) == 2


def test_an_old_lists_button_does_not_pick_from_a_newer_list(slack, offer):
    slack.hear(slack.in_group("forget lunch at noon", thread_ts=offer["thread_ts"]))
    assert slack.press(offer, "Forget 1") == [notices.LIST_CLOSED]
    assert len(slack.notes(slack.group_scope)) == 2
