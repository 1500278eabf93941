import subprocess
import sys
from pathlib import Path

from tests.harness.dev import clean_environment
from tests.harness.talk import fact, flush, history, last_prompt, prompt_text

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(service, example, *arguments, typed):
    environment = clean_environment(
        THREADKEEP_URL=service.url,
        THREADKEEP_API_KEY=service.key,
        OPENAI_BASE_URL=service.model.url,
        OPENAI_API_KEY=service.model.key,
    )
    command = [sys.executable, EXAMPLES / example, *arguments]
    done = subprocess.run(command, input="\n".join(typed), env=environment, text=True, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_coach_knows_the_allergy_in_a_later_run(service):
    service.model.chat.then("Good to know.", "Oats.", "An apple.")
    typed = ["I am allergic to peanuts", "", "Breakfast?"]
    assert run(service, "nutrition_coach.py", "ana", typed=typed) == ["coach: Good to know.", "coach: Oats."]
    service.model.extract.then({"facts": [fact("Has a peanut allergy", "allergic to peanuts", pinned=True)]})
    flush(service, "user:ana")

    assert run(service, "nutrition_coach.py", "ana", typed=["A snack?"]) == ["coach: An apple."]
    coach, profile, *_ = last_prompt(service)
    assert coach["content"].startswith("You are a nutrition coach.") and "Has a peanut allergy" in profile["content"]
    assert len(history(service, "user:ana")) == 6


def test_the_team_bot_brings_a_note_to_its_own_channel_only(service):
    service.configure(THREADKEEP_NOTE_WRITERS="ana")
    typed = ["remember that staging is read-only on Fridays"]
    assert run(service, "team_bot.py", "ops", "monday", "ana", typed=typed) == ["bot: Noted."]
    assert not service.model.chat_requests

    question = "Can I deploy to staging on Friday?"
    service.model.chat.then("No.")
    assert run(service, "team_bot.py", "ops", "friday", "bo", typed=[question]) == ["bot: No."]
    assert "staging is read-only on Fridays" in prompt_text(service)
    assert [m["content"] for m in history(service, "channel:ops", thread="friday")] == [question, "No."]

    run(service, "team_bot.py", "design", "friday", "bo", typed=[question])
    assert "read-only" not in prompt_text(service)
