"""A real Chromium on the real handlers."""

import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.edge.console.tab import Tab
from tests.harness.programs import require
from threadkeep_local.loopback import LoopbackServer, Response

OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Not for the whole run: Playwright holds this thread's event loop, which other tests need.
@pytest.fixture(scope="package")
def browser():
    chromium = require("chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as started:
        yield started


@pytest.fixture
def service(service, monkeypatch):
    """The page also calls of its own accord. The handlers keep state in the process, so it and the test take turns."""
    turn, over = threading.RLock(), threading.Event()

    def in_turn(call):
        def locked(*arguments, **named):
            with turn:
                return call(*arguments, **named)

        return locked

    @in_turn
    def serve(request):
        if over.is_set():  # It would run into the next test.
            return Response(503)
        answer = service.send(request.method, request.target, request.headers, request.body)
        return Response(answer.status, answer.content, dict(answer.headers))

    for name in ("send", "configure", "drain"):
        monkeypatch.setattr(service, name, in_turn(getattr(service, name)))
    with LoopbackServer(serve) as server:
        service.url = server.url
        yield service
        with turn:
            over.set()


@pytest.fixture
def new_tab(browser, service):
    """Every test also fails on a script error, a policy violation or a request to another host."""
    tabs = []

    def open_tab(timezone_id="UTC", **options):
        context = browser.new_context(base_url=service.url, locale="en-US", timezone_id=timezone_id, **options)
        tabs.append(Tab(context.new_page(), service))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
