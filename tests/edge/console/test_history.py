from playwright.sync_api import expect

from tests.harness.talk import bot, history, store


def test_history_is_narrowed_to_a_thread_and_the_address_keeps_it(service, tab):
    store(service, "About bees")
    store(service, "About goats", thread="farm")
    tab.open("History")
    expect(tab.messages).to_contain_text(["About goats", "About bees"])
    tab.page.get_by_role("link", name="main").click()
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
    expect(tab.page.get_by_role("link", name="main")).to_contain_text("2 messages")
    assert [message["content"] for message in history(service)] == ["How many hives?", "Goodbye"]
