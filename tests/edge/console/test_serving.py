import re

import pytest
from playwright.sync_api import expect

from tests.edge.console.tab import Tab
from tests.harness.talk import CLOSED_PORT, note


def fetch(service, path):
    return service.request("GET", path, key=None)


def assets(service):
    return [f"/{path}" for path in re.findall(r'(?:src|href)="([^"]+)"', fetch(service, "/console").text)]


def test_the_page_and_its_files_need_no_key_and_no_database(service):
    service.configure(THREADKEEP_DATABASE_URL=CLOSED_PORT.replace("http", "postgresql"))
    answers = [fetch(service, path) for path in ["/console", *assets(service)]]
    assert {answer.status for answer in answers} == {200}
    types = {answer.headers["Content-Type"].partition(";")[0] for answer in answers}
    assert types == {"text/html", "text/css", "text/javascript", "image/svg+xml"}


def test_the_policy_allows_only_the_consoles_own_files_and_no_framing(service):
    for path in ["/console", *assets(service)]:
        policy = dict(
            part.split(" ", 1) for part in fetch(service, path).headers["Content-Security-Policy"].split("; ")
        )
        assert policy.pop("require-trusted-types-for") == "'script'"
        assert {policy[name] for name in ("default-src", "frame-ancestors", "form-action", "base-uri")} == {"'none'"}
        assert set(policy.values()) == {"'none'", "'self'"}


def test_files_are_cached_under_their_version_and_the_page_never_is(service):
    assert fetch(service, "/console").headers["Cache-Control"] == "no-store"
    assert all("immutable" in fetch(service, path).headers["Cache-Control"] for path in assets(service))


@pytest.mark.parametrize(
    "path", ["000000000000/main.js", "{v}/missing.js", "{v}/index.html", "../schemas.py", "{v}/..%2F..%2Fschemas.py"]
)
def test_nothing_else_is_served_and_no_refusal_is_cached(service, path):
    version = assets(service)[0].split("/")[2]
    answer = fetch(service, f"/console/{path.format(v=version)}")
    assert (answer.status, answer.headers["Cache-Control"]) == (404, "no-store")


@pytest.mark.parametrize("path", ["/", "/console/"])
def test_the_stacks_bare_address_leads_to_the_console(tab, path):
    tab.page.goto(path)
    expect(tab.field("API key")).to_be_focused()


def test_dev_serves_a_console_that_works(dev, browser):
    note(dev, "Keeps bees", "console:1")
    with browser.new_context(base_url=dev.url) as context:
        tab = Tab(context.new_page(), dev).open(scope="console:1")
        expect(tab.cards).to_contain_text("Keeps bees")
    assert tab.faults == []
