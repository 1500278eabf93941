from types import SimpleNamespace

import urllib3
from playwright.sync_api import expect

from tests.edge.console.tab import Tab
from tests.fakes.model import Stream, chunk
from tests.fakes.streaming_lambda import STAGE
from tests.harness.streams import HeldAnswer
from tests.harness.talk import SCOPE, history, note, recall, status, store, texts
from threadkeep_local.loopback import LoopbackServer, Response


def said(service):
    return [(message["thread"], message["content"]) for message in history(service)]


def test_the_bot_answers_in_a_thread_of_its_own_and_shows_what_it_recalled(service, tab):
    store(service, "My bees live in three hives")
    service.model.chat.then("Three.")
    tab.open("Chat").send("How many hives do my bees have?")
    expect(tab.log).to_contain_text("Three.")
    expect(tab.recalled).to_contain_text("My bees live in three hives")
    assert said(service)[1:] == [("console", "How many hives do my bees have?"), ("console", "Three.")]
    tab.page.reload()
    expect(tab.log.locator(".bubble")).to_contain_text(["How many hives", "Three."])


def test_an_answer_is_shown_as_it_is_written_at_an_address_with_a_prefix(dev, browser):
    def under_a_stage(request):
        assert request.target.startswith(STAGE)
        answer = urllib3.request(
            request.method,
            dev.url + request.target.removeprefix(STAGE),
            body=request.body,
            headers=request.headers,
            preload_content=False,
        )
        headers = {name: value for name, value in answer.headers.items() if name != "Transfer-Encoding"}
        return Response(answer.status, headers=headers, chunks=answer.stream())

    held = HeldAnswer("<b>Three", " hives.")
    dev.model.chat.then(held.stream)
    with LoopbackServer(under_a_stage) as address, browser.new_context() as context:
        tab = Tab(context.new_page(), SimpleNamespace(url=address.url + STAGE))
        tab.page.goto(f"{address.url}{STAGE}/console#scope=console:streaming&view=chat")
        tab.sign_in(dev.key)
        tab.field("Message").fill("How many hives?")
        tab.field("Message").press("Enter")
        expect(tab.log.locator(".bubble .text")).to_have_text(["How many hives?", "<b>Three"])
        held.go_on()
        expect(tab.log.locator(".bubble .text")).to_have_text(["How many hives?", "<b>Three hives."])
        tab.settle()
    assert tab.faults == []


def test_an_answer_that_breaks_off_is_taken_back_with_its_message(service, tab):
    service.model.chat.then(Stream(chunk(content="Half an ans")))
    tab.open("Chat").send("Hello")
    expect(tab.main.get_by_role("alert")).to_contain_text("broke off")
    expect(tab.field("Message")).to_have_value("Hello")
    expect(tab.log.locator(".bubble")).to_have_count(0)


def test_without_a_model_a_newcomer_still_stores_recalls_and_gives_commands(service, tab):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    tab.open(scope=None)
    expect(tab.main).to_contain_text("Nothing is stored yet")
    tab.follow(tab.button("Start a chat"))
    tab.send("My bees live in three hives")
    expect(tab.log).to_contain_text("Stored. No model is set")
    tab.send("Where do my bees live?")
    expect(tab.recalled.locator(".text")).to_have_text(["My bees live in three hives"])
    tab.send("remember that I am vegetarian")
    expect(tab.scopes).to_contain_text("1 memory · 4 messages")
    assert texts(service, "user:test") == ["I am vegetarian"]


def test_the_draft_and_the_options_outlast_a_change_of_view_and_a_reload_but_not_signing_out(service, tab):
    note(service, "Likes tea")
    note(service, "Likes coffee", "user:43")
    tab.open("Chat")
    tab.field("Do not learn from this").check()
    for label, text in {"Thread": "trial ", "Author": "owner", "Message": "I keep bees"}.items():
        tab.field(label).fill(text)
    tab.follow(tab.scopes.get_by_role("link", name="user:43"))
    tab.visit("Chat")
    expect(tab.field("Do not learn from this")).to_be_checked()
    expect(tab.field("Message")).to_have_value("")
    tab.follow(tab.scopes.get_by_role("link", name=SCOPE))
    tab.visit("Chat")
    tab.page.reload()
    tab.send(tab.field("Message").input_value())

    first = history(service)[0]
    assert (first["thread"], first["author"], first["content"]) == ("trial", "owner", "I keep bees")
    assert status(service)["unextracted"] == 0 and "bees" not in recall(service, "bees")["context"]
    tab.button("Sign out").click()
    assert tab.page.evaluate("sessionStorage.length") == 0


def test_a_message_that_fails_after_its_view_or_its_page_was_left_is_given_back(service, tab):
    def send():
        tab.field("Message").press("Enter")

    tab.open("Chat").field("Message").fill("Hello")
    reply = tab.hold("**/v1/reply", send)
    tab.views.filter(has_text="Memories").click()
    expect(tab.main).to_contain_text("No memories yet")
    reply.abort()
    expect(tab.toast).to_contain_text(f"Your message to {SCOPE} failed")
    tab.visit("Chat")
    expect(tab.main.get_by_role("alert")).to_contain_text("did not answer")
    expect(tab.field("Message")).to_have_value("Hello")

    tab.hold("**/v1/reply", send)
    expect(tab.field("Message")).to_have_value("")
    tab.page.reload()
    expect(tab.field("Message")).to_have_value("Hello")


def test_a_number_picks_only_from_a_menu_that_is_on_the_page(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats")
    tab.open("Chat").send("Forget: bees")
    tab.visit("Memories")
    tab.visit("Chat")
    expect(tab.log).to_contain_text("1. Keeps bees")
    tab.send("1")
    assert texts(service) == ["Keeps goats"]

    tab.send("Forget: goats")
    tab.page.reload()
    expect(tab.log).to_contain_text("cannot be answered. Ask again")
    tab.send("1")
    assert texts(service) == ["Keeps goats"]
    assert "Hello" not in [content for _, content in said(service)]


def test_a_message_whose_answer_was_lost_is_given_back_and_stored_once(service, tab):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    service.model.chat.then("Hello to you.")
    tab.open("Chat").intercept_once("**/v1/reply", lose_the_answer)
    tab.send("Hello")
    expect(tab.main.get_by_role("alert")).to_contain_text("did not answer")
    expect(tab.field("Message")).to_have_value("Hello")
    tab.field("Message").press("Enter")
    expect(tab.log.locator(".bubble .text")).to_have_text(["Hello", "Hello to you."])
    assert said(service) == [("console", "Hello"), ("console", "Hello to you.")]


def test_a_message_sent_before_the_scroll_back_has_come_is_shown_once(service, tab):
    store(service, "Earlier", thread="console")
    service.model.chat.then("Hello to you.")
    scroll_back = tab.open().hold("**/v1/messages?*", tab.views.filter(has_text="Chat").click)
    tab.field("Message").fill("Hello")
    tab.field("Message").press("Enter")
    expect(tab.log).to_contain_text("Hello")
    expect(tab.page.locator("html")).to_have_attribute("data-calls", "1")
    scroll_back.continue_()
    tab.settle()
    expect(tab.log.locator(".bubble .text")).to_have_text(["Earlier", "Hello", "Hello to you."])
