"""What a warm request costs, counted at the proxies."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.talk import SCOPE, flush, note, ok, recall, say, small_talk, store


@pytest.fixture(params=["root key", "tenant's key"])
def counted(request, service, rig):
    if request.param == "tenant's key":
        service.key = ok(service.post("/v1/keys", tenant="acme"))["key"]
    note(service, "Allergic to peanuts", pinned=True)
    note(service, "Lunch is at noon", scope="team")
    store(service, "I keep ants", *small_talk(30))
    flush(service)
    say(service, "Good morning")

    def count(request, *arguments, **fields):
        before = {name: proxy.round_trips for name, proxy in rig.proxies.items()}
        assert request(service, *arguments, **fields)["degraded"] == []
        made = {name: proxy.round_trips - before[name] for name, proxy in rig.proxies.items()}
        return {name: count for name, count in made.items() if count}

    return count


def test_a_warm_recall_makes_one_database_round_trip_and_one_embedding_call(service, counted):
    assert counted(recall, "Which insects live with me?", also=["team"]) == {"database": 1, "embedder": 1}
    with_window = {"database": 1, "embedder": 1, "cache": 1}
    assert counted(recall, "Which insects live with me?", thread="main") == with_window
    assert counted(store, "I keep bees") == {"database": 1, "queue": 1}
    assert counted(recall, "Which insects live with me?", thread="main") == with_window | {"cache": 2}


def test_a_warm_reply_makes_two_database_round_trips_two_cache_requests_and_one_embedding_call(service, counted):
    expected = {"database": 2, "cache": 2, "embedder": 1, "model": 1, "queue": 1}
    for _ in range(8):  # Past the fifth call, at which psycopg would prepare a statement.
        assert counted(say, "Which insects live with me?", also=["team"]) == expected
        service.drain()
    service.redis.flushall()
    assert counted(say, "Which insects live with me?") == expected


def test_a_reply_overlaps_the_calls_that_do_not_depend_on_each_other(service, bare_rig):
    rig = bare_rig  # No call is given up on, so one that waits for the other to end is never made.
    say(service, "Good morning")

    def hold_both(first, second):
        for proxy in (first, second):
            proxy.wait_for_stalls(1, seconds=10)
        assert all(link.has_client for proxy in (first, second) for link in proxy.links if link.is_stalled)
        for proxy in (first, second):
            proxy.heal(keep_stalled=True)

    with ThreadPoolExecutor() as threads:
        rig.cache.stall()
        rig.embedder.stall()
        replying = threads.submit(say, service, "Which insects live with me?", scope=SCOPE)
        hold_both(rig.cache, rig.embedder)
        rig.cache.deliver_stalled()
        rig.cache.stall()
        rig.queue.stall()
        rig.embedder.deliver_stalled()
        rig.cache.wait_for_stalls(2)
        hold_both(rig.cache, rig.queue)
        rig.cache.deliver_stalled()
        rig.queue.deliver_stalled()
        assert replying.result()["degraded"] == []
