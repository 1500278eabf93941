"""Nothing that runs beside a scope's writer waits for it while holding a row, so none of them can deadlock."""

import psycopg

from tests.faults.rig import contents
from tests.harness.talk import SCOPE, flush, say, status, store


def test_the_sweeper_and_the_embedder_pass_over_the_rows_that_a_forget_holds(service, rig):
    service.sql(f"alter database {service.database_url.rpartition('/')[2]} set lock_timeout = '2s'")
    store(service, "The embedder is calibrated on its first use", scope="other")
    service.drain()
    store(service, {"id": "a", "content": "I keep ants"}, "I keep bees")
    rig.let_time_pass()
    (job,) = rig.take_jobs()
    with psycopg.connect(service.database_url) as forgetting:

        def begin_forgetting(_):
            forgetting.execute("select threadkeep.forget(digest, '[]', '[\"a\"]', now()) from threadkeep.scopes")
            rig.database.refuse(after=1)  # Only the vectors are stored; the worker's next step needs the scope.

        service.model.embeddings.then(begin_forgetting)
        assert not rig.run_job(job)
        rig.heal()
        service.sweep()
        assert (status(service)["unembedded"], status(service)["backlog_age_seconds"] is None) == (1, False)
    rig.settle()
    rig.assert_learned_once(["bees"])


def test_no_transaction_or_lock_is_held_while_a_model_answers(service, rig):
    held = []

    def look(_):
        held.append(
            service.sql(
                "select state from pg_stat_activity a where application_name = 'threadkeep'"
                " and datname = current_database() and exists (select from pg_locks where pid = a.pid)"
            )
        )

    for script in (service.model.chat, service.model.extract):
        script.then(look)
    say(service, "I keep ants")
    flush(service, SCOPE)
    assert held == [[], []] and len(contents(service)) == 2
