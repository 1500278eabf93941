from playwright.sync_api import expect

from tests.harness.talk import CLOSED_PORT, history, note

NO_DATABASE = CLOSED_PORT.replace("http", "postgresql")


def test_with_the_database_down_every_view_says_so_and_none_looks_empty(service, tab):
    note(service, "Keeps bees")
    service.configure(THREADKEEP_DATABASE_URL=NO_DATABASE)
    tab.open("Status")
    expect(tab.scopes.get_by_role("alert")).to_contain_text("The database is not answering")
    tab.visit("Recall")
    tab.ask("bees")
    expect(tab.main).to_contain_text("The database did not answer")
    for view in ("Status", "History", "Chat", "Memories"):
        tab.visit(view)
        expect(tab.main.get_by_role("alert").first).to_contain_text("The database is not answering")
        expect(tab.main).not_to_contain_text(" yet")

    service.configure(THREADKEEP_DATABASE_URL=service.database_url)
    tab.button("Try again", tab.main).click()
    expect(tab.cards).to_contain_text("Keeps bees")


def test_with_the_database_down_a_message_is_called_queued_and_arrives_later(service, tab):
    service.configure(THREADKEEP_DATABASE_URL=NO_DATABASE, OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    tab.open("Chat").send("I keep bees")
    expect(tab.log).to_contain_text("Queued until the database is back")
    service.configure(THREADKEEP_DATABASE_URL=service.database_url)
    service.drain(hidden=True)
    assert [message["content"] for message in history(service)] == ["I keep bees"]


def test_a_view_that_does_not_load_blames_an_update_only_if_its_file_is_gone(service, tab):
    tab.open().intercept_once("**/history.js", lambda route: route.fulfill(status=404))
    tab.visit("History")
    expect(tab.main.get_by_role("alert")).to_contain_text("has been updated")
    tab.button("Try again").click()
    expect(tab.main).to_contain_text("No messages yet")

    tab.intercept_once("**/recall.js", lambda route: route.abort())
    tab.visit("Recall")
    expect(tab.main.get_by_role("alert")).to_contain_text("No connection")
    tab.button("Try again").click()
    expect(tab.field("Question")).to_be_visible()


def test_a_slow_answer_for_one_scope_never_appears_under_another(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats", "user:43")
    slow = tab.open(scope=None).hold("**/v1/memories?*", tab.scopes.get_by_role("link").first.click)
    tab.scopes.get_by_role("link").last.click()
    expect(tab.cards).to_contain_text("Keeps goats")
    slow.continue_()
    tab.settle()
    assert "Keeps bees" not in tab.main.text_content()


WORDINGS = {
    ("invalid_input", "thread: String should have at most 200 characters."): (
        "The thread is too long. Shorten it to 200 characters."
    ),
    ("invalid_input", "message: is blank; send some text."): "The message is blank; send some text.",
    ("conflict", "text: memory 7c1e already says this. Delete this one instead."): (
        "Another memory already says this. Forget this one instead."
    ),
    ("conflict", "reread: this scope does not learn. Set `learn` with PATCH /v1/scopes first."): (
        "This scope does not learn."
    ),
    ("new_code", "See /openapi.json."): "The service refused this.",
}


def test_errors_lose_their_fields_ids_and_routes(tab):
    tab.page.goto("/console")
    worded = tab.page.evaluate(
        """async (errors) => {
            const { ApiError } = await import(new URL("errors.js", document.scripts[0].src));
            return errors.map(([code, message]) => new ApiError(400, code, message).message);
        }""",
        [list(error) for error in WORDINGS],
    )
    assert worded == list(WORDINGS.values())
