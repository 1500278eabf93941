"""Logs and metrics, read as Lambda would collect them: all that a process of its own writes."""

import logging

import psycopg

from tests.fakes.model import Raw
from tests.faults.proxy import Proxy
from tests.harness.dev import Dev, eventually
from tests.harness.holders import Holder, call_tool
from tests.harness.talk import SCOPE, ok
from threadkeep.runtime.telemetry import log_failure, logger

TEXT = "My zebra has measles."


def test_logs_and_metrics_hold_no_text_name_key_or_password(servers, model, tmp_path):
    quoting = Raw({"error": {"message": f"Cannot take {TEXT!r} with {model.key}"}}, 400)
    with servers.database() as url, Proxy(url) as database, Proxy(servers.upstash_url) as cache:
        settings = {
            "THREADKEEP_DATABASE_URL": database.url,
            "THREADKEEP_REDIS_URL": cache.url,
            "THREADKEEP_REDIS_TOKEN": servers.upstash_token,
            "THREADKEEP_EMBEDDING_MODEL": "scripted",
        }
        with Dev(tmp_path, model, environment=settings) as dev:
            holder, names = Holder(dev), {"scope": f"{SCOPE}:zebra", "thread": "zebra", "author": "zebra"}

            def talk():
                user = {"role": "user", "content": TEXT}
                holder.post("/v1/reply", message=TEXT, **names)
                holder.post("/v1/reply", message=f"Remember that {TEXT}", **names)
                holder.post("/v1/chat/completions", user=names["scope"], messages=[user])
                holder.post("/v1/responses", user=names["scope"], input=TEXT, stream=True)
                holder.post("/v1/turns", scope=names["scope"], messages=[user])
                holder.post("/v1/turns", scope=names["scope"], messages=[TEXT], zebra=1)
                holder.post("/v1/flush", scope=names["scope"])
                holder.get("/v1/messages", scope=names["scope"])
                holder.request("POST", "/v1/recall", body=TEXT)
                holder.request("GET", "/v1/status", key="zebra-key")
                call_tool(holder, "remember", scope=names["scope"], text=TEXT)

            talk()
            for script in (model.chat, model.extract, model.embeddings):
                script.always(quoting)
            talk()
            eventually(lambda: ok(dev.get("/v1/status"))["last_failure"])
            for script in (model.chat, model.extract):
                script.always(None)
            with psycopg.connect(url) as connection:  # Postgres's error then quotes the row.
                connection.execute("alter table threadkeep.messages add check (false) not valid")
            talk()
            cache.refuse()
            talk()
            database.refuse()
            talk()
            logged = (tmp_path / "functions.log").read_text() + dev.output.replace(dev.key, "", 1)

    for failure in ("database_unavailable", "cache_unavailable", "embeddings_unavailable", "model_failed"):
        assert failure in logged
    password = url.split(":")[2].partition("@")[0]
    for secret in ("zebra", "measles", dev.key, holder.key, model.key, password, servers.upstash_token):
        assert secret not in logged


def test_the_routers_debug_log_holds_no_text(service, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("aws_lambda_powertools"), "handlers", [caplog.handler])
    caplog.set_level(logging.DEBUG, "aws_lambda_powertools")
    ok(service.post("/v1/reply", scope="zebra", message=TEXT))
    ok(service.post("/v1/chat/completions", user="zebra", messages=[{"role": "user", "content": TEXT}]))
    ok(service.get("/v1/messages", scope="zebra"))
    assert "Calling API Route Handler" in caplog.text and "zebra" not in caplog.text


def test_an_unexpected_error_is_logged_without_its_message(monkeypatch):
    logged = []
    monkeypatch.setattr(logger(), "error", lambda *words, **more: logged.append((words, more)))
    log_failure("request", ValueError(TEXT))
    assert "ValueError" in str(logged) and "zebra" not in str(logged)
