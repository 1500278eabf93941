"""The backlog alarm fires when work is stuck, and only then."""

import json

import pytest

from tests.harness.talk import SCOPE, flush, ok, status, store, teach
from threadkeep.usecases.admin.doctor.database import LATE_SECONDS, check_database
from threadkeep.wiring import services


@pytest.fixture
def fires_hours_later(service, capsys):
    """Also sees that `doctor` says the same."""

    def fires():
        service.sql(
            "update backlog set since = since - interval '5 h';"
            "update scopes set unembedded_since = unembedded_since - interval '5 h',"
            "                  extracted_at = extracted_at - interval '5 h'"
        )
        capsys.readouterr()
        service.sweep()
        (line,) = [line for line in capsys.readouterr().out.splitlines() if "BacklogAgeSeconds" in line]
        late = json.loads(line)["BacklogAgeSeconds"][0] >= LATE_SECONDS
        assert late == any(verdict.level == "fault" for verdict in check_database(services(), for_lambda=False))
        return late

    return fires


def test_it_fires_while_the_embedder_fails_and_clears_when_it_works(service, fires_hours_later):
    service.model.embeddings.always(401)
    store(service, {"content": "I keep bees", "created_at": "2019-01-01T00:00:00Z"})
    service.drain()
    assert status(service)["backlog_age_seconds"] < LATE_SECONDS
    assert fires_hours_later()
    service.drain()
    assert status(service)["backlog_age_seconds"] >= LATE_SECONDS
    service.model.embeddings.always(None)
    service.sweep()
    service.drain()
    assert not fires_hours_later() and status(service)["backlog_age_seconds"] is None


def test_it_fires_when_no_worker_runs_unless_embeddings_are_off(service, fires_hours_later):
    store(service, "I keep bees")
    service.sweep()
    assert fires_hours_later()
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    assert not fires_hours_later()


def test_a_new_embedding_model_fires_it_only_by_failing(service, fires_hours_later):
    store(service, "I keep bees")
    service.drain()
    service.configure(THREADKEEP_EMBEDDING_MODEL="another")
    service.sweep()
    assert not fires_hours_later()
    service.model.embeddings.always(404)
    service.drain()
    assert fires_hours_later()


def test_without_a_chat_model_it_is_quiet_and_no_job_is_sent(service, fires_hours_later):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    store(service, "I keep bees")
    flush(service)
    assert not fires_hours_later() and service.queued() == []


def test_an_erased_scope_does_not_fire_it(service, fires_hours_later):
    store(service, "I keep bees")
    ok(service.post("/v1/flush", scope=SCOPE), 202)
    assert fires_hours_later()
    service.sql("update scopes set digest = null, tenant = null")  # Its rows are yet to be cleared.
    assert not fires_hours_later()


def test_messages_that_are_set_aside_fire_it_only_while_the_model_fails_on_all(service, fires_hours_later):
    for count in (1, 2, 3):
        store(service, f"Remark {count}")
        service.drain()
        service.sql("update backlog set state = 'failed'")
        assert fires_hours_later() == (count == 3)
    teach(service, "I keep bees", "User keeps bees", scope="another")
    assert not fires_hours_later()
