"""The servers that `threadkeep dev` runs in place of hosted ones, reached through the real clients."""

import json
import os
import sys

import boto3
import openai
import psycopg
import pytest
import redis
import upstash_redis
import urllib3
from botocore.exceptions import ClientError
from upstash_redis.errors import UpstashError

from threadkeep_local.daemon import run_daemon
from threadkeep_local.loopback import LoopbackServer


@pytest.fixture
def upstash(servers):
    servers.redis.flushall()
    return upstash_redis.Redis(servers.upstash_url, servers.upstash_token, allow_telemetry=False)


def sqs_client(servers, key=None):
    servers.queues.reset()
    return boto3.client(
        "sqs",
        endpoint_url=servers.environment()["AWS_ENDPOINT_URL"],
        region_name="us-east-1",
        aws_access_key_id=key or servers.aws.access_key,
        aws_secret_access_key="dummy",
    )


def test_the_upstash_client_runs_commands_pipelines_transactions_and_scripts(upstash):
    assert upstash.set("name", "Zoë 🧵", ex=60)
    assert upstash.pipeline().get("name").get("missing").exec() == ["Zoë 🧵", None]
    assert upstash.multi().incr("count").hset("hash", "a", 1).hgetall("hash").exec() == [1, 1, {"a": "1"}]
    assert upstash.eval("return {redis.call('GET', KEYS[1]), ARGV[1], 7}", ["name"], ["x"]) == ["Zoë 🧵", "x", 7]


def test_redis_errors_keep_their_code(upstash):
    with pytest.raises(UpstashError, match=r"^NOSCRIPT"):
        upstash.evalsha("0" * 40)


def test_every_local_server_needs_its_password(servers, embedder):
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(servers.postgres_url, password="wrong")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", servers.redis.get_connection_kwargs()["port"], protocol=2, retry=None).ping()
    assert urllib3.request("POST", servers.upstash_url, json=["PING"]).status == 401
    with pytest.raises(ClientError, match="InvalidClientTokenId"):
        sqs_client(servers, key="wrong").list_queues()
    with LoopbackServer(embedder) as server:
        assert urllib3.request("POST", f"{server.url}/v1/embeddings", json={"input": "hi"}).status == 401


def test_only_the_messages_reported_as_failed_stay_queued(servers):
    queues, sqs = servers.queues, sqs_client(servers)
    trigger = next(trigger for trigger in queues.application.triggers if trigger.queue == "JobsQueue")
    bodies = [json.dumps({"text": '<a & "b">', "fails": fails}) for fails in (False, True)]
    for body in bodies:
        sqs.send_message(QueueUrl=queues.url("JobsQueue"), MessageBody=body)

    def handle(function, event):
        failed = [record for record in event["Records"] if json.loads(record["body"])["fails"]]
        return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in failed]}

    while records := queues.receive(trigger):
        queues.deliver(trigger, records, handle)
    assert [message.body for message in queues.messages("JobsQueue")] == bodies[1:]


def test_a_text_has_one_vector_whatever_its_batch_and_encoding(embedder):
    with LoopbackServer(embedder) as server:
        client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=embedder.key)
        alone = client.embeddings.create(model="local", input="I like tea", encoding_format="float")
        batch = client.embeddings.create(model="local", input=["word " * 2000, "I like tea"])
    assert len(alone.data[0].embedding) == 384
    assert batch.data[1].embedding == alone.data[0].embedding


def test_a_server_keeps_the_descriptors_that_it_inherits(tmp_path):
    # Postgres finds its data through one, and its number is whichever was free.
    server = "import os, time; print([os.fstat(n).st_size for n in range(3, 12)], flush=True); time.sleep(60)"
    (tmp_path / "file").write_text("x")
    log = tmp_path / "log"
    with (tmp_path / "file").open() as file:

        def fill_descriptors():
            for number in range(3, 12):
                os.dup2(file.fileno(), number)

        with run_daemon(
            [sys.executable, "-c", server],
            log,
            lambda: "]" in log.read_text(),
            preexec_fn=fill_descriptors,
            close_fds=False,
        ):
            assert log.read_text().strip() == str([1] * 9)
