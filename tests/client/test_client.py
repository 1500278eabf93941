"""What both clients do. `connect` gives each in turn."""

import json
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest

from tests.harness import talk
from tests.harness.talk import SCOPE
from threadkeep import errors
from threadkeep.client.transport import Unreachable
from threadkeep_local.loopback import LoopbackServer, Response


@pytest.fixture
def client(service, connect):
    with connect(service.url, service.key) as opened:
        yield opened


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("threadkeep.client.endpoint.FIRST_PAUSE_SECONDS", 0.001)


def test_importing_the_client_loads_no_database_or_aws_library():
    code = "import sys; from threadkeep import Client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"psycopg", "boto3", "botocore", "aws_lambda_powertools", "upstash_redis", "openai"} & set(loaded)


def test_a_reply_may_keep_nothing_and_a_recall_may_be_dated(client):
    assert not client.reply(SCOPE, "Hi", store=False).stored and list(client.messages(SCOPE)) == []
    assert "2026-01-05" in client.recall(SCOPE, "Hi", now=datetime(2026, 1, 5, tzinfo=UTC)).prompt[-1].content


def test_a_scope_is_managed_from_first_message_to_erasure(client, service):
    scope, at = "user: a/b?c=&é", datetime(2026, 3, 14, tzinfo=UTC)
    service.model.chat.always("Hello.")
    assert client.health().status == "ok"
    assert client.append(scope, [{"role": "user", "content": "I row", "id": "row", "created_at": at}]).stored == 1
    assert client.reply(scope, "Hi", thread="other").reply == "Hello."
    assert not client.command(scope, "Hi").handled
    note = client.remember(scope, "Tea at five")
    assert client.update_memory(note.id, text="Tea at six", pinned=True).pinned
    assert "Tea at six" in client.recall(scope, "tea").context
    assert client.find_to_forget(scope, "tea at six")[0].id == note.id
    assert [message.created_at for message in client.messages(scope, thread="main")] == [at]
    assert [message.id for message in client.messages(scope, query="rowing", before=at.replace(day=15))] == ["row"]
    assert [message.id for message in client.messages(scope, thread="main", around="row")] == ["row"]
    assert client.preview_deletion(scope, id="row").removed == []
    assert [found.scope for found in client.scopes(contains="É")] == [scope]
    with pytest.raises(errors.Conflict):
        client.update_memory(note.id, text="Tea at four", if_text="Tea at five")
    assert [thread.thread for thread in client.threads(scope)] == ["main", "other"]
    assert client.flush(scope).messages == 3

    for page in client.export(scope):
        assert client.import_records(page.records, exported_at=page.exported_at, scope="copy").messages == 3
    client.delete_memory(note.id)
    client.delete_message(scope, "row")
    assert list(client.memories(scope)) == []
    assert client.configure_scope(scope, shared=True).shared
    assert client.delete_thread(scope, "other").messages == 2
    assert client.erase(scope).messages == 0
    assert [found.scope for found in client.scopes()] == ["copy"]


def test_a_key_is_made_used_and_revoked(client, service, connect):
    rights = {"tenant": "acme", "read_only": True, "scope": None, "prefix": "user:"}
    made = client.create_key(**rights)
    with connect(service.url, made.key) as holder:
        assert holder.rights().model_dump() == rights
        with pytest.raises(errors.Forbidden):
            holder.remember(SCOPE, "Hi")
    client.revoke_key(made.id)
    (listed,) = client.keys()
    assert listed.revoked_at is not None


def test_iteration_runs_over_pages(client, service, monkeypatch):
    monkeypatch.setattr("threadkeep.client.calls.MAX_PAGE", 2)
    talk.store(service, *map(str, range(5)))
    assert [message.content for message in client.messages(SCOPE)] == list("43210")


def test_an_error_arrives_as_its_own_exception(client, service, connect):
    with pytest.raises(errors.SecretRefused):
        client.remember(SCOPE, "ghp_" + "a1B2c3D4e5" * 4)
    with pytest.raises(errors.InvalidInput, match="scope") as refused:
        client.recall("", "Hi")
    assert (refused.value.status, refused.value.code) == (422, "invalid_input")
    with pytest.raises(errors.Unauthorized):
        connect(service.url + "/v1/", "wrong").status()


def test_a_lost_answer_stores_nothing_twice(service, connect):
    def lose_every_other_answer(request):
        answer = service.send(request.method, request.target, request.headers, request.body)
        calls.append(request.target)
        return Response(504, b"Gateway Timeout") if len(calls) % 2 else Response(200, answer.content)

    calls = []
    with LoopbackServer(lose_every_other_answer) as gateway:
        client = connect(gateway.url, service.key)
        client.append(SCOPE, [{"role": "user", "content": "yes"}] * 2)
        client.reply(SCOPE, "Hi")
        assert (len(calls), len(talk.history(service)), len(service.model.chat_requests)) == (4, 4, 1)
        with pytest.raises(errors.Unavailable):
            client.erase(SCOPE)


@pytest.mark.parametrize(
    ("status", "code", "headers", "kind", "tries"),
    [
        (503, "database_unavailable", {}, errors.DatabaseUnavailable, 3),
        (429, "rate_limited", {}, errors.RateLimited, 3),
        (429, "rate_limited", {"Retry-After": "60"}, errors.RateLimited, 1),
        (502, "model_failed", {}, errors.ModelFailed, 1),
        (409, "from_a_later_version", {}, errors.Conflict, 1),
        (307, "moved", {"Location": "/elsewhere"}, errors.ThreadkeepError, 1),
    ],
)
def test_only_what_may_soon_pass_is_tried_again(connect, status, code, headers, kind, tries):
    def refuse(request):
        calls.append(request)
        return Response(status, json.dumps({"error": {"code": code, "message": "No."}}).encode(), headers)

    calls = []
    with LoopbackServer(refuse) as server, pytest.raises(kind) as refused:
        connect(server.url, "key").reply(SCOPE, "Hi")
    assert (len(calls), refused.value.code) == (tries, code)


def test_a_silent_service_times_out(connect):
    done = threading.Event()
    with LoopbackServer(lambda _: done.wait(30) and Response(204)) as server:
        with pytest.raises(Unreachable, match="in time"):
            connect(server.url, "key", timeout=0.1, retries=0).status()
        done.set()
