"""Questions that no single message answers, and requests that need no memory at all."""

from datetime import date

import pytest

from tests.harness.records import event, put
from tests.harness.talk import SCOPE, bot, fact, flush, note, number_of, recall, store
from threadkeep.domain.conversation import Conversation, Scope
from threadkeep.usecases.conversation.memory_search import search_memory
from threadkeep.wiring import services

NOW = "2026-09-30T12:00:00Z"
CHORES = ("Watered the leeks", "Weeded the beds", "Turned the compost", "Netted the kale", "Oiled the shears")


def on(day, content, role="user"):
    return {"role": role, "content": content, "created_at": f"2026-{day}T09:00:00Z"}


def events(service, said, **where):
    """`said` holds each event's day and text. The user says just that."""
    for start in range(0, len(said), 40):
        batch = said[start : start + 40]
        store(service, *(on(day, text) for day, text in batch), **where)
        service.model.extract.then({"facts": [fact(text, text, kind="event", on=f"2026-{day}") for day, text in batch]})
        flush(service)


def routine(count):
    return [(f"{3 + n // 28:02}-{1 + n % 28:02}", f"{CHORES[n % 5]} in row {n}") for n in range(count)]


def changes(service, said, link="replaces"):
    """Each message is answered, and gives a fact that ends the one before."""
    before = None
    for day, text, answer in said:
        store(service, on(day, text), on(day, answer, "assistant"))
        service.model.extract.then(
            lambda asked, text=text, before=before: {
                "facts": [fact(text, text, **{link: [number_of(before, asked)] if before else []})]
            }
        )
        flush(service)
        before = text


def lines(service, question, **fields):
    return recall(service, question, **{"now": NOW, "max_tokens": 3000} | fields)["context"].splitlines()


def test_a_value_comes_with_its_course_and_only_the_past_is_outdated(service):
    events(service, routine(120))
    changes(
        service, [(f"0{month}-15", f"The hive weighs {20 + month} kg", "Noted, well done") for month in range(3, 9)]
    )
    course = [line for line in lines(service, "How has the weight of my hive changed over time?") if "hive" in line]
    assert course == [f"[2026-0{m}-15] The hive weighs {20 + m} kg" + " (outdated)" * (m < 8) for m in range(3, 9)]


def test_the_bots_answer_is_outdated_only_if_it_repeats_the_old_value(service):
    changes(
        service,
        [
            ("03-01", "The hive weighs 21 kg", "Feed the hive syrup on Sundays"),
            ("04-01", "The hive weighs 23 kg", "At 23 kg the hive is sound"),
            ("05-01", "The hive weighs 26 kg", "Good"),
        ],
    )
    shown = lines(service, "What did you say about feeding the hive?")
    assert "assistant: Feed the hive syrup on Sundays" in shown
    assert "assistant (outdated): At 23 kg the hive is sound" in shown


def test_a_period_a_count_and_a_summary_are_told_by_events(service):
    stings = [("03-09", "Got stung by a wasp"), ("06-02", "A hornet stung my thumb"), ("08-20", "Stung twice by bees")]
    events(service, [*routine(160), *stings, ("05-30", "Won the marrow prize at the county show")])
    may = "\n".join(lines(service, "What happened in May?"))
    assert may.count("[2026-05-") == 29 and "[2026-04-" not in may
    counted = "\n".join(lines(service, "How many times have I been stung?"))
    assert all(text in counted for _, text in stings)
    assert "marrow prize" in "\n".join(lines(service, "Give me a summary of my year so far", max_tokens=300))
    assert len("\n".join(lines(service, "When did I win the marrow prize?"))) < 1700


