"""The size at which a scope counts as large is lowered, so that a few hundred messages take the indexed path."""

import json
from itertools import product

import pytest

from tests.harness.talk import note, recall, store
from tests.search.scenery import at, found, store_apart, store_background

CHORES = [
    f"I {verb} the {colour} {thing}."
    for verb, colour, thing in product(
        ("washed", "sold", "painted", "moved", "lost", "mended"),
        ("red", "green", "small", "heavy", "spare", "broken", "wooden"),
        ("chair", "fence", "bicycle", "kettle", "shelf", "curtain", "boat", "mirror"),
    )
]


@pytest.fixture
def large(either):
    either.sql("create or replace function small_scope_size() returns integer language sql immutable as 'select 40'")
    store(either, *CHORES, thread="chores")
    return either


def scans_of(service, index):
    """Counted inside one transaction, where the statistics need no wait."""
    query = {"terms": [1], "words": ["x"], "codes": 0, "times": "{}", "bytes": 4000, "embedding": "local@native"}
    query["dimensions"] = 384 if service.model.embedding_requests else 0
    vector = str([1.0] * 384) if service.model.embedding_requests else None
    (row,) = service.sql(
        """with searched as materialized (select search(max(id), '{}', '{}', %s::jsonb, %s) from scopes)
           select pg_stat_get_xact_numscans(to_regclass(%s)) as scans from searched where search is not null""",
        [json.dumps(query), vector, index],
    )
    return row["scans"]


def test_a_large_scope_is_searched_through_its_indexes_and_a_small_one_is_not(large):
    large.drain()
    # Until it is tidied, the index is dearer to read than a table this small.
    large.sql("select gin_clean_pending_list('passages_by_term')")
    large.sql("analyze passages")
    assert scans_of(large, "passages_by_term") > 0
    store_background(large, scope="small")
    large.drain()
    assert not scans_of(large, "passages_by_term")
    assert large.sql("select distinct scope_id from passages where indexed") == [{"scope_id": 1}]


def test_the_best_matches_of_a_tiny_scope_are_set_against_all_its_passages(service):
    store(service, *CHORES[:30])
    service.drain()
    query = {"terms": [], "words": [], "codes": 0, "times": "{}", "bytes": 4000}
    (row,) = service.sql(
        """select typical from (select * from passages limit 1) p,
                  first_pass(array[scope_id], '{}', '{}', %s::jsonb, false, model, embedding, null)""",
        [json.dumps(query)],
    )
    assert len(row["typical"]) == 30


def test_a_large_scope_finds_by_code_word_time_and_meaning(large):
    large.drain()
    store_apart(
        large, "Ticket QX-55102 is closed.", at("2021-04-03T10:00:00Z", "Snow!"), "My beagle is called Biscuit."
    )
    note(large, "The greenhouse vents open at 28 degrees.")
    assert found(large, "qx55102")[0] == "Ticket QX-55102 is closed."
    assert found(large, "What happened on 3 April 2021?")[0] == "Snow!"
    assert "I mended the wooden boat." in found(large, "mended wooden boat", max_tokens=100)
    assert "The greenhouse vents open at 28 degrees." in found(large, "When do the greenhouse vents open?")
    if large.model.embedding_requests:
        assert found(large, "Which dog do I own?")[0] == "My beagle is called Biscuit."


def test_a_small_scope_beside_a_large_similar_one_gets_all_its_results(large):
    own = [f"I painted the fence on day {n}." for n in range(20)]
    store(large, *own, scope="small")
    large.drain()
    assert {item["text"] for item in recall(large, "I painted the green fence", scope="small")["items"]} == set(own)
    assert not set(own) & set(found(large, "I painted the fence on day 3"))


def test_a_large_scope_recalls_what_comparing_every_passage_would(large):
    store(large, *(f"Invoice {n} is paid, and the ledger is closed." for n in range(60)), thread="accounts")
    large.drain()
    questions = ["Did I mend the wooden boat?", "Which kettle was sold?", "Is invoice 17 paid?"]
    quickly = [found(large, question)[:3] for question in questions]
    large.sql("create or replace function small_scope_size() returns integer language sql immutable as 'select 999'")
    in_full = [found(large, question)[:8] for question in questions]
    for few, all_compared in zip(quickly, in_full, strict=True):
        assert few[0] in all_compared and len(few) == 3


def test_the_few_passages_that_have_a_vector_yet_are_ranked_by_their_meaning(service):
    store(service, *CHORES, thread="chores")
    for text in "My beagle is called Biscuit.", "The vents open at 28 degrees.", "Taxes are due in May.":
        note(service, text)
    assert service.sql("select count(embedding) from passages") == [{"count": 3}]
    question = "Which dog, the small one?"
    in_full = recall(service, question)["items"]
    service.sql("create or replace function small_scope_size() returns integer language sql immutable as 'select 40'")
    score = {item["text"]: item["score"] for item in recall(service, question)["items"]}
    (beagle,) = [item for item in in_full if "beagle" in item["text"]]
    assert score.get(beagle["text"]) == pytest.approx(beagle["score"], rel=0.05)


def test_the_sample_keeps_its_size_whatever_rhythm_a_scope_has(service):
    """As when only every third message is learned from, or a pasted log is cut at even distances."""
    sizes = service.sql(
        """select count(*) filter (where is_sampled(p, step)) as size
           from unnest('{10,11,13,15,21,25,35}'::integer[]) step, generate_series(1, 200 * step) n,
                (values (1, 0), (2, 0), (3, 0), (5, 0), (7, 0), (0, 350), (0, 520)) rhythm (messages, chars),
                jsonb_populate_record(null::passages, jsonb_build_object('seq', n * messages, 'start', n * chars)) p
           group by step, messages, chars"""
    )
    assert [row for row in sizes if not 180 <= row["size"] <= 220] == []


def test_without_vectors_the_newest_mention_of_a_very_common_word_is_found(words_only):
    words_only.sql(
        "create or replace function small_scope_size() returns integer language sql immutable as 'select 40'"
    )
    for month, count in ((1, 400), (2, 400), (6, 20)):
        said = (at(f"2024-0{month}-10T12:00:00Z", f"I fed the parrot mix {month}{n:04}.") for n in range(count))
        store(words_only, *said, thread=f"month {month}")
    assert all("mix 6" in text for text in found(words_only, "And the parrot?")[:10])
