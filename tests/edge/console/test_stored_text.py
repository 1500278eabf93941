from playwright.sync_api import expect

from tests.harness.talk import note, store, teach, texts

MARKUP = '<img src=x onerror="document.title=1"><marquee>bees</marquee> &amp; {version}'
NAME = ' <marquee>a,b</marquee> "/?#&=+%41\\ 蜂 '


def test_stored_text_and_names_are_shown_as_they_are_in_every_view(service, tab):
    teach(service, {"content": MARKUP, "author": NAME, "id": NAME}, f"Said {MARKUP}", scope=NAME, thread=NAME)
    service.model.chat.then(f"Answer {MARKUP}")
    page = tab.open(scope=None).page

    def shows(place, text):
        expect(place.first).to_contain_text(text)
        assert page.locator("marquee, img[onerror]").count() == 0

    tab.follow(tab.scopes.get_by_role("link"))
    shows(tab.cards.get_by_role("figure"), MARKUP)
    assert page.get_by_role("heading", level=1).text_content() == NAME
    tab.button("Edit").click()
    expect(tab.dialog.get_by_role("textbox")).to_have_value(f"Said {MARKUP}")
    tab.confirm("Cancel")
    tab.visit("Recall")
    tab.ask("bees")
    shows(tab.recalled, MARKUP)
    tab.visit("Chat")
    tab.send(MARKUP)
    shows(tab.log, f"Answer {MARKUP}")
    tab.visit("History")
    page.get_by_role("navigation", name="Threads").get_by_role("link", name="marquee").click()
    expect(tab.messages).to_have_count(1)
    tab.button("Delete").click()
    shows(tab.dialog, MARKUP)
    tab.confirm("Delete")
    assert texts(service, NAME) == []


def test_long_text_starts_folded_and_never_widens_a_small_phone(service, new_tab):
    scope, long = "s" * 200, f"bees {'w' * 5000} the end"
    store(service, {"content": long, "author": "a" * 200}, scope=scope, thread="t" * 200)
    note(service, f"bees {'n' * 1900}", scope, author="a" * 200)
    tab = new_tab(viewport={"width": 320, "height": 640}).open("Recall", scope)
    tab.ask("bees")
    widths = [tab.page.evaluate("document.documentElement.scrollWidth")]
    for view in ("Memories", "Status", "Chat", "History"):
        tab.visit(view)
        widths.append(tab.page.evaluate("document.documentElement.scrollWidth"))
    assert widths == [320] * 5
    expect(tab.messages).not_to_contain_text("the end")
    tab.button("Show all").click()
    expect(tab.messages.locator(".text")).to_have_text(long)
