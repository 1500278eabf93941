"""The exports of ChatGPT and Claude as files: zips, folders and long JSON, whole or damaged."""

import gzip
import io
import json
import struct
import tracemalloc
import zipfile

import pytest

from tests.cli.chat_exports import as_bytes, chatgpt, claude, unpacked, zipped
from tests.cli.test_transfer_commands import lines
from threadkeep_cli import output
from threadkeep_cli.transfer.chats import files, json_stream
from threadkeep_cli.transfer.rows import FORMATS, BadFile

ONE, TWO, STRANGER = [chatgpt("One")], [chatgpt("Two", id="c2")], [chatgpt("Not mine", id="c3")]
EXTRAS = {"chat.html": b"<html>", "user.json": {"id": "u"}, "shared_conversations.json": [{"id": "s"}]}
# Where a field stands in an entry of the zip's index, and its type.
FLAGS, CHECKSUM, SIZE = (8, "<H"), (16, "<I"), (24, "<I")


@pytest.fixture
def read(offline):
    def texts(path, *options):
        return [r["content"] for r in lines(offline("import", path, "-s", "ana", "--dry-run", *options).stdout)]

    return texts


@pytest.fixture
def refusal(offline):
    return lambda path: offline("import", path, "-s", "ana", "--dry-run", code=1).stderr


def with_last_entry(path, field, value):
    data = bytearray(path.read_bytes())
    struct.pack_into(field[1], data, data.rindex(b"PK\x01\x02") + field[0], value)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("pack", [zipped, unpacked])
@pytest.mark.parametrize(
    "held",
    [
        EXTRAS | {"conversations.json": ONE + TWO},
        {"conversations-001.json": TWO, "conversations-000.json": ONE, "conversations-002.json": []},
        {"My export/conversations.json": ONE + TWO, "__MACOSX/My export/._conversations.json": b"\0\5"},
        {"conversations.json": ONE + TWO, "file-1-conversations.json": STRANGER, "c1/conversations.json": STRANGER},
        {"conversations.json": ONE + TWO, "file-2-code.zip": b"PK", "app/memories.json": ["x"]},
        EXTRAS | {"renamed.json": ONE + TWO},
        {"conversations.json": b"\xef\xbb\xbf" + json.dumps(ONE + TWO, indent=2).encode()},
        {"batch-0/conversations.json": [claude("One")], "batch-1/conversations.json": [claude("Two", id="c2")]},
    ],
)
def test_an_export_is_found_in_a_zip_or_a_folder(read, tmp_path, pack, held):
    assert read(pack(tmp_path / "download", held)) == ["One", "Two"]


@pytest.mark.parametrize("name", ["conversations-00", "data-2026-01-06-00-55-16-batch-000"])
def test_a_folder_may_hold_the_zips_of_one_export(read, tmp_path, name):
    for number, said in enumerate(["One", "Two"]):
        zipped(tmp_path / f"{name}{number}.zip", {"conversations.json": [claude(said, id=said)]})
    zipped(tmp_path / "projects-000.zip", {"projects/p.json": {}})
    assert read(tmp_path) == ["One", "Two"]


def test_nothing_is_written_by_an_entrys_name(read, tmp_path, monkeypatch):
    (folder := tmp_path / "inner").mkdir()
    monkeypatch.chdir(folder)
    file = zipped(folder / "export.zip", {"../conversations.json": ONE})
    assert read(file) == ["One"]
    assert set(tmp_path.rglob("*")) == {folder, file}


def test_only_what_is_read_counts_towards_the_limit(read, refusal, tmp_path):
    file = zipped(tmp_path / "export.zip", {"conversations.json": ONE, "photo.png": b"x"})
    assert read(with_last_entry(file, SIZE, 4_000_000_000)) == ["One"]
    file = zipped(tmp_path / "export.zip", {"conversations.json": ONE})
    assert "the limit for a zip is 2,000,000,000" in refusal(with_last_entry(file, SIZE, 2_000_000_001))


