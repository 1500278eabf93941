import json
import os

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.fakes.model import Raw
from tests.harness.talk import CLOSED_PORT, flush, ok, store
from threadkeep.store import connection_problems, postgres
from threadkeep.usecases.admin.doctor import database as database_checks
from threadkeep.usecases.admin.doctor import side_services
from threadkeep_cli.secret_names import NAMES
from threadkeep_local.loopback import LoopbackServer, json_response

CHECKS = ["settings", "database", "pgvector", "backlog", "cache", "chat model", "extraction", "embeddings", "queue"]
DIRECT_URL = "postgresql://postgres:hidden-password@db.abcdefghijklmnopqrst.supabase.co:5432/postgres"
POOLER_URL = "postgresql://{}:hidden-password@aws-1-eu-west-1.pooler.supabase.com:{}/postgres"


@pytest.fixture(autouse=True)
def _only_our_own_database(monkeypatch):
    connect = psycopg.connect

    def guarded(*url, **options):
        assert conninfo_to_dict(*url).get("host", options.get("host")) == "127.0.0.1"
        return connect(*url, **options)

    monkeypatch.setattr(postgres.psycopg, "connect", guarded)


@pytest.fixture(autouse=True)
def _no_metrics(monkeypatch):
    """The service runs in this process, so they would land in the command's output."""
    monkeypatch.setenv("POWERTOOLS_METRICS_DISABLED", "true")


@pytest.fixture
def doctor(service, run):
    """Runs the command, sees that it shows no secret, and returns the lines that are not `ok`."""
    secrets = [os.environ[name] for name in NAMES if name in os.environ and not name.endswith("_URL")]
    secrets += ["hidden-password", conninfo_to_dict(service.database_url)["password"]]

    def doctor(*arguments, **variables):
        result = run("doctor", *arguments, **{"THREADKEEP_URL": service.url} | variables)
        assert [secret for secret in secrets if secret in result.output] == []
        doctor.lines = [" ".join(line.split()) for line in result.output.splitlines()]
        assert result.exit_code == any(line.startswith("fault") for line in doctor.lines), result.output
        return "\n".join(line for line in doctor.lines if not line.startswith("ok "))

    return doctor


def put_secrets(service, stack, **changes):
    for name, value in ({name: os.environ.get(name) for name in NAMES} | changes).items():
        if value:
            path = f"/threadkeep/{stack.name}/{name}"
            service.queues.aws.call("AmazonSSM.PutParameter", Name=path, Value=value, Type="SecureString")


def test_a_healthy_service_passes_every_check(service, run):
    result = run("doctor", "--json", THREADKEEP_URL=service.url)
    assert result.exit_code == 0
    assert [(found["check"], found["level"]) for found in json.loads(result.output)] == [
        (check, "ok") for check in ["service", *CHECKS]
    ]


