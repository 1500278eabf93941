"""A deleted thread leaves nothing of its own, takes nothing of others, and frees its name."""

import pytest

from tests.harness.talk import SCOPE, all_stored_text, bot, history, note, ok, prompt_text, say, store, teach, texts
from tests.usecases.admin.test_large_erase import grow
from threadkeep import Client
from threadkeep.usecases.commands import deleting


def delete(service, thread="trip"):
    return service.delete("/v1/threads", scope=SCOPE, thread=thread)


def thread_names(service):
    return [found["thread"] for found in ok(service.get("/v1/threads", scope=SCOPE))["threads"]]


def test_what_rested_on_the_thread_alone_goes_and_what_it_replaced_holds_again(service):
    teach(service, "I live in Porto", "Lives in Porto")
    teach(service, "I row", "Rows")
    teach(service, "I moved to Zebraville", "Lives in Zebraville", replaces="Lives in Porto", thread="trip")
    teach(service, "I row daily", "Rows", thread="trip")
    say(service, "remember that the zebra is called Otto", thread="trip")
    note(service, "Saved directly")
    store(service, "A neighbour's trip", scope="user:43", thread="trip")
    say(service, "Is my zebra well?", thread="trip")
    say(service, "forget: Porto", thread="trip")
    service.sql("update messages set trace = 'zebra', forgotten = true, withdrawn = true where content = 'I row daily'")

    assert ok(delete(service)) == {"messages": 8, "finished": True}
    assert sorted(texts(service)) == ["Lives in Porto", "Rows", "Saved directly"]
    assert "zebra" not in all_stored_text(service).lower() and service.sql("select from offers") == []
    assert [(m["content"], m["forgotten"]) for m in history(service)] == [("I live in Porto", False), ("I row", False)]
    assert thread_names(service) == ["main"] and len(history(service, "user:43")) == 1
    assert "GET /v1/threads" in ok(delete(service), 404)["error"]["message"]


def test_the_name_starts_anew_and_an_older_export_does_not_refill_it(service):
    store(service, {"id": "1", "content": "My zebra"}, bot("A fine zebra"), thread="trip")
    with Client(service.url, service.key) as client:
        pages = list(client.export(SCOPE))
        ok(delete(service))
        for page in pages:
            client.import_records(page.records, exported_at=page.exported_at)
    store(service, bot("Welcome!"), {"id": "1", "content": "My goat"}, thread="trip")
    say(service, "Hello", thread="trip")
    assert "Welcome!" in prompt_text(service) and "My goat" in prompt_text(service)
    assert "zebra" not in all_stored_text(service)


def test_what_an_unfinished_deletion_has_left_is_shown_nowhere(service, monkeypatch):
    teach(service, "I bought a zebra", "Owns a zebra", thread="trip")
    store(service, *(f"The zebra ate {n} apples." for n in range(500)), thread="trip")
    store(service, *(f"The zebra ate {n} pears." for n in range(500)), thread="trip")
    store(service, *(f"The zebra ate {n} more apples." for n in range(5)), thread="trip")
    service.sql("update messages set place = place + 100000000 where content = 'I bought a zebra'")  # Now the newest.
    store(service, "My goat ate apples")
    monkeypatch.setattr(deleting, "CLEARING_BATCH_SECONDS", 1000)
    assert not ok(delete(service))["finished"] and "zebra" in all_stored_text(service)

    with Client(service.url, service.key) as client:
        for shown in (
            client.recall(SCOPE, "Who ate apples?"),
            client.recall("user:43", "Who ate apples?", also=[SCOPE]),
            list(client.messages(SCOPE)),
            list(client.messages(SCOPE, query="apples")),
            list(client.messages(SCOPE, before="2199-01-01")),
            [page.model_dump() for page in client.export(SCOPE)],
        ):
            assert "goat" in str(shown) and "zebra" not in str(shown)
    assert thread_names(service) == ["main"] and texts(service) == []


@pytest.mark.parametrize("in_time", [True, False])
def test_a_long_thread_is_finished_by_the_route_or_else_by_the_worker_even_if_its_job_is_lost(
    service, monkeypatch, in_time
):
    store(service, *(f"The zebra ate {n} apples." for n in range(500)), thread="trip")
    grow(service, 2500)
    if not in_time:
        monkeypatch.setattr(deleting, "CLEARING_BATCH_SECONDS", 1000)
    assert ok(delete(service)) == {"messages": 2500, "finished": in_time}
    if not in_time:
        assert ok(delete(service)) == {"messages": 1500, "finished": False}
    store(service, "A new trip", thread="trip")
    assert len(history(service, thread="trip")) == 1
    service.queues.reset()
    service.sweep()
    service.drain()
    assert "zebra" not in all_stored_text(service) and thread_names(service) == ["trip"]
    assert service.sql("select message_count, passage_count from scopes") == [{"message_count": 1, "passage_count": 1}]
