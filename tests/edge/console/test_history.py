from playwright.sync_api import expect

from tests.harness.records import memory, put
from tests.harness.talk import bot, history, store, teach, texts


def test_history_is_narrowed_to_a_thread_and_the_address_keeps_it(service, tab):
    store(service, "About bees")
    store(service, "About goats", thread="farm")
    tab.open("History")
    expect(tab.messages).to_contain_text(["About goats", "About bees"])
    tab.threads.get_by_role("link", name="main").click()
    expect(tab.messages).to_have_count(1)
    tab.page.reload()
    expect(tab.messages).to_contain_text("About bees")
    tab.page.go_back()
    expect(tab.messages).to_have_count(2)


def test_a_deleted_message_goes_and_the_answer_to_it_is_marked(service, tab):
    store(service, "I keep bees", bot("How many hives?"), "Goodbye")
    tab.open("History")
    tab.button("Delete", tab.messages.filter(has_text="bees")).click()
    tab.confirm("Delete")
    expect(tab.messages.filter(has_text="hives")).to_contain_text("Hidden from prompts")
    expect(tab.messages).to_have_count(2)
    expect(tab.threads.get_by_role("link", name="main")).to_contain_text("2 messages")
    assert [message["content"] for message in history(service)] == ["How many hives?", "Goodbye"]


def on(day, content):
    return {"content": content, "created_at": f"2024-{day}:00Z"}


def test_a_quote_a_search_and_a_date_each_lead_to_their_place_in_a_long_history(service, new_tab):
    teach(service, on("03-01T12:00", "I keep bees"), "Keeps bees")
    store(service, on("03-02T07:00", "Late at night"), on("03-02T09:00", "The next day"), learn=False)
    store(service, *(on("04-01T12:00", f"Remark {n}") for n in range(70)), learn=False)
    store(service, on("05-01T12:00", "A bee stung me"), thread="farm")
    tab = new_tab("America/Los_Angeles").open()
    marked, shown = tab.main.locator("li[aria-current]"), tab.messages.locator(".text")
    tab.follow(tab.cards.get_by_role("link"))
    expect(marked).to_contain_text("I keep bees")
    expect(marked).to_be_in_viewport()
    expect(tab.threads).to_contain_text("73 messages · Apr 1, 2024")
    tab.button("Newer messages").click()
    expect(shown.first).to_have_text("Remark 47")

    tab.field("Search the messages").fill("BEES")
    tab.field("Search the messages").press("Enter")
    expect(shown).to_have_text(["A bee stung me", "I keep bees"])
    tab.follow(tab.messages.last.get_by_role("link"))
    expect(marked).to_contain_text("I keep bees")
    expect(tab.messages.filter(has_text="The next day")).to_be_visible()
    tab.page.go_back()
    expect(shown).to_have_count(2)

    tab.button("Clear").click()
    tab.field("Jump to").fill("2024-03-01")
    expect(shown).to_have_text(["Late at night", "I keep bees"])


def test_deleting_a_message_or_a_thread_first_names_what_goes_and_what_returns(service, tab):
    teach(service, "I live in Porto", "Lives in Porto", thread="home")
    teach(service, "I moved to Faro", "Lives in Faro", replaces="Lives in Porto")
    going, returning = (tab.dialog.get_by_role("region", name=name) for name in ("Forgotten with", "Current again"))
    tab.open("History").button("Delete", tab.messages.first).click()
    expect(going).to_contain_text("Lives in Faro")
    expect(returning).to_contain_text("Lives in Porto")
    tab.confirm("Delete")

    tab.threads.get_by_role("link", name="home").click()
    tab.button("Delete thread").click()
    expect(going).to_contain_text("Lives in Porto")
    tab.confirm("Delete")
    expect(tab.main).to_contain_text("No messages yet")
    expect(tab.scopes).to_contain_text("0 memories · 0 messages")
    assert (history(service), texts(service)) == ([], [])


def test_a_turn_that_was_edited_away_is_marked_apart_from_one_that_was_forgotten(service, tab):
    store(service, "Forgotten", "Edited", "Kept")
    service.sql("update messages set forgotten = content <> 'Kept', withdrawn = content = 'Edited'")
    tab.open("History")
    badges = [message.locator(".badge").all_text_contents() for message in tab.messages.all()]
    assert badges == [[], ["Edited or regenerated: hidden from prompts"], ["Hidden from prompts"]]


def test_people_are_shown_by_name_beside_their_id_and_with_what_they_quoted(service, tab):
    ana = {"author": "telegram:501", "author_name": "Ana"}
    said = {"type": "message", "id": "1", "role": "user", "content": "Me too", "quoted": "<i>I keep bees</i>"}
    put(service, said | ana, memory("Keeps bees", **ana))
    expect(tab.open().cards.locator("bdi")).to_have_text(["Ana", "telegram:501"])
    tab.visit("History")
    expect(tab.messages.locator("bdi")).to_have_text(["Ana", "telegram:501", "main"])
    expect(tab.messages.locator(".text")).to_have_text(["<i>I keep bees</i>", "Me too"])
