import json
from secrets import token_hex

import pytest

from tests.harness.dev import eventually
from tests.harness.holders import Holder
from tests.harness.talk import all_stored_text, note, ok, recall, say, texts
from threadkeep import wiring
from threadkeep.domain.key_format import digest_of
from threadkeep.domain.time_budgets import MEMORY_SECONDS
from threadkeep.edge.auth import keyring
from threadkeep.store.postgres import Database


def made_up_key():
    return f"sk_tk_{token_hex(6)}_{token_hex(32)}"


def admitted(service, key):
    return service.request("GET", "/v1/scopes", key=key).status


def test_a_key_is_shown_once_and_stored_only_as_a_hash(service):
    created = ok(service.post("/v1/keys", name="shop", tenant="acme", prefix="user:"))
    key = created.pop("key")
    assert admitted(service, key) == 200
    assert ok(service.get("/v1/keys"))["keys"] == [created]
    assert created | {"name": "shop", "tenant": "acme", "prefix": "user:", "read_only": False} == created
    secret, stored = key.rpartition("_")[2][:16], all_stored_text(service)
    assert secret not in stored and secret.encode().hex() not in stored


def test_only_the_root_key_manages_keys(service):
    holder = Holder(service)
    answers = [holder.post("/v1/keys"), holder.get("/v1/keys"), holder.delete(f"/v1/keys/{holder.id}")]
    assert [answer.status for answer in answers] == [403, 403, 403]
    assert [key["revoked_at"] for key in ok(service.get("/v1/keys"))["keys"]] == [None]


@pytest.mark.parametrize(
    "fields", [{"scope": ""}, {"prefix": ""}, {"tenant": ""}, {"readonly": True}, {"scope": "a", "prefix": "b"}]
)
def test_a_slip_never_makes_a_wider_key(service, fields):
    assert service.post("/v1/keys", **fields).status == 422
    assert ok(service.get("/v1/keys"))["keys"] == []


def test_keys_are_listed_by_page_and_by_tenant(service):
    ids = sorted(Holder(service, tenant="acme").id for _ in range(3))
    Holder(service, tenant="other")
    first = ok(service.get("/v1/keys", tenant="acme", limit=2))
    rest = ok(service.get("/v1/keys", tenant="acme", limit=2, cursor=first["cursor"]))
    assert [key["id"] for key in first["keys"] + rest["keys"]] == ids
    assert rest["cursor"] is None


def test_a_key_of_the_default_tenant_shares_the_root_keys_memory(service):
    note(service, "Tea, no sugar.")
    assert texts(Holder(service)) == ["Tea, no sugar."]
    assert texts(Holder(service, tenant="acme")) == []


def test_the_function_that_revokes_a_key_refuses_it_at_once(service):
    holder = Holder(service)
    assert admitted(service, holder.key) == 200
    ok(service.delete(f"/v1/keys/{holder.id}"), 204)
    assert admitted(service, holder.key) == 401
    ok(service.delete(f"/v1/keys/{holder.id}"), 204)
    assert [service.delete(f"/v1/keys/{other}").status for other in ("0" * 12, "%00")] == [404, 404]


def test_every_other_function_refuses_it_within_a_minute(service, clock):
    holder = Holder(service)
    assert admitted(service, holder.key) == 200
    service.sql("select revoke_key(%s)", [holder.id])
    clock.now += 59
    assert admitted(service, holder.key) == 401


def test_a_known_key_costs_one_round_trip_a_minute(service, clock, routines):
    holder = Holder(service)
    recall(holder, "tea")
    routines.clear()
    for _ in range(12):
        clock.now += 5
        recall(holder, "tea")
    assert sorted(routines) == ["find_key"] + ["recall"] * 12


def test_made_up_keys_neither_reach_the_database_nor_fill_memory(service, clock, routines):
    holder = Holder(service)
    routines.clear()
    near_misses = [holder.key[:-1], holder.key.upper(), holder.key + "0", "é" * 80, "x" * 9000]
    for key in [*near_misses, *(made_up_key() for _ in range(100))]:
        assert admitted(service, key) == 401
    assert routines == ["find_key"]
    assert len(keyring.keyring_of(wiring.services())._entries) == 1
    assert admitted(service, holder.key) == 200


def test_a_revoked_key_cannot_hammer_the_database(service, clock, routines):
    holder = Holder(service)
    service.sql("select revoke_key(%s)", [holder.id])
    routines.clear()
    assert {admitted(service, holder.key) for _ in range(20)} == {401}
    assert routines == ["find_key"]


def test_only_so_many_keys_are_kept_in_memory(service, monkeypatch):
    monkeypatch.setattr(keyring, "MAX_KEYS", 3)
    holders = [Holder(service) for _ in range(5)]
    assert {admitted(service, holder.key) for holder in holders * 2} == {200}
    assert len(keyring.keyring_of(wiring.services())._entries) == 3


def test_keys_outlive_a_change_of_the_root_key(service):
    holder = Holder(service)
    service.configure(THREADKEEP_API_KEY="another-root-key-0123456789abcdef")
    assert [admitted(service, key) for key in (holder.key, service.key)] == [200, 401]


def test_the_keys_of_a_replaced_database_work_within_a_minute(service, clock):
    assert admitted(service, Holder(service).key) == 200
    service.sql("update key_seal set seal = gen_random_uuid()")
    clock.now += 59
    assert admitted(service, Holder(service).key) == 200


def test_a_key_pasted_into_a_chat_is_masked(service):
    key = Holder(service).key
    say(service, f"Why is {key} refused?")
    assert key[-40:] not in all_stored_text(service) + str(service.model.chat_requests)


