"""Random turns, replies, extractions, corrections, forgets, erases and faults, checked against a plain model.

For a long run: FAULT_RUNS=250 FAULT_SEED=7 pytest tests/faults/test_state_machine.py -s
"""

import itertools
import os
from dataclasses import dataclass, field

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.faults.rig import FAULTS, KINDS, contents
from tests.harness.talk import history, memories, ok, picks, prompt_text, recall, say, texts
from threadkeep.usecases.commands import answers

RUNS = int(os.environ.get("FAULT_RUNS", "4"))
SEED = int(os.environ.get("FAULT_SEED", "1"))
STEPS = 50
THREADS = st.sampled_from(["main", "other"])
PLACES = st.integers(0, 20)


@dataclass
class Said:
    """An acknowledged user message. Its first word is its id. No other user message holds its words."""

    word: str
    content: str
    answer: str | None
    words: list[str] = field(default_factory=list)


class Conversations(RuleBasedStateMachine):
    numbers = itertools.count()

    def __init__(self, rig, steps):
        super().__init__()
        self.rig, self.service, self.steps = rig, rig.service, steps
        self.scope = f"user:{next(self.numbers)}"
        self.said = []
        self.memories = {}  # By word: what must be remembered, until someone picks or withdraws it.
        self.corrected = set()
        self.mentioned = set()  # Words that the bot has proposed, or brought up in another exchange.
        self.gone = set()  # Words that were forgotten, deleted or erased.
        self.unpurged = set()  # Those that went while the cache was down.
        self.down = {}
        self.old_jobs = []
        rig.heal()

    def is_up(self, name):
        return name not in self.down

    def new_word(self):
        return f"w{next(self.numbers)}x"

    def remove(self, *words):
        self.gone.update(words)
        self.memories = {word: text for word, text in self.memories.items() if word not in words}
        self.unpurged = set() if self.is_up("cache") else self.unpurged | set(words)

    def acknowledge(self, content, answer, **memories):
        self.said.append(Said(next(iter(memories)), content, answer, list(memories)))
        self.memories |= memories

    def word_of(self, memory):
        return next(word for word in self.memories if word in memory["text"])

    def assert_nothing_returned(self, text, gone):
        excused = set() if self.is_up("database") else self.unpurged
        assert [word for word in gone - excused if word in text] == []

    @rule(name=st.sampled_from(["database", "cache", "queue", "embedder", "model"]), fault=st.sampled_from(FAULTS))
    def fail(self, name, fault):
        if self.is_up(name):
            self.down[name] = fault
            self.rig.fail(name, fault)

    @precondition(lambda self: self.down)
    @rule()
    def heal(self):
        self.rig.heal()
        self.down.clear()

    @rule(
        thread=THREADS,
        answer_is_lost=st.booleans(),
        kinds=st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=2),
    )
    def turn(self, thread, answer_is_lost, kinds):
        words = {self.new_word(): KINDS[kind] for kind in kinds}
        content = " and ".join(said.format(word) for word, (said, _) in words.items())
        messages = [{"role": "user", "id": next(iter(words)), "content": content}]
        if plans := [word for word, kind in words.items() if kind == KINDS["plan"]]:
            thread = plans[0].upper()  # Of its own, or the proposal would be the answer to another message.
            messages[:0] = [{"role": "assistant", "content": f"Try {word}"} for word in plans]
            self.mentioned.update(plans)
        if answer_is_lost := answer_is_lost and not self.down:
            history(self.service, self.scope)  # So that the next round trip is the write, not a login.
            self.rig.database.lose_answer()
        answer = self.service.post("/v1/turns", scope=self.scope, thread=thread, messages=messages)
        assert answer.status == (200 if self.is_up("database") or self.is_up("queue") else 503)
        if answer.status == 200:
            assert ("database" in answer.json["degraded"]) == (answer_is_lost or not self.is_up("database"))
            self.acknowledge(content, None, **{word: text.format(word) for word, (_, text) in words.items()})

    @precondition(lambda self: self.is_up("model"))
    @rule(thread=THREADS, meanwhile=st.sampled_from([None, "mention", "forget", "delete"]), place=PLACES)
    def reply(self, thread, meanwhile, place):
        word, gone_before, answer = self.new_word(), set(self.gone), ["Fine"]

        def script(_):
            if meanwhile == "mention":
                answer.extend(sorted(self.memories.keys() - self.mentioned)[:1])
                self.mentioned.update(answer[1:])
            elif meanwhile and self.is_up("database"):
                getattr(self, meanwhile)(place)
            answer.extend(sorted(self.gone - gone_before))  # It repeats what went while it was thinking.
            return " ".join(answer)

        self.service.model.chat.then(script)
        replied = say(self.service, f"I keep {word}", scope=self.scope, thread=thread, id=word)
        self.assert_nothing_returned(prompt_text(self.service), gone_before)
        assert replied["reply"] == " ".join(answer)
        assert replied["stored"] == (self.is_up("database") or self.is_up("queue"))
        named = {"database": "database", "cache": "cache", "embedder": "embeddings"}
        assert replied["degraded"] == sorted(named[name] for name in self.down if name in named)
        if replied["stored"]:
            self.acknowledge(f"I keep {word}", replied["reply"], **{word: f"User keeps {word}"})

    @rule(thread=THREADS)
    def remember(self, thread):
        word = self.new_word()
        replied = say(self.service, f"remember that {word} is red", scope=self.scope, thread=thread, id=word)
        if replied["stored"]:
            self.acknowledge(f"remember that {word} is red", answers.NOTED, **{word: f"{word} is red"})

    @precondition(lambda self: self.is_up("database"))
    @rule(place=PLACES)
    def forget(self, place):
        if known := memories(self.service, self.scope):
            memory = known[place % len(known)]
            ok(self.service.delete(f"/v1/memories/{memory['id']}"), 204)
            self.remove(self.word_of(memory))

    @precondition(lambda self: self.is_up("database") and self.memories)
    @rule(place=PLACES, model_picks=st.booleans())
    def pick(self, place, model_picks):
        word = list(self.memories)[place % len(self.memories)]
        if not any(word in content for content in contents(self.service, self.scope)):
            return  # It is still on the queue.
        self.service.model.pick.always(None)
        if model_picks:
            picks(self.service, word)
        listed = say(self.service, f"forget: {word}", scope=self.scope, thread="menus")["items"]
        numbers = [str(number) for number, item in enumerate(listed, 1) if word in item["text"]]
        assert say(self.service, " ".join(numbers), scope=self.scope, thread="menus")["reply"] == answers.FORGOTTEN
        # What is left of a waiting message keeps its id before an "@".
        assert word not in self.service.get("/v1/export", scope=self.scope).text.replace(f"{word}@", "")
        self.said = [said for said in self.said if word not in said.words]
        self.remove(word)

    @precondition(lambda self: self.is_up("database"))
    @rule(place=PLACES)
    def correct(self, place):
        if known := memories(self.service, self.scope):
            word = self.word_of(memory := known[place % len(known)])
            self.memories[word] = ok(self.service.patch(f"/v1/memories/{memory['id']}", text=f"Sold {word}"))["text"]
            self.corrected.add(word)

    @precondition(lambda self: self.is_up("database"))
    @rule(place=PLACES)
    def delete(self, place):
        if self.said:
            said = self.said.pop(-1 - place % len(self.said))
            assert self.service.delete("/v1/messages", scope=self.scope, id=said.word).status in (204, 404)
            withdrawn = set(said.words) - self.corrected
            self.remove(*withdrawn - self.mentioned)  # The bot's words in other exchanges did not rest on it alone.
            for word in withdrawn:
                self.memories.pop(word, None)

    @precondition(lambda self: len(self.said) > 3)
    @rule()
    def erase(self):
        assert self.service.post("/v1/erase", scope=self.scope).status == (200 if self.is_up("database") else 503)
        if self.is_up("database"):
            self.remove(*self.memories)
            self.said = []

    @rule()
    def extract(self):
        self.service.post("/v1/flush", scope=self.scope)
        self.old_jobs += self.service.queued()
        self.service.drain()

    @rule(place=PLACES)
    def run_any_job(self, place):
        if jobs := self.old_jobs + self.service.queued():
            self.rig.run_job(jobs[-1 - place % len(jobs)])

    @precondition(lambda self: self.is_up("database"))
    @rule()
    def sweep(self):
        self.service.sweep()
        if self.is_up("cache"):
            self.unpurged.clear()

    @precondition(lambda self: self.said)
    @rule()
    def settle(self):
        self.old_jobs += self.service.queued()
        self.rig.settle()
        self.down.clear()
        self.unpurged.clear()
        stored = [m for m in history(self.service, self.scope) if m["thread"] != "menus" and "@" not in m["id"]]
        assert [m["content"] for m in stored if m["role"] == "user"] == [said.content for said in self.said]
        following = dict(itertools.pairwise(contents(self.service, self.scope)))
        answered = [said for said in self.said if said.answer and not self.gone & set(said.answer.split())]
        assert all(following[said.content] == said.answer for said in answered)
        remembered = memories(self.service, self.scope, status="all")
        self.assert_nothing_returned(
            repr([(m["text"], [q["text"] for q in m["quotes"]]) for m in remembered]), self.gone
        )
        assert sorted(texts(self.service, self.scope)) == sorted(self.memories.values())

    @invariant()
    def nothing_that_is_gone_is_recalled(self):
        self.steps.append(self.scope)
        if self.gone:
            thread = ("main", "other")[len(self.steps) % 2]
            query = " ".join(sorted(self.gone)[-8:])
            found = recall(self.service, query, scope=self.scope, thread=thread)
            self.assert_nothing_returned(repr([found["context"], found["profile"], found["recent"]]), self.gone)

    def teardown(self):
        self.settle()
        self.nothing_that_is_gone_is_recalled()


def test_any_sequence_of_turns_forgets_and_faults_agrees_with_the_model(rig):
    checks = []
    options = settings(
        max_examples=RUNS, stateful_step_count=STEPS, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(seed(SEED)(lambda: Conversations(rig, checks)), settings=options)
    steps = len(checks) - 2 * len(set(checks))  # Each run is also checked before its first step and after its last.
    print(f"{steps} steps")
    assert steps >= RUNS * STEPS / 3
