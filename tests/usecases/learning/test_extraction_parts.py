"""A batch that is too much for the model is split until it fits, and loses nothing where it is cut."""

import random
import re

import pytest

from tests.fakes.model import Raw
from tests.harness.talk import bot, fact, flush, status, store, texts
from tests.usecases.learning.test_extraction import completion, let_retries_pass, shown
from threadkeep.text.parts import cut_part

CUT_OFF = completion("length", content='{"facts": [{"text": "User')
TOO_LONG = Raw({"error": {"message": "Over the context length.", "code": "context_length_exceeded"}}, 400)
PLANTS = [f"On shelf {n} I grow a fern of kind {n + 1000}." for n in range(150)]


def reader(at_most, too_much=CUT_OFF):
    """Like a real model, it also believes a sentence that was cut short."""

    def answer(asked):
        said = asked["messages"][-1]["content"].partition("Messages of")[2]
        found = re.findall(r"On shelf \d+ I grow a fern of kind \d+\.?", said)
        return too_much if len(found) > at_most else {"facts": [fact(words, words) for words in found]}

    return answer


@pytest.mark.parametrize(
    ("messages", "too_much"),
    [
        ([" ".join(PLANTS)], CUT_OFF),
        ([" ".join(PLANTS)], TOO_LONG),
        ([m for n in range(0, 150, 10) for m in (" ".join(PLANTS[n : n + 10]), bot("Go on"))], CUT_OFF),
    ],
)
def test_too_many_facts_for_one_answer_are_all_learned_at_once(service, messages, too_much):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, *messages)
    service.model.extract.always(reader(50, too_much))
    flush(service)
    after = status(service)
    assert sorted(texts(service)) == sorted(PLANTS) and len(shown(service)) <= 9
    assert (after["unextracted"], after["last_failure"], service.queued()) == (0, None, [])


def test_later_parts_see_how_the_message_began_and_grow_again_after_a_dense_stretch(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, " ".join(["This is my aunt's diary.", *PLANTS[:20], "Nothing happened. " * 3000]))
    service.model.extract.always(reader(12))
    flush(service)
    assert all("my aunt's diary" in text for text in shown(service))
    assert len(texts(service)) == 20 and len(shown(service)) < 25


def test_a_model_that_is_always_cut_off_is_asked_a_bounded_number_of_times(service):
    store(service, " ".join(PLANTS))
    service.model.extract.always(CUT_OFF)
    flush(service)
    let_retries_pass(service, 8)
    assert status(service)["failed"] == 1 and len(shown(service)) <= 11


def test_a_long_message_that_keeps_failing_for_another_reason_is_halved_too(service):
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    store(service, " ".join(PLANTS))
    service.model.extract.always(reader(100, '{"facts": [{"text": "User'))
    flush(service)
    let_retries_pass(service, 2)
    assert sorted(texts(service)) == sorted(PLANTS)


@pytest.mark.parametrize("gap", [". ", "\n", "。", ", ", " ", ""])
@pytest.mark.parametrize("size", [200, 700, 3000])
def test_each_statement_is_whole_in_some_part(gap, size):
    lengths = random.Random(size)
    statements = [f"<{n}{'x' * lengths.randrange(size // 12)}>" for n in range(200)]
    text, parts = gap.join(statements), []
    while len(text) > size:
        end, next_start = cut_part(text[:size])
        assert size // 4 < next_start <= end
        parts.append(text[:end])
        text = text[next_start:]
    parts.append(text)
    assert all(any(statement in part for part in parts) for statement in statements)
    assert not gap or all(part.count("<") == part.count(">") for part in parts)
