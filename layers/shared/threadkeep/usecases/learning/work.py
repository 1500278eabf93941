"""Carry out the jobs of the queue. Each may come twice, late or out of order."""

from threadkeep.domain.jobs import CatchUpJob, Job, LearnJob, StoreJob
from threadkeep.domain.limits import CATCH_UP_SCOPES
from threadkeep.domain.time_budgets import BACKGROUND_CALL_SECONDS, EMBEDDING_BATCH_SECONDS, JOB_SECONDS
from threadkeep.domain.turns import IdConflict
from threadkeep.domain.writes import WorkLeft
from threadkeep.errors import EmbeddingsUnavailable, Erased, Forbidden
from threadkeep.runtime.deadline import Deadline
from threadkeep.runtime.telemetry import log_failure
from threadkeep.services import Services
from threadkeep.usecases import learn_jobs
from threadkeep.usecases.commands import answers, notes
from threadkeep.usecases.commands.erasing import clear_erased
from threadkeep.usecases.commands.forget_matter import with_remainders
from threadkeep.usecases.conversation.store_or_queue import with_free_ids
from threadkeep.usecases.learning.embed import embed_batch
from threadkeep.usecases.learning.extract import extract_batch
from threadkeep.usecases.outages import Outages


def run_job(services: Services, job: Job) -> None:
    match job:
        case LearnJob():
            _learn(services, job.scope_id)
        case StoreJob():
            _store(services, job)
        case CatchUpJob():
            _catch_up(services)


def _learn(services: Services, scope_id: int) -> None:
    """Works through what a scope has waiting, and queues another job if time runs out.

    Vectors come first: recall is waiting for them, and they choose the known facts that extraction is shown.
    """
    deadline = Deadline(JOB_SECONDS)
    if clear_erased(services, scope_id, deadline):
        can_embed = True
        while deadline.left():
            more = False
            if can_embed:
                can_embed, more = _embed(services, scope_id)
            if not more and not extract_batch(services, scope_id):
                return
    learn_jobs.send(services, scope_id, BACKGROUND_CALL_SECONDS).result()


def _embed(services: Services, scope_id: int) -> tuple[bool, bool]:
    """Whether the embedder works, and whether more is waiting. Without it extraction goes on; the sweeper retries."""
    if services.embedder is None:
        return False, False
    try:
        more = embed_batch(services, scope_id, Deadline(EMBEDDING_BATCH_SECONDS))
    except EmbeddingsUnavailable as error:
        log_failure("embed", error, scope_id=scope_id)
        services.store.scopes.record_failure(scope_id, "embedding", reason=error.message)
        return False, False
    services.store.scopes.record_failure(scope_id, "embedding", reason=None)
    return True, more


def _store(services: Services, job: StoreJob) -> None:
    try:
        work = _write(services, job)
    except Erased:
        return
    except IdConflict as conflict:
        _store(services, job.model_copy(update={"turn": with_free_ids(job.turn, conflict.ids)}))
    except Forbidden:
        # Only now is it known that the scope is shared. The command stays in scroll-back, with the true answer.
        *asked, answered = job.turn.messages
        refusal = answered.model_copy(update={"content": answers.not_a_writer(asked[-1].author)})
        _store(services, StoreJob(scope=job.scope, turn=job.turn.model_copy(update={"messages": [*asked, refusal]})))
    else:
        learn_jobs.wait_until_sent(
            learn_jobs.send_if_needed(services, work, Deadline(BACKGROUND_CALL_SECONDS)), Outages()
        )


def _write(services: Services, job: StoreJob) -> WorkLeft:
    if job.note is None:
        turn = with_remainders(services, job.scope, job.turn)
        return services.store.turns.append_turn(job.scope, turn, seconds=JOB_SECONDS).work
    return notes.write_note(services, job.scope, job.note, job.turn, JOB_SECONDS)


def _catch_up(services: Services) -> None:
    behind = services.store.sweeping.scopes_behind(
        extraction=services.model is not None,
        embedding=services.embedding_label,
        limit=CATCH_UP_SCOPES,
    )
    for scope_id in behind:
        learn_jobs.send(services, scope_id, BACKGROUND_CALL_SECONDS).result()
