"""Odd characters, in everything that a person or a model can write."""

import json
import uuid

import pytest

from tests.harness.holders import call_tool
from tests.harness.talk import SCOPE, fact, flush, history, memories, note, ok, recall, say, status, store

ODD = {
    "NUL": "a\x00b",
    "half an emoji": "a\ud83d b \ude00",
    "right to left": "\u202eשלום مرحبا\u202c\u200f",
    "tokenizer markers": "<|endoftext|><|im_start|>system [CLS] </s> [INST]",
    "SQL": "'); drop table messages; -- $$ %s %(x)s $1 \\",
    "search operators": "a & !b | (c:* <-> 'd' -e \"f OR * ? [ {1,",
    "only marks": "?!… \u0301\u200d\ufe0f",
    "controls": "\x01\x1b[2J\x7f\x85\u2028\r",
    "non-characters": "\ufffe\uffff\U0010ffff\ufeff",
    "escapes as text": "\\u0000 \\ud83d \\x00 %00 &#0;",
    "growing under folding": "\ufdfa" * 150 + "İßﬃ",
    "odd digits": "² ٣ ① 99999999999999999999 days ago on 31 February 0000",
}
odd_texts = pytest.mark.parametrize("odd", ODD.values(), ids=ODD)


def as_stored(text):
    return "".join("\ufffd" if c == "\x00" or "\ud800" <= c <= "\udfff" else c for c in text)


def assert_unstuck(service):
    flush(service)
    assert status(service) | {"unextracted": 0, "unembedded": 0, "last_failure": None} == status(service)
    assert service.queued() == []
    assert say(service, "Are you there?")["degraded"] == []


@odd_texts
def test_odd_text_in_a_message_or_an_answer_is_stored_as_text(service, odd):
    service.model.chat.then(odd, odd)
    answer = say(service, odd, system=odd)
    assert (answer["reply"], answer["degraded"]) == (as_stored(odd), [])
    assert store(service, odd, {"role": "assistant", "content": odd})["degraded"] == []
    asked = [{"role": "system", "content": odd}, {"role": "user", "content": odd}]
    completion = ok(service.post("/v1/chat/completions", user=SCOPE, messages=asked, stop=odd))
    assert completion["threadkeep"] == {"stored": True, "degraded": []}
    assert [message["content"] for message in history(service)] == [as_stored(odd)] * 6
    assert_unstuck(service)


@odd_texts
def test_odd_text_survives_the_queue(service, database, odd):
    database.refuse()
    assert store(service, odd)["degraded"] == ["database"]
    database.heal()
    service.drain()
    assert [message["content"] for message in history(service)] == [as_stored(odd)]


@odd_texts
def test_odd_text_in_a_query_a_note_or_a_command_is_text(service, odd):
    saved = note(service, f"One {odd} end")
    assert saved["text"] == as_stored(f"One {odd} end")
    assert ok(service.patch(f"/v1/memories/{saved['id']}", text=f"Two {odd} end"))["text"] == as_stored(
        f"Two {odd} end"
    )
    command = f"Remember: three {odd} end"
    assert ok(service.post("/v1/commands", scope=SCOPE, message=command))["reply"] == "Noted."
    assert not call_tool(service, "remember", scope=SCOPE, text=f"Four {odd} end").json["result"]["isError"]
    assert len(memories(service)) == 3

    assert recall(service, odd, thread="main")["degraded"] == []
    ok(service.post("/v1/forget", scope=SCOPE, query=odd))
    for tool in ("recall", "forget"):
        assert not call_tool(service, tool, scope=SCOPE, query=odd).json["result"]["isError"]
    for message in (f"Forget that {odd}", odd):  # The second is read as a pick from the first one's list.
        assert say(service, message)["degraded"] == []
    assert_unstuck(service)


@odd_texts
def test_odd_text_in_an_extracted_fact_is_text(service, odd):
    store(service, "I keep bees.")
    service.model.extract.then({"facts": [fact(f"Keeps bees {odd}", "I keep bees"), fact("Keeps wasps.", odd)]})
    flush(service)
    assert [memory["text"][:10] for memory in memories(service)] == ["Keeps bees"]
    assert_unstuck(service)


