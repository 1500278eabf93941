"""A model says what a request to forget means, within fixed limits, and search decides without one."""

import json
import re

import pytest

from tests.harness.talk import (
    SCOPE,
    all_stored_text,
    bot,
    fact,
    flush,
    history,
    lines_of,
    memories,
    note,
    ok,
    picks,
    say,
    store,
    teach,
    texts,
)
from threadkeep.errors import BadModelAnswer
from threadkeep.prompts.pick import parse_answer


def listed(service, request):
    return [item["text"] for item in say(service, request)["items"]]


def test_every_wording_goes_in_any_language_and_what_is_merely_near_stays(service):
    both = "Estuve en la cárcel en 2019 y mi perro se llama Trufo"
    store(service, both, bot("Gracias por decírmelo."), "Tras la condena nadie me contrataba", "I watch prison dramas")
    taught = [fact("Estuvo en la cárcel", both), fact("Su perro es Trufo", both)]
    service.model.extract.then({"facts": taught})
    flush(service)
    picks(service, "cárcel", "condena")
    assert listed(service, "forget that I was in jail") == [
        "Estuvo en la cárcel",
        "Tras la condena nadie me contrataba",
    ]
    say(service, "all")
    assert not re.search("cárcel|condena|decírmelo", all_stored_text(service))
    assert texts(service) == ["Su perro es Trufo"] and history(service)[0]["content"] == "I watch prison dramas"


def test_a_pick_leads_to_what_did_not_fit_the_first_call_within_the_limits(service):
    teach(service, "Me diagnosticaron epilepsia", "Tiene epilepsia")
    store(service, bot("Vaya."), "¿Puedo bucear?", bot("Con epilepsia, mejor no."))
    store(service, *(bot(f"Consejo {n}: " + "riega las plantas temprano. " * 18) for n in range(100)), thread="garden")
    picks(service, "epilepsia")
    assert listed(service, "forget everything about my seizures") == ["Tiene epilepsia", "Con epilepsia, mejor no."]
    calls = service.model.pick.requests
    assert len(calls) == 3 and sum(len(json.dumps(call, ensure_ascii=False).encode()) for call in calls) <= 40_000


def test_the_model_is_shown_a_long_message_passage_by_passage(service):
    content = " ".join(f"El día {n} regué las plantas 🌱 del jardín." for n in range(80)) + " Tengo epilepsia."
    store(service, content)
    picks(service, "epilepsia")
    assert len(listed(service, "forget everything about my seizures")) == 1
    shown = [line for _, line in lines_of(service.model.pick.requests[0])]
    assert len(shown) > 3 and " ".join(shown).split() == content.split()


def test_a_waiting_message_keeps_only_the_clauses_that_the_model_passes(service):
    store(service, "The bailiffs came on Monday, I took up the oboe, I owe the bank a fortune")
    picks(service, "bailiffs", "owe the bank")
    say(service, "forget everything about my debts")
    say(service, "all")
    flush(service)
    assert "oboe" in repr(service.model.extract_requests) and not re.search(
        "bailiffs|fortune", all_stored_text(service)
    )


def test_text_that_is_not_learned_from_is_found_by_words_and_never_shown_to_the_model(service):
    note(service, "Sees a shrink")
    store(service, "My therapist is Ottoline", learn=False)
    note(service, "Her therapist moved", scope="user:other")
    picks(service, "shrink")
    items = ok(service.post("/v1/forget", scope=SCOPE, query="my therapist"))["items"]
    assert [item["text"] for item in items] == ["Sees a shrink", "My therapist is Ottoline"]
    assert [line for call in service.model.pick.requests for _, line in lines_of(call)] == ["Sees a shrink"]


def test_a_pick_that_lacks_the_words_is_never_taken_unseen(service):
    store(service, *(f"Wager {n} lost" for n in range(42)), *(f"Gambling night {n}" for n in range(3)))
    picks(service, "Wager", "Gambling")
    menu = say(service, "forget everything about gambling")
    assert len(menu["items"]) == 40 and "3 more" in menu["reply"] and "may be more" in menu["reply"]
    unlisted = {f"Wager {n} lost" for n in range(42)} - {item["text"] for item in menu["items"]}
    assert len(unlisted) == 2


@pytest.mark.parametrize("answer", [500, {"numbers": []}])
def test_the_requests_own_words_are_found_whatever_the_model_does(service, answer):
    note(service, "The boat is in Visby")
    service.model.pick.always(answer)
    assert listed(service, "forget everything about Visby") == ["The boat is in Visby"]


def test_no_call_is_made_for_a_bare_forget_that_matches_nothing_or_for_a_pick(service):
    note(service, "The boat is in Visby")
    picks(service, "Visby")
    say(service, "forget the diet")
    assert service.model.pick.requests == []
    assert listed(service, "forget the boat") == ["The boat is in Visby"]
    say(service, "all")
    assert len(service.model.pick.requests) == 1 and texts(service) == []


def test_a_plain_rare_word_does_not_take_an_answer_that_the_model_passed(service):
    teach(service, "I fainted in the garage", "Fainted in the garage")
    store(service, bot("Oh no."), "Where do I keep paint?", bot("A garage is fine."))
    picks(service, "ainted")
    say(service, "forget that I passed out")
    say(service, "all")
    assert [m["content"] for m in history(service) if not m["command"]] == [
        "Where do I keep paint?",
        "A garage is fine.",
    ]


def test_what_a_listed_message_teaches_while_the_menu_is_open_goes_with_it(service):
    said = "I have lupus and I play the oboe"
    store(service, said)
    assert listed(service, "forget that I have lupus") == [said]
    taught = [fact("Has lupus", said), fact("Is chronically ill", "I have lupus"), fact("Plays the oboe", said)]
    service.model.extract.then({"facts": taught})
    flush(service)
    say(service, "all")
    assert texts(service) == ["Plays the oboe"] and "lupus" not in all_stored_text(service)


def test_a_quote_that_holds_the_forgotten_one_goes_though_the_memory_has_other_words(service):
    said = "I drink every morning, and kiwi makes me itch"
    store(service, said)
    service.model.extract.then({"facts": [fact("Is an alcoholic", said), fact("Is allergic to kiwi", said)]})
    flush(service)
    (memory,) = [memory for memory in memories(service) if "alcoholic" in memory["text"]]
    ok(service.delete(f"/v1/memories/{memory['id']}"), 204)
    assert texts(service) == ["Is allergic to kiwi"] and "drink" not in repr(memories(service))


def test_an_answer_is_read_only_if_it_is_one_list_of_shown_numbers():
    assert parse_answer('Sure:\n```json\n{"numbers": [3, "1"]}\n```', 3) == {0, 2}
    assert parse_answer('{"numbers":[]}', 3) == set()
    for answer in ("1 and 2", '{"numbers": [4]}', '{"numbers": [-1]}', '{"numbers": [1]} or {"numbers": [2]}'):
        with pytest.raises(BadModelAnswer):
            parse_answer(answer, 3)
