"""The exports of ChatGPT and Claude: what is taken from a conversation, and what importing them again does."""

import json

import pytest

from tests.cli.chat_exports import CLAUDE_ROOT, START, chatgpt, claude, node, zipped
from tests.cli.test_transfer_commands import cut_connection, lines
from tests.harness import talk
from threadkeep import Client
from threadkeep.api.fields import MAX_MESSAGE_BYTES
from threadkeep_cli.transfer.chats import records as records_module

IMAGE = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}
SPOKEN = [{"content_type": "audio_transcription", "text": "Hi"}, {"content_type": "audio_asset_pointer"}]
THOUGHT, CALL = {"type": "thinking", "thinking": "Hm"}, {"type": "tool_use", "name": "search", "input": {}}
MEMORIES = {
    "account_uuid": "a1",
    "conversations_memory": "**Work**\n\nAna keeps bees.\nShe sells honey.\n\n*Lately*\n- Learns Czech\n- Rows",
    "memory_files": [{"path": "/pets.md", "content": "---\nname: pets\n---\n# Pets\nHas a cat"}],
}


def text(words):
    return {"type": "text", "text": words}


def cited(answer):
    return chatgpt("Hi", answer)


@pytest.fixture
def preview(offline, tmp_path):
    def read(*conversations, options=("-s", "ana"), code=0):
        (file := tmp_path / "saved").write_text(json.dumps(conversations))
        result = offline("import", file, "--dry-run", *options, code=code)
        return lines(result.stdout), result.stderr

    return read


TAKEN = [
    # Branches.
    (chatgpt("Hi", "Kept", node("assistant", "Newer"), parents={2: 0}, current_node="1"), "Hi|Kept", "away: 1."),
    (chatgpt("Porto", "Ok", "Lisbon", "Fine", parents={2: "root"}), "Lisbon|Fine", "away: 2."),
    (chatgpt("Porto", "Ok", "Lisbon", "Fine", parents={2: "root"}, current_node=None), "Lisbon|Fine", ""),
    (chatgpt("Porto", "Ok", "Lisbon", "Fine", parents={0: "gone", 2: "gone"}), "Lisbon|Fine", ""),
    (chatgpt("A", "B", current_node="gone"), "A|B", ""),
    (chatgpt("A", "B", "C", "D", parents={2: "gone"}), "A|B|C|D", ""),
    (chatgpt("A", "B", "C", "D", parents={2: 3}), "A|B|C|D", ""),
    (chatgpt("A", "B", parents={0: 1}), "A|B", ""),
    (claude("A", "B", "C"), "A|B|C", ""),
    (claude("Porto", "Ok", "Lisbon", "Fine", parents={2: CLAUDE_ROOT}), "Lisbon|Fine", "away: 2."),
    (claude("A", "B", "C", "D", "E", parents={4: 1}, current_leaf_message_uuid="3"), "A|B|C|D", "away: 1."),
    (claude("A", "B", "C", "D", parents={2: "gone"}), "A|B|C|D", ""),
    (claude(*({"text": said, "parent_message_uuid": None, "uuid": None} for said in "AB")), "A|B", ""),
    # What neither of the two said.
    (chatgpt(node("system", "Be kind"), node("user", "Hi")), "Hi", "hidden text: 1."),
    (chatgpt(node("user", "I am Ana", kind="user_editable_context"), "Yo"), "Yo", "hidden text: 1."),
    (chatgpt(node("user", "x", metadata={"is_visually_hidden_from_conversation": True}), "Yo"), "Yo", "hidden"),
    (chatgpt("Hi", node("assistant", "Likes tea", recipient="bio"), node("tool", "Saved"), "Yo"), "Hi|Yo",
     "results: 2."),
    (chatgpt("Hi", node("assistant", kind="thoughts"), node("assistant", "Hm", channel="analysis")), "Hi",
     "reasoning: 2"),
    (chatgpt("Hi", node("assistant", "x", kind="hologram")), "Hi", "unknown kind: 1."),
    (chatgpt(node("user", IMAGE, "My cat", kind="multimodal_text")), "My cat", "documents: 1."),
    (chatgpt(node("user", *SPOKEN, kind="multimodal_text")), "Hi", ""),
    (claude("Hi", {"text": "Hm Yo", "content": [THOUGHT, text("So"), CALL, text("Yo")]}), "Hi|So\n\nYo",
     "reasoning: 1"),
    (claude("Hi", {"text": "Hm", "content": [THOUGHT]}), "Hi", ""),
    (claude({"text": "Read it", "attachments": [{"extracted_content": "I am Bo"}]}), "Read it", "documents: 1."),
    (claude({"content": [{"type": "injected_prompt_block", "prompt": "x"}, text("Hi")]}), "Hi", "hidden text: 1."),
    (claude({"content": [{"type": "voice_note", "text": "Hi"}]}), "Hi", ""),
    (claude("Hi", '<antThinking>Hm</antThinking><antArtifact title="a">Poem</antArtifact>'), "Hi|Poem", ""),
    (claude("Hi", {"text": "Yo\n```\nThis block is not supported on your current device yet.\n```"}), "Hi|Yo", ""),
    # Markers.
    (cited("Open \ue200cite\ue202turn0search1\ue201. \ue203Go\ue204【4:0†menu.pdf】."), "Hi|Open. Go.", ""),
    (cited('See \ue200entity\ue202["city","Brno","Czechia"]\ue201 \ue200cite\ue202tu'), "Hi|See Brno", ""),
    (cited("At \ue200url\ue202the shop\ue202turn0search0\ue201 :contentReference[oaicite:1]{index=1}"),
     "Hi|At the shop", ""),
    (chatgpt("My prompt shows \ue200 here", "【注意】 Fine"), "My prompt shows \ue200 here|【注意】 Fine", ""),
    # Text that cannot be stored as it is.
    (chatgpt("a\0b \ude00", "Cut \ud83d", "Next"), "a\ufffdb \ufffd|Cut \ufffd|Next", ""),
    (claude("My password is hunter2!"), "My password is [secret removed]", ""),
]  # fmt: skip