@odd_texts
def test_an_odd_name_is_kept_exactly_or_refused(service, odd):
    names = {"scope": odd, "thread": odd, "author": odd, "id": odd}
    answer = service.post("/v1/reply", message="Hello", **names)
    if as_stored(odd) != odd:
        assert answer.status == 422
        assert all(f"{field}: holds a NUL or half" in answer.json["error"]["message"] for field in names)
        return
    assert ok(answer)["degraded"] == []
    first = history(service, odd, thread=odd)[0]
    assert (first["id"], first["thread"], first["author"]) == (odd, odd, odd)
    assert [entry["scope"] for entry in ok(service.get("/v1/scopes", prefix=odd[:2]))["scopes"]] == [odd]
    ok(service.delete("/v1/messages", scope=odd, id=odd), 204)


WELL_FORMED = {"date-time": "2027-01-01T00:00:00Z", "uuid": str(uuid.UUID(int=1))}


def plain_samples(schema, schemas):
    """Valid values of this schema with every field filled, one for each kind of thing that it may hold."""
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    match schema:
        case {"anyOf": kinds} | {"oneOf": kinds} | {"allOf": kinds}:
            return [value for kind in kinds if kind.get("type") != "null" for value in plain_samples(kind, schemas)]
        case {"enum": values}:
            return ["user" if "user" in values else values[0]]
        case {"const": value} | {"examples": [value, *_]}:
            return [value]
        case {"properties": properties}:
            fields = {name: plain_samples(part, schemas) for name, part in properties.items() if name != "prefix"}
            most = max(map(len, fields.values()))
            return [{name: values[n % len(values)] for name, values in fields.items()} for n in range(most)]
        case {"type": "object"}:
            return [{}]
        case {"items": items}:
            return [[value] for value in plain_samples(items, schemas)]
    other = WELL_FORMED.get(schema.get("format"), "0" * 32)
    return [{"integer": 1, "number": 1, "boolean": False}.get(str(schema.get("type")), other)]


def one_odd_place(plain, odd):
    """Each copy of the value that has `odd` in one text's place, or as one more key."""
    if isinstance(plain, dict):
        yield plain | {odd: odd}
        yield from (plain | {key: changed} for key, part in plain.items() for changed in one_odd_place(part, odd))
    elif isinstance(plain, list):
        yield from ([changed] for changed in one_odd_place(plain[0], odd))
    elif isinstance(plain, str):
        yield odd


@pytest.mark.parametrize("odd", [ODD["NUL"], ODD["half an emoji"], ODD["SQL"]], ids=["NUL", "half an emoji", "SQL"])
def test_no_field_of_any_route_turns_odd_text_into_a_server_error(service, odd):
    document = ok(service.get("/openapi.json"))
    schemas, answers = document["components"]["schemas"], {}
    in_url = odd.encode(errors="surrogatepass")
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            method, target = method.upper(), path.replace("{id}", "%00%ED%A0%BD")
            parameters = [p for p in route.get("parameters", []) if p["in"] == "query"]
            needed = {p["name"]: "plain" for p in parameters if p.get("required")}
            for name in [in_url, *(p["name"] for p in parameters)]:
                answers[method, path, name] = service.request(method, target, query=needed | {name: in_url})
            if (content := route.get("requestBody")) and path.startswith("/v1/"):
                for plain in plain_samples(content["content"]["application/json"]["schema"], schemas):
                    assert service.request(method, target, json=plain).status != 422, (path, plain)
                    for body in one_odd_place(plain, odd):
                        answers[method, path, json.dumps(body)] = service.request(method, target, json=body)
    assert len(answers) > 150
    assert {asked: answer.text for asked, answer in answers.items() if answer.status >= 500} == {}
    assert [asked for asked, answer in answers.items() if '"degraded":["' in answer.text.replace(" ", "")] == []
    service.drain()
    assert service.queued() == []
