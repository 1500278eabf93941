"""A program that follows `GET /v1/changes` holds what the scope holds."""

from datetime import UTC, datetime

from tests.harness.talk import SCOPE, flush, memories, note, ok, teach
from threadkeep import Client


class Mirror:
    def __init__(self, service):
        self.service, self.held, self.cursor = service, {}, None

    def catch_up(self):
        """Reads one change a page, checks the copy against the scope, and returns the changes."""
        seen = []
        while True:
            page = ok(self.service.get("/v1/changes", scope=SCOPE, limit=1, cursor=self.cursor))
            if page["reset"]:
                self.held.clear()
            self.held |= {change["id"]: change["memory"] for change in page["changes"]}
            self.cursor = page["resume"]
            seen += page["changes"]
            if not page["cursor"]:
                break
        stored = {memory["id"]: memory for memory in memories(self.service, status="all")}
        assert {key: memory for key, memory in self.held.items() if memory} == stored
        return seen


def test_a_mirror_learns_of_every_kind_of_change_and_of_a_removal_without_its_words(service):
    mirror = Mirror(service)
    assert mirror.catch_up() == []
    bees = note(service, "Keeps bees")["id"]
    teach(service, "I live in Porto", "Lives in Porto")
    assert len(mirror.catch_up()) == 2
    flush(service)
    assert mirror.catch_up() == []

    for step, changed in [
        (lambda: service.patch(f"/v1/memories/{bees}", pinned=True), 1),
        (lambda: service.patch(f"/v1/memories/{bees}", text="Keeps wasps"), 2),
        (lambda: teach(service, {"content": "Porto is still home", "id": "again"}, "Lives in Porto"), 1),
        (lambda: service.delete("/v1/messages", scope=SCOPE, id="again"), 1),
        (lambda: teach(service, {"content": "I moved to Faro", "id": "m"}, "In Faro", replaces="Lives in Porto"), 2),
        (lambda: service.delete("/v1/messages", scope=SCOPE, id="m"), 2),
    ]:
        step()
        assert len(mirror.catch_up()) == changed

    ok(service.delete(f"/v1/memories/{bees}"), 204)
    assert [(change["removed"], change["memory"]) for change in mirror.catch_up()] == [(True, None)] * 2


def test_a_mirror_starts_again_after_an_erasure_whether_or_not_the_scope_is_back(service):
    note(service, "Keeps bees")
    early, late = Mirror(service), Mirror(service)
    assert early.catch_up() == late.catch_up() != []
    ok(service.post("/v1/erase", scope=SCOPE))
    assert early.catch_up() == []
    note(service, "Keeps goats")
    assert early.catch_up() == late.catch_up() != []
    assert service.sql("select from gone_memories") == []


def test_the_client_reads_changes_since_a_moment(service):
    note(service, "Keeps bees")
    moment = datetime.now(UTC)
    note(service, "Keeps goats")
    with Client(service.url, service.key) as client:
        (page,) = client.changes(SCOPE, since=moment)
        assert ([change.memory.text for change in page.changes], page.reset) == (["Keeps goats"], False)
        assert [later.changes for later in client.changes(SCOPE, cursor=page.resume)] == [[]]
