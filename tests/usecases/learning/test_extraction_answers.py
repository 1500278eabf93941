import json

import pytest

from tests.harness.talk import fact
from threadkeep.errors import BadModelAnswer
from threadkeep.prompts.extract import parse_answer

EMPTY = '{"facts":[]}'
BEES = json.dumps({"facts": [fact("User keeps bees", "I keep bees")]})


@pytest.mark.parametrize(
    "answer",
    [
        f"With nothing to keep I would say {EMPTY}. Here, though:\n```json\n{BEES}\n```",
        f"{EMPTY}\nOn second thought:\n{BEES}",
        f"{BEES}\nOtherwise it would be {EMPTY}",
        f'The form is {{"facts":[{{"text","quote"}}]}}, so: {BEES}',
        f"{BEES} Once more: {BEES}",
    ],
)
def test_the_facts_are_found_among_quoted_json(answer):
    assert [found.text for found in parse_answer(answer)] == ["User keeps bees"]


@pytest.mark.parametrize(
    "answer",
    [
        f"Not {EMPTY} but {BEES[:-9]}",
        f"{EMPTY}\n{BEES[10:-1]}",
        f"{EMPTY}\n" + BEES.replace('"', "'"),
        f"{EMPTY}\n- text: User keeps bees",
        f"{BEES[:-9]}\n{EMPTY}",
        f"{EMPTY} would be wrong, as the user keeps bees.",
        f"I will not say {EMPTY}.\nThe user keeps bees.",
        f"{BEES} or {BEES.replace('bees', 'wasps')}",
        f"{BEES} or rather {BEES[:-9]}",
        f'{{"example": {EMPTY}}}',
    ],
)
def test_an_unclear_answer_is_a_failure(answer):
    with pytest.raises(BadModelAnswer):
        parse_answer(answer)


@pytest.mark.parametrize(
    "answer",
    [EMPTY, f"```json\n{EMPTY}\n```\nIt was small talk.", f"Nothing here: {EMPTY}", '{"why": "a {joke}", "facts": []}'],
)
def test_an_empty_list_that_is_meant_is_no_facts(answer):
    assert parse_answer(answer) == []
