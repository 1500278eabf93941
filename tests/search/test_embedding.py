import pytest

from tests.fakes.model import Raw
from tests.harness.talk import note, ok, recall, status, store
from tests.search.scenery import found, store_apart, store_background
from threadkeep.search.passages import message_passages

BEAGLE = "My beagle is called Biscuit."


def catch_up(service):
    service.sweep()
    service.drain(hidden=True)


def test_vectors_of_another_model_are_never_compared_and_the_sweeper_replaces_them(service, embedder):
    store_background(service)
    store_apart(service, BEAGLE)
    service.configure(THREADKEEP_EMBEDDING_MODEL="reversed")
    service.model.embeddings.always(lambda asked: [v.tolist()[::-1] for v in embedder.embed(asked["input"])])
    note(service, "The model is known by now.", scope="another")

    assert status(service)["unembedded"] == 31
    assert found(service, "Which dog do I own?") == []
    assert found(service, "beagle") == [BEAGLE]
    catch_up(service)
    assert status(service)["unembedded"] == 0
    assert found(service, "Which dog do I own?")[0] == BEAGLE


def test_embedding_resumes_where_it_stopped(service):
    note(service, "Calibrated.", scope="another")
    store(service, *(f"Remark {n}" for n in range(150)))
    service.model.embeddings.then(None).always(503)
    service.drain()
    stopped = status(service)
    assert (stopped["unembedded"], stopped["last_failure"]["step"]) == (86, "embedding")

    service.model.embeddings.always(None)
    service.model.embedding_requests.clear()
    catch_up(service)
    assert status(service)["unembedded"] == 0
    assert sum(len(asked["input"]) for asked in service.model.embedding_requests) == 86


def test_embeddings_can_be_turned_on_later(words_only):
    store_background(words_only)
    store_apart(words_only, BEAGLE)
    assert found(words_only, "Which dog do I own?") == []
    words_only.configure(THREADKEEP_EMBEDDING_MODEL="local")
    words_only.migrate()
    assert status(words_only)["unembedded"] == 31
    catch_up(words_only)
    assert found(words_only, "Which dog do I own?")[0] == BEAGLE


@pytest.mark.parametrize("refusal", [400, 500, Raw({"data": [{"index": 0, "embedding": [0.0] * 384}]})])
def test_a_text_that_cannot_be_embedded_blocks_no_other(service, refusal):
    service.model.embeddings.always(lambda asked: refusal if any("poison" in t for t in asked["input"]) else None)
    store(service, "One remark", "The poison ivy is back", "Another remark", BEAGLE)
    service.drain()
    assert status(service)["unembedded"] == 0
    assert service.sql("select count(embedding) from passages") == [{"count": 3}]
    assert "poison" in found(service, "ivy")[0]


def test_an_embedder_that_refuses_everything_leaves_every_text_waiting(service):
    note(service, "Calibrated.", scope="another")
    service.model.embeddings.always(400)
    store(service, "One remark", BEAGLE)
    service.drain()
    assert status(service)["unembedded"] == 2


def test_a_model_that_changes_its_width_under_one_name_is_reported(service):
    store_apart(service, BEAGLE)
    service.model.embeddings.always(lambda asked: [[1.0, 2.0]] * len(asked["input"]))
    store_apart(service, "One remark")
    assert "384 dimensions" in status(service)["last_failure"]["reason"]
    assert BEAGLE in found(service, "beagle")


def test_a_huge_message_or_query_never_overflows_the_embedder(service):
    huge = "蜜蜂和花园😀" * 2000
    store_apart(service, huge)
    assert recall(service, huge)["degraded"] == []
    assert status(service)["unembedded"] == 0
    assert max(len(text.encode()) for asked in service.model.embedding_requests for text in asked["input"]) <= 2400


def test_a_vector_that_comes_late_does_not_land_on_a_corrected_note(service):
    service.model.embeddings.always(503)
    saved = note(service, "The beagle sleeps in the hall.")
    (old,) = service.sql("select spot from passages")
    service.model.embeddings.always(None)
    ok(service.patch(f"/v1/memories/{saved['id']}", text="Invoices are due monthly."))
    service.sql("update passages set model = 0")
    service.sql("select store_embeddings(id, 'local@native', %s, '[\"[1]\"]') from scopes", [f"[{old['spot']}]"])
    assert status(service)["unembedded"] == 1


def test_each_passage_of_a_long_message_is_cut_out_whole_whatever_its_characters(service):
    content = " ".join(f"Line {n}: {('plain words ', 'été ', '猫が好き', '😀')[n % 4] * (n + 20)}." for n in range(60))
    store(service, content)
    passages = message_passages(content)
    wanted = [content[p.start : p.start + p.length] for p in passages]
    (claimed,) = service.sql("select claim_unembedded(id, 'local@native', false, 500, 20) as batch from scopes")
    assert claimed["batch"]["texts"] == wanted and len(wanted) > 20
    some = "select cut_passages(scope_id, seq, content, %s::integer[]) as texts from messages"
    assert service.sql(some, [[p.start for p in passages[2::7]]]) == [{"texts": wanted[2::7]}]


def test_two_workers_do_not_pay_for_the_same_passages(service):
    store(service, "One remark", BEAGLE)
    claim = "select claim_unembedded(id, 'local@native', false, 64, 20) as batch from scopes"
    assert len(service.sql(claim)[0]["batch"]["texts"]) == 2
    assert service.sql(claim) == [{"batch": None}]
    service.sql("update scopes set embedding_until = now()")
    catch_up(service)
    assert status(service)["unembedded"] == 0


def test_re_embedding_waits_for_vacuum_but_new_messages_do_not(service):
    store_apart(service, BEAGLE)
    service.configure(THREADKEEP_EMBEDDING_MODEL="next")
    service.sql("alter table passages set (autovacuum_enabled = off)")
    service.sql("""
        insert into passages (spot, scope_id, seq, said_at, start, length, traits, indexed, terms)
        select n, 0, n, now(), 0, 0, 0, false, '{}' from generate_series(1, 12000) n;
        delete from passages where scope_id = 0;
        select pg_stat_force_next_flush()""")
    store_apart(service, "One remark")
    assert status(service)["unembedded"] == 1
    service.sql("vacuum passages")
    catch_up(service)
    assert status(service)["unembedded"] == 0
