from playwright.sync_api import expect

from tests.edge.console import story
from tests.harness.talk import memories, note, ok, teach, texts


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

    tab.button("Pin").hover()
    for count in (1, 2):  # A double click, whose second half meets the button that has taken the first one's place.
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        expect(tab.button("Unpin")).to_be_focused()
        tab.settle()
    expect(tab.toast).to_contain_text("now in every prompt")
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


def test_a_passing_state_shows_its_last_day_and_a_pin_promises_only_what_holds(service, new_tab):
    for letter in "abcdefg":
        note(service, letter * 1900, pinned=letter != "a")
    for zone, text, until in [("+13:00", "Is in Oslo", "2099-01-08"), ("-08:00", "Has a cold", "2020-03-05")]:
        teach(service, {"content": text, "created_at": f"2020-03-01T09:00{zone}"}, text, until=until)
    tab = new_tab("Asia/Tokyo").open()
    expect(tab.cards.filter(has_text="Oslo")).to_contain_text("until Jan 8, 2099")
    expect(tab.cards.filter(has_text="cold")).to_contain_text("Lapsed after Mar 5, 2020")
    for text, outcome in {"cold": "it has lapsed", "aaaa": "do not all fit"}.items():
        tab.button("Pin", tab.cards.filter(has_text=text)).click()
        expect(tab.toast).to_contain_text(outcome)
        tab.settle()


def test_nothing_typed_is_cut_or_lost_and_no_newer_correction_is_overwritten_unseen(service, tab):
    path = f"/v1/memories/{note(service, 'Keeps bees')['id']}"
    text, alert = tab.open().dialog.get_by_role("textbox"), tab.dialog.get_by_role("alert")
    tab.button("Add a note").click()
    text.focus()
    tab.page.keyboard.insert_text("x" * 2005)
    expect(tab.dialog).to_contain_text("5 characters over")
    tab.button("Save note").click()
    expect(alert).to_have_text("The text is too long. Shorten it to 2,000 characters.")
    tab.page.keyboard.press("Escape")
    tab.await_no_dialog()
    tab.button("Add a note").click()
    expect(text).to_have_value("x" * 2005)
    tab.confirm("Cancel")

    tab.button("Edit").click()
    text.fill("Keeps ants")
    tab.page.reload()
    tab.button("Edit").click()
    expect(tab.dialog.locator("blockquote")).to_have_text("Keeps bees")
    ok(service.patch(path, text="Keeps wasps"))
    tab.button("Save").click()
    expect(alert).to_contain_text("It now says: “Keeps wasps”")
    assert texts(service) == ["Keeps wasps"]
    tab.confirm("Save")
    assert texts(service) == ["Keeps ants"]


def test_a_forget_under_way_cannot_be_cancelled_and_its_failure_is_always_told_in_plain_words(service, tab):
    path = f"/v1/memories/{note(service, 'Keeps bees')['id']}"
    tab.open("Status").visit("Memories")
    tab.button("Forget").click()
    forgetting = tab.hold(f"**{path}", tab.button("Forget", tab.dialog).click)
    expect(tab.button("Cancel")).to_be_disabled()
    tab.page.go_back()
    expect(tab.page.locator("dialog")).to_have_count(0)
    forgetting.abort()
    expect(tab.toast).to_contain_text("“Forget” failed. The service did not answer")

    tab.visit("Memories")
    ok(service.delete(path), 204)
    tab.button("Pin").click()
    expect(tab.toast).to_have_text("That is no longer there. It may have been deleted or forgotten elsewhere.")
    expect(tab.cards).to_have_count(0)
