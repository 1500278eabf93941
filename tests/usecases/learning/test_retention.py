from datetime import UTC, datetime, timedelta

import pytest

from tests.harness.holders import Holder
from tests.harness.talk import (
    CLOSED_PORT,
    SCOPE,
    all_stored_text,
    history,
    note,
    ok,
    recall,
    say,
    status,
    store,
    teach,
    texts,
)
from threadkeep.usecases.learning import sweep


def dated(content, days_ago):
    return {"content": content, "created_at": (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()}


def let_days_pass(service, days):
    service.sql(
        f"""update messages set created_at = created_at - interval '{days} days', place = place - {days} * 86400e6;
            update memories set created_at = created_at - interval '{days} days',
                                stated_at = stated_at - interval '{days} days'"""
    )


def contents(caller, scope=SCOPE):
    return [message["content"] for message in history(caller, scope)]


@pytest.mark.parametrize("days", [None, "0", "99999999999"])
def test_everything_is_kept_unless_a_period_is_set(service, days):
    store(service, dated("An old diary entry", 20_000))
    service.configure(THREADKEEP_RETENTION_DAYS=days)
    service.sweep()
    assert contents(service) == ["An old diary entry"]


def test_old_text_leaves_every_table_and_the_cache_and_newer_text_stays(service):
    teach(service, "I breed zebras.", "Breeds zebras.")
    teach(service, "Now I only ride zebras.", "Rides zebras.", replaces="Breeds zebras.", thread="zebra talk")
    note(service, "The zebra is called Otto.", pinned=True)
    say(service, "Remember that zebras bite.")
    store(Holder(service, tenant="acme"), "Our zebra is ill.", scope="zebra-keeper@example.com")
    let_days_pass(service, 31)
    say(service, "Good morning.")
    note(service, "Likes tea.")
    recall(service, "anything", thread="main")
    service.drain()
    assert any("zebra" in str(service.redis.hgetall(key)) for key in service.redis.scan_iter())

    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert "zebra" not in all_stored_text(service).lower()
    assert (contents(service)[0], texts(service), status(service)["messages"]) == ("Good morning.", ["Likes tea."], 2)
    assert len(service.sql("select distinct seq from passages")) == 3


def test_the_period_is_counted_to_the_hour(service):
    store(service, dated("Too old", 30.05), dated("Young enough", 29.95))
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert contents(service) == ["Young enough"]


def test_a_fact_that_was_said_again_stays_without_its_old_words(service):
    teach(service, dated("Peanuts nearly killed me in Oslo.", 40), "Is allergic to peanuts.")
    teach(service, "I am allergic to peanuts.", "Is allergic to peanuts.")
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert texts(service) == ["Is allergic to peanuts."]
    assert "Oslo" not in all_stored_text(service)


def test_a_date_in_the_future_does_not_keep_a_message(service):
    store(service, dated("From a wrong clock", -3650))
    let_days_pass(service, 31)
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert contents(service) == []


def test_an_emptied_channel_comes_back_shared(service):
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    store(service, dated("Old talk", 40))
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    assert service.sql("select 1 from scopes") == []
    store(service, "New talk")
    assert ok(service.get("/v1/scopes"))["scopes"][0]["shared"]


def test_a_turn_on_the_queue_survives_the_emptying_of_its_scope(service, database):
    store(service, dated("Old talk", 40))
    database.refuse()
    assert store(service, "Queued talk")["degraded"] == ["database"]
    database.heal()
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    service.sweep()
    service.drain()
    assert contents(service) == ["Queued talk"]


def test_a_sweep_out_of_time_leaves_the_rest_to_the_next(service, monkeypatch):
    for _ in range(5):
        store(service, *[dated("Old talk", 40)] * 500, learn=False)
    service.configure(THREADKEEP_RETENTION_DAYS=30)
    monkeypatch.setattr(sweep, "SWEEP_EXPIRY_SECONDS", 0)
    service.sweep()
    assert status(service)["messages"] == 500
    service.sweep()
    assert status(service)["messages"] == 0


def test_the_cache_is_purged_of_old_text_once_it_is_back(service, servers):
    say(service, "I breed zebras.")
    let_days_pass(service, 31)
    service.configure(THREADKEEP_RETENTION_DAYS=30, THREADKEEP_REDIS_URL=CLOSED_PORT)
    service.sweep()
    assert "zebras" in all_stored_text(service)
    service.configure(THREADKEEP_REDIS_URL=servers.upstash_url)
    service.sweep()
    assert "zebras" not in all_stored_text(service)


def test_one_sweep_purges_more_scopes_than_one_command_takes(service):
    service.sql("insert into cache_purges select sha256(n::text::bytea), n from generate_series(1, 450) n")
    service.sweep()
    assert service.sql("select 1 from cache_purges") == []
    assert service.redis.dbsize() == 450


def test_the_sweeper_drops_old_chat_events(service):
    service.sql("insert into chat_events (key, created_at) values ('old', now() - interval '9 days'), ('new', now())")
    service.sweep()
    assert service.sql("select key from chat_events") == [{"key": b"new"}]
