"""What each signed-in user may spend. `service.configure()` stands for another instance."""

from concurrent.futures import ThreadPoolExecutor

from tests.edge.auth.conftest import refusal
from tests.fakes.model import Calls, Raw
from tests.harness.streams import events
from tests.harness.talk import note, ok, store
from threadkeep.domain.limits import USER_BYTES_A_REQUEST, USER_LEARNING_TOKENS, USER_RESERVE_TOKENS
from threadkeep.errors import DatabaseUnavailable
from threadkeep.store.users import UsersStore
from threadkeep.wiring import services


def costing(tokens, content="Fine."):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": tokens - 1, "completion_tokens": 1}})


def spent(service):
    return sum(row["tokens"] for row in service.sql("select tokens from user_spending"))


def hello(user):
    return user.post("/v1/reply", message="Hello")


def test_the_minutes_requests_are_counted_across_instances_and_earned_back(service, ana, ben, clock, routines):
    service.configure(THREADKEEP_USER_RATE_LIMIT=2, THREADKEEP_REDIS_URL=None)
    for _ in range(2):
        ok(ana.post("/v1/reply", message="what do you remember?"))
        service.configure()
    refused = hello(ana)
    assert "2 requests a minute" in refusal(refused, 429) and 0 < int(refused.headers["Retry-After"]) <= 30
    routines.clear()
    refusal(hello(ana), 429)
    assert routines == [] and not service.model.chat_requests
    ok(hello(ben))

    clock.now += 30
    service.sql("update user_spending set counted_at = counted_at - interval '30 seconds'")
    ok(hello(ana))


def test_reading_counts_for_little_unless_the_answer_is_large(service, ana, ben):
    service.configure(THREADKEEP_USER_RATE_LIMIT=2)
    assert [ana.get("/v1/messages").status for _ in range(11)] == [200] * 10 + [429]
    store(service, "x" * USER_BYTES_A_REQUEST, "y" * USER_BYTES_A_REQUEST, scope="user:ben", learn=False)
    assert len(ok(ben.get("/v1/messages"))["messages"]) == 2
    assert "2 requests a minute" in refusal(ben.get("/v1/threads"), 429)


def test_only_a_users_answer_is_limited_in_length(service, ana):
    def limit_of(answer):
        assert answer.status == 200
        return service.model.chat_requests[-1].get("max_completion_tokens")

    assert limit_of(hello(ana)) == limit_of(ana.post("/v1/reply", message="Hello", stream=True)) == 4000
    assert limit_of(service.post("/v1/reply", scope="user:ana", message="Hello")) is None
    service.model.chat.then(Raw({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}))
    assert "limit of tokens" in refusal(hello(ana), 502)
    service.configure(THREADKEEP_USER_ANSWER_TOKENS=0)
    assert limit_of(hello(ana)) is None


def test_all_that_a_running_call_can_use_is_set_aside(service, ana):
    set_aside = []
    service.configure(THREADKEEP_USER_ANSWER_TOKENS=50_000)
    service.model.chat.then(lambda _: set_aside.append(spent(service)) or costing(500))
    ok(hello(ana))
    assert set_aside[0] > 50_000 + USER_LEARNING_TOKENS and spent(service) < 600 + USER_LEARNING_TOKENS


def test_a_reply_is_stopped_between_calls_by_other_requests_and_not_by_its_own_use(service, ana):
    search = Calls(("search_memory", {"query": "bees"}))

    def search_while_others_spend(_):
        service.sql("update user_spending set tokens = tokens + 1000")
        return search

    service.configure(THREADKEEP_USER_DAILY_TOKENS=1000, THREADKEEP_USER_ANSWER_TOKENS=50_000)
    service.model.chat.then(search, "Fine.")
    assert ok(hello(ana))["reply"] == "Fine."
    service.sql("delete from user_spending")
    service.model.chat.then(search_while_others_spend)
    assert "1,000 model tokens" in refusal(hello(ana), 429)
    assert len(service.model.chat_requests) == 3 and spent(service) < 5000


