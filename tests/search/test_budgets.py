"""No limit on the size of a prompt or a context hides a memory without a way back to it."""

import pytest

from tests.fakes.model import Raw
from tests.harness.talk import SCOPE, fact, flush, memories, note, ok, prompt_text, recall, say, store, teach
from tests.search.scenery import store_background
from threadkeep.search.needs import is_standing_need

QUESTION = "Where did I leave the spare key?"
ANSWER = "The spare key hangs behind the boiler."


def learn_facts(service, texts, *, pinned):
    flush(service)
    store(service, "Lots of news", thread="news")
    service.model.extract.then({"facts": [fact(text, "Lots of news", pinned=pinned) for text in texts]})
    flush(service)


def text_of(prompt):
    return "\n".join(message["content"] for message in prompt)


def recalled_in(prompt):
    return prompt.partition("<recalled>")[2]


def minutes(size, start=0):
    return "".join(f"Item {n} was read out and nobody objected. " for n in range(start, start + size // 43))


def test_many_pins_take_half_of_a_context_and_none_of_what_a_prompt_recalls(service):
    store(service, ANSWER, thread="old")
    rules = [f"Rule {n}: the user has asked that measures be given in metric units, never imperial" for n in range(45)]
    learn_facts(service, rules, pinned=True)
    found = recall(service, QUESTION)
    pins = [line for line in found["context"].splitlines() if "Rule" in line]
    assert ANSWER in found["context"] and len("\n".join(pins)) <= 2000
    assert found["pinned_left_out"] == 45 - len(pins) and rules[-1] in found["context"]
    assert say(service, QUESTION)["pinned_left_out"] == 0
    for prompt in (text_of(found["prompt"]), prompt_text(service)):
        assert ANSWER in prompt and prompt.count("Rule") == 45


def test_a_long_pin_that_shares_a_word_with_the_query_does_not_push_out_its_answer(service):
    store(service, ANSWER, thread="old")
    for n in range(2):
        note(service, f"Spare parts, list {n}. {minutes(2000)}"[:1975], pinned=True)
    found = recall(service, QUESTION)
    assert ANSWER in found["context"] and found["pinned_left_out"] == 1


def test_the_newest_pin_and_those_about_health_stay_and_the_others_are_searched(either):
    note(either, "Has a severe sesame allergy", pinned=True)
    for n in range(7):
        note(either, f"Valve {n} of the orchard stays shut", pinned=True)
    for n in range(49):
        note(either, f"Shelf {n} holds cables that must be signed for before they are taken", pinned=True)
    assert say(either, "Hello")["pinned_left_out"] == 7
    assert "sesame" in prompt_text(either) and "Shelf 48" in prompt_text(either) and "Valve" not in prompt_text(either)
    either.configure(THREADKEEP_NOTE_CUTOFF=0.01)
    found = recall(either, "Anything I should know before I walk to the orchard?")
    assert found["context"].count("Valve") == text_of(found["prompt"]).count("Valve") == 7


def test_profile_facts_that_rank_high_cost_a_prompt_nothing_more(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, *[f"On day {n} I watered the tomatoes and sat in the garden" for n in range(90)], thread="old")
    learn_facts(service, [f"User grows tomatoes in bed {n}" for n in range(40)], pinned=False)
    say(service, "Tell me about my tomatoes")
    recalled = recalled_in(prompt_text(service))
    assert "User grows" not in recalled and recalled.count("I watered") > 60


def test_a_message_is_recalled_for_a_name_that_its_fact_in_the_profile_left_out(service):
    teach(service, "I keep bees with Ottilie", "User keeps bees.", thread="old")
    say(service, "Who helps with the bees?")
    assert "Ottilie" in prompt_text(service)


def test_what_one_asks_to_have_remembered_outlasts_a_full_profile(service):
    store_background(service)
    say(service, "Remember that cashews give me an allergic reaction")
    say(service, "Remember that coriander tastes like soap to me")
    for n in range(50):
        note(service, f"Shelf {n} holds spare cables.")
    service.drain()
    assert [memory["text"] for memory in memories(service) if memory["pinned"]] == [
        "cashews give me an allergic reaction"
    ]
    say(service, "What shall I cook for six guests?", thread="later")
    assert "cashews" in prompt_text(service) and "coriander" in prompt_text(service)


def test_a_command_pins_nothing_in_a_shared_scope(service):
    service.configure(THREADKEEP_NOTE_WRITERS="ana")
    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    say(service, "Remember that I am allergic to cashews", author="ana")
    assert [memory["pinned"] for memory in memories(service)] == [False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my son has a nut allergy", True),
        ("soy alérgica al marisco", True),
        ("I'm 20 weeks pregnant", True),
        ("I can’t eat gluten", True),
        ("always answer in Dutch", True),
        ("I prefer short answers", True),
        ("I take 5 mg of ramipril", True),
        ("I have ulcerative colitis", True),
        ("I am gluten-free", True),
        ("keep your answers short", True),
        ("I left academia", False),
        ("my locker is number 12", False),
        ("the answer to the riddle is a map", False),
        ("Sam never replies on Fridays", False),
        ("we stayed in Kallergis Street", False),
    ],
)
def test_standing_needs_are_told_from_other_notes(text, expected):
    assert is_standing_need(text) is expected


@pytest.mark.parametrize("learn", [True, False])
@pytest.mark.parametrize("padding", [minutes(34_000), "Протокол зачитан, возражений нет. " * 500], ids=["en", "ru"])
def test_the_end_of_a_paste_that_the_window_cuts_is_found(service, learn, padding):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, f"The spare key was discussed first. {padding}{ANSWER}", learn=learn)
    found = recall(service, QUESTION, thread="main")
    assert ANSWER in found["context"] and ANSWER not in found["recent"][0]["content"]
    assert "discussed first" not in found["context"]
    assert (ANSWER in recall(service, QUESTION, thread="other")["context"]) is learn
    say(service, QUESTION)
    assert ANSWER in recalled_in(prompt_text(service))


@pytest.mark.parametrize("learn", [True, False])
def test_what_a_small_prompt_cuts_from_its_window_is_found(service, learn):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none", THREADKEEP_PROMPT_TOKENS=3000)
    store(service, minutes(5000) + ANSWER, minutes(5000, 200), minutes(5000, 400), learn=learn)
    say(service, QUESTION)
    assert ANSWER in recalled_in(prompt_text(service)) and len(prompt_text(service)) < 12_500


def test_what_is_cut_for_a_model_with_a_small_context_is_found(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, minutes(15_000) + ANSWER)
    overflow = Raw({"error": {"message": "too long", "code": "context_length_exceeded"}}, 400)
    service.model.chat.always(lambda asked: overflow if len(str(asked["messages"])) > 8000 else "Fits")
    assert say(service, QUESTION)["reply"] == "Fits"
    assert ANSWER in recalled_in(prompt_text(service))
