from tests.harness.records import memory, put
from tests.harness.talk import SCOPE, fact, flush, ok, store, teach


def said_on(day, content):
    return {"content": content, "created_at": f"2025-{day}T09:00:00Z"}


def profile(service, scope=SCOPE):
    entries = ok(service.post("/v1/recall", scope=scope, query="hello"))["profile"]
    return {entry["text"] for entry in entries if not entry["text"].startswith("stamp")}


def test_what_matters_most_stays_in_the_profile_after_later_trivia(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    teach(service, said_on("01-01", "I am a baker"), "first week")
    teach(service, said_on("02-01", "I have twins"), "rated high", weight=3)
    teach(service, said_on("02-02", "My rent is 700"), "rent 700")
    teach(service, said_on("02-03", "My rent is 750"), "has a history", replaces="rent 700")
    for day in ("02-04", "02-05"):
        teach(service, said_on(day, "I love jazz"), "repeated")
    teach(service, said_on("02-06", "My mug is blue"), "said once")
    store(service, said_on("03-01", "Lots of news"))
    service.model.extract.then({"facts": [fact(f"stamp {n}", "Lots of news") for n in range(60)]})
    flush(service)
    teach(service, said_on("03-02", "My sock has a hole"), "rated low", weight=1)
    assert profile(service) == {"first week", "rated high", "has a history", "repeated"}
    ok(service.post("/v1/import", **ok(service.get("/v1/export", scope=SCOPE)), scope="copy"))
    assert profile(service, "copy") == profile(service)


def test_many_notes_do_not_crowd_out_what_matters_most(service):
    notes = [memory(f"Shelf {number} is dusted", kind="note") for number in range(60)]
    put(service, memory("Cares for her father", importance=3), memory("Owns a kettle", importance=1), *notes)
    profile = ok(service.post("/v1/recall", scope=SCOPE, query="What is 2 + 2?"))["profile"]
    assert len(profile) == 50 and [one["text"] for one in profile if one["kind"] == "fact"] == ["Cares for her father"]
