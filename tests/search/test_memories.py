from tests.harness.talk import bot, fact, flush, note, recall, store, teach
from tests.search.scenery import at, found, store_background

NOTES = (
    "The greenhouse vents open at 28 degrees.",
    "Deliveries come to the side gate before nine.",
    "Fault E-2209 means that the pump is dry.",
    "Seed orders need a new form every time.",
)


def save_notes(service):
    for text in NOTES:
        note(service, text)


def test_related_notes_come_back_and_others_stay_out(either):
    save_notes(either)
    assert found(either, "Which gate do deliveries use?") == [NOTES[1]]
    assert found(either, "the display shows e2209") == [NOTES[2]]
    for unrelated in ("Who composed the Four Seasons?", "What time is it in Lima?", "I need a new poem", "hello"):
        assert found(either, unrelated) == []


def test_a_note_is_found_in_other_words(service):
    save_notes(service)
    assert found(service, "Where does the courier drop off parcels?") == [NOTES[1]]


def test_a_follow_up_finds_its_note_where_nothing_is_learned(either):
    save_notes(either)
    store(either, "Are the greenhouse vents automatic?", bot("They are."), learn=False)
    assert found(either, "and when is that?", thread="main") == [NOTES[0]]
    assert found(either, "and when is that?") == []


def test_at_most_five_notes_come_back(either):
    for n in range(8):
        note(either, f"Greenhouse {n} is watered on day {n}.")
    assert len(found(either, "When is a greenhouse watered?")) == 5


def test_the_cut_off_follows_a_model_whose_similarities_are_all_high(service, embedder):
    service.configure(THREADKEEP_EMBEDDING_MODEL="crowded")
    service.model.embeddings.always(lambda asked: [[*v.tolist(), 2.0] for v in embedder.embed(asked["input"])])
    save_notes(service)
    assert found(service, "Where does the courier drop off parcels?") == [NOTES[1]]
    assert found(service, "Who composed the Four Seasons?") == []
    assert service.sql("select note_cutoff from embedding_models")[0]["note_cutoff"] < 0.2


def test_the_owner_can_override_the_cut_off(service):
    save_notes(service)
    service.configure(THREADKEEP_NOTE_CUTOFF=0.05)
    assert found(service, "Which gate do deliveries use?") == []
    service.configure(THREADKEEP_NOTE_CUTOFF=2)
    assert len(found(service, "Who composed the Four Seasons?")) == len(NOTES)


def test_a_fact_and_its_source_do_not_both_spend_budget(either):
    teach(either, "I keep bees on the roof", "The user keeps bees on the roof.")
    teach(either, "Walnuts make me ill", "Walnuts make the user ill.", pinned=True, thread="other")
    assert recall(either, "Where are my bees?")["context"].count("bees") == 1
    assert recall(either, "Can I eat walnuts?")["context"].count("Walnuts") == 1


def test_a_source_is_kept_for_what_its_fact_leaves_out(either):
    store(either, "Walnuts make me ill. My locker is number 88213.")
    either.model.extract.then({"facts": [fact("Walnuts make the user ill.", "Walnuts make me ill", pinned=True)]})
    flush(either)
    assert "88213" in recall(either, "Which locker is mine?")["context"]


def test_a_replaced_statement_and_its_echo_are_labelled_as_outdated(either):
    store_background(either)
    flush(either)
    store(either, at("2023-02-01T10:00:00Z", "I live in Berlin"), bot("So you live in Berlin."))
    either.model.extract.then({"facts": [fact("The user lives in Berlin.", "I live in Berlin")]})
    flush(either)
    teach(either, "We moved to Porto", "The user lives in Porto.", replaces="The user lives in Berlin.", thread="later")
    lines = recall(either, "Where do I live?")["context"].splitlines()
    assert [line for line in lines if "Berlin" in line] == [
        "user (outdated): I live in Berlin",
        "assistant (outdated): So you live in Berlin.",
    ]
    assert any("Porto" in line and "outdated" not in line for line in lines)


def test_extraction_is_shown_an_old_fact_that_shares_only_its_meaning(service):
    teach(service, "I am a vegetarian", "The user is a vegetarian.")
    for n in range(45):
        note(service, f"Shelf {n} holds spare cables.")
    store(service, "These days I eat steak and chicken again")
    flush(service)
    assert "The user is a vegetarian." in service.model.extract_requests[-1]["messages"][-1]["content"]
