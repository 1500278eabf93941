from playwright.sync_api import expect

from tests.harness.talk import SCOPE, fact, flush, note, ok, say, status, store, texts


def test_a_failure_is_shown_and_extraction_can_be_tried_again(service, tab):
    store(service, "I keep bees")
    service.model.extract.then("not JSON", {"facts": [fact("Keeps bees", "I keep bees")]})
    flush(service)
    tab.open(scope=None)
    backlog = tab.page.get_by_role("region", name="Backlog")
    expect(backlog).to_contain_text(status(service)["last_failure"]["reason"])

    tab.follow(backlog.get_by_role("link", name=SCOPE))
    expect(backlog.get_by_role("definition").locator("strong")).to_have_text(["0", "1", "1", "0"])
    tab.button("Extract now").click()
    expect(tab.toast).to_contain_text("1 message sent")
    service.drain()
    expect(backlog).to_contain_text("No failures")  # It refreshes itself.
    expect(backlog.get_by_role("definition").locator("strong")).to_have_text(["1", "1", "0", "0"])
    for counts in (tab.scopes, tab.page.locator(".summary")):
        expect(counts).to_contain_text("1 memory · 1 message")


def test_a_failure_leads_to_its_message_and_ends_when_that_is_deleted(service, tab):
    store(service, "An unreadable remark")
    service.model.extract.then("not JSON")
    flush(service)
    tab.open("Status").follow(tab.main.get_by_role("link", name="An unreadable remark"))
    tab.button("Delete").click()
    tab.confirm("Delete")
    tab.visit("Status")
    expect(tab.main).to_contain_text("No failures")


def test_refresh_brings_every_count_up_to_date_and_no_work_is_claimed_without_a_model(service, tab):
    service.configure(OPENAI_API_KEY=None, OPENAI_BASE_URL=None)
    store(service, "I keep bees")
    store(service, "I keep goats", scope="user:43")
    tab.open("Status")
    expect(tab.main).to_contain_text("No chat model is set")
    expect(tab.button("Extract now")).to_have_count(0)

    ok(service.patch("/v1/scopes", scope=SCOPE, shared=True))
    ok(service.post("/v1/erase", scope=SCOPE))
    note(service, "Keeps goats", "user:43")
    tab.button("Refresh").click()
    expect(tab.scopes.get_by_role("link")).to_have_text(["user:431 memory · 1 message"])
    expect(tab.page.locator(".summary")).to_have_text("SharedNot learningNothing is stored here yet")
    expect(tab.field("Shared")).to_be_checked()
    expect(tab.field("Learn from messages")).not_to_be_checked()


def test_the_switches_set_the_scope_and_follow_what_the_service_makes_of_it(service, tab):
    note(service, "Keeps bees")
    tab.open("Status")
    tab.field("Shared").click()
    expect(tab.field("Learn from messages")).not_to_be_checked()
    tab.field("Learn from messages").click()
    expect(tab.field("Learn from messages")).to_be_checked()
    (scope,) = ok(service.get("/v1/scopes"))["scopes"]
    assert (scope["shared"], scope["learn"]) == (True, True)


def test_a_scope_is_erased_only_once_its_name_is_typed(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats", "user:43")
    tab.open("Status").button("Erase scope").click()
    tab.dialog.get_by_role("textbox").fill("user:43")
    tab.button("Erase").click()
    expect(tab.dialog).to_contain_text("Nothing was erased")
    assert texts(service) == ["Keeps bees"]

    tab.dialog.get_by_role("textbox").fill(SCOPE)
    tab.confirm("Erase")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Overview")
    expect(tab.scopes.get_by_role("link")).to_contain_text("user:43")
    assert (texts(service), texts(service, "user:43")) == ([], ["Keeps goats"])


def test_the_owner_sees_what_the_models_used(service, tab):
    service.configure(THREADKEEP_CHAT_MODEL="small", THREADKEEP_MODEL_PRICES="small=100000/150000")
    say(service, "I keep bees")
    tab.open("Status")
    replies = tab.page.get_by_role("list", name="Model usage").get_by_role("listitem").first
    expect(replies).to_have_text("Replies · small1 call · 1 token in (0 cached), 1 out$0.25")
