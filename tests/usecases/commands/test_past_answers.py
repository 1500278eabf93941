from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from threadkeep.api.answers import Memory
from threadkeep.usecases.commands import answers
from threadkeep.usecases.commands.outcome import Kind
from threadkeep.usecases.commands.past_answers import kind_of

ZONE = ZoneInfo("UTC")
NOTE = Memory.model_construct(kind="note", text="The gate is blue", created_at=datetime(2026, 5, 1, tzinfo=UTC))


def test_every_whole_sentence_that_answers_a_command_is_recognised():
    sentences = {name: text for name, text in vars(answers).items() if name.isupper() and isinstance(text, str)}
    assert {name for name, text in sentences.items() if kind_of(text) is None} == {"LIST_HEADING", "MENU_HEADING"}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (answers.memory_list([NOTE], False, ZONE), Kind.LIST),
        (answers.memory_list([NOTE, NOTE], True, ZONE), Kind.LIST),
        (answers.forget_list([NOTE], 3, True, ZONE), Kind.MENU),
        (answers.not_a_writer("ana"), Kind.NOTHING_DONE),
        (answers.pick_again(1), Kind.NOTHING_DONE),
        (answers.pick_again(1, counted=2), Kind.NOTHING_DONE),
        (answers.pick_again(4), Kind.NOTHING_DONE),
        (answers.pick_from_list(4), Kind.NOTHING_DONE),
        ("What I remember: you like blue gates.", None),
    ],
)
def test_an_answer_that_is_built_from_parts_is_recognised_and_chat_is_not(text, kind):
    assert kind_of(text) is kind
