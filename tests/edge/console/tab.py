"""One browser tab on the console, driven by what a person sees: roles and labels.

Each step ends when the page is at rest, so that the next may read it or press a key.
"""

from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.harness.dev import eventually
from tests.harness.talk import SCOPE

VIEWS = ("Memories", "Timeline", "History", "Recall", "Chat", "Status")
COUNT_CALLS = Path(__file__).with_name("count_calls.js")


class Tab:
    def __init__(self, page, service):
        self.page = page
        self.faults = []
        self.requests = []
        self._service = service
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.scopes = page.get_by_role("navigation", name="Scopes")
        self.threads = page.get_by_role("navigation", name="Threads")
        self.views = page.get_by_role("navigation", name="Views").get_by_role("link")
        self.cards = page.get_by_role("article")
        self.messages = page.get_by_role("region", name="Messages").get_by_role("listitem")
        self.recalled = page.get_by_role("region", name="Recalled").get_by_role("listitem")
        self.log = page.get_by_role("log")
        self.toast = page.locator("#toasts")
        page.add_init_script(path=COUNT_CALLS)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._heard)
        page.on("request", self._asked)

    def _heard(self, message):
        # The browser logs every refusal by the API, and those are the tests' to judge.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _asked(self, request):
        self.requests.append(request.url)
        if not request.url.startswith(f"{self._service.url}/"):
            self.faults.append(f"asked for {request.url}")

    def open(self, view="Memories", scope=SCOPE, key=None):
        """Follows a link to a view, or to the overview if `scope` is None, and signs in."""
        self.page.goto(f"/console#{urlencode({'scope': scope, 'view': view.lower()}) if scope else ''}")
        self.sign_in(key or self._service.key)
        self.settle()
        return self

    def sign_in(self, key):
        self.field("API key").fill(key)
        self.field("API key").press("Enter")

    def visit(self, view):
        link = self.views.filter(has_text=view)
        self.follow(link)
        expect(link).to_have_attribute("aria-current", "page")

    def follow(self, link):
        """For a link that changes the view."""
        self.settle()
        left = self.page.locator(".content > *").first.element_handle()
        link.click()
        left.wait_for_element_state("hidden")
        self.settle()

    def settle(self):
        expect(self.page.locator("html[data-calls='0']:not(:has(.loading)) .content")).to_be_attached()

    def intercept_once(self, pattern, handle):
        """Playwright's own `times=1` then turns interception off, in a race with the page's next requests."""
        handlers = [handle]
        self.page.route(pattern, lambda route: handlers.pop()(route) if handlers else route.continue_())

    def hold(self, pattern, action):
        """Does `action`, and returns the first request of this pattern, which waits for its `continue_()`."""
        held = []
        self.intercept_once(pattern, held.append)
        action()
        eventually(lambda: self.page.title() and held)  # Playwright runs handlers only during a call.
        return held[0]

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def confirm(self, action):
        self.button(action, self.dialog).click()
        self.await_no_dialog()

    def await_no_dialog(self):
        expect(self.page.locator("dialog")).to_have_count(0)  # A closed one has no role, and keeps its button busy.
        self.settle()

    def ask(self, question):
        self.field("Question").fill(question)
        with self.page.expect_response("**/v1/recall") as answered:
            self.field("Question").press("Enter")
        self.settle()
        return answered.value.json()

    def send(self, message):
        self.field("Message").fill(message)
        self.field("Message").press("Enter")
        expect(self.button("Send")).to_be_enabled()
        self.settle()
