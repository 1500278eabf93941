"""examples/coach_app.html in Chromium, with the page, the issuer and the service each at an origin of its own."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.edge.console.conftest import OFFLINE
from tests.fakes.issuer import PASSWORD, PUBLISHABLE_KEY, Issuer
from tests.harness.programs import require
from tests.harness.streams import HeldAnswer
from tests.harness.talk import bot, history, note, store, teach, texts
from threadkeep_local.loopback import LoopbackServer, Response

SOURCE = (Path(__file__).parents[2] / "examples/coach_app.html").read_text(encoding="utf-8")
ANA = "user:ana"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as started:
        yield started


@pytest.fixture
def issuer():
    with Issuer() as started:
        yield started


@pytest.fixture
def page(browser, service, issuer):
    html = SOURCE.replace('"https://REF.supabase.co"', json.dumps(issuer.url))
    html = html.replace("sb_publishable_...", PUBLISHABLE_KEY).replace("http://127.0.0.1:8787", service.stream_url)
    with (
        LoopbackServer(lambda _: Response(200, html.encode(), {"Content-Type": "text/html"})) as site,
        browser.new_context(viewport={"width": 1000, "height": 620}) as context,
    ):
        service.configure(THREADKEEP_JWT_ISSUER=issuer.issuer, THREADKEEP_CORS_ORIGINS=site.url)
        opened, errors = context.new_page(), []
        opened.on("pageerror", lambda error: errors.append(error))
        opened.goto(site.url)
        yield opened
        assert errors == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def sign_in(page, user, password=PASSWORD, button="Sign in"):
    page.get_by_label("Email").fill(f"{user}@coach.example")
    page.get_by_label("Password").fill(password)
    press(page, button)


def say(page, message):
    page.get_by_label("Message").fill(message)
    press(page, "Send")


def test_a_user_chats_scrolls_back_and_manages_what_the_coach_knows(service, page, run, tmp_path):
    days = [[f"Day {day}: I had oats and a salad", bot(f"Good. That is {day} days running.")] for day in range(1, 21)]
    store(service, *(message for day in days for message in day), scope=ANA, learn=False)
    teach(service, "I weigh 80 kg", "Weighs 80 kg", scope=ANA)
    note(service, f"Likes {MARKUP}", scope=ANA)
    messages, memories = page.locator("#messages p"), page.locator("#memories span")

    sign_in(page, "ana")
    expect(messages).to_have_count(30)
    expect(messages.last).to_be_in_viewport()
    expect(memories).to_have_text([f"Likes {MARKUP}", "Weighs 80 kg"])
    press(page, "Earlier messages")
    expect(messages.first).to_have_text("Day 1: I had oats and a salad")
    expect(messages.nth(11)).to_be_in_viewport()
    expect(page.locator("#earlier")).to_be_hidden()

    held = HeldAnswer("Lentil soup", f" with cumin. {MARKUP}")
    service.model.chat.then(held.stream)
    say(page, "What should I cook tonight?")
    expect(messages.last).to_have_text("Lentil soup")
    held.go_on()
    expect(messages.last).to_have_text(f"Lentil soup with cumin. {MARKUP}")
    say(page, "remember that I am allergic to peanuts")
    expect(memories).to_have_count(3)
    page.screenshot(path=tmp_path / "coach.png")

    page.on("dialog", lambda dialog: dialog.accept("Weighs 78 kg"))
    press(page.locator("#memories li", has_text="Weighs"), "Correct")
    expect(memories.filter(has_text="Weighs")).to_have_text("Weighs 78 kg")
    press(page.locator("#memories li", has_text="peanuts"), "Forget")
    expect(memories).to_have_count(2)
    expect(messages.filter(has_text="peanuts")).to_have_count(0)
    with page.expect_download() as download:
        press(page, "Export")
    download.value.save_as(exported := tmp_path / download.value.suggested_filename)
    assert "peanuts" not in exported.read_text(encoding="utf-8")
    run("import", str(exported), "--scope", "copy", THREADKEEP_URL=service.url)
    assert sorted(texts(service, "copy")) == sorted(texts(service, ANA)) == [f"Likes {MARKUP}", "Weighs 78 kg"]

    press(page, "Forget everything")
    expect(messages).to_have_count(0)
    expect(memories).to_have_count(0)
    assert history(service, ANA) == []


def test_the_session_is_refreshed_outlasts_an_outage_and_ends_cleanly(service, page, issuer):
    note(service, "Keeps bees", scope=ANA)
    notice, memories = page.get_by_role("alert"), page.locator("#memories span")
    sign_in(page, "ana", button="Create an account")
    expect(notice).to_contain_text("Confirm your address")
    sign_in(page, "ana", "wrong")
    expect(notice).to_have_text("Invalid login credentials")

    issuer.expires_in = 30  # So each call refreshes first.
    sign_in(page, "ana")
    expect(memories).to_have_text(["Keeps bees"])
    assert issuer.refreshes == 2
    issuer.outage = Response(503)
    page.reload()
    expect(memories).to_have_text(["Keeps bees"])
    issuer.outage = None

    service.configure(THREADKEEP_USER_DAILY_TOKENS=1)
    say(page, "remember that I run")
    expect(memories).to_have_count(2)
    say(page, "And dinner?")
    expect(notice).to_contain_text("There are more at midnight UTC")
    expect(page.get_by_label("Message")).to_have_value("And dinner?")

    with page.expect_event("load"):
        press(page, "Sign out")
    with page.expect_response("**/v1/messages*"), page.expect_response("**/v1/memories*"):
        sign_in(page, "ben")
    expect(page.locator("#messages p, #memories li")).to_have_count(0)
    issuer.refresh_tokens.clear()
    say(page, "Hello")
    expect(page.get_by_label("Password")).to_be_visible()


def test_a_message_sent_before_the_history_has_loaded_stays_in_view(service, page):
    store(service, "Yesterday", scope=ANA)
    service.model.chat.then("Good morning.")
    waiting = []
    page.route("**/v1/messages*", lambda route: waiting.append(route))
    sign_in(page, "ana")
    say(page, "Today")
    expect(page.get_by_role("button", name="Send")).to_be_disabled()
    while not waiting:
        page.wait_for_timeout(20)
    assert not service.model.chat_requests
    waiting[0].continue_()
    expect(page.locator("#messages p")).to_have_text(["Yesterday", "Today", "Good morning."])


def test_a_refused_token_is_renewed_and_the_minutes_limit_is_waited_out(service, page, issuer):
    def refuse(status):
        headers = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*", "Retry-After": "1"}
        page.route("**/v1/reply", lambda route: route.fulfill(status=status, headers=headers), times=1)

    service.model.chat.then("Good morning.")
    refuse(401)
    refuse(429)
    sign_in(page, "ana")
    say(page, "Hello")
    expect(page.locator("#messages p")).to_have_text(["Hello", "Good morning."])
    assert issuer.refreshes == 1
