"""Names and words as an owner types or pastes them."""

from playwright.sync_api import expect

from tests.harness.talk import note, store


def test_a_scope_written_another_way_is_found_and_not_started_again(service, tab):
    note(service, "Keeps bees", "user:José")
    tab.open(scope=None).field("Scope").fill("User jose")
    tab.button("Start a chat").click()
    expect(tab.main.get_by_role("alert")).to_contain_text("There is already a scope user:José")


def test_the_filter_ignores_accents_and_gives_way_to_a_new_note(service, tab):
    note(service, "Lives in Zürich")
    note(service, "Keeps bees")
    tab.open().field("Filter memories").fill("zurich")
    expect(tab.cards).to_have_count(1)
    tab.main.get_by_text("Facts", exact=True).click()
    tab.button("Add a note").click()
    tab.dialog.get_by_role("textbox").fill("Likes tea")
    tab.confirm("Save note")
    expect(tab.cards).to_contain_text(["Likes tea", "Keeps bees", "Zürich"])


def test_a_pasted_thread_is_trimmed_and_a_refused_search_is_not_offered_again(service, tab):
    store(service, "I keep bees")
    tab.open("Recall").field("Thread").fill("main ")
    assert [message["content"] for message in tab.ask("bees")["recent"]] == ["I keep bees"]
    tab.visit("History")
    tab.field("Search the messages").fill("the")
    tab.field("Search the messages").press("Enter")
    expect(tab.main.get_by_role("alert")).to_have_text(
        "Such common words and signs are not searched. Add a more telling word."
    )
