import pytest

from tests.harness.talk import SCOPE, bot, fact, flush, memories, number_of, ok, recall, store, teach, texts

PROPOSAL = "Let's try 2,100 kcal a day with three swims a week. " + "Here is why that suits you. " * 40 + "Shall we?"
PLAN = fact("Agreed on 2,100 kcal a day and three swims a week", "fine by me", kind="plan")
RECIPE = "Barley stew: 150 g barley, two leeks and thyme."
GOT_RECIPE = fact("User got a recipe for barley stew with leeks and thyme", "a stew, please", kind="event")


def answer(service, *entries):
    service.model.extract.then({"facts": list(entries)})
    flush(service)


def last_shown(service):
    return service.model.extract_requests[-1]["messages"][-1]["content"]


def on(day, content, **fields):
    return {"content": content, "created_at": f"2025-{day}T09:00:00Z", **fields}


def correct(service, said, text, wrong, **fields):
    store(service, said)
    quote = said if isinstance(said, str) else said["content"]
    service.model.extract.then(
        lambda asked: {"facts": [fact(text, quote, corrects=[number_of(wrong, asked)], **fields)]}
    )
    flush(service)


def course(service):
    """Each memory's text, with the text of the one that took its place."""
    everything = memories(service, status="all")
    by_id = {memory["id"]: memory["text"] for memory in everything}
    return {memory["text"]: by_id.get(memory["replaced_by"]) for memory in everything}


def test_a_plan_rests_on_a_proposal_from_the_batch_before_and_goes_with_its_acceptance(service):
    store(service, "What should I aim for?", bot(PROPOSAL) | {"id": "proposal"}, "On Sundays too?", bot("Yes."))
    flush(service)
    store(service, {"id": "yes", "content": "Fine by me"})
    answer(service, PLAN)
    assert PROPOSAL in last_shown(service)
    (plan,) = memories(service)
    assert (plan["kind"], plan["type"], plan["sources"]) == ("fact", "plan", ["proposal", "yes"])
    assert [quote["id"] for quote in plan["quotes"]] == ["yes"]
    ok(service.delete("/v1/messages", scope=SCOPE, id="yes"), 204)
    assert memories(service, status="all") == []


def test_a_request_is_read_with_its_answer_when_the_batch_ends_between_them(service):
    store(service, "A stew, please", bot(RECIPE))
    service.sql("update backlog set state = 'due' where seq = (select min(seq) from backlog)")
    service.model.extract.then({"facts": [GOT_RECIPE]})
    service.sweep()
    service.drain()
    flush(service)
    assert RECIPE in last_shown(service) and len(service.model.extract_requests) == 1
    assert texts(service) == [GOT_RECIPE["text"]]


def test_an_answer_that_comes_after_its_request_was_read_teaches_an_event_but_no_fact(service):
    store(service, "A stew, please")
    flush(service)
    store(service, bot(RECIPE))
    answer(service, GOT_RECIPE, fact("User likes stew", "a stew, please"))
    assert texts(service) == [GOT_RECIPE["text"]]


def test_an_event_is_one_for_each_day_and_is_never_replaced_pinned_or_in_the_profile(service):
    store(service, *(on(day, "I swam a mile", id=f"m{n}") for n, day in enumerate(["05-01", "05-01", "05-02"])))
    swims = [fact("User swam a mile", "I swam a mile", kind="event", on=f"2025-05-0{n}", pinned=True) for n in "112"]
    answer(service, *swims)
    teach(service, on("05-02", "I gave up swimming"), "User does not swim")
    store(service, on("05-02", "I row now"))
    answer(service, fact("User rows", "I row now", replaces=[1, 2, 3]))
    assert "[event 2025-05-02] User swam a mile" in last_shown(service)
    events = {m["on"]: m for m in memories(service) if m["type"] == "event"}
    assert {day: (m["sources"], m["pinned"]) for day, m in events.items()} == {
        "2025-05-01": (["m0", "m1"], False),
        "2025-05-02": (["m2"], False),
    }
    assert [entry["text"] for entry in recall(service, "hello")["profile"]] == ["User rows"]
    first, second = (f"/v1/memories/{event['id']}" for event in events.values())
    assert service.patch(first, pinned=True).status == 409
    for path in (first, second):
        ok(service.patch(path, text="User swam two miles"))


@pytest.mark.parametrize("kind", ["fact", "event"])
def test_a_correction_marks_the_old_version_never_true_until_it_is_withdrawn(service, kind):
    teach(service, "I paid 90", "User paid 90", kind=kind)
    correct(service, {"id": "oops", "content": "Sorry, 19"}, "User paid 19", "User paid 90", kind=kind)
    assert [(m["status"], m["never_true"]) for m in memories(service, status="all")] == [
        ("current", False),
        ("replaced", True),
    ]
    ok(service.delete("/v1/messages", scope=SCOPE, id="oops"), 204)
    assert [(m["text"], m["never_true"]) for m in memories(service)] == [("User paid 90", False)]


def test_every_value_of_a_batch_is_kept_as_history(service):
    store(service, on("05-01", "Rent was 700, and is 750 since April"), on("05-02", "At first it was 650"))
    answer(
        service,
        fact("Rent is 750", "750 since April", follows="Rent is 700"),
        fact("Rent is 700", "Rent was 700", follows="Rent is 650."),
        fact("Rent is 650", "it was 650"),
    )
    assert course(service) == {"Rent is 650": "Rent is 700", "Rent is 700": "Rent is 750", "Rent is 750": None}
    assert not any(memory["never_true"] for memory in memories(service, status="all"))


def test_while_facts_are_few_all_are_shown_with_their_date_and_end(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    teach(service, on("05-01", "I am on nights"), "User is on the night shift", until="2025-06-30")
    store(service, "Lots of news")
    answer(service, *(fact(f"User owns the rare stamp number {n} from Peru", "Lots of news") for n in range(28)))
    store(service, "Trabajo de día")
    flush(service)
    assert "[2025-05-01 until 2025-06-30] User is on the night shift" in last_shown(service)


@pytest.mark.parametrize(
    ("old", "pinned_by", "stays"),
    [
        ("User is allergic to eggs", "model", False),
        ("User is allergic to eggs", "unknown", False),
        ("User weighs 70 kg", "owner", True),
        ("User weighs 70 kg", "unknown", True),
    ],
)
def test_only_an_owners_pin_passes_to_a_value_that_the_model_does_not_pin(service, old, pinned_by, stays):
    teach(service, "Here is how it is", old, pinned=pinned_by != "owner")
    if pinned_by == "owner":
        ok(service.patch(f"/v1/memories/{memories(service)[0]['id']}", pinned=True))
    elif pinned_by == "unknown":
        service.sql("update memories set pinned_by = null")
    teach(service, "That has changed", "The second value", replaces=old)
    teach(service, "And changed again", "The third value", replaces="The second value")
    assert [memory["pinned"] for memory in memories(service)] == [stays]
