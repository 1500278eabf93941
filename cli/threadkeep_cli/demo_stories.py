"""The demo's two stories. The people and their conversations are made up; every answer comes from the service."""

from datetime import UTC, datetime, timedelta

from threadkeep_cli.demo_coach_history import EXCHANGES, sample_memories
from threadkeep_cli.demo_stage import Stage

NOTE_WRITER = "slack:priya"

_NOTES = (
    "remember that staging is read-only on Fridays",
    "remember that invoices go to the finance inbox by the 25th",
    "remember that the office plants are watered on Mondays",
)


def play(stage: Stage) -> None:
    _coach(stage)
    _team_assistant(stage)
    stage.title("Next")
    if not stage.has_model:
        stage.aside("No chat model is set, so nothing was extracted and no question was answered.")
        stage.aside("Set OPENAI_API_KEY or OPENAI_BASE_URL and run the demo again to see both.")
    stage.aside("`threadkeep dev` runs the same service for your own bot, and keeps its data.")


def _coach(stage: Stage) -> None:
    scope, now = "user:maya", datetime.now(UTC)
    stage.title("1. The personal coach")
    stage.step(f"Five months of chat go in: {2 * len(EXCHANGES)} messages. Maya's side of it:")
    for exchange in EXCHANGES:
        stage.says(f"{now - timedelta(days=exchange.days_ago):%Y-%m-%d}", exchange.said, "dim")
    messages = [message for exchange in EXCHANGES for message in exchange.messages(now)]
    stage.call("POST", "/v1/turns", scope=scope, thread="history", messages=messages)
    stage.call("POST", "/v1/memories", scope=scope, text="Maya is allergic to peanuts.", pinned=True)
    if stage.has_model:
        stage.call("POST", "/v1/flush", scope=scope)
        stage.wait_until_done(scope, "unextracted", "Extracting")
        stage.step("The coach's app pins her allergy, and the model extracts the rest. Her timeline:")
    else:
        stage.call("POST", "/v1/import", version=1, records=sample_memories(scope, messages))
        stage.step("The coach's app pins her allergy. With no model to extract, prepared samples are imported:")
    stage.wait_until_done(scope, "unembedded", "Embedding")
    stage.timeline(scope)

    maya = {"scope": scope, "thread": "today"}
    stage.step("Today, in a new conversation, what matters comes back:")
    stage.ask("Maya", "Will my knee cope with a hilly trail run?", **maya)
    stage.step("So does what happened, with its day:")
    stage.ask("Maya", "When did we get our dog?", **maya)
    stage.step("A sum needs no memory beyond the profile:")
    stage.ask("Maya", "What is 17 times 23?", **maya)


def _team_assistant(stage: Stage) -> None:
    platform, sales = "slack:acme:platform", "slack:acme:sales"
    for channel in (platform, sales):
        stage.call("PATCH", "/v1/scopes", scope=channel, shared=True)
    priya = {"scope": platform, "thread": "notes", "author": NOTE_WRITER}
    stage.title("2. The team assistant")
    stage.step("In #platform, Priya may write notes:")
    for note in _NOTES:
        stage.command("Priya", note, **priya)

    stage.step("Secrets stay out, and so do notes from anyone else:")
    stage.command("Priya", "remember that the database password is hunter2-Xk9q", **priya)
    stage.command("Sam", "remember that tests are optional", scope=platform, thread="notes", author="slack:sam")
    stage.wait_until_done(platform, "unembedded", "Embedding")

    question = "Can I run my migration on staging this Friday?"
    stage.step("A new thread gets the relevant note, with its date:")
    stage.ask("Sam", question, scope=platform, thread="migration")
    stage.step("#sales gets nothing of #platform's:")
    stage.ask("Noor", question, scope=sales, thread="migration")

    stage.step("Forgetting asks first, and deletes only what is picked:")
    stage.command("Priya", "forget everything about staging", **priya)
    stage.command("Priya", "1", **priya)
    stage.step("What #platform remembers now:")
    stage.memories(platform)
