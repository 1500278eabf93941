"""One browser tab on the console, driven by what a person sees: roles and labels."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.core.talk import SCOPE

VIEWS = ("Memories", "History", "Recall", "Chat", "Status")


class Tab:
    def __init__(self, page, service):
        self.page = page
        self.faults = []
        self.requests = []
        self._service = service
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.scopes = page.get_by_role("navigation", name="Scopes")
        self.cards = page.get_by_role("article")
        self.messages = page.get_by_role("region", name="Messages").get_by_role("listitem")
        self.recalled = page.get_by_role("region", name="Recalled").get_by_role("listitem")
        self.log = page.get_by_role("log")
        self.toast = page.locator("#toasts")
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
        self.page.keyboard.press("Enter")

    def visit(self, view):
        link = self.page.get_by_role("navigation", name="Views").get_by_role("link", name=view)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        self.settle()

    def settle(self):
        expect(self.page.locator(".content")).to_be_attached()
        expect(self.page.locator(".loading")).to_have_count(0)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def confirm(self, action):
        self.button(action, self.dialog).click()
        expect(self.dialog).to_have_count(0)

    def ask(self, question):
        self.field("Question").fill(question)
        with self.page.expect_response("**/v1/recall") as answered:
            self.page.keyboard.press("Enter")
        expect(self.button("Recall")).to_be_enabled()
        return answered.value.json()

    def send(self, message):
        self.field("Message").fill(message)
        self.page.keyboard.press("Enter")
        expect(self.button("Send")).to_be_enabled()
