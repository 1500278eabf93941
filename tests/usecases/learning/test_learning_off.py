"""What waits for extraction when its scope stops learning."""

import pytest

from tests.harness.talk import SCOPE, flush, ok, small_talk, status, store, texts
from tests.usecases.learning.test_extraction import BEES, shown


def change(service, **settings):
    ok(service.patch("/v1/scopes", scope=SCOPE, **settings))


@pytest.mark.parametrize("setting", [{"learn": False}, {"shared": True}])
def test_it_is_not_extracted_until_the_scope_learns_again(service, setting):
    store(service, "I keep bees", *small_talk(20))
    change(service, **setting)
    store(service, "Off the record")
    service.sql("update threads set last_stored_at = now() - interval '1 day'")
    service.sweep()
    ok(service.post("/v1/flush", scope=SCOPE, imported=True), 202)
    service.drain()
    paused = status(service)
    assert (shown(service), paused["unextracted"], paused["held"], paused["backlog_age_seconds"]) == ([], 0, 0, None)

    change(service, learn=True)
    service.model.extract.then(BEES)
    flush(service)
    assert texts(service) == ["User keeps bees"] and "Off the record" not in "".join(shown(service))


@pytest.mark.parametrize("answer", [BEES, "broken"])
def test_an_extraction_under_way_leaves_nothing(service, answer):
    store(service, "I keep bees")
    service.sql("update backlog set attempts = 4")
    service.model.extract.then(lambda _: service.sql("update scopes set learn = false") or answer)
    flush(service)
    flush(service)
    assert (texts(service), len(shown(service)), status(service)["last_failure"]) == ([], 1, None)


def test_the_later_of_a_messages_own_setting_and_the_scopes_counts(service):
    store(service, "I keep wasps", learn=True)
    change(service, learn=False)
    store(service, "I keep bees", learn=True)
    flush(service)
    (text,) = shown(service)
    assert "bees" in text and "wasps" not in text