def test_without_the_database_the_root_key_works_and_a_verified_key_lasts_15_minutes(service, database, clock):
    known, unseen = Holder(service), Holder(service)
    say(known, "Hello")
    database.refuse()
    clock.now += 15 * 60 - 1
    assert say(known, "Still there?")["degraded"] == ["database"]
    clock.now += 2
    for holder in (known, unseen):
        answer = holder.post("/v1/reply", scope="user:42", message="Hello?")
        assert (answer.status, answer.headers["Retry-After"]) == (503, "5")
    assert say(service, "And the owner?")["stored"]
    database.heal()
    assert say(known, "Back?")["degraded"] == []


def test_a_revoked_key_does_not_come_back_while_the_database_is_down(service, database, clock):
    holder = Holder(service)
    recall(holder, "tea")
    service.sql("select revoke_key(%s)", [holder.id])
    clock.now += 60
    assert admitted(service, holder.key) == 401
    database.refuse()
    clock.now += 60
    assert admitted(service, holder.key) == 401


@pytest.fixture
def stall_database(database, stopped_clock):
    def stall():
        database.stall()
        stopped_clock.hanging.add("The database")

    return stall


def shared_check(service, holder):
    """Has the key checked, and returns the name of the cache entry that says so."""
    recall(holder, "tea")
    return eventually(lambda: service.redis.keys(f"*:key:{digest_of(holder.key).hex()}"))[0]


def test_a_function_that_starts_during_an_outage_admits_a_key_that_another_verified(
    service, database, stall_database, clock
):
    holder = Holder(service, scope="user:42")
    assert holder.key[-40:] not in str(service.redis.hgetall(shared_check(service, holder)))
    stall_database()
    service.configure()
    clock.now += 15 * 60 - 1
    assert "database" in say(holder, "Hello")["degraded"]
    assert holder.post("/v1/recall", scope="user:43", query="tea").status == 403
    database.refuse()
    service.configure()
    clock.now += 2
    assert holder.get("/v1/models").status == 503


def test_the_cache_cannot_give_a_key_rights_or_time(service, database, clock):
    holder = Holder(service, read_only=True)
    name = shared_check(service, holder)
    genuine = service.redis.hgetall(name)
    database.refuse()
    for forged in ({}, {"verdict": genuine["verdict"].replace("true", "false")}, {"at": "2e9"}):
        service.redis.hset(name, mapping=genuine | forged)
        service.configure()
        assert holder.get("/v1/models").status == (503 if forged else 200)
    service.redis.hset(
        name.replace(digest_of(holder.key).hex(), digest_of(key := made_up_key()).hex()), mapping=genuine
    )
    service.configure()
    assert service.request("GET", "/v1/models", key=key).status == 503


def test_a_revocation_reaches_a_function_that_starts_during_an_outage(service, database, clock):
    holder = Holder(service)
    earlier = service.redis.hgetall(shared_check(service, holder))
    clock.now += 1
    ok(service.delete(f"/v1/keys/{holder.id}"), 204)
    late = keyring.open_key_cache(wiring.services())  # A check from before the revocation arrives only now.
    late.put(digest_of(holder.key), float(earlier["at"]), earlier["verdict"], 900, seconds=5)
    database.refuse()
    service.configure()
    assert holder.get("/v1/models").status == 401


def test_made_up_keys_do_not_use_up_the_cache_during_an_outage(service, database, clock):
    database.refuse()
    service.redis.config_resetstat()
    assert {admitted(service, made_up_key()) for _ in range(10)} == {503}
    assert service.redis.info("commandstats")["cmdstat_hmget"]["calls"] == 1


def test_a_hung_database_gets_one_deadline_for_the_key_and_the_reply(service, stall_database, clock, monkeypatch):
    holder = Holder(service)
    say(holder, "Hello")
    stall_database()
    clock.now += 60
    granted, call = [], Database.call
    monkeypatch.setattr(
        Database,
        "call",
        lambda db, name, /, **given: granted.append((name, given["seconds"])) or call(db, name, **given),
    )
    answer = say(holder, "Still there?")
    assert answer["stored"] and "database" in answer["degraded"]
    assert [name for name, _ in granted] == ["find_key", "recall"]
    assert granted[1][1] < MEMORY_SECONDS - 1.5  # What the recheck took is gone from the request's share.

    granted.clear()
    say(holder, "And now?")
    assert [name for name, _ in granted] == ["recall"]


def test_a_database_too_slow_to_wait_for_still_revokes(service, database, stall_database, clock):
    holder = Holder(service)
    recall(holder, "tea")
    service.sql("select revoke_key(%s)", [holder.id])
    stall_database()
    clock.now += 60
    ok(holder.get("/v1/models"))
    database.heal(keep_stalled=True)
    database.deliver_stalled()
    eventually(lambda: holder.get("/v1/models").status == 401, seconds=10)


def test_the_command_line_creates_lists_and_revokes(service, run):
    def keys(*arguments):
        return run("keys", *arguments, THREADKEEP_URL=service.url)

    key = keys("create", "--name", "shop\x1b[2J", "--tenant", "acme", "--read-only", "--prefix", "user:").stdout.strip()
    assert admitted(service, key) == 200
    listed = keys("list").stdout
    assert 'tenant "acme", reads scopes that start with "user:"' in listed
    assert key[-40:] not in listed and "\x1b" not in listed
    assert keys("create", "--scope", "").exit_code == 1

    refused = keys("revoke", service.key)
    assert refused.exit_code == 1 and service.key not in refused.output
    assert keys("revoke", key).exit_code == 0
    assert admitted(service, key) == 401
    assert [bool(entry["revoked_at"]) for entry in json.loads(keys("list", "--json").stdout)] == [True]
