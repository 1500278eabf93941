"""The demo's two stories. The people and their conversations are made up; every answer comes from the service."""

from datetime import UTC, datetime, timedelta

from threadkeep_cli.demo_stage import Stage

NOTE_WRITER = "slack:priya"

# Days ago, what Maya wrote, and what her coach wrote back.
_HISTORY = (
    (150, "I signed up for my first half marathon, in Lisbon!", "Wonderful. Let's build up to it slowly."),
    (143, "I work night shifts at the hospital, so I train in the afternoon.", "Afternoons it is."),
    (131, "Slept badly all week.", "Then keep this week easy."),
    (118, "My left knee hurts whenever I run downhill.", "Stay on flat routes until it settles."),
    (104, "We adopted a beagle and named him Biscuit.", "Congratulations!"),
    (90, "The physio gave me step-downs and glute bridges for the knee.", "Do them three times a week."),
    (76, "I gave up meat this month.", "Lentils and tofu will cover your protein."),
    (61, "My sister is visiting from Toronto.", "Enjoy the visit."),
    (47, "Started pottery classes on Thursdays.", "That makes Thursday a good rest day."),
    (33, "Finally finished the novel I was reading.", "Time to pick the next one."),
    (20, "The car broke down again.", "Sorry to hear it."),
    (6, "Repainted the kitchen this weekend.", "That counts as cross-training."),
)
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
    stage.step(f"Five months of chat go in: {2 * len(_HISTORY)} messages. Maya's side of it:")
    messages = []
    for days_ago, said, answered in _HISTORY:
        when = now - timedelta(days=days_ago)
        stage.says(f"{when:%Y-%m-%d}", said, "dim")
        for role, content in (("user", said), ("assistant", answered)):
            messages.append({"role": role, "content": content, "created_at": when.isoformat()})
    stage.call("POST", "/v1/turns", scope=scope, thread="history", messages=messages)
    stage.call("POST", "/v1/memories", scope=scope, text="Maya is allergic to peanuts.", pinned=True)
    if stage.has_model:
        stage.call("POST", "/v1/flush", scope=scope)
        stage.wait_until_done(scope, "unextracted", "Extracting facts")
    stage.wait_until_done(scope, "unembedded", "Embedding")

    stage.step("The coach's app pins her allergy. Beside the messages, this is remembered:")
    stage.memories(scope)

    stage.step("Today, in a new conversation, the messages that matter come back:")
    stage.ask("Maya", "Is a hilly trail run a good idea for my legs this weekend?", scope=scope, thread="today")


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
