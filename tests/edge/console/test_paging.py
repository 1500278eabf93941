from playwright.sync_api import expect

from tests.harness.talk import SCOPE, note, store, teach


def test_thousands_of_scopes_come_a_page_at_a_time_and_are_found_by_any_part_of_their_name(service, tab):
    service.sql(
        "insert into scopes (digest, tenant, name) "
        "select sha256(n::text::bytea), 'default', 'user:' || n from generate_series(1000, 3999) n"
    )
    links = tab.open(scope=None).scopes.get_by_role("link")
    expect(links).to_have_count(50)
    tab.button("More scopes").click()
    expect(links).to_have_count(100)
    expect(links.last).to_contain_text("user:1099")
    for typed, names in {"USER:399": range(3990, 4000), "3057": [3057], " user:2057\u200b ": [2057]}.items():
        tab.page.get_by_role("searchbox").fill(typed)
        expect(links.locator(".name")).to_have_text([f"user:{n}" for n in names])
        expect(tab.scopes).not_to_contain_text("Start this scope")
    tab.field("Scope").fill("User:2057 ")
    tab.button("Start a chat").click()
    expect(tab.main.get_by_role("alert")).to_contain_text("already a scope user:2057")


def test_messages_come_a_page_at_a_time_each_once(service, tab):
    store(service, *(f"Remark {n}" for n in range(120)), learn=False)
    tab.open("History")
    for shown in (50, 100):
        expect(tab.messages).to_have_count(shown)
        tab.button("Older messages").click()
    expect(tab.messages.locator(".text")).to_have_text([f"Remark {n}" for n in reversed(range(120))])
    expect(tab.button("Older messages")).to_have_count(0)


def test_among_thousands_of_memories_few_are_drawn_and_an_old_version_is_still_found(service, tab):
    note(service, "The very first note")
    teach(service, "I live in Porto", "Lives in Porto")
    service.sql(
        "insert into memories (scope_id, seq, kind, passages, text, fingerprint, created_at, stated_at) "
        "select s.id, next_seq(s.id), 'note', '[]', 'Note ' || n, n::text::bytea, now(), now() "
        "from scopes s, generate_series(1, 5200) n where s.name = %s",
        [SCOPE],
    )
    teach(service, "I moved to Faro", "Lives in Faro", replaces="Lives in Porto")
    tab.open()
    expect(tab.main).to_contain_text("cover the newest 5,000 memories")
    expect(tab.cards).to_have_count(50)
    tab.button("Read more").click()
    expect(tab.cards.first.locator(".replaced")).to_contain_text("Lives in Porto")
    tab.main.get_by_role("button", name="Show older").click()
    expect(tab.cards).to_have_count(100)
    tab.field("Filter memories").fill("very first")
    expect(tab.cards).to_have_count(1)
