import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.harness import talk
from tests.harness.talk import SCOPE
from threadkeep.client.transport import Transport, Unreachable

SAMPLES = Path(__file__).parents[1] / "transfer" / "samples"


def lines(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"type"')]


def cut_connection(patch, path, after):
    send, calls = Transport.send, []

    def send_some(self, request):
        calls.append(request.path)
        if calls.count(path) > after:
            raise Unreachable("Cut.")
        return send(self, request)

    patch.setattr(Transport, "send", send_some)


def test_a_version_1_export_always_imports_whole(run, tmp_path):
    fixture, again = SAMPLES / "version-1.jsonl", tmp_path / "again.jsonl"
    run("import", fixture)
    assert run.json("export", again) == {"scopes": 2, "messages": 10, "memories": 6}
    for old, new in zip(lines(fixture.read_text("utf-8"))[1:], lines(again.read_text("utf-8"))[1:], strict=True):
        assert old.items() <= new.items()
    assert again.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [again]


def test_a_cut_export_spares_the_good_file_and_resumes(run, service, tmp_path, monkeypatch):
    for start in (0, 400):
        talk.store(service, *talk.small_talk(400, start), learn=False)
    file = tmp_path / "backup.jsonl"
    run("export", file)
    good = file.read_text()
    run("export", file, "-s", "mistyped", code=1)
    run("export", file, "--prefix", "mistyped", code=1)
    with monkeypatch.context() as patch:
        cut_connection(patch, "/v1/export", after=1)
        assert "--resume" in run("export", file, code=4).stderr
    assert file.read_text() == good
    run("export", file, "--resume", "-s", SCOPE, code=1)

    with monkeypatch.context() as patch:
        cut_connection(patch, "/v1/export", after=1)
        run("export", file, "--resume")
    assert file.read_text() != good
    assert lines(file.read_text())[1:] == lines(good)[1:]
    assert list(tmp_path.iterdir()) == [file]


def test_a_cut_import_is_finished_by_running_it_again(run, tmp_path, monkeypatch):
    file = tmp_path / "chat.json"
    file.write_text(json.dumps([{"role": "user", "content": "yes"}] * 600))
    with monkeypatch.context() as patch:
        cut_connection(patch, "/v1/import", after=1)
        assert "run this again" in run("import", file, "-s", SCOPE, code=4).stderr
    counts = run.json("import", file, "-s", SCOPE)
    assert (counts["messages"], counts["duplicates"]) == (100, 500)


def test_each_user_gets_a_scope_and_history_a_thread_of_its_own(run, service):
    for _ in range(2):
        for name in ("chatHistory.csv", "userMemoryFacts.csv", "mem0.json"):
            run("import", SAMPLES / name, "--prefix", "user:")
        assert [(m["role"], m["thread"], m["created_at"]) for m in talk.history(service, "user:ana")] == [
            ("user", "imported:main", "2026-03-14T09:30:00Z"),
            ("assistant", "imported:main", "2026-03-14T09:30:05.500000Z"),
        ]
        assert talk.texts(service, "user:ana") == ["Prefers crème brûlée", "Allergic to peanuts, badly"]
        assert talk.texts(service, "user:007") == ["Runs in Zürich on Sundays"]
        assert talk.memories(service, "user:ben")[0]["expires_at"] == "2026-03-22T00:00:00Z"
    assert "2 users" in run("import", SAMPLES / "mem0.json", "-s", SCOPE, code=1).stderr


@pytest.mark.parametrize(("name", "scope"), [("conversations.jsonl", "ana"), ("version-1.jsonl", SCOPE)])
def test_a_dry_run_stores_nothing_and_shows_the_threads_that_an_import_then_fills(run, service, name, scope):
    shown = lines(run("import", SAMPLES / name, "--dry-run").stdout)
    assert talk.history(service, scope) == []
    run("import", SAMPLES / name)
    stored = {message["id"]: message["thread"] for message in talk.history(service, scope)}
    assert stored and {record["id"]: record["thread"] for record in shown if record["type"] == "message"} == stored


def test_what_was_forgotten_stays_out_when_another_systems_file_comes_again(run, service):
    files = [SAMPLES / "mem0.json", SAMPLES / "conversations.jsonl"]
    for file in files:
        run("import", file)
    said = talk.history(service, "ana")
    assert [message["content"] for message in said] == ["yes", "Sure, café?", "yes", "My lunch"]
    run("forget", "-s", "ana", "--id", said[-1]["id"], "--id", talk.memories(service, "ana")[0]["id"])

    assert [run.json("import", file)["forgotten"] for file in files] == [1, 1]
    assert (talk.history(service, "ana"), talk.texts(service, "ana")) == (said[:-1], [])


def test_extraction_shows_its_cost_and_waits_for_a_yes(run, service):
    file = SAMPLES / "chatHistory.csv"
    assert "--extract" in run("import", file).stdout
    assert "about 2 calls" in run("import", file, "--extract", code=1).stderr
    service.drain()
    assert service.model.extract_requests == []
    run("import", file, "--extract", "--yes")
    service.drain()
    assert len(service.model.extract_requests) == 2


def test_an_erased_history_stays_out_and_away_from_the_model_until_it_is_restored(run, service, tmp_path):
    (file := tmp_path / "chat.csv").write_text("user_id,role,content\nana,user,I keep bees\n")
    run("import", file)
    run("erase", "-s", "ana", "--yes")

    said = run("import", file, "--extract", "--yes").stdout
    service.drain()
    assert "erased" in said and "--restore" in said and "forgotten" not in said
    assert service.model.extract_requests == [] and "bees" not in talk.all_stored_text(service)
    assert run.json("import", file, "--restore")["messages"] == 1


def test_extraction_without_a_model_is_refused(run, service):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    assert "no chat model" in run("import", SAMPLES / "chatHistory.csv", "--extract", "--yes", code=1).stderr
    assert run.json("status")["held"] == 3


TABLE = "user_id,role,content,created_at\nana,user,Café,2026-03-14T09:30:00Z\n"


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        (b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").encode(), []),
        (TABLE.replace("\n", "\r").encode(), []),
        (TABLE.replace("é", "e\u0301").encode(), []),
        (("sep=;\nNotes\n\n" + TABLE.replace(",", ";") + ";;;\n").encode(), []),
        (TABLE.replace(",", "\t").encode("utf-16"), ["--encoding", "utf-16"]),
        (" User ID , Role ,Message,createdAt,\nana , User,Café,1773480600000,\n".encode(), []),
        ("who,role,said,date\nana,human,Café,14/03/26 10:30".encode(), [
            "--column=scope=who", "--column=content=said", "--time-format=%d/%m/%y %H:%M", "--timezone=Europe/Paris"]),
        ('{"user":"ana","messages":[{"role":"user","content":"Café","timestamp":1773480600}]}'.encode(), []),
    ],
)  # fmt: skip
def test_a_file_as_people_save_it_reads_like_a_clean_one(offline, tmp_path, saved, options):
    (file := tmp_path / "saved").write_bytes(saved)
    (record,) = lines(offline("import", file, "--dry-run", *options).stdout)
    read = [record[name] for name in ("scope", "role", "content", "created_at")]
    assert read[:3] == ["ana", "user", "Café"]
    assert datetime.fromisoformat(read[3]) == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (TABLE + 'ana,user,"Two\nlines",\nana,robot,Hi,\n', "line 5: role 'robot'"),
        (TABLE + "ana,user,Hi,01/02/2026\n", "line 3: created_at '01/02/2026'"),
        (TABLE + "ana,user,Hi, you,\nana,user,Hi, you,2026-01-01\n", "line 4: it has 5 cells"),
        (TABLE + 'ana,user,"Hi,\nben,user,Mine,\n', "line 3: a quote is not closed"),
        (TABLE + ",user,Hi,\n", "line 3: it names no user"),
        (TABLE + "1.23457E+11,user,Hi,\n", "line 3: user_id was rounded"),
        (TABLE.encode("cp1252"), "not UTF-8"),
        ("role,content\nuser,Hi\n", "Give --scope"),
        ("user_id,text\nana,Hi\n", "--kind"),
        ("", "it is empty"),
        ("user_id,role\nana,user\n", "no header row"),
        ("user_id,facts\nana,Rows\n", "--column fact=NAME"),
        ("[]", "holds no messages"),
        ('[\n{"user": "a", "memory": "Hi"},\n{"user": "a", "memory": {}}\n]', "line 3: memory must be text"),
        ('{"user": "a", "memory": "Hi"}\n{"user": \'a\'}', "line 2, column 10"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('{"type": "export", "version": 2, "exported_at": "2027-01-01T00:00:00Z"}', "upgrade"),
        ('{"type": "export", "version": 1, "exported_at": "2027-01-01T00:00:00Z"}', "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(offline, tmp_path, saved, cause):
    (file := tmp_path / "saved").write_bytes(saved.encode() if isinstance(saved, str) else saved)
    assert cause in offline("import", file, code=1).stderr


@pytest.mark.parametrize(
    ("last_day", "expiry"), [("21/03/2026", "2026-03-22T00:00:00Z"), ("2026-03-21T00:00:00Z", "2026-03-21T00:00:00Z")]
)
def test_a_time_format_mends_one_column_and_spares_those_in_iso_8601(offline, tmp_path, last_day, expiry):
    (file := tmp_path / "facts.csv").write_text(f"user,fact,created_at,expires_at\na,Away,2026-03-14T09:30Z,{last_day}")
    (record,) = lines(offline("import", file, "--dry-run", "--time-format", "%d/%m/%Y").stdout)
    assert (record["created_at"], record["expires_at"]) == ("2026-03-14T09:30:00Z", expiry)


@pytest.mark.parametrize("slip", ["ANA", "ana.", "ａｎａ"])
def test_users_with_nearly_one_name_are_kept_apart_and_pointed_out(offline, tmp_path, slip):
    (file := tmp_path / "facts.csv").write_text(f"user,fact\nana,Rows\n{slip},Runs\nben,Swims\n", "utf-8")
    result = offline("import", file, "--dry-run")
    assert [record["scope"] for record in lines(result.stdout)] == ["ana", slip, "ben"]
    assert "nearly alike" in result.stderr and ascii(slip) in result.stderr


def test_a_dry_run_shows_letters_as_they_were_read_and_escapes_what_would_steer_a_terminal(offline, tmp_path):
    (file := tmp_path / "facts.csv").write_text("user,fact\nJosé,Likes 寿司 \u202e \x9b2J\n", "utf-8")
    shown = offline("import", file, "--dry-run").stdout
    assert "José" in shown and "寿司" in shown and shown.strip().isprintable()
    assert lines(shown)[0]["text"] == "Likes 寿司 \u202e \x9b2J"


def test_messages_of_one_instant_follow_their_serial_ids(offline, tmp_path):
    rows = "".join(f"{id},ana,{role},{role},2026-03-14 09:30:00+00\n" for id, role in [(10, "assistant"), (9, "user")])
    (file := tmp_path / "chat.csv").write_text("id,user_id,role,content,created_at\n" + rows)
    assert [record["role"] for record in lines(offline("import", file, "--dry-run").stdout)] == ["user", "assistant"]


def test_ids_that_pandas_wrote_as_floats_name_the_same_user(offline, tmp_path):
    (file := tmp_path / "facts.csv").write_text("user_id,fact\n42.0,Rows\n42,Runs\n")
    assert [record["scope"] for record in lines(offline("import", file, "--dry-run").stdout)] == ["42", "42"]


def test_deleted_rows_stay_out_and_bad_ones_are_skipped_on_request(offline, tmp_path):
    (file := tmp_path / "facts.csv").write_text("user,fact,deleted_at\na,Kept,NULL\na,Gone,2026-01-01\na,Bad\n")
    result = offline("import", file, "--dry-run", "--skip-bad-rows")
    assert [record["text"] for record in lines(result.stdout)] == ["Kept"]
    assert "line 4" in result.stderr
