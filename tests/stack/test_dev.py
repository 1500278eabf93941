"""The life cycle of a real `threadkeep dev`."""

import os
import signal
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.harness.dev import THREADKEEP, Dev, clean_environment, eventually
from threadkeep_local.binaries import install_servers
from threadkeep_local.loopback import free_port
from threadkeep_local.running import find_running_dev

WORDS_ONLY = {"THREADKEEP_EMBEDDING_MODEL": "none"}  # Starts sooner.


def store(dev, scope, content):
    answer = dev.post("/v1/turns", scope=scope, messages=[{"role": "user", "content": content}])
    assert answer.status < 300, answer.text


def stored(dev, scope):
    return [message["content"] for message in dev.get("/v1/messages", scope=scope).json["messages"]]


def children(dev):
    return psutil.Process(dev.process.pid).children(recursive=True)


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def refusal(*arguments, **variables):
    command = [*THREADKEEP, "dev", *arguments]
    done = subprocess.run(command, env=clean_environment(**variables), capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_stored_message_is_embedded_by_the_queue_and_found_by_meaning(dev):
    store(dev, "dev:meaning", "We adopted a beagle last spring")
    eventually(lambda: dev.get("/v1/status", scope="dev:meaning").json["unembedded"] == 0)
    assert "beagle" in dev.post("/v1/recall", scope="dev:meaning", query="pet dog").json["context"]


def test_32_replies_wait_for_the_model_at_once_and_block_nothing(dev):
    arrived, release = threading.Barrier(33, timeout=25), threading.Event()

    def answer_when_all_wait(asked):
        arrived.wait()
        release.wait(25)
        return asked["messages"][-1]["content"][-2:]

    dev.model.chat.then(*[answer_when_all_wait] * 32)
    with ThreadPoolExecutor(32) as clients:
        replies = [clients.submit(dev.post, "/v1/reply", scope=f"dev:{n}", message=f"I am {n}") for n in range(10, 42)]
        arrived.wait()
        assert dev.get("/health").status == 200
        release.set()
    assert [reply.result().json["reply"] for reply in replies] == [str(n) for n in range(10, 42)]


def test_everything_listens_on_loopback_only(dev):
    addresses = set()
    for process in [psutil.Process(dev.process.pid), *children(dev)]:
        with suppress(psutil.NoSuchProcess):
            addresses |= {link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN}
    assert addresses == {"127.0.0.1"}


def test_a_taken_port_or_data_folder_is_refused_with_the_fix(dev, tmp_path):
    assert "--port" in refusal("--port", dev.url.rpartition(":")[2], "--data", tmp_path)
    assert "Another `threadkeep dev` is using" in refusal("--port", "0", "--data", dev.data)
    assert dev.get("/health").status == 200


def test_an_unreachable_database_is_reported_without_its_password(tmp_path):
    url = f"postgresql://user:hidden-password@127.0.0.1:{free_port()}/db"
    message = refusal("--port", "0", "--data", tmp_path, THREADKEEP_DATABASE_URL=url, **WORDS_ONLY)
    assert "Could not prepare the database" in message
    assert "hidden-password" not in message


def test_data_and_key_outlive_a_stop_and_a_kill_and_no_process_does(tmp_path, monkeypatch):
    monkeypatch.setenv("THREADKEEP_STATE_DIR", str(tmp_path / "state"))
    tmp_path.chmod(0o700)
    expected, keys = [], set()
    for ending in ("SIGINT", "SIGKILL", "SIGKILL to all", "SIGTERM"):
        with Dev(tmp_path / "my data", environment=WORDS_ONLY) as dev:
            keys.add(dev.key)
            assert find_running_dev() == (dev.url, dev.key)
            assert [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "state").iterdir()] == [0o600]
            store(dev, "s", ending)
            expected.insert(0, ending)
            assert stored(dev, "s") == expected

            started = children(dev)
            assert {"postgres", "redis-server"} <= {process.name() for process in alive(started)}
            dev.process.send_signal(getattr(signal, ending.split()[0]))
            if ending == "SIGKILL to all":
                for process in started:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            assert dev.process.wait(60) == (-9 if "KILL" in ending else 0), dev.output
            eventually(lambda started=started: not alive(started))
            assert find_running_dev() is None
    assert len(keys) == 1
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_a_turn_that_only_the_queue_holds_survives_a_kill(tmp_path):
    with Dev(tmp_path, environment=WORDS_ONLY) as dev:
        (postgres,) = (child for child in psutil.Process(dev.process.pid).children() if child.name() == "postgres")
        postgres.send_signal(signal.SIGINT)
        eventually(lambda: not alive([postgres]))
        store(dev, "s", "written while the database was down")
        dev.process.kill()
    with Dev(tmp_path, environment=WORDS_ONLY) as dev:
        assert eventually(lambda: stored(dev, "s")) == ["written while the database was down"]
        eventually(lambda: not list((tmp_path / "queues").iterdir()))


def test_it_runs_on_a_given_database_while_the_cache_and_models_are_down(servers, tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}"
    with servers.database() as database:
        environment = {
            "THREADKEEP_API_KEY": "a-key-of-the-users-own-choosing",
            "THREADKEEP_DATABASE_URL": database,
            "THREADKEEP_REDIS_URL": nowhere,
            "THREADKEEP_REDIS_TOKEN": "dummy",
            "THREADKEEP_EMBEDDING_MODEL": "some-model",
            "OPENAI_BASE_URL": nowhere,
            "OPENAI_API_KEY": "dummy",
            # Either of these would break the queue if it reached the functions.
            "AWS_PROFILE": "production",
            "AWS_ENDPOINT_URL_SQS": nowhere,
        }
        with Dev(tmp_path, environment=environment) as dev:
            assert dev.get("/health").status == 200
            store(dev, "s", "My bicycle is green")
            assert "green" in dev.post("/v1/recall", scope="s", query="bicycle").json["context"]
            assert not {"postgres", "redis-server"} & {process.name() for process in alive(children(dev))}
            assert dev.key not in dev.output


def test_without_its_embedding_model_it_says_so_and_recalls_by_words(tmp_path):
    programs = install_servers().parent
    (tmp_path / programs.name).symlink_to(programs)
    offline = {"THREADKEEP_CACHE_DIR": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    with Dev(tmp_path / "data", environment=offline) as dev:
        store(dev, "s", "My bicycle is green")
        recalled = dev.post("/v1/recall", scope="s", query="bicycle").json
        assert ("green" in recalled["context"], recalled["degraded"]) == (True, ["embeddings"])
        assert "by words alone" in dev.output
        assert "Traceback" not in dev.output


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test here already runs as an ordinary user")
def test_root_runs_postgres_as_another_user(dev):
    assert all(process.uids().real != 0 for process in alive(children(dev)) if process.name() == "postgres")
