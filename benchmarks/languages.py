"""Compares the embedding models of `threadkeep dev` in seven languages, on the model-labelled languages.json.

    uv run python -m benchmarks.languages

Each statement is a message in one scope and a note in another. Most questions share no telling word with their
statement, so this measures meaning.
"""

import json
import tempfile
from pathlib import Path

from tests.harness.dev import Dev, eventually
from tests.harness.talk import note, recall, status, store

CASES = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))


def measure(dev, language):
    column, messages, notes = CASES["languages"].index(language), f"messages:{language}", f"notes:{language}"
    answers = {pair["asked"][column]: pair["said"][column] for pair in CASES["pairs"]}
    unrelated = [questions[column] for questions in CASES["unrelated"]]
    for n, said in enumerate(answers.values()):
        store(dev, said, scope=messages, thread=f"apart {n}")
        note(dev, said, scope=notes)
    eventually(lambda: not any(status(dev, scope)["unembedded"] for scope in (messages, notes)), seconds=600)

    def found(question, scope):
        answer = recall(dev, question, scope)
        assert not answer["degraded"], answer["degraded"]
        return [item["text"] for item in answer["items"]]

    first = sum(found(question, messages)[:1] == [said] for question, said in answers.items())
    recalled = sum(said in found(question, notes) for question, said in answers.items())
    disturbed = sum(bool(found(question, notes)) for question in unrelated)
    return f"{first} of {len(answers)} | {recalled} of {len(answers)} | {disturbed} of {len(unrelated)}"


def main():
    print("| model | language | right message first | note recalled | unrelated questions that got a note |")
    for model in ("local", "local-multilingual"):
        settings = {"THREADKEEP_EMBEDDING_MODEL": model, "THREADKEEP_RATE_LIMIT": "1000000"}
        with tempfile.TemporaryDirectory() as folder, Dev(Path(folder) / "dev", environment=settings) as dev:
            for language in CASES["languages"]:
                print(f"| {model} | {language} | {measure(dev, language)} |", flush=True)


if __name__ == "__main__":
    main()