def test_among_many_memories_a_period_has_an_older_event_that_was_first_said_in_it(service):
    first_said = event("Sold the hives", "2026-02-01", at="2026-05-10T09:00:00Z")
    others = [event(f"What happened in row {n}: weeds", "2026-07-01", at="2026-07-01T09:00:00Z") for n in range(300)]
    put(service, first_said, *others)
    service.drain()
    items = recall(service, "What happened in May?", now=NOW)["items"]
    assert "Sold the hives" in [item["text"] for item in items]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_an_event_keeps_its_day_beside_the_date_line(service, zone):
    events(service, [("08-13", "Sowed the beans"), ("08-14", "Lifted the onions"), ("08-15", "Pruned the plum")])
    told = [line for line in lines(service, "What did I do in August?", timezone=zone) if "] " in line]
    assert told == ["[2026-08-13] Sowed the beans", "[2026-08-14] Lifted the onions", "[2026-08-15] Pruned the plum"]


def test_a_threads_summary_is_told_by_its_own_events(service):
    events(service, [(day, f"{text} at the allotment") for day, text in routine(40)], thread="allotment")
    events(service, [(day, text.replace("row", "pot")) for day, text in routine(40)], thread="balcony")
    shown = lines(service, "Summarise what we have discussed so far", thread="allotment", max_tokens=200)
    assert shown and not [line for line in shown if "pot" in line]


@pytest.mark.parametrize("question", ["What did we talk about last time?", "¿Dónde lo dejamos la última vez?"])
def test_last_time_is_the_latest_conversation(service, question):
    store(
        service, *(on(day, f"We talked about the last time that I {text}") for day, text in routine(150)), thread="old"
    )
    store(service, on("09-21", "The gutter leaks"), on("09-21", "Seal the joint first", "assistant"), thread="gutter")
    service.drain()
    assert lines(service, question, max_tokens=100)[-2:] == [
        "user: The gutter leaks",
        "assistant: Seal the joint first",
    ]


def test_a_short_answer_comes_with_its_question_and_a_gap_is_marked(service):
    filler = [f"{chore} before lunch, and it took a good while longer than planned" for chore in CHORES]
    store(service, bot("Shall I book the earlier ferry, which leaves from the north pier?"), "Tuesday", *filler * 3)
    store(service, "The Tuesday market is cancelled this month")
    service.drain()
    shown = lines(service, "What about Tuesday?", max_tokens=50)
    assert shown[1].endswith("north pier?") and shown[2:4] == ["user: Tuesday", "…"]


def test_a_self_contained_request_recalls_nothing_unless_the_scope_knows_its_subject(service):
    store(service, "My divorce cost 23 thousand", "My colleague Wren tells long stories", "Lapsang is my cat")
    service.drain()
    for request in ("What is 19 times 23?", "Write a limerick for my colleague", "What is the capital of Peru?"):
        assert recall(service, request)["items"] == []
    assert "my cat" in recall(service, "What is Lapsang?")["context"]


def test_a_count_gets_all_its_notes_and_a_lookup_is_told_of_more(service):
    for goods in ("flour", "sugar", "eggs", "butter", "yeast", "salt", "cocoa", "cream"):
        note(service, f"Our supplier of {goods} delivers on Mondays")
    assert len(recall(service, "How many suppliers do we have?")["items"]) == 8
    assert lines(service, "Which day does our supplier deliver?")[-1] == "(3 more notes match.)"


def test_now_dates_the_prompt_and_counts_the_weeks(service):
    store(service, on("03-03", "Sowed the beans"), on("04-07", "Sowed the peas"))
    found = recall(service, "What did I sow last week?", now="2026-03-10T08:00:00", max_tokens=10)
    assert "beans" in found["context"] and "Tuesday, 2026-03-10" in found["prompt"][-1]["content"]


def test_the_models_search_keeps_to_its_period_and_pages_without_repeats(service):
    events(service, [(day, text + ", slowly and with great care" * 4) for day, text in routine(112)])
    pages, has_more = [], True
    while has_more:
        asking = Conversation(Scope("default", SCOPE))
        page = search_memory(
            services(), asking, "", since=date(2026, 4, 1), until=date(2026, 5, 31), page=len(pages) + 1
        )
        pages, has_more = [*pages, page.text.splitlines()], page.has_more
    found = sorted(line[:8] for page in pages for line in page)
    assert len(pages) > 1 and found == ["[2026-04"] * 28 + ["[2026-05"] * 28
