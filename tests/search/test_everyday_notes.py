import zlib

import pytest

from tests.harness.talk import note, recall

NOTES = (
    "QA signs off on Thursdays",
    "The staging database is read-only at weekends",
    "Tomorrow's standup is cancelled",
    "Das Büro ist im August geschlossen",
    "会议室在三楼",
)


def hashed_words(asked):
    def vector(text):
        slots = [zlib.crc32(word.encode()) % 256 for word in text.lower().split()]
        return [float(slots.count(n)) for n in range(256)]

    return [vector(text) for text in asked["input"]]


@pytest.mark.parametrize("embedder_name", ["none", "local", "hashed-words"])
def test_notes_come_and_stay_away_alike_whatever_the_embedder_can_do(service, embedder_name):
    service.configure(THREADKEEP_EMBEDDING_MODEL=embedder_name)
    if embedder_name == "hashed-words":
        service.model.embeddings.always(hashed_words)
    for text in NOTES:
        note(service, text)
    service.drain()
    for question, wanted in {
        "who is QA": [NOTES[0]],
        "Can I run my schema migration against staging this afternoon?": [NOTES[1]],
        "Wann ist das Büro zu?": [NOTES[3]],
        "会议室在哪里": [NOTES[4]],
        "what is the capital of the Netherlands?": [],
        "Wie wird das Wetter?": [],
        "今天天气怎么样": [],
    }.items():
        assert [item["text"] for item in recall(service, question)["items"]] == wanted, question


def test_a_greeting_that_asks_about_a_day_is_a_question(service):
    note(service, NOTES[2])
    assert "standup" in recall(service, "What's up tomorrow?")["context"]
