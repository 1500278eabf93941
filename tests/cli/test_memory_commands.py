import subprocess
import sys

import pytest

from tests.harness import talk
from tests.harness.records import course, event, memory, plan, put
from tests.harness.talk import CLOSED_PORT, SCOPE
from threadkeep_local.loopback import LoopbackServer, json_response
from threadkeep_local.running import RunningDev, announce

HOSTILE = "[bold]Hi[/nope] \x1b]0;title\x07\x1b[2J\x9b31m\rover"


def test_a_note_is_saved_listed_recalled_and_forgotten(run, service):
    note = run.json("remember", "-s", SCOPE, "I am allergic to peanuts", "--pin")
    assert f"note, pinned {note['id']}\n  I am allergic to peanuts" in run("memories", "-s", SCOPE).stdout
    assert "peanuts" in run("recall", "-s", SCOPE, "What can I eat?").stdout

    assert note["id"] in run("forget", "-s", SCOPE, "peanuts", code=1).stdout
    assert run.json("forget", "-s", SCOPE, "peanuts")["forgotten"] == []
    run("forget", "-s", "user:43", "--id", note["id"], code=1)
    assert run.json("status")["memories"] == 1
    run("forget", "-s", SCOPE, "--id", note["id"])
    assert talk.texts(service) == []


def test_forget_deletes_only_what_is_picked(run, service, monkeypatch):
    for text in ("My locker code is blue", "My locker is in the gym"):
        talk.note(service, text)
    first, second = (item["text"] for item in run.json("forget", "-s", SCOPE, "locker")["items"])
    monkeypatch.setattr("threadkeep_cli.memory_commands.is_typed", lambda: True)
    assert first in run("forget", "-s", SCOPE, "locker", input="7\n1\n").stdout
    assert talk.texts(service) == [second]


def test_chat_shows_what_was_recalled_and_keeps_the_turns(run, service):
    talk.store(service, "My sister Marta lives in Porto", thread="earlier")
    service.model.chat.always("In Porto.")
    shown = run("chat", "-s", SCOPE, input="Where does my sister Marta live?\n\nThanks\n").stdout
    assert shown.index("message: My sister Marta lives in Porto") < shown.index("bot> In Porto.")
    assert [m["content"] for m in run.json("history", "-s", SCOPE, "-n", 2)] == ["Thanks", "In Porto."]


def test_chat_without_a_model_still_stores_the_message_once(run, service):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    assert "no chat model" in run("chat", "-s", SCOPE, "Hello").stderr
    assert [message["content"] for message in talk.history(service)] == ["Hello"]


def test_erase_needs_a_yes(run, service):
    talk.store(service, "Hello")
    assert "--yes" in run("erase", "-s", SCOPE, input="y\n", code=1).stderr
    assert "1 message and 0 memories" in run("status").stdout
    assert run.json("erase", "-s", SCOPE, "--yes")["messages"] == 1
    assert talk.history(service) == []


def test_a_listed_thread_is_deleted_after_a_yes(run, service):
    talk.store(service, *({"content": text, "created_at": "2025-03-01T09:30:00Z"} for text in "AB"), thread="trip")
    talk.store(service, "Hi")
    assert "--yes" in run("delete-thread", "-s", SCOPE, "trip", code=1).stderr
    assert "2025-03-01 09:30 trip: 2 messages" in run("threads", "-s", SCOPE).stdout
    assert run("delete-thread", "-s", SCOPE, "trip", "--yes").stdout == "Deleted 2 messages.\n"
    refusal = run("delete-thread", "-s", SCOPE, "trip", "--yes", code=1).stderr
    assert "no thread of this name. List them with `threadkeep threads`." in refusal
    assert [found["thread"] for found in run.json("threads", "-s", SCOPE)] == ["main"]


def test_status_names_the_scope_of_the_last_failure_that_the_key_covers(run, service):
    service.model.extract.always(500)
    for scope in ("team:1", "user:1", "user:2"):
        talk.store(service, "I keep bees", scope=scope)
        talk.flush(service, scope)
    assert "extraction in user:2: " in run("status").stdout
    for rights, scope in [({"prefix": "team:"}, "team:1"), ({"scope": "user:1"}, "user:1"), ({"tenant": "a"}, None)]:
        key = talk.ok(service.post("/v1/keys", **rights))["key"]
        failure = talk.ok(service.request("GET", "/v1/status", key=key))["last_failure"]
        assert (failure and failure["scope"]) == scope


