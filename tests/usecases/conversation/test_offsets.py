"""Without a time zone, the offset of a message's time is its speaker's own."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.harness.talk import SCOPE, fact, flush, memories, ok, store
from tests.usecases.learning.test_extraction import shown
from threadkeep.domain.zones import zone_of

DEMO = {"content": "The demo is tomorrow", "created_at": "2026-01-10T08:00:00+13:00"}


@pytest.mark.parametrize("way", ["turns", "import"])
def test_the_day_and_its_end_are_the_speakers(service, way):
    if way == "turns":
        store(service, DEMO)
    else:
        record = {"type": "message", "scope": SCOPE, "id": "m", "role": "user"} | DEMO
        ok(service.post("/v1/import", version=1, records=[record]))
    service.model.extract.then({"facts": [fact("User has a demo", "The demo", until="2026-01-11")]})
    ok(service.post("/v1/flush", scope=SCOPE, imported=True), 202)
    service.drain()
    assert "Saturday 2026-01-10" in shown(service)[0]
    assert memories(service)[0]["expires_at"] == "2026-01-11T11:00:00Z"


def test_a_named_zone_outranks_the_offset(service):
    store(service, DEMO, timezone="Europe/Lisbon")
    flush(service)
    assert "2026-01-09" in shown(service)[0]


@pytest.mark.parametrize(
    ("day", "offsets"),
    [
        ("2026-01-10", "+14:00 -12:00 -08:00 +05:30 +05:45 +09:30 +10:30 +13:45 -03:30"),
        ("2026-07-10", "+02:00 +03:30 +10:30 +12:45 -02:30 -09:30"),
    ],
)
def test_the_zone_has_that_offset_at_that_moment(day, offsets):
    for offset in offsets.split():
        moment = datetime.fromisoformat(f"{day}T00:05{offset}")
        assert moment.astimezone(ZoneInfo(zone_of(moment))).utcoffset() == moment.utcoffset()


@pytest.mark.parametrize("time", ["00:00+05:17", "23:59+05:17", "00:00-03:30", "23:59-00:20"])
def test_an_offset_that_no_zone_has_keeps_its_date(time):
    moment = datetime.fromisoformat(f"2026-07-10T{time}")
    assert moment.astimezone(ZoneInfo(zone_of(moment))).date() == moment.date()
