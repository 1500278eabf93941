from playwright.sync_api import expect

from tests.edge.console import story
from tests.harness.records import course, event, memory, put
from tests.harness.talk import texts


def days(tab):
    return tab.page.get_by_role("region", name="By day").locator(".timeline > li")


def test_events_plans_and_changes_stand_by_day_and_are_filtered_and_forgotten(service, tab):
    story.add_months(service)
    tab.open("Timeline", scope=story.SCOPE)
    expect(tab.main).to_contain_text("2 memories · 3 events")
    expect(days(tab).first).to_contain_text("Dec 30, 2026")
    expect(days(tab).first.locator(".text")).to_have_text(
        ["Ran 16 km, her longest so far", "Weighs 68.6 kg", "Weighs 69.3 kg"]
    )
    for name, count in {"Changes": 7, "Plans": 2, "Events": 3}.items():
        tab.field(name).check()
        expect(days(tab)).to_have_count(count)
    tab.field("From").fill("2026-10-26")
    tab.field("To").fill("2026-12-20")
    expect(days(tab)).to_contain_text("lentil soup")

    tab.button("Edit").click()
    tab.dialog.get_by_role("textbox").fill("Asked for a pea soup")
    tab.confirm("Save")
    expect(days(tab)).to_contain_text("pea soup")

    tab.button("Forget").click()
    tab.confirm("Forget")
    expect(tab.main).to_contain_text("Nothing matches")
    assert len(texts(service, story.SCOPE, type="event")) == 2
    tab.visit("Memories")
    expect(tab.cards).to_have_count(2)
    expect(tab.cards.first.locator(".version")).to_have_count(3)
    tab.button("Show 5 earlier versions").click()
    expect(tab.cards.first.locator(".version")).to_have_count(8)


def test_a_values_course_is_listed_in_order_and_charted_without_its_typo(service, tab):
    story.add_months(service)
    tab.open("Timeline", scope=story.SCOPE)
    expect(tab.cards.last.get_by_role("img")).to_have_accessible_name("From 1,900 kcal to 2,100 kcal")
    tab.field("Filter the timeline").fill("weighs")
    expect(tab.cards.get_by_role("img")).to_have_accessible_name("From 72.4 kg to 68.6 kg")
    expect(tab.cards.locator("circle")).to_have_count(7)
    tab.button("Show 4 more").click()
    expect(tab.cards.get_by_role("listitem")).to_contain_text(
        ["72.4", "71.9", "70.8", "71.1", "69.9", "69.3", "86.6 kgCorrected", "68.6"]
    )


def test_an_event_keeps_its_day_in_any_zone_and_its_text_stays_text(service, new_tab):
    put(service, event("<img src=x onerror=alert(1)>", "2026-10-12"), *course(memory("In Porto"), memory("In Faro")))
    tab = new_tab(timezone_id="Pacific/Honolulu").open("Timeline")
    expect(days(tab)).to_contain_text(["Oct 19, 2026", "Oct 12, 2026event<img src=x"])
    expect(tab.cards.locator(".text")).to_have_text(["In Porto", "In Faro"])
    expect(tab.cards.get_by_role("img")).to_have_count(0)


SERIES = [
    (["Pesa 77,8 kg", "Pesa 76 kg"], [77.8, 76]),
    (["Aims for 1,550 kcal", "Aims for 980 kcal"], [1550, 980]),
    (["Aims for 1.550 kcal", "Aims for 980 kcal"], [1550, 980]),
    (["Pays $1,200.50 in rent", "Pays $990"], [1200.5, 990]),
    (["HbA1c is 6.1%", "HbA1c is 5.8%"], [6.1, 5.8]),
    (["Runs 3 times a week, 5 km each", "Runs 3 times a week, 8 km each"], [5, 8]),
    (["On 2026-10-01 scored 12", "On 2026-11-01 scored -3"], [12, -3]),
    (["体重80公斤", "体重78公斤"], [80, 78]),
    (["Weighs 170 lb", "Weighs 77 kg"], None),
    (["Lives at 12 Oak Street", "Lives at 40 Elm Road"], None),
    (["Wakes at 6:30", "Wakes at 7:15"], None),
]


def test_only_numbers_that_measure_the_same_thing_make_a_chart(tab):
    found = tab.open("Timeline").page.evaluate(
        """async (cases) => {
            const { seriesOf } = await import(new URL("series.js", document.querySelector("script[src]").src));
            return cases.map((texts) => seriesOf(texts.map((text) => ({ text })))?.map(({ value }) => value) ?? null);
        }""",
        [versions for versions, _ in SERIES],
    )
    assert found == [values for _, values in SERIES]
