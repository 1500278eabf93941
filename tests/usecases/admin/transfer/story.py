"""A tenant with one of everything that an export must carry."""

from tests.harness import talk
from tests.harness.talk import SCOPE, ok

CHANNEL = "slack:T1:C9"


def live_a_little(service):
    talk.teach(service, {"content": "I live in Porto", "id": "porto"}, "User lives in Porto")
    talk.teach(service, "I moved to Zürich", "User lives in Zürich", replaces="User lives in Porto")
    talk.teach(service, "I am allergic to peanuts", "User is allergic to peanuts", pinned=True, thread="health")
    talk.teach(service, "I am away until 2099", "User is travelling", until="2099-01-31")
    talk.teach(service, "I owe Ines money", "User owes Ines money", thread="money")
    forget(service, "User owes Ines money")
    talk.store(service, {"content": "My locker is 7", "id": "locker"}, thread="gym")
    ok(service.delete("/v1/messages", scope=SCOPE, id="locker"), 204)
    talk.say(service, "remember that I train on Tuesdays")
    talk.store(service, "Off the record: 寿司 🍣\u2028twice", learn=False, thread="private")
    talk.store(service, {"content": "Rice or pasta?", "author": "ana"}, talk.bot("Rice."), timezone="Europe/Zurich")
    ok(service.patch("/v1/scopes", scope=CHANNEL, shared=True))
    talk.note(service, "Staging is read-only on Fridays", scope=CHANNEL, author="slack:U1")


def forget(service, text, scope=SCOPE):
    ok(service.request("DELETE", f"/v1/memories/{id_of(service, text, scope)}"), 204)


def id_of(service, text, scope=SCOPE):
    return next(memory["id"] for memory in talk.memories(service, scope) if memory["text"] == text)


def export(service, key=None, **query):
    pages, cursor = [], None
    while not pages or cursor:
        answer = service.request("GET", "/v1/export", query=query | {"cursor": cursor}, key=key or service.key)
        pages.append(ok(answer))
        cursor = pages[-1]["cursor"]
    return pages


def records(pages):
    return [record for page in pages for record in page["records"]]


def restore(service, pages, key=None, **fields):
    answers = [ok(service.request("POST", "/v1/import", json=page | fields, key=key or service.key)) for page in pages]
    return {name: sum(answer.get(name, 0) for answer in answers) for name in set().union(*answers)}


def move_to_a_new_deployment(service):
    service.drain()
    service.use_empty_database()
    service.migrate()
