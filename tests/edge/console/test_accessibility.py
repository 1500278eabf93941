from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.edge.console import story
from tests.edge.console.tab import VIEWS
from tests.harness.talk import memories, note, texts

FAINT_TEXT = Path(__file__).with_name("faint_text.js")
SCREENS = {"desktop": {"width": 1280, "height": 790}, "phone": {"width": 375, "height": 780}}


@pytest.mark.parametrize("screen", SCREENS)
def test_every_view_fits_the_screen_and_is_legible_in_light_and_dark(service, new_tab, tmp_path, screen):
    """Also leaves a picture of each in `tmp_path`."""
    story.tell(service)
    story.add_months(service)
    story.add_neighbours(service)
    tab = new_tab(viewport=SCREENS[screen], device_scale_factor=1.5).open(scope=None)
    page = tab.page

    def check(view):
        grounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=tmp_path / f"{screen}-{view.lower()}-{scheme}.png")
            assert page.evaluate(FAINT_TEXT.read_text()) == []
            grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(grounds) == 2
        assert page.evaluate("document.documentElement.scrollWidth") == SCREENS[screen]["width"]

    check("Overview")
    tab.follow(tab.scopes.get_by_role("link", name=story.SCOPE))
    for view in VIEWS:
        tab.visit(view)
        if view == "Recall":
            tab.ask("What should I cook tonight?")
            tab.button("Explain").first.click()
        if view == "Chat":
            tab.send("Any dinner ideas?")
        check(view)
    tab.button("Erase scope").click()
    tab.dialog.get_by_role("textbox").fill("no")
    tab.button("Erase").click()
    expect(tab.dialog.get_by_role("alert")).to_be_visible()
    check("Dialog")


def test_the_keyboard_alone_signs_in_pins_and_forgets_and_focus_is_always_in_sight(service, tab):
    note(service, "Keeps bees")
    note(service, "Keeps goats")
    page, keys = tab.page, tab.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        tab.settle()
        for _ in range(25):
            keys.press("Tab")
            expect(page.locator(":focus")).to_be_in_viewport()
            expect(page.locator(":focus")).to_have_css("outline-style", "solid")
            if target.evaluate("element => element === document.activeElement"):
                return keys.press("Enter")
        raise AssertionError(f"Tab never reaches {target}")

    page.goto("/console")
    expect(tab.field("API key")).to_be_focused()
    keys.type(f"{service.key}\n")
    tab_to(tab.scopes.get_by_role("link"))
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    tab_to(tab.button("Pin").last)
    expect(tab.button("Unpin")).to_be_focused()
    assert [memory["pinned"] for memory in memories(service)] == [False, True]

    tab_to(tab.button("Forget", tab.cards.last))
    expect(tab.button("Cancel")).to_be_focused()
    keys.press("Escape")
    tab.await_no_dialog()
    expect(tab.button("Forget", tab.cards.last)).to_be_focused()
    keys.press("Enter")
    tab_to(tab.button("Forget", tab.dialog))
    expect(tab.cards).to_have_count(1)
    expect(tab.main.locator(":focus")).to_have_count(1)
    assert texts(service) == ["Keeps goats"]