def test_an_instance_that_was_slow_to_reach_postgres_asks_again_before_it_spends(service, ana, monkeypatch):
    def too_slow(*_, **__):
        monkeypatch.setattr(UsersStore, "admit_user", admit_user)
        raise DatabaseUnavailable("The database did not answer in time.")

    service.model.chat.then(costing(1_000_000))
    ok(hello(ana))
    service.configure()
    admit_user = UsersStore.admit_user
    monkeypatch.setattr(UsersStore, "admit_user", too_slow)
    assert "1,000,000 model tokens" in refusal(hello(ana), 429)
    assert len(service.model.chat_requests) == 1


def test_a_spent_day_stops_the_models_and_leaves_seeing_and_forgetting(service, ana, ben):
    path = f"/v1/memories/{note(service, 'Keeps bees', scope='user:ana')['id']}"
    service.model.chat.then(costing(1_000_000))
    ok(hello(ana))
    service.configure()
    for answer in (hello(ana), ana.patch(path, text="Keeps ants"), ana.post("/v1/forget", query="bees")):
        assert "1,000,000 model tokens" in refusal(answer, 429) and int(answer.headers["Retry-After"]) > 0
    assert len(service.model.chat_requests) == 1 and not service.model.pick.requests
    ok(hello(ben))

    assert "Keeps bees" in ana.get("/v1/export").text
    ok(ana.patch(path, pinned=True))
    ok(ana.delete(path), 204)
    ok(ana.post("/v1/erase"))
    service.sweep()
    refusal(hello(ana), 429)  # Erasing does not reset it.

    service.sql("update user_spending set counted_at = counted_at - interval '1 day'")
    ok(hello(ana))
    service.sweep()
    assert len(service.sql("select from user_spending")) == 1


def test_all_that_costs_money_is_charged(service, ana):
    def charge(request):
        before = spent(service)
        request()
        return spent(service) - before

    def leave_a_stream():
        service.key, root_key = ana.key, service.key
        service.open_stream("/v1/reply", message="Tell me a long story").close()
        service.key = root_key

    path = f"/v1/memories/{note(service, 'Keeps bees', scope='user:ana')['id']}"
    base = range(USER_LEARNING_TOKENS, USER_LEARNING_TOKENS + 200)
    service.model.chat.then(costing(500), 500)
    service.model.pick.then(costing(7000, '{"numbers": [1]}'))
    assert charge(lambda: ok(hello(ana))) - 500 in base
    assert charge(lambda: refusal(hello(ana), 502)) < 200
    assert charge(lambda: events(ana.post("/v1/reply", message="Hello", stream=True))) in base
    assert charge(leave_a_stream) > USER_LEARNING_TOKENS + 4000
    assert charge(lambda: ok(ana.post("/v1/forget", query="bees"))) - 7000 in base
    assert charge(lambda: ok(ana.patch(path, text="Keeps ants"))) in base
    assert charge(lambda: ok(ana.post("/v1/reply", message="remember that I run"))) in base
    assert charge(lambda: ok(ana.post("/v1/reply", message="many words " * 4000))) > 22_000
    assert charge(lambda: refusal(ana.post("/v1/reply"), 422)) == charge(lambda: ok(ana.get("/v1/messages"))) == 0


def test_requests_at_the_same_time_see_each_other(service):
    def admit(_):
        limits = {"per_minute": 60, "daily_tokens": 3 * USER_RESERVE_TOKENS}
        return users.admit_user(b"ana", owed=0, requests=1, reserve=USER_RESERVE_TOKENS, **limits, seconds=30).over

    users = services().store.users
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(admit, range(8))).count(None) == 3


def test_without_postgres_a_user_gets_a_share_of_the_day_which_is_charged_later(service, ana, database):
    ok(ana.get("/v1/threads"))
    database.refuse()
    service.model.chat.always(costing(60_000))
    for _ in range(2):
        assert "database" in ok(hello(ana))["degraded"]
    assert "while the database is down" in refusal(hello(ana), 429)
    database.heal()
    ok(hello(ana))
    assert 180_000 < spent(service) < 190_000