def test_a_running_dev_is_found_and_passes(dev, run):
    result = run("doctor")
    assert result.exit_code == 0 and dev.url in result.output, result.output


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"THREADKEEP_RETENTION_DAYS": "a month"}, "fault settings THREADKEEP_RETENTION_DAYS must be a number"),
        ({"THREADKEEP_MAX_TOKENS_FIELD": "tokens"}, "fault settings THREADKEEP_MAX_TOKENS_FIELD"),
        ({"THREADKEEP_NOTE_WRITERS": "slack:U1 slack:U2"}, "warning settings THREADKEEP_NOTE_WRITERS"),
        ({"OPENAI_BASE_URL": f"{CLOSED_PORT}/v1/chat/completions"}, "Cut it after /v1"),
        ({"OPENAI_BASE_URL": "127.0.0.1:1/v1"}, "fault settings OPENAI_BASE_URL must start with https://"),
        ({"THREADKEEP_API_KEY": "guess-me"}, "warning settings THREADKEEP_API_KEY can be guessed"),
        ({"THREADKEEP_EMBEDDING_URL": None}, "warning embeddings Not checked"),
        ({"THREADKEEP_JOBS_QUEUE_URL": f"{CLOSED_PORT}/1/Deleted"}, "Deploy again to restore the queue"),
        ({"OPENAI_BASE_URL": CLOSED_PORT}, "fault chat model The chat model could not be reached"),
        ({"OPENAI_API_KEY": "hidden-password"}, "Check OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": None, "OPENAI_BASE_URL": None}, "warning chat model None is set"),
        ({"THREADKEEP_COMMANDS": "maybe"}, "fault settings THREADKEEP_COMMANDS must be true or false"),
        ({"THREADKEEP_EMBEDDING_KEY": "hidden-password"}, "fault embeddings"),
        ({"THREADKEEP_REDIS_TOKEN": "hidden-password"}, "It refused the token"),
        ({"THREADKEEP_REDIS_TOKEN": None}, "fault cache It needs both"),
        ({"THREADKEEP_REDIS_URL": "rediss://default:hidden-password@127.0.0.1:1"}, "must be Upstash's REST URL"),
        ({"THREADKEEP_REDIS_URL": CLOSED_PORT}, "Check THREADKEEP_REDIS_URL"),
        ({"THREADKEEP_DATABASE_URL": None}, "fault database THREADKEEP_DATABASE_URL is not set"),
        ({"THREADKEEP_DATABASE_URL": "hidden-password"}, "is not a Postgres URL"),
        ({"THREADKEEP_DATABASE_URL": "postgresql://u:hidden-password@127.0.0.1:1/d"}, "does not answer"),
        ({"THREADKEEP_DATABASE_URL": "postgresql://u:a@hidden-password@127.0.0.1:1/d"}, "Percent-encode"),
        ({"THREADKEEP_DATABASE_URL": "postgresql://u:hidden-password/a@127.0.0.1:1/d"}, "Percent-encode"),
        ({"THREADKEEP_DATABASE_URL": POOLER_URL.format("postgres", 6543)}, "needs the user as postgres.<project ref>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_setting_is_named_with_its_fix(service, doctor, settings, said):
    service.configure(**settings)
    assert said in doctor()


@pytest.mark.parametrize(
    ("change", "said"),
    [({"password": "hidden-password"}, "refused the user or password"), ({"dbname": "other"}, "no database of this")],
)
def test_a_refused_login_is_explained_and_tried_once(service, doctor, monkeypatch, change, said):
    tries, connect = [], psycopg.connect
    monkeypatch.setattr(psycopg, "connect", lambda **options: tries.append(1) or connect(**options))
    service.configure(THREADKEEP_DATABASE_URL=make_conninfo(service.database_url, **change))
    assert said in doctor()
    assert tries == [1]


def test_supabases_urls_are_judged_by_their_text():
    assert "session pooler" in connection_problems.url_caution(POOLER_URL.format("postgres.abc", 5432))
    assert "IPv6" in connection_problems.why_unreachable(DIRECT_URL, "Network is unreachable")
    right = POOLER_URL.format("postgres.abc", 6543)
    assert "paused" in connection_problems.why_unreachable(right, "FATAL: Tenant or user not found")
    judges = (connection_problems.url_error, connection_problems.url_caution, connection_problems.lambda_url_error)
    assert [judge(right) for judge in judges] == [None] * 3


def test_the_providers_reasons_are_shown_without_the_key(service, doctor):
    def refusal(reason):
        return Raw({"error": {"message": f"{reason} for {service.model.key}"}}, 400)

    service.model.chat.then(refusal("No parser"))
    service.model.extract.then(refusal("Region blocked"))
    service.model.embeddings.then(refusal("Not deployed"))
    found = doctor()
    assert "warning chat model gpt-6-luna answers, but without memory tools" in found
    for reason in ("No parser", "Region blocked", "Not deployed"):
        assert f'The provider said: "{reason} for [key]"' in found


def test_models_that_cannot_do_their_job_are_faults(service, doctor):
    service.model.chat.always(Raw({"error": {"message": service.model.key, "type": "insufficient_quota"}}, 429))
    service.model.extract.always("Sure, I am ready!")
    said = doctor()
    assert "out of credit" in said and "did not answer in JSON" in said


def test_the_state_of_the_database_is_told(service, doctor, monkeypatch):
    service.use_empty_database()
    assert doctor().startswith("warning database It answers, but has no tables yet")
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    service.migrate()
    assert doctor() == ""
    service.configure(THREADKEEP_EMBEDDING_MODEL="local")
    assert doctor().startswith("fault pgvector The tables were made with embeddings off")
    service.migrate()
    monkeypatch.setattr(database_checks, "OLDEST_PGVECTOR", (99, 0))
    assert "too old" in doctor()
    service.sql(
        f"alter database {conninfo_to_dict(service.database_url)['dbname']} set default_transaction_read_only = on"
    )
    assert "fault database It is read-only" in doctor()


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"version": 14}, "fault database This is Postgres 14. Upgrade to 15"),
        ({"encoding": "LATIN1"}, "fault database Its encoding is LATIN1"),
        ({"pgvector": None, "pgvector_available": None}, "fault pgvector The server lacks it"),
        ({"megabytes": 450}, "warning database It holds 450 MB, and Supabase's free plan"),
    ],
)
def test_a_server_that_will_not_do_is_told(service, doctor, monkeypatch, facts, said):
    inspect = database_checks.inspect_database
    monkeypatch.setattr(database_checks, "inspect_database", lambda url: inspect(url).model_copy(update=facts))
    service.configure(THREADKEEP_DATABASE_URL=make_conninfo(service.database_url, application_name="a.supabase.co"))
    (line,) = doctor().splitlines()
    assert line.startswith(said)


