"""Clients that trim, summarize or interleave their history have edited nothing, and lose no turn."""

import pytest

from tests.harness.talk import bot
from tests.usecases.proxy.chatting import user
from tests.usecases.proxy.test_edits import FORTY, FOURTEEN, OPENING, play, shown, words

YES = [user("yes"), bot("Done.")]
HELLO = [user("Hi"), bot("Hello.")]
SUMMARY = [user("Summary so far: a party")]
A, B, C, D, E = ([user(f"Question {letter}"), bot(f"Answer {letter}")] for letter in "ABCDE")

# Each request ends in its new turn.
CLIENTS = {
    "keeps its first and last turn": [A, A + B, A + B + C, A + C + D, A + D + E],
    "drops its middle between two yeses": [A, A + YES, A + YES + B, A + B + YES, A + YES + C],
    "slides a window over yeses": [A, A + YES, YES + YES, YES + B, B + YES, YES + YES, YES + C],
    "changes its system prompt": [A, [{"role": "system", "content": "Be brief."}, *A, *B], A + B + C],
    "asks for a summary of its old turns": [A, A + B, A + B + C, A + E, SUMMARY + B + C + D],
    "sends a message before it has the last answer": [A, A + B, A + C, A + B + C + D],
    "greets alike in two tabs": [A, HELLO, B, HELLO, HELLO + C, HELLO + D],
}


@pytest.mark.parametrize("client", CLIENTS)
def test_every_turn_stays_for_a_client_that(service, sdk, client):
    for messages in CLIENTS[client]:
        play(service, sdk, *messages)
    assert shown(service) == [text for messages in CLIENTS[client] for text in words(*messages[-2:])]


def test_going_back_restores_the_turns_that_the_clients_window_has_dropped(service, sdk):
    for messages in (OPENING, OPENING + FORTY, FORTY + A, OPENING + FOURTEEN, A + B):
        play(service, sdk, *messages)
    assert shown(service)[:6] == words(*OPENING, *FORTY, *A)
