from tests.harness.talk import SCOPE, all_stored_text, history, note, ok, recall, say, store, teach
from threadkeep.usecases.commands import erasing


def grow(service, total):
    """Copies the scope's first 500 messages, with their passages and backlog, as the API would take minutes to."""
    own_columns = {"messages": "'id', id || '.' || n,", "passages": "'spot', spot + 1000 * n,", "backlog": ""}
    for table, changed in own_columns.items():
        service.sql(
            f"""insert into {table} select copy.* from {table} t, generate_series(1, {total // 500 - 1}) n,
                jsonb_populate_record(t, jsonb_build_object({changed} 'seq', seq + 500 * n)) copy"""
        )
    service.sql("update scopes set last_seq = %(n)s, message_count = %(n)s, passage_count = %(n)s", {"n": total})


def fill(service, total):
    store(service, *(f"The zebra ate {n} apples." for n in range(500)))
    grow(service, total)
    service.queues.reset()
    note(service, "The zebra is called Otto.")
    say(service, "Is the zebra well?")
    store(service, "The neighbour's words stay.", scope="user:43")


def assert_gone(service):
    assert "zebra" not in all_stored_text(service) and SCOPE not in all_stored_text(service)
    assert service.sql("select count(*) from passages") == [{"count": 1}]
    assert len(history(service, "user:43")) == 1


def test_100_000_messages_are_erased_and_leave_no_text(service):
    fill(service, 100_000)
    erased = ok(service.post("/v1/erase", scope=SCOPE))
    assert (erased["messages"], erased["memories"]) == (100_002, 1)
    service.drain()
    assert_gone(service)


def test_an_erasure_out_of_time_hides_everything_and_is_finished_even_if_its_job_is_lost(service, monkeypatch):
    fill(service, 12_000)
    with monkeypatch.context() as patch:
        patch.setattr(
            erasing, "clear_erased", lambda s, scope_id, _: s.store.forgetting.clear_erased(scope_id, seconds=10)
        )
        assert not ok(service.post("/v1/erase", scope=SCOPE))["finished"]
    assert history(service) == []
    assert "zebra" not in str(recall(service, "apples", thread="main"))
    service.queues.reset()
    service.sweep()
    service.drain()
    assert_gone(service)


def test_the_planners_statistics_hold_no_text(service):
    for n in range(3):
        teach(service, f"My zebra is {n}.", f"Has zebra {n}.", scope=f"zebra:{n}", thread=f"zebra {n}")
    service.sql("analyze")
    sampled = service.sql("select s::text from pg_stats s where schemaname = 'threadkeep'")
    assert sampled and "zebra" not in str(sampled)
