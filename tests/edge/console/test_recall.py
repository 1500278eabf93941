import json
import math

from playwright.sync_api import expect

from tests.edge.console import story
from tests.harness.talk import history, note, store, texts


def test_recall_shows_the_items_their_signals_the_budget_and_the_exact_prompt(service, new_tab):
    story.tell(service)
    note(service, "Loves pastéis de nata — 蛋挞", story.SCOPE, pinned=True)
    before = history(service, story.SCOPE)
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).open("Recall", story.SCOPE)
    tab.field("Token budget").fill("150")
    tab.field("Thread").fill("race-prep")
    answer = tab.ask("What can I cook on a weeknight?")

    pinned = [memory["text"] for memory in answer["profile"] if memory["pinned"]]
    assert (len(pinned), len(answer["recent"])) == (2, 2)
    assert tab.recalled.locator(".text").all_text_contents() == pinned + [item["text"] for item in answer["items"]]
    best, signals = tab.recalled.nth(2), answer["items"][0]["signals"]
    for more in best.get_by_role("button", name="more").all():
        more.click()
    shown = {f"{name.replace('_', ' ')}{f' {value:+.2f}' if value else ''}" for name, value in signals.items()}
    assert shown and set(best.locator(".signal").all_text_contents()) == shown

    expect(tab.main).to_contain_text(f"{math.ceil(len(answer['context'].encode()) / 4)} of 150 tokens used")
    prompt = tab.page.get_by_role("region", name="Prompt").get_by_role("listitem").locator("pre")
    assert prompt.all_text_contents() == [message["content"] for message in answer["prompt"]]
    tab.button("Copy").click()
    expect(tab.toast).to_contain_text("copied")
    assert json.loads(tab.page.evaluate("navigator.clipboard.readText()")) == answer["prompt"]
    assert history(service, story.SCOPE) == before


def test_what_is_recalled_can_be_forgotten_on_the_spot(service, tab):
    note(service, "Keeps bees")
    store(service, "The hive swarmed")
    tab.open("Recall").ask("bees hive")
    for action in ("Forget", "Delete"):
        tab.button(action, tab.recalled).click()
        tab.confirm(action)
        expect(tab.button(action)).to_have_count(0)
    expect(tab.main).to_contain_text("Nothing was recalled")
    assert (texts(service), history(service)) == ([], [])