def test_the_parts_count_together_and_an_understated_size_is_found_before_parsing(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ARCHIVE_BYTES", 10_000)
    monkeypatch.delattr(json_stream, "_DECODER")
    parts = {f"conversations-00{n}.json": as_bytes(ONE).ljust(6000) for n in range(2)}
    assert "unpack to 12,000 bytes" in refusal(file := zipped(tmp_path / "export.zip", parts))
    assert "more than the size that the zip states" in refusal(with_last_entry(file, SIZE, 1000))


def test_a_zip_that_cannot_be_read_says_why(refusal, tmp_path):
    def export(held=None, **options):
        return zipped(tmp_path / "export.zip", held or {"conversations.json": ONE}, **options)

    assert "encrypted" in refusal(with_last_entry(export(), FLAGS, 1))
    assert "damaged" in refusal(with_last_entry(export(), CHECKSUM, 1))
    assert "compression method" in refusal(export(method=zipfile.ZIP_BZIP2))
    whole = (file := export()).read_bytes()
    file.write_bytes(whole[:-30])
    assert "cut short" in refusal(file)
    nested = {"A/Files.zip": b"", "B/Conversations_1.zip": whole, "profile.json": {}}
    assert "another archive, B/Conversations_1.zip" in refusal(export(nested))
    assert "no conversations" in refusal(export({"conversations.json": []}))
    assert "several exports" in refusal(export({"ana/conversations.json": ONE, "bo/conversations.json": TWO}))
    cut = {"conversations-000.json": ONE, "conversations-001.json": as_bytes(TWO)[:9]}
    assert "conversations-001.json: its JSON stops in the middle" in refusal(export(cut))


def test_claudes_list_of_links_says_what_to_download(refusal, tmp_path):
    (file := tmp_path / "manifest.json").write_text('{"data_files": [{"export_url": "https://example.invalid"}]}')
    assert "Download the zips" in refusal(file)


@pytest.mark.parametrize(
    "saved",
    [
        b"<html>Hi</html>",
        b"%PDF-1.7\n\xe2\xe3",
        b"\0\0\0\x18ftyp",
        gzip.compress(b"[]", mtime=0),
        b'{"a": 1}',
        b"[ini]",
    ],
)
def test_an_unknown_file_is_told_the_formats(refusal, tmp_path, saved):
    (file := tmp_path / "saved").write_bytes(saved)
    assert FORMATS in refusal(file)
    assert FORMATS in refusal(zipped(tmp_path / "saved.zip", {"other.json": saved}))
    assert FORMATS in refusal(unpacked(tmp_path / "folder", {"other": saved}))


def test_a_table_with_a_column_of_the_same_name_is_still_a_table(read, tmp_path):
    (file := tmp_path / "saved").write_text('[{"role": "user", "content": "Hi", "mapping": {"a": 1}}]')
    assert read(file) == ["Hi"]


@pytest.mark.parametrize("chunk", range(1, 20))
def test_json_reads_alike_wherever_it_is_cut_into_pieces(monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK_CHARS", chunk)
    listed = [{"a": ['"\\]}', "😀\ud83d", -1.5e-7, float("-inf")], "b": None}, 123456.5e3, [], True, "x"]
    text = json.dumps(listed, indent=1)
    assert list(json_stream.entries(io.StringIO(text).read)) == listed
    for end in range(1, len(text), 7):
        with pytest.raises(BadFile, match="cut short"):
            list(json_stream.entries(io.StringIO(text[:end]).read))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (as_bytes(chatgpt('"]}\\' * 9000)), "over 30,000 characters"),
        (b"[" * 12_000 + b"]" * 12_000, "nested too deeply"),
        (as_bytes([0] * 9000), "over 8,000 values"),
    ],
    ids=["long", "deep", "wide"],
)
def test_a_conversation_that_cannot_be_held_is_a_bad_row(read, refusal, tmp_path, monkeypatch, entry, cause):
    monkeypatch.setattr(json_stream, "_CHUNK_CHARS", 101)
    monkeypatch.setattr(json_stream, "CONVERSATION_CHARS", 30_000)
    monkeypatch.setattr(json_stream, "CONVERSATION_VALUES", 8000 if "values" in cause else 20_000)
    (file := tmp_path / "saved").write_bytes(b"[%b,%b,%b]" % (as_bytes(ONE[0]), entry, as_bytes(TWO[0])))
    assert "conversation 2: " in (said := refusal(file)) and cause in said
    assert read(file, "--skip-bad-rows") == ["One", "Two"]


def test_a_large_export_is_never_held_whole_and_shows_progress(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_PROGRESS_LINE_SECONDS", 0)
    chats = [claude({"text": "Hi", "attachments": [{"extracted_content": "x" * 100_000}]}, id=n) for n in range(400)]
    file = zipped(tmp_path / "export.zip", {"conversations.json": chats})
    offline("import", zipped(tmp_path / "small.zip", {"conversations.json": ONE}), "-s", "ana", "--dry-run")
    tracemalloc.start()
    try:
        result = offline("import", file, "-s", "ana", "--dry-run")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(lines(result.stdout)) == 400 and peak < 10_000_000
    assert "Megabytes read: 20 of 40\n" in result.stderr
