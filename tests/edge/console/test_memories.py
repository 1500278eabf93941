from playwright.sync_api import expect

from tests.edge.console import story
from tests.harness.talk import memories, note, teach, texts


def test_each_fact_stands_with_its_words_and_what_it_replaced_newest_first(service, tab):
    story.tell(service)
    tab.open(scope=story.SCOPE)
    expect(tab.cards).to_contain_text(["in grams", "pescatarian", "allergic", "half marathon", "20 minutes"])
    diet = tab.cards.nth(1)
    expect(diet.get_by_role("figure")).to_contain_text(["I've stopped eating meat", "I eat meat most days"])
    expect(diet.locator(".replaced")).to_contain_text("Eats meat most days")
    expect(diet.get_by_role("figure").last).to_contain_text("Oct 3, 2026")

    for kind, expected in {"Pinned": ["allergic"], "Notes": ["in grams"], "Changed": ["pescatarian", "half"]}.items():
        tab.field(kind).check()
        expect(tab.cards).to_have_count(len(expected))
        expect(tab.cards).to_contain_text(expected)
    tab.field("Filter memories").fill("10k")
    expect(tab.cards).to_contain_text("half marathon")


def test_a_note_is_added_pinned_corrected_and_forgotten(service, tab):
    tab.open()
    expect(tab.main).to_contain_text("No memories yet")
    tab.button("Add a note").click()
    tab.dialog.get_by_role("textbox").fill("Keeps bees")
    tab.confirm("Save note")
    expect(tab.scopes).to_contain_text("1 memory")

    tab.button("Pin").click()
    expect(tab.button("Unpin")).to_be_focused()
    tab.button("Edit").click()
    tab.dialog.get_by_role("textbox").fill("Keeps wasps")
    tab.confirm("Save")
    expect(tab.cards).to_contain_text("Keeps wasps")
    assert [(memory["text"], memory["pinned"]) for memory in memories(service)] == [("Keeps wasps", True)]

    expect(tab.cards).to_contain_text("Corrected")
    tab.button("Forget").first.click()
    tab.confirm("Cancel")
    assert texts(service) == ["Keeps wasps"]
    tab.button("Forget").first.click()
    tab.confirm("Forget")
    expect(tab.main).to_contain_text("No memories yet")
    assert texts(service) == []


def test_an_earlier_version_goes_alone_from_the_page_as_it_does_from_the_store(service, tab):
    teach(service, "I live in Porto", "Lives in Porto")
    teach(service, "I moved to Braga", "Lives in Braga", replaces="Lives in Porto")
    teach(service, "I moved to Faro", "Lives in Faro", replaces="Lives in Braga")
    tab.open()
    tab.button("Forget", tab.cards.locator(".replaced", has_text="Braga")).click()
    tab.confirm("Forget")
    expect(tab.cards.locator(".statement .text")).to_have_text(["Lives in Faro", "Lives in Porto"])
    assert texts(service, status="all") == ["Lives in Faro", "Lives in Porto"]
    tab.visit("History")
    expect(tab.messages.filter(has_text="Hidden from prompts")).to_contain_text(["Braga"])


def test_a_refused_correction_says_why_and_keeps_what_was_typed(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats")
    tab.open()
    tab.button("Edit").first.click()
    tab.dialog.get_by_role("textbox").fill("Keeps bees")
    tab.button("Save").click()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("already says this")
    expect(tab.dialog.get_by_role("textbox")).to_have_value("Keeps bees")
    assert texts(service) == ["Keeps goats", "Keeps bees"]
