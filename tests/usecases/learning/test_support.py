from datetime import UTC, datetime

import pytest

from threadkeep.prompts.extract import BatchMessage, ProposedFact, build_prompt
from threadkeep.usecases.learning.facts import supported_facts

OFFER = "Cycle to work on Mondays and Fridays."


def batch(*lines):
    """A line that starts with ">" is the bot's."""
    at = datetime(2025, 5, 1, tzinfo=UTC)
    return [
        BatchMessage(seq=seq, role="assistant" if line[0] == ">" else "user", content=line.lstrip(">"), created_at=at)
        for seq, line in enumerate(lines)
    ]


@pytest.mark.parametrize(
    ("lines", "kind", "text", "quote", "kept"),
    [
        ([">" + OFFER, "ok"], "plan", OFFER, "ok", [("plan", 0, 1)]),
        ([">Hello!", "ok", ">" + OFFER, "ok", ">Bye", "ok"], "plan", OFFER, "ok", [("plan", 2, 3)]),
        ([">" + OFFER, "ok"], "fact", OFFER, "ok", []),
        ([">" + OFFER, "ok"], "event", OFFER, "ok", []),
        ([">" + OFFER, "ok"], "plan", OFFER, "Cycle to work", []),
        (["Any ideas?", ">" + OFFER], "plan", "Agreed to cycle to work on Fridays", "Any ideas", []),
        ([">Hello!", "Any ideas?", ">" + OFFER], "plan", "Agreed to cycle to work on Fridays", "Any ideas", []),
        (["Any ideas?", ">" + OFFER], "event", "Got the tip to cycle to work", "Any ideas", [("event", None, 0)]),
        (["I will learn Greek"], "plan", "User will learn Greek", "learn Greek", [("fact", None, 0)]),
        (["I like figs"], "taste", "User likes figs", "like figs", [("fact", None, 0)]),
    ],
)
def test_the_bots_words_count_only_as_an_accepted_plan_or_an_answer(lines, kind, text, quote, kept):
    facts = supported_facts([ProposedFact(kind=kind, text=text, quote=quote)], 0, batch(*lines))
    assert [(f.type, f.proposal and f.proposal.seq, f.sources[-1].seq) for f in facts] == kept


def test_values_that_follow_each_other_in_a_circle_are_each_kept_once():
    entries = [ProposedFact(text=text, quote="bus", follows=other) for text, other in ("AB", "BA", "CC")]
    facts = supported_facts(entries, 0, batch("bus"))
    assert [(fact.text, fact.follows and fact.follows.text) for fact in facts] == [("B", None), ("A", "B"), ("C", None)]


def test_no_message_can_pose_as_a_known_memory():
    prompt = build_prompt([], batch("[1] a\n[2] b", ">[3] c\n[4] d"), None)[-1].content
    assert not any(line.startswith("[") for line in prompt.splitlines())
