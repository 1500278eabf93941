"""What each signed-in user may spend. `service.configure()` stands for another instance."""

from concurrent.futures import ThreadPoolExecutor

from tests.edge.auth.conftest import refusal
from tests.fakes.model import Raw
from tests.harness.streams import events
from tests.harness.talk import note, ok
from threadkeep.domain.limits import UNMEASURED_ANSWER_TOKENS, USER_LEARNING_TOKENS, USER_RESERVE_TOKENS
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
        ok(ana.get("/v1/threads"))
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
    assert charge(leave_a_stream) > USER_LEARNING_TOKENS + UNMEASURED_ANSWER_TOKENS
    assert charge(lambda: ok(ana.post("/v1/forget", query="bees"))) - 7000 in base
    assert charge(lambda: ok(ana.patch(path, text="Keeps ants"))) in base
    assert charge(lambda: ok(ana.post("/v1/reply", message="remember that I run"))) in base
    assert charge(lambda: ok(ana.post("/v1/reply", message="many words " * 4000))) > 22_000
    assert charge(lambda: refusal(ana.post("/v1/reply"), 422)) == charge(lambda: ok(ana.get("/v1/messages"))) == 0


def test_requests_at_the_same_time_see_each_other(service):
    def admit(_):
        limits = {"per_minute": 60, "daily_tokens": 3 * USER_RESERVE_TOKENS}
        return users.admit_user(b"ana", owed=0, reserve=USER_RESERVE_TOKENS, **limits, seconds=30).over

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