def test_a_user_without_rights_is_told_to_connect_as_the_owner(service, doctor):
    service.sql("create role guest login password 'hidden-password'")
    try:
        url = make_conninfo(service.database_url, user="guest", password="hidden-password")
        service.configure(THREADKEEP_DATABASE_URL=url)
        assert doctor().startswith("fault database This user may not create or use the schema")
    finally:
        service.configure()
        service.sql("drop role guest")


def test_a_schema_that_is_older_than_the_code_is_a_warning(service, doctor, monkeypatch):
    known = database_checks.known_migrations() | {9000: []}
    monkeypatch.setattr(database_checks, "known_migrations", lambda: known)
    assert doctor().startswith("warning database Its schema is older than this code")


@pytest.mark.parametrize(
    ("refusal", "said"),
    [("ERR max requests limit exceeded.", "quota is used up"), ("NOPERM no permissions", "token is read-only")],
)
def test_the_caches_refusal_is_explained(service, doctor, refusal, said):
    with LoopbackServer(lambda _: json_response(400, {"error": refusal})) as cache:
        service.configure(THREADKEEP_REDIS_URL=cache.url)
        assert said in doctor()


def test_a_service_needs_no_cache(service, doctor):
    service.configure(THREADKEEP_REDIS_URL=None, THREADKEEP_REDIS_TOKEN=None)
    assert doctor() == "" and "ok cache None is set, so every read goes to Postgres." in doctor.lines


def test_openais_embeddings_without_a_key_are_a_fault(service, doctor, monkeypatch):
    monkeypatch.setattr("threadkeep.runtime.settings.OPENAI_URL", service.model.url)
    service.configure(THREADKEEP_EMBEDDING_MODEL=None, THREADKEEP_EMBEDDING_KEY=None, OPENAI_API_KEY=None)
    assert "fault embeddings text-embedding-3-small needs a key" in doctor()


def test_a_check_that_breaks_is_a_fault_without_its_words_and_spares_the_others(service, doctor, monkeypatch):
    def choke(services):
        raise ValueError("hidden-password")

    monkeypatch.setattr(side_services, "check_cache", choke)
    assert doctor() == "fault cache The check broke off (ValueError). Look over its settings."
    assert len(doctor.lines) == 1 + len(CHECKS)


def test_messages_that_were_set_aside_are_counted(service, doctor):
    store(service, "I breed zebras.")
    service.sql("update backlog set state = 'failed'")
    assert doctor().startswith("warning backlog Messages set aside after repeated failures: 1.")


