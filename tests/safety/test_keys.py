import re
from secrets import token_hex

import pytest

from tests.core.talk import all_stored_text, note, ok, recall, say, texts
from tests.safety.holders import Holder
from threadkeep import keyring, wiring
from threadkeep.store.postgres import Database


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 1e9

    monkeypatch.setattr(keyring, "time", lambda: Clock.now)
    return Clock


@pytest.fixture
def routines(monkeypatch):
    """The names of the routines that are called, one for each round trip."""
    called, call = [], Database.call

    def counted(self, routine, /, **arguments):
        called.append(routine)
        return call(self, routine, **arguments)

    monkeypatch.setattr(Database, "call", counted)
    return called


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
    assert len(wiring.services().keyring._entries) == 1
    assert admitted(service, holder.key) == 200


def test_a_revoked_key_cannot_hammer_the_database(service, clock, routines):
    holder = Holder(service)
    service.delete(f"/v1/keys/{holder.id}")
    routines.clear()
    assert {admitted(service, holder.key) for _ in range(20)} == {401}
    assert routines == ["find_key"]


def test_only_so_many_keys_are_kept_in_memory(service, monkeypatch):
    monkeypatch.setattr(keyring, "MAX_KEYS", 3)
    holders = [Holder(service) for _ in range(5)]
    assert {admitted(service, holder.key) for holder in holders * 2} == {200}
    assert len(wiring.services().keyring._entries) == 3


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
    assert not re.search(key[-40:], all_stored_text(service) + str(service.model.chat_requests))
