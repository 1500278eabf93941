"""Check Postgres, pgvector and the backlog. One failed login ends all three, since a pooler blocks repeated ones."""

from collections.abc import Iterator
from datetime import UTC

from threadkeep.api.findings import Verdict
from threadkeep.runtime import variables
from threadkeep.runtime.activity import activity
from threadkeep.services import Services
from threadkeep.store.connection_problems import lambda_url_error, url_caution
from threadkeep.store.health import BacklogHealth
from threadkeep.store.inspection import DatabaseFacts, inspect_database
from threadkeep.store.migrate import known_migrations

OLDEST_POSTGRES = 15
OLDEST_PGVECTOR = (0, 8)
LATE_SECONDS = 3600  # The threshold of the template's BacklogAlarm.
_FREE_PLAN_MEGABYTES = 500
_MIGRATE = "Deploying, or starting `threadkeep dev`,"


def check_database(services: Services, *, for_lambda: bool) -> Iterator[Verdict]:
    url = variables.DATABASE_URL.required()
    if problem := lambda_url_error(url):
        yield Verdict("fault" if for_lambda else "warning", problem)
        if for_lambda:
            return
    if caution := url_caution(url):
        yield Verdict("warning", caution)
    try:
        facts = inspect_database(url)
    except Exception:
        activity().degraded.add("database")  # Or saving what the model checks used would log in once more.
        raise
    applied = services.store.health.applied_migrations() if facts.may_use else set()
    problems = [*_check_server(facts, ".supabase." in url), *_check_schema(facts, applied)]
    yield from problems or [Verdict("ok", f"Postgres {facts.version}, schema {max(applied)}, {facts.megabytes} MB.")]
    yield _check_pgvector(facts, wanted=services.embedding is not None)._replace(check="pgvector")
    if applied:
        yield from (verdict._replace(check="backlog") for verdict in _check_backlog(services))


def _check_server(facts: DatabaseFacts, on_supabase: bool) -> Iterator[Verdict]:
    if facts.version < OLDEST_POSTGRES:
        yield Verdict("fault", f"This is Postgres {facts.version}. Upgrade to {OLDEST_POSTGRES} or newer.")
    if facts.encoding != "UTF8":
        yield Verdict("fault", f"Its encoding is {facts.encoding}. Use a database created with ENCODING 'UTF8'.")
    if facts.read_only:
        yield Verdict(
            "fault",
            f"It is read-only, at {facts.megabytes} MB. If it is a replica, use the primary. If it is full, as "
            f"Supabase's free plan is at {_FREE_PLAN_MEGABYTES} MB, give it more room.",
        )
    elif on_supabase and 0.8 <= facts.megabytes / _FREE_PLAN_MEGABYTES <= 1.1:
        yield Verdict(
            "warning",
            f"It holds {facts.megabytes} MB, and Supabase's free plan turns read-only at {_FREE_PLAN_MEGABYTES}. "
            "Upgrade it, or set THREADKEEP_RETENTION_DAYS.",
        )


def _check_schema(facts: DatabaseFacts, applied: set[int]) -> Iterator[Verdict]:
    if not facts.may_create or facts.may_use is False:
        yield Verdict(
            "fault", "This user may not create or use the schema `threadkeep`. Connect as the database's owner."
        )
    elif not applied:
        yield Verdict("warning", f"It answers, but has no tables yet. {_MIGRATE} creates them.")
    elif known_migrations().keys() - applied:
        yield Verdict("warning", f"Its schema is older than this code. {_MIGRATE} migrates it.")
    for role in facts.open_to:
        yield Verdict("fault", f"The role {role} may use our schema. Run: revoke all on schema threadkeep from {role};")


def _check_pgvector(facts: DatabaseFacts, wanted: bool) -> Verdict:
    if not wanted:
        return Verdict("ok", "Not needed, since embeddings are off.")
    if not (version := facts.pgvector or facts.pgvector_available):
        return Verdict("fault", "The server lacks it. Install it, or set THREADKEEP_EMBEDDING_MODEL=none.")
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST_PGVECTOR:
        return Verdict("fault", f"Version {version} is too old. Install 0.8, then run: alter extension vector update;")
    if facts.may_use and not facts.has_vectors:
        return Verdict("fault", f"The tables were made with embeddings off. {_MIGRATE} adds the vectors.")
    return Verdict("ok", f"Version {version}" + ("." if facts.pgvector else ", which the migration will enable."))


def _check_backlog(services: Services) -> Iterator[Verdict]:
    backlog = services.store.health.backlog_health(
        quiet_seconds=services.bot.quiet_seconds, embedding=services.embedding_label
    )
    problems = list(_backlog_problems(backlog, can_extract=services.model is not None))
    waiting = f"{backlog.due:,} messages are due for extraction, {backlog.unembedded:,} passages for embedding."
    yield from problems or [Verdict("ok", waiting)]


def _backlog_problems(backlog: BacklogHealth, can_extract: bool) -> Iterator[Verdict]:
    if backlog.unswept:
        yield Verdict("fault", "The sweeper has not run for 10 minutes. Look at its schedule and its log.")
    if backlog.late_purges:
        yield Verdict(
            "fault",
            f"The cache may still hold forgotten text of {backlog.late_purges:,} scopes. "
            "The sweeper purges it once both it and the cache work.",
        )
    if can_extract and backlog.due_seconds >= LATE_SECONDS:
        yield Verdict(
            "fault",
            f"{backlog.due + backlog.failed:,} messages await extraction, "
            f"the oldest for {backlog.due_seconds / 3600:.0f} h. "
            "Fix the extraction model and the queue; the sweeper then starts them again.",
        )
    if backlog.unembedded_seconds >= LATE_SECONDS:
        yield Verdict(
            "fault",
            f"{backlog.unembedded:,} passages await embedding, "
            f"some for {backlog.unembedded_seconds / 3600:.0f} h. "
            "Fix the embedder and the queue; the sweeper then starts them again.",
        )
    if backlog.failed:
        yield Verdict(
            "warning",
            f"Messages set aside after repeated failures: {backlog.failed:,}. POST /v1/flush retries a scope's.",
        )
    if failure := backlog.last_failure:
        yield Verdict(
            "warning",
            f"The last {failure.step} failed at {failure.at.astimezone(UTC):%Y-%m-%dT%H:%M:%S} UTC: {failure.reason} "
            "`threadkeep status`, with a key of that tenant, names the scope.",
        )