def test_a_stalled_backlog_is_told_without_its_text_or_scope(service, doctor):
    store(service, "I breed zebras.", scope="zebra")
    service.sql("update threads set last_stored_at = now() - interval '1 hour'")
    assert "fault backlog The sweeper has not run" in doctor()
    service.model.extract.then(500)
    flush(service, "zebra")
    service.sql("update backlog set since = now() - interval '3 hours'; insert into cache_purges values ('x', 1)")
    said = doctor()
    assert "the oldest for 3 h" in said and "The last extraction failed" in said and "forgotten text of 1 " in said
    assert "zebra" not in said


def test_only_the_root_key_may_ask(service, doctor):
    key = ok(service.post("/v1/keys"))["key"]
    assert service.request("POST", "/v1/doctor", key=key).status == 403
    assert service.model.chat_requests == []


def test_when_the_service_is_down_this_shells_settings_are_checked(service, doctor):
    assert doctor(THREADKEEP_URL=CLOSED_PORT).startswith(f"fault service {CLOSED_PORT} cannot be reached")
    assert len(doctor.lines) == 1 + len(CHECKS)
    assert doctor("--here", THREADKEEP_URL=CLOSED_PORT) == ""


def test_a_deployed_stack_is_asked_and_its_dead_letters_are_counted(service, stack, doctor):
    put_secrets(service, stack)
    assert doctor("--stack", stack.name, THREADKEEP_URL=None) == ""
    assert f"ok service It answers at {service.url}." in doctor.lines
    service.queues.aws.call("AmazonSQS.SendMessage", QueueUrl=stack.outputs["JobsDeadLettersUrl"], MessageBody="{}")
    assert (
        f"1 from the jobs queue. Fix the other problems, then run: threadkeep redrive --stack {stack.name}"
        in doctor("--stack", stack.name)
    )


def test_a_stack_without_a_name_is_the_one_in_samconfig(service, stack, doctor, tmp_path, monkeypatch):
    (tmp_path / "layers/shared/threadkeep").mkdir(parents=True)
    (tmp_path / "template.yaml").touch()
    (tmp_path / "samconfig.toml").write_text(f'[default.deploy.parameters]\nstack_name = "{stack.name}"')
    monkeypatch.chdir(tmp_path)
    put_secrets(service, stack)
    stack.status = "UPDATE_ROLLBACK_FAILED"
    assert f"continue-update-rollback --stack-name {stack.name} " in doctor("--stack", THREADKEEP_URL=None)


def test_before_the_first_deploy_the_stored_secrets_are_checked(service, stack, doctor):
    stack.status = None
    put_secrets(service, stack, THREADKEEP_DATABASE_URL=DIRECT_URL, THREADKEEP_API_KEY=None)
    said = doctor("--stack", stack.name)
    assert "has no stack named" in said and "THREADKEEP_API_KEY is not set" in said
    assert "fault database Supabase's direct host has only an IPv6 address" in said
    assert "`local` exists only in dev" in said and "OPENAI_BASE_URL names this computer" in said


def test_after_a_failed_deploy_its_first_failure_and_its_own_settings_are_checked(service, stack, doctor):
    put_secrets(service, stack)
    stack.status, stack.outputs = "ROLLBACK_COMPLETE", {}
    stack.parameters = {"ChatModel": "o1-mini", "ModelUrl": service.model.url, "EnableSlack": "true"}
    stack.events = [
        ("Api", "CREATE_FAILED", "An earlier deploy's failure"),
        (stack.name, "CREATE_IN_PROGRESS", "User Initiated"),
        ("Migration", "CREATE_FAILED", f"Could not use {service.database_url}"),
        ("Logs", "CREATE_FAILED", "Resource creation cancelled"),
    ]
    said = doctor("--stack", stack.name)
    assert "(Migration: Could not use <THREADKEEP_DATABASE_URL>). Fix that, run `sam delete`" in said
    assert "threadkeep secrets set SLACK_SIGNING_SECRET SLACK_BOT_TOKEN" in said
    assert "ok chat model o1-mini answers." in doctor.lines
    assert any(line.startswith("ok database Postgres") for line in doctor.lines)
