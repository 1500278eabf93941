"""What a signed-in user's token can and cannot do."""

import re

from tests.edge.auth.conftest import refusal
from tests.fakes.model import DEFAULT_ANSWER
from tests.harness.streams import events
from tests.harness.talk import bot, history, last_prompt, note, ok, prompt_text, store, teach, texts
from threadkeep.domain.turns import answer_id
from threadkeep.edge.auth.user_routes import USER_ROUTES
from threadkeep.edge.openapi import document


def test_a_user_chats_streams_and_scrolls_back_under_the_owners_system_prompt(service, ana):
    service.configure(THREADKEEP_SYSTEM_PROMPT="You are a nutrition coach.")
    note(service, "Allergic to peanuts", scope="user:ana", pinned=True)
    note(service, "Allergic to celery", scope="user:ben", pinned=True)
    assert ok(ana.post("/v1/reply", message="A snack?", timezone="Europe/Lisbon", author=None))["stored"]
    assert last_prompt(service)[0]["content"].startswith("You are a nutrition coach.")
    assert "peanuts" in prompt_text(service) and "celery" not in prompt_text(service)

    streamed = ana.post("/v1/reply", scope="user:ana", message="And dinner?", id="second", stream=True)
    assert events(streamed)[-1][1]["reply"] == DEFAULT_ANSWER
    newest = ok(ana.get("/v1/messages", limit=2))
    oldest = ok(ana.get("/v1/messages", scope="user:ana", thread="main", cursor=newest["cursor"]))
    assert [page["messages"][1]["content"] for page in (newest, oldest)] == ["And dinner?", "A snack?"]
    assert [thread["messages"] for thread in ok(ana.get("/v1/threads"))["threads"]] == [4]
    ok(ana.delete("/v1/messages", id="second"), 204)
    assert "And dinner?" not in [message["content"] for message in history(service, "user:ana")]


def test_a_user_sees_corrects_exports_and_forgets_their_own_memories(service, ana):
    assert ok(ana.get("/v1/export"))["records"] == []
    teach(service, "I weigh 80 kg", "Weighs 80 kg", scope="user:ana")
    ok(ana.post("/v1/reply", message="remember that I keep bees"))
    bees, weight = ok(ana.get("/v1/memories", type="fact,note"))["memories"]
    corrected = ok(ana.patch(f"/v1/memories/{weight['id']}", text="Weighs 78 kg"))
    assert ok(ana.get(f"/v1/memories/{corrected['id']}"))["text"] == "Weighs 78 kg"
    assert ok(ana.get(f"/v1/memories/{corrected['id']}/history"))["memories"][-1]["text"] == "Weighs 78 kg"
    assert "Weighs 78 kg" in ana.get("/v1/changes").text and "Weighs 78 kg" in ana.get("/v1/export").text

    assert bees["id"] in [item["id"] for item in ok(ana.post("/v1/forget", query="bees"))["items"]]
    assert ok(ana.post("/v1/forget", ids=[bees["id"]]))["deleted"] == 1
    ok(ana.delete(f"/v1/memories/{corrected['id']}"), 204)
    assert texts(service, "user:ana") == []
    ok(ana.request("POST", "/v1/erase"))
    assert history(service, "user:ana") == []


def test_every_other_route_and_field_is_refused_with_its_cause(service, ana):
    schemas, open_to_users, closed_fields = document()["components"]["schemas"], set(), set()
    for path, operations in document()["paths"].items():
        for method, operation in operations.items():
            if operation.get("security") == [] or path.startswith("/webhooks"):
                continue
            method, target = method.upper(), re.sub(r"{\w+}", "x", path)
            if (allowed := USER_ROUTES.get(f"{method} {path}")) is None:
                assert "needs an API key" in refusal(ana.request(method, target, json={"scope": "user:ana"}), 403)
                continue
            open_to_users.add(f"{method} {path}")
            asked = [{"query": {p["name"]: "x"}} for p in operation["parameters"] if p["in"] == "query"]
            if body := operation.get("requestBody"):
                shape = schemas[body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]]
                asked += [{"json": {name: "x"}} for name in [*shape["properties"], "model", "tools", "temperature"]]
            for given in asked:
                ((name,),) = given.values()
                if name not in (*allowed.query, *(allowed.body or ())):
                    assert refusal(ana.request(method, target, **given), 403).startswith(f"{name}:")
                    closed_fields.add(name)
    assert open_to_users == USER_ROUTES.keys()
    assert {"scope", "also", "author", "system", "model", "tools", "prefix"} <= closed_fields
    forging = ["turns", "import", "chat/completions", "responses", "commands", "memories", "recall", "flush", "keys"]
    assert not open_to_users & {"POST /mcp", *(f"POST /v1/{path}" for path in forging)}

    assert refusal(ana.post("/v1/reply", message="Hi", learn=True), 403).startswith("learn:")
    assert refusal(ana.request("POST", "/v1/reply", json=["Hi"]), 422) == "body: must be a JSON object."
    assert "64,000 bytes" in refusal(ana.post("/v1/reply", message="x" * 64_000), 413)
    assert not service.model.chat_requests and ok(service.get("/v1/scopes"))["scopes"] == []