def test_stored_text_cannot_drive_the_terminal(run, service):
    talk.note(service, HOSTILE, author=HOSTILE, pinned=True)
    talk.store(service, {"content": HOSTILE, "id": HOSTILE}, thread=HOSTILE)
    service.model.chat.always(HOSTILE)
    for command in (["memories"], ["history"], ["recall", "Hi"], ["chat", "Hi"], ["export", "-"]):
        shown = run(*command, "-s", SCOPE).stdout_bytes.decode()
        assert "[bold]Hi[/nope]" in shown
        assert not set(shown) & set("\x1b\x07\x9b\r")


@pytest.mark.parametrize(
    ("environment", "text", "code", "cause"),
    [
        ({}, " ", 1, "text: is blank"),
        ({"THREADKEEP_URL": "localhost:8787"}, "Hi", 1, "THREADKEEP_URL"),
        ({"THREADKEEP_API_KEY": None}, "Hi", 3, "THREADKEEP_API_KEY"),
        ({"THREADKEEP_URL": CLOSED_PORT}, "Hi", 4, "cannot be reached"),
        ({"THREADKEEP_URL": None}, "Hi", 4, "threadkeep dev"),
    ],
)
def test_a_mistake_gets_one_line_and_its_exit_code(run, service, environment, text, code, cause):
    service.configure(**environment)
    (line,) = run("remember", "-s", SCOPE, text, code=code).stderr.splitlines()
    assert cause in line


def test_a_running_dev_is_found_and_its_key_goes_nowhere_else(offline, monkeypatch):
    def serve(request):
        seen.append(request.headers["authorization"])
        return json_response(200, {"memories": [], "cursor": None})

    seen = []
    with LoopbackServer(serve) as dev, LoopbackServer(serve) as other, announce(RunningDev(dev.url, "local")):
        offline("memories", "-s", SCOPE)
        monkeypatch.setenv("THREADKEEP_URL", other.url)
        offline("memories", "-s", SCOPE, code=3)
    assert seen == ["Bearer local"]


def test_starting_the_command_line_loads_no_heavy_library():
    code = "import sys, threadkeep_cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "urllib3", "boto3", "psycopg", "openai"} & set(loaded)


def test_memories_are_filtered_and_shown_by_day_and_as_versions(run, service):
    weights = course(memory("Weighs 82 kg", "2026-09-01T08:00:00Z"), memory("Weighs 80 kg", "2026-10-20T08:00:00Z"))
    put(service, *weights, event(f"Ran {HOSTILE}", "2026-10-03"), plan("Walks daily"))
    assert "2026-10-03 event" in run("memories", "-s", SCOPE, "--type", "event", "--before", "2026-10-04").stdout
    assert [each["text"] for each in run.json("memories", "-s", SCOPE, "--type", "plan")] == ["Walks daily"]

    shown = run("timeline", "-s", SCOPE).stdout
    assert "2026-09-01\n  fact  Weighs 82 kg (since changed)\n2026-10-03\n  event Ran" in shown and "\x1b" not in shown
    assert "2026-10-20\n  fact  Weighs 80 kg\n  plan  Walks daily\n" in shown
    assert len(run.json("timeline", "-s", SCOPE, "--since", "2026-10-04")) == 2
    assert "since" in run("timeline", "-s", SCOPE, "--since", "May", code=1).stderr

    found = run.json("versions", "-s", SCOPE, weights[1]["id"])
    assert [each["text"] for each in found] == ["Weighs 82 kg", "Weighs 80 kg"]
    run("versions", "-s", "user:43", weights[1]["id"], code=1)


def test_status_shows_what_the_models_used(run, service):
    service.configure(THREADKEEP_CHAT_MODEL="small", THREADKEEP_MODEL_PRICES="small=100000/150000")
    talk.say(service, "I keep bees")
    assert "Reply        small: 1 call, 1 token in (0 cached), 1 out, $0.2500\n" in run("status").stdout