@pytest.mark.parametrize(("conversation", "expected", "remark"), TAKEN)
def test_what_the_two_said_on_the_kept_branch_is_taken(preview, conversation, expected, remark):
    records, remarks = preview(conversation)
    assert "|".join(record["content"] for record in records) == expected
    assert remark in remarks


@pytest.mark.parametrize("make", [chatgpt, claude])
def test_each_conversation_is_a_thread_with_its_dates(preview, make):
    records, remarks = preview(make("Hi", "Yo"), make(id="empty"), None, make("Hi", id="c2"))
    thread = f"imported:{make.__name__}:"
    assert [(r["scope"], r["thread"], r["role"], r["created_at"]) for r in records] == [
        ("ana", f"{thread}c1", "user", "2025-02-19T21:20:00Z"),
        ("ana", f"{thread}c1", "assistant", "2025-02-19T21:20:01Z"),
        ("ana", f"{thread}c2", "user", "2025-02-19T21:20:00Z"),
    ]
    assert len({record["id"] for record in records}) == 3
    assert "Read 2 conversations" in remarks and "without text: 1." in remarks and "no conversation: 1." in remarks


def test_a_missing_or_odd_time_is_that_of_the_message_before(preview):
    times = [None, (START + 5) * 1000, 0, -1, 1e30, float("nan"), "soon", [], 4e9, str(START + 9)]
    records, _ = preview(chatgpt(*(node("user", "Hi", create_time=time) for time in times)))
    assert [record["created_at"][-3:-1] for record in records] == ["00", *["05"] * 8, "09"]


def damaged(value):
    """The value with each of its parts, in turn, replaced by one of another type."""
    yield from (None, 7, "x", [[]], {"x": {}})
    if isinstance(value, dict):
        yield from (value | {key: odd} for key in value for odd in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:n], odd, *value[n + 1 :]] for n in range(len(value)) for odd in damaged(value[n]))


@pytest.mark.parametrize("make", [chatgpt, claude])
def test_no_field_of_a_wrong_type_loses_the_other_conversations(preview, make):
    odd = [one for one in damaged(make("Hi", "Yo", parents={})) if "account" not in str(one) or "'a1'" in str(one)]
    records, _ = preview(make("First", id="first"), *odd, make("Last", id="last"))
    assert (records[0]["content"], records[-1]["content"]) == ("First", "Last")


def test_a_deep_tree_and_a_long_message_come_whole(preview):
    long = "Žluťoučký kůň. " * 30_000 + "End"
    records, _ = preview(chatgpt(*map(str, range(3000))), chatgpt(long, id="long"))
    assert [record["content"] for record in records[:3000]] == list(map(str, range(3000)))
    parts = [record["content"] for record in records[3000:]]
    assert "".join(parts) == long
    assert all(len(part.encode()) <= MAX_MESSAGE_BYTES and part.endswith((" ", "End")) for part in parts)


def test_a_huge_message_is_masked_in_blocks_and_no_cut_lays_a_secret_bare(run, service, tmp_path, monkeypatch):
    for name, chars in {"MAX_MESSAGE_BYTES": 100, "_BLOCK_CHARS": 150, "_LONGEST_SECRET": 60}.items():
        monkeypatch.setattr(records_module, name, chars)
    masked, safe_text = [], records_module.safe_text
    monkeypatch.setattr(records_module, "safe_text", lambda text: masked.append(len(text)) or safe_text(text))
    huge = "".join(f"{'bee ' * (n % 7)}My password is hunter2 and so on. " for n in range(60))
    file = zipped(tmp_path / "export.zip", {"conversations.json": [claude(huge, "Your password is hunter2")]})
    run("import", file, "-s", "ana")
    assert "hunter2" not in talk.all_stored_text(service) and max(masked) < len(huge) / 2
    assert "".join(m["content"] for m in talk.history(service, "ana")).count("[secret removed]") == 61