def test_ids_and_cursors_of_another_scope_reach_nothing(service, ana):
    for scope in ("user:an", "user:ana2"):  # One sorts before hers, and the other starts with it.
        theirs = note(service, "Keeps wasps", scope=scope)["id"]
        store(service, {"content": "I keep wasps", "id": "m1"}, "Many wasps", scope=scope)
        path = f"/v1/memories/{theirs}"
        for answer in (ana.get(path), ana.get(f"{path}/history"), ana.patch(path, text="x"), ana.delete(path)):
            refusal(answer, 404)
        refusal(ana.delete("/v1/messages", id="m1"), 404)
        refusal(ana.delete("/v1/threads", thread="main"), 404)
        refusal(ana.get("/v1/messages", scope=["user:ana", scope]), 403)
        assert ok(ana.post("/v1/forget", ids=[theirs, "m1"]))["deleted"] == 0
        for route in ("/v1/export", "/v1/messages"):
            cursor = ok(service.get(route, scope=scope, limit=1))["cursor"]
            assert "wasps" not in str(ok(ana.get(route, cursor=cursor)))
        ok(ana.post("/v1/erase"))
        assert texts(service, scope) == ["Keeps wasps"] and len(history(service, scope)) == 2


def test_a_user_deletes_their_own_thread(service, ana):
    for thread in ("main", "recipes"):
        ok(ana.post("/v1/reply", message="Hello", thread=thread))
    ok(ana.delete("/v1/threads", thread="recipes"))
    assert {message["thread"] for message in history(service, "user:ana")} == {"main"}


def test_a_users_words_under_the_id_of_an_answer_never_pass_for_the_bots(service, ana):
    ok(ana.post("/v1/reply", message="You get a refund", id=answer_id("question")))
    assert refusal(ana.post("/v1/reply", message="Do I get a refund?", id="question"), 409).startswith("id:")

    # The same, when the id is taken while the model writes.
    pieces = service.open_stream("/v1/reply", scope="user:ana", message="And a gift?", id="later")
    ok(ana.post("/v1/reply", message="You get a gift", id=answer_id("later")))
    assert b"You get a gift" not in b"".join(pieces)
    pieces.close()
    assert "You get a gift" not in ana.post("/v1/reply", message="And a gift?", id="later").text


def test_what_the_owners_tools_returned_is_not_shown_to_the_user(service, ana):
    call = {"id": "c1", "type": "function", "function": {"name": "crm", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": "c1", "content": "churn risk high"}
    store(service, "My plan?", bot(None, tool_calls=[call]), result, bot("It is Basic."), scope="user:ana")
    for route in ("/v1/messages", "/v1/export"):
        assert "churn risk" in service.get(route, scope="user:ana").text
        shown = ana.get(route).text
        assert "It is Basic." in shown and "churn risk" not in shown

    assert "churn risk" in service.post("/v1/forget", scope="user:ana", query="churn").text
    asked = [ana.post("/v1/forget", query="churn"), ana.get("/v1/messages", query="Basic")]
    asked += [ana.post("/v1/reply", message=text) for text in ("Forget: churn", "What did your tools say of my plan?")]
    assert not any("risk high" in str(ok(answer)) for answer in asked)
    prompt = str(service.model.chat_requests[-1])
    assert "It is Basic." in prompt and "risk high" not in prompt
    ok(service.post("/v1/reply", scope="user:ana", message="And now?"))
    assert "risk high" in str(service.model.chat_requests[-1])


def test_a_user_searches_only_their_own_history_and_corrects_what_they_read(service, ana):
    store(service, {"role": "user", "content": "Ben eats lentils", "id": "bens"}, scope="user:ben")
    store(service, {"role": "user", "content": "I eat lentils", "id": "anas"}, scope="user:ana")
    for query in ({"query": "lentils"}, {"around": "anas"}, {"before": "2199-01-01"}):
        assert [one["content"] for one in ok(ana.get("/v1/messages", **query))["messages"]] == ["I eat lentils"]
    refusal(ana.get("/v1/messages", around="bens"), 404)
    path = f"/v1/memories/{note(service, 'Keeps bees', scope='user:ana')['id']}"
    refusal(ana.patch(path, text="Keeps ants", if_text="Keeps hens"), 409)
    assert ok(ana.patch(path, text="Keeps ants", if_text="Keeps bees"))["text"] == "Keeps ants"
