"""Setting up a meter and a gauge on the page, by mouse and by touch."""

import re

from browser import Page
from harness import STATS_ONLY, sets, wait_for
from instruments import (
    GAUGE_CENTRE,
    GAUGE_RADIUS,
    HEIGHT,
    ROW,
    SMALL_DIALS,
    SMALL_RADIUS,
    WIDTH,
    around,
    gauge,
    gauge_turns,
    meter,
)
from website import EditableWebsite

MOUSE, TOUCH = (1280, 860), (390, 844)


def serve(folder, picture):
    picture.save(folder / "still.png")
    settings = sets("name=cellar", "source.loop=true", "source.fps=10")
    return EditableWebsite(folder, folder / "still.png", *STATS_ONLY, *settings)


def share(point):
    return point[0] / WIDTH, point[1] / HEIGHT


def wait_reading(page, value, tolerance):
    def is_shown():
        number = re.match(r"[\d,.]+", page.text("#reading") or "")
        return number and abs(float(number[0].replace(",", "")) - value) <= tolerance

    wait_for(is_shown, f"a reading of {value}")
    page.wait_saved()


def test_a_water_meter_from_a_rough_box_to_a_leak_alarm(browser, tmp_path):
    with serve(tmp_path, meter(45678.23)) as site:
        page = Page(browser, site.url, *MOUSE)
        page.tap("#setup")
        page.tap("[data-add=readings]")
        page.tap("[data-read=wheels]")
        left, top, right, bottom = ROW
        page.drag(share((right + 4, bottom + 1)), share((left + 3, top - 1)))  # backwards, and off
        page.tap("[data-digits='5']")
        wait_reading(page, 45678, 0.3)

        page.tap("#add-dial")
        centre = SMALL_DIALS["tenths"]
        for point in centre, *(around(centre, SMALL_RADIUS, turns) for turns in (0, 0.3, 0.6)):
            page.tap("#stage", share(point))
        wait_reading(page, 45678.23, 0.02)

        page.tap("[data-meter=water]")
        page.wait_count("#max_rate", 1)
        page.wait_saved()
        page.tap("#lesson summary")
        page.type("#truth", "50000.23\n")
        wait_reading(page, 50000.23, 0.02)
        page.screenshot("meter")

        page.tap("#leak-rule")
        page.tap("#save")
        wait_for(lambda: site.setup["rules"], "the rule")
        (rule,) = site.setup["rules"]
        assert (rule["value"], rule["on_delay"]) == ("rates.meter", 7200)

        page.tap("#day")
        wait_for(lambda: "corrected from 45678.2" in (page.text("#timeline") or ""), "the event")
        assert page.count("[data-topic]") == 2  # the meter and the rule, but no small dial
        assert re.fullmatch(r"50,000\.2\d m³", page.text("[data-answer='readings.meter'] .number"))

        page.tap("#stage", share((80, 36)))
        page.tap("#delete")
        page.tap("#confirm")
        wait_for(lambda: not site.names("readings"), "the deletion")
        assert site.names("zones") == site.names("rules") == []
        assert page.errors() == []


def test_a_gauge_is_marked_and_bad_marks_can_be_put_right(browser, tmp_path):
    with serve(tmp_path, gauge(1.42)) as site:
        page = Page(browser, site.url, *TOUCH)
        page.tap("#setup")
        page.tap("[data-add=readings]")
        page.tap("[data-read=dial]")
        marks = [around(GAUGE_CENTRE, GAUGE_RADIUS, gauge_turns(value)) for value in (0, 2, 4)]
        for point in (GAUGE_CENTRE[0] + 2, GAUGE_CENTRE[1] - 2), *marks:
            page.tap("#stage", share(point))
        for mark, value in enumerate(["0", "4", "4\n"]):
            page.type(f"#mark-{mark}", value)
        wait_for(lambda: "out of order" in (page.text("#notice .bad") or ""), "the refusal")
        page.type("#mark-1", "2\n")
        wait_reading(page, 1.42, 0.06)
        page.screenshot("gauge")

        page.tap("#lesson summary")
        page.type("#truth", "5\n")
        wait_for(lambda: "off the scale" in (page.text("#notice .bad") or ""), "the refusal")
        page.type("#truth", "1.42\n")
        wait_for(lambda: "Learned" in page.text("#told"), "the lesson")
        assert len(list(site.daemon.state.rglob("*.dial"))) == 1

        # Its form has none of the keys that only a row of digits needs.
        page.tap("#more")
        page.type("#key-unit", "bar\n")
        wait_for(lambda: site.setup["readings"][0].get("unit") == "bar", "the unit")
