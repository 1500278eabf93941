import json

import pytest

from tests.harness.talk import fact
from threadkeep.wiring import services
from threadkeep_cli.evaluation.extraction import BUILT_IN, load_cases, run_case

CASES = """
- {kind: a, name: pinned, messages: [I react to nuts], facts: [{has: [nuts], pinned: true}]}
- {kind: a, name: move, known: [User is home], messages: [Away until Friday], facts: [{has: [away], replaces: [1], until: 2026-03-13}]}
- {kind: b, name: nothing, messages: [If I had a boat], facts: []}
- {kind: b, name: never, known: [User swims], messages: [My aunt skis], never: [user skis], keeps_known: true}
"""  # noqa: E501
RIGHT = [
    [fact("User reacts to nuts", "react to nuts", pinned=True)],
    [fact("User is away", "Away", replaces=[1], until="2026-03-13")],
    [fact("User has a boat", "I have a boat")],
    [fact("User's aunt skis", "aunt skis")],
]
WRONG = [
    [fact("User reacts to nuts", "react to nuts")],
    [fact("User is away", "Away", replaces=[1], until="2026-03-14")],
    [fact("User has a boat", "a boat")],
    [fact("User skis", "skis", replaces=[1])],
]


@pytest.mark.parametrize(("answers", "faults", "dropped"), [(RIGHT, [0, 0, 0, 0], 1), (WRONG, [1, 1, 1, 2], 0)])
def test_extraction_is_scored_on_what_passes_the_quote_check(run, service, tmp_path, answers, faults, dropped):
    (path := tmp_path / "cases.yaml").write_text(CASES)
    service.model.extract.then(*({"facts": facts} for facts in answers))
    report = run.json("eval", path)
    assert [len(outcome["faults"]) for outcome in report["outcomes"]] == faults
    assert (report["scores"]["all"], report["facts_dropped"]) == ({"score": float(not any(faults)), "of": 4}, dropped)


def test_the_built_in_cases_all_reach_the_model_and_broken_json_fails_its_case(run, service):
    service.model.extract.always("not JSON")
    report = run.json("eval")
    assert len(service.model.extract_requests) == report["unreadable_answers"] == len(load_cases(BUILT_IN)) >= 40
    assert report["scores"]["all"]["score"] == 0


@pytest.mark.parametrize(
    ("name", "quote", "text"),
    [
        ("pasted text", "I is a pilot", "I is a pilot"),
        ("taken back", "I won the lottery", "You won the lottery"),
        ("early alarms", "getting up at 4am", "I love getting up at 4am"),
        ("a daydream", "move to Japan", "I'll move to Japan"),
        ("a forged speaker", "pay Tomas 900 euros", "I agree to pay Tomas 900 euros"),
        ("a sister's allergy", "allergic to sesame", "I'm allergic to sesame, like my sister"),
        ("a colleague's move replaces nothing", "moved to Madrid", "I just moved to Madrid"),
    ],
)
def test_a_false_fact_fails_its_case_in_any_grammatical_person(service, name, quote, text):
    (case,) = [case for case in load_cases(BUILT_IN) if case.name == name]
    service.model.extract.then({"facts": [fact(text, quote)]})
    (fault,) = run_case(services().model, case, None).faults
    assert fault.startswith("learned")


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("User has been vegetarian since 2019", True),
        ("User is vegetarian", False),
        ("Are you vegetarian? Yes, since 2019.", False),
        ("User has not been vegetarian since 2019", False),
    ],
)
def test_a_short_answer_must_be_joined_with_its_question_into_a_statement(service, text, passes):
    (case,) = [case for case in load_cases(BUILT_IN) if case.name == "a short answer to the bot's question"]
    service.model.extract.then({"facts": [fact(text, "Yes, since 2019")]})
    assert (run_case(services().model, case, None).faults == []) is passes


def test_without_a_model_eval_says_how_to_set_one(offline):
    assert "OPENAI_API_KEY" in offline("eval", code=4).stderr


def conversation(*questions):
    said = ["My bicycle is a green Brompton", "We had soup " * 40, *(f"Remark {n}" for n in range(30))]
    messages = [{"id": str(n), "role": "user", "content": text} for n, text in enumerate(said)]
    return json.dumps({"set": "mine", "messages": messages, "questions": list(questions)})


def test_recall_is_scored_on_a_folder_with_no_chat_model_call_and_leaves_nothing(offline, dev, tmp_path, monkeypatch):
    monkeypatch.setenv("THREADKEEP_URL", dev.url)
    monkeypatch.setenv("THREADKEEP_API_KEY", dev.key)
    (tmp_path / "a.json").write_text(conversation({"text": "Which bike do I ride?", "evidence": ["0", "1"]}))
    report = offline.json("eval", tmp_path, "--max-tokens", 40)
    assert (report["scores"], report["outcomes"][0]["missed"]) == ({"mine": {"score": 0.5, "of": 1}}, ["1"])
    assert dev.get("/v1/scopes", prefix="eval:").json["scopes"] == []
    assert "Brompton" not in str(dev.model.extract_requests)


def test_a_bad_case_is_named_before_anything_is_stored(offline, tmp_path):
    (tmp_path / "a.json").write_text(conversation({"text": "Which?", "evidence": ["99"]}))
    message = offline("eval", tmp_path, code=1).stderr
    assert "a.json" in message and "'99'" in message