def test_two_people_never_share_a_scope(preview):
    team = claude("I row"), claude("I run", id="c2", account="a2")
    assert [r["scope"] for r in preview(*team, options=["--prefix", "team:"])[0]] == ["team:a1", "team:a2"]
    assert "2 users" in preview(*team, code=1)[1]
    assert "Give --scope" in preview(chatgpt("Hi"), options=[], code=1)[1]
    assert "Give --scope" in preview(claude("Hi"), options=[], code=1)[1]


def test_claudes_memories_come_only_when_asked_for(offline, preview, tmp_path):
    facts = ["Ana keeps bees. She sells honey.", "Learns Czech", "Rows", "Has a cat"]
    file = zipped(tmp_path / "export.zip", {"conversations.json": [claude("Hi")], "memories.json": [MEMORIES]})
    plain = offline("import", file, "-s", "ana", "--dry-run")
    assert len(lines(plain.stdout)) == 1 and "(--memories takes them as facts): 4." in plain.stderr
    asked = offline("import", file, "-s", "ana", "--dry-run", "--memories")
    assert [record["text"] for record in lines(asked.stdout)[1:]] == facts
    assert [record["text"] for record in preview(MEMORIES)[0]] == facts


def test_a_later_export_adds_only_what_is_new_and_nothing_that_was_forgotten(run, service, tmp_path):
    early = node("assistant", "Bees are", create_time=START - 3)
    first = [chatgpt("I keep bees", early, "I have asthma", "Oh", "I owe Bo money")]
    later = [chatgpt("I keep bees", node("assistant", "Bees are fun"), "I have asthma", "Oh", "I owe Bo money.", "Pay")]

    def bring(conversations):
        counts = run.json("import", zipped(tmp_path / "x.zip", {"conversations.json": conversations}), "-s", "ana")
        return counts["messages"], counts["duplicates"], counts["forgotten"]

    assert bring(first) == (5, 0, 0)
    assert bring(first) == (0, 5, 0)
    with Client(service.url, service.key) as client:
        ids = {message.content: message.id for message in client.messages("ana")}
        assert list(ids)[::-1] == ["I keep bees", "Bees are", "I have asthma", "Oh", "I owe Bo money"]
        client.forget("ana", [ids["I have asthma"]])
        client.delete_message("ana", ids["I owe Bo money"])
    assert bring(later)[0] == 1
    stored = talk.all_stored_text(service)
    assert "Pay" in stored and "asthma" not in stored and "owe Bo" not in stored
    run("erase", "-s", "ana", "--yes")
    service.drain()
    assert bring(later) == (0, 0, 6)


def test_a_deleted_thread_and_a_forgotten_memory_stay_out(run, service, tmp_path):
    held = {"conversations.json": [claude("I have asthma"), claude("Hi", id="c2")], "memories.json": [MEMORIES]}
    command = ("import", zipped(tmp_path / "export.zip", held), "-s", "ana", "--memories")
    run(*command)
    with Client(service.url, service.key) as client:
        client.delete_thread("ana", "imported:claude:c1")
        client.forget("ana", [str(memory.id) for memory in client.memories("ana") if "Czech" in memory.text])
    counts = run.json(*command)
    assert (counts["messages"], counts["memories"], counts["forgotten"]) == (0, 0, 2)


def test_an_interrupted_import_is_finished_by_running_it_again(run, tmp_path, monkeypatch):
    monkeypatch.setattr("threadkeep_cli.transfer.source.MAX_BATCH", 2)
    file = zipped(tmp_path / "export.zip", {"conversations.json": [claude(*"ABCDE")]})
    with monkeypatch.context() as patch:
        cut_connection(patch, "/v1/import", after=1)
        assert "run this again" in run("import", file, "-s", "ana", code=4).stderr
    counts = run.json("import", file, "-s", "ana")
    assert (counts["messages"], counts["duplicates"]) == (3, 2)


def test_learning_is_estimated_first_and_spares_chats_with_memory_off(run, service, tmp_path):
    chats = [chatgpt("I keep bees", "Nice"), chatgpt("I have asthma", id="c2", is_do_not_remember=True)]
    file = zipped(tmp_path / "export.zip", {"conversations.json": chats})
    assert "about 1 call" in run("import", file, "-s", "ana", "--extract", code=1).stderr
    service.drain()
    assert service.model.extract_requests == []
    run("import", file, "-s", "ana", "--extract", "--yes")
    service.drain()
    assert "bees" in (sent := str(service.model.extract_requests)) and "asthma" not in sent
