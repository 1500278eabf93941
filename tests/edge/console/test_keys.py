from playwright.sync_api import expect

from tests.harness.talk import SCOPE, note, ok, store


def new_key(service, **rights):
    return ok(service.post("/v1/keys", **rights))


def test_the_key_is_checked_kept_for_the_tab_alone_and_dropped_on_signing_out(service, tab):
    note(service, "Keeps bees")
    page = tab.page
    page.goto(f"/console#scope={SCOPE}")
    for wrong, reason in [("not-the-key", "not valid"), ("ключ", "Copy it again")]:
        tab.sign_in(wrong)
        expect(page.get_by_role("alert")).to_contain_text(reason)
    assert page.evaluate("sessionStorage.length") == 0

    tab.sign_in(f" {service.key} ")
    expect(tab.cards).to_contain_text("Keeps bees")
    page.reload()
    expect(tab.cards).to_contain_text("Keeps bees")
    assert (page.evaluate("localStorage.length"), page.context.cookies()) == (0, [])
    assert not [url for url in [*tab.requests, page.url] if service.key in url]
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("API key")).to_be_visible()

    tab.button("Sign out").click()
    expect(tab.field("API key")).to_be_focused()
    assert page.evaluate("sessionStorage.length") == 0
    assert SCOPE not in page.content() and "bees" not in page.content()


def test_a_revoked_key_leads_back_to_the_door(service, tab):
    note(service, "Keeps bees")
    made = new_key(service)
    tab.open(key=made["key"])
    ok(service.delete(f"/v1/keys/{made['id']}"), 204)
    service.configure()  # A warm function goes on trusting a key for a short while.
    tab.page.get_by_role("link", name="History").click()
    expect(tab.main).to_contain_text("The key is no longer valid")
    assert "bees" not in tab.page.content()


def test_a_read_only_key_sees_everything_and_is_offered_no_change(service, tab):
    note(service, "Keeps bees")
    store(service, "My bees swarmed")
    controls = tab.main.get_by_role("button").or_(tab.main.get_by_role("switch"))
    tab.open(scope=None, key=new_key(service, read_only=True)["key"])
    expect(controls).to_have_text(["Refresh"])

    tab.page.goto(f"/console#scope={SCOPE}&view=chat")
    tab.page.reload()
    expect(tab.cards).to_contain_text("Keeps bees")
    expect(tab.page.get_by_text("Read-only key", exact=True)).to_be_visible()
    expect(tab.views).to_have_text(["Memories", "Timeline", "History", "Recall", "Status"])
    expect(controls).to_have_count(0)
    tab.visit("History")
    expect(tab.messages).to_contain_text("My bees swarmed")
    expect(controls).to_have_count(0)
    tab.visit("Recall")
    tab.ask("bees")
    expect(tab.recalled).to_have_count(2)
    expect(controls.filter(has_not_text="Explain")).to_have_text(["Recall", "Copy"])
    tab.visit("Status")
    expect(controls).to_have_text(["Refresh"])

    tab.button("Sign out").click()
    tab.sign_in(service.key)
    expect(tab.button("Start a chat")).to_be_visible()


def test_a_key_held_to_one_scope_lists_it_alone_and_is_refused_the_others(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats", "user:43")
    tab.open(scope="user:43", key=new_key(service, scope=SCOPE)["key"])
    expect(tab.main.get_by_role("alert")).to_contain_text("held to other scopes")
    expect(tab.scopes.get_by_role("link")).to_contain_text([SCOPE])
    tab.follow(tab.scopes.get_by_role("link"))
    expect(tab.cards).to_contain_text("Keeps bees")


def test_a_key_that_could_not_be_checked_is_offered_no_change_until_it_has_been(service, tab):
    note(service, "Keeps bees")
    is_down = [True]
    tab.page.route("**/v1/rights", lambda route: route.fulfill(status=503) if is_down else route.continue_())
    tab.open()
    expect(tab.main).to_contain_text("Key not checked yet")
    expect(tab.cards).to_contain_text("Keeps bees")
    expect(tab.main.get_by_role("button")).to_have_count(0)
    is_down.clear()
    tab.visit("History")
    expect(tab.views.filter(has_text="Chat")).to_be_visible()
    expect(tab.main).not_to_contain_text("Key not checked")


def test_a_message_sent_with_a_revoked_key_waits_for_the_next_key(service, tab):
    made = new_key(service)
    tab.open("Chat", key=made["key"]).field("Message").fill("I keep bees")
    ok(service.delete(f"/v1/keys/{made['id']}"), 204)
    service.configure()
    tab.field("Message").press("Enter")
    expect(tab.main).to_contain_text("The key is no longer valid")
    tab.sign_in(service.key)
    expect(tab.field("Message")).to_have_value("I keep bees")
