import ast
import json
import math
import re
from pathlib import Path

from playwright.sync_api import expect

import threadkeep
from tests.edge.console import story
from tests.harness.talk import history, note, store, texts
from threadkeep.search.weights import Signals

PACKAGE = Path(threadkeep.__file__).parent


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
    tab.button("Explain", best).click()
    assert best.locator(".explained .hint").all_text_contents().count("") == 0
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


def test_the_question_outlasts_back_and_a_narrow_screen_has_the_prompt_one_press_away(service, new_tab):
    store(service, "The hive swarmed")
    tab = new_tab(viewport={"width": 1000, "height": 600}).open("Recall")
    tab.ask("What about the hive?")
    tab.follow(tab.recalled.get_by_role("link"))
    expect(tab.messages).to_contain_text("swarmed")
    tab.page.go_back()
    expect(tab.field("Question")).to_have_value("What about the hive?")
    expect(tab.recalled).to_contain_text("swarmed")
    tab.page.get_by_role("radio", name="Prompt").check()
    expect(tab.button("Copy")).to_be_in_viewport()
    expect(tab.recalled).to_have_count(0)


def signals_named_in(source):
    """The keys that code writes into something called `signals` or `parts`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Subscript(value=ast.Name("signals" | "parts"), slice=ast.Constant(str(name))):
                yield name
            case ast.Assign(targets=[ast.Name("signals" | "parts")], value=value) | ast.keyword("signals", value=value):
                keys = [key for inner in ast.walk(value) if isinstance(inner, ast.Dict) for key in inner.keys]
                yield from (key.value for key in keys if isinstance(key, ast.Constant))


def test_every_signal_has_an_explanation_and_no_explanation_has_outlived_its_signal():
    given = {name for path in PACKAGE.glob("search/*.py") for name in signals_named_in(path.read_text("utf-8"))}
    explained = re.findall(r'^  (\w+):\s+".{15,}",$', (PACKAGE / "edge/console/signals.js").read_text("utf-8"), re.M)
    assert set(explained) == given | set(Signals._fields)
