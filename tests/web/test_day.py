"""The page in daily use: a shop's week, and what must not go unnoticed."""

import csv
import io
import time
from datetime import date, datetime, timedelta

import pytest
from browser import SCREENS, Page
from footage import Player
from harness import STATS_ONLY, free_port, sets, wait_for
from PIL import Image
from staged_history import midnight, stage
from website import SMALL_PATTERN, EditableWebsite
from yard import ppm, yard

HOUR = 3600
CAME_IN = "lines.door.in"
SHOP = """
lines = ({ name = "door"; title = "Shop door"; from = (0.66, 0.2); to = (0.66, 0.7); });
rules = ({ name = "open"; during = ["09:00-18:00"]; totals = true; });
"""
NAMED = sets("name=shop")
PATTERN = (*SMALL_PATTERN, *STATS_ONLY, *NAMED, *sets("source.fps=10"))


@pytest.fixture
def afternoon():
    """Puts this process and its daemons where it is past 16:00. The browser stays where it is."""
    hours_west = (time.gmtime().tm_hour - 16 + 12) % 24 - 12
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", f"SHOP{hours_west:+d}")
        time.tzset()
        yield
    time.tzset()


def as_jpeg(frame):
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(frame)).save(jpeg, "JPEG", quality=50)
    return jpeg.getvalue()


def days_ago(days):
    return date.today() - timedelta(days=days)


def wait_picture(page, selector):
    width = "return document.querySelector(arguments[0])?.naturalWidth"
    wait_for(lambda: page.run(width, selector), f"the picture in {selector}")


def look_at_yesterday_at_two(page, staged):
    start = midnight(1) + 14 * HOUR
    count = staged.count(CAME_IN, start, start + HOUR)
    page.tap("#earlier")
    page.wait_text("#period-name", "Yesterday")
    page.tap(f".slot[data-time='{days_ago(1)}T14:00']")
    page.wait_text("#slot-name", "14:00–15:00")
    page.wait_text(f"#readout [data-figure='{CAME_IN}']", str(count))
    page.tap(f"[data-events='{CAME_IN}']")
    page.wait_count("#timeline[aria-busy=false] .event", count)
    page.screenshot(f"{page.width}-yesterday")
    page.tap("#timeline .event")
    page.wait_text("#event h2", "Shop door: in")
    assert page.text("#event small").startswith("Yesterday, 14:")
    wait_picture(page, "#event-picture")
    page.screenshot(f"{page.width}-event")
    page.tap("#close")


def download_the_week(page, staged, folder):
    """That of yesterday."""
    weekday = days_ago(1).weekday()
    page.tap("#span-week")
    page.wait_count("#counts[aria-busy=false] .slot", 7)
    page.screenshot(f"{page.width}-week")
    page.tap("#csv")
    with page.download("#csv-hour", folder).open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 7 * 24 and rows[0]["time"].startswith(f"{days_ago(1 + weekday)}T00:00")
    for row in rows[: (weekday + 1) * 24]:
        start = int(datetime.fromisoformat(row["time"]).timestamp())
        count = str(staged.count(CAME_IN, start, start + HOUR))
        assert row[CAME_IN] == ("" if start in staged.gap else count)


@SCREENS
@pytest.mark.usefixtures("afternoon")
def test_a_week_is_read_backed_up_and_restored(browser, tmp_path, street, screen):
    with EditableWebsite(tmp_path / "old", "-", *NAMED) as site:
        Player(site.daemon, street[:2])
        assert site.save(SHOP).status == 200
        assert site.daemon.stop() == 0
        staged = stage(site.daemon.state / "shop", days=8, jpeg=as_jpeg(street[40]))
        site.daemon.start()
        player = Player(site.daemon, street[:1])
        site.__enter__()

        page = Page(browser, site.url, *screen)
        today = f"[data-topic='lines.door'] [data-figure='{CAME_IN}']"
        page.wait_text(today, str(staged.count(CAME_IN, midnight(0))))

        def is_compared_up_to_this_minute():
            by_now = (time.time() - 7 * 24 * HOUR) // 60 * 60
            count = staged.count(CAME_IN, midnight(7), by_now)
            return page.text(".comparison").startswith(f"Last {days_ago(7):%A} by now: {count} in")

        wait_for(is_compared_up_to_this_minute, "last week's count")
        page.wait_text("[data-answer='states.open'] .pill", "on")
        page.wait_text("#now .answer small", " since 09:00")

        # What crosses from now on is counted at once, and has its picture.
        page.tap("[id='key-history.pictures']")
        page.wait_saved()
        player.frames = street
        page.screenshot(f"{page.width}-today")
        look_at_yesterday_at_two(page, staged)
        download_the_week(page, staged, tmp_path / "week")

        page.tap("#day")
        for _ in range(3):
            page.tap("#earlier")
        page.wait_count(f".slot.gap[data-time^='{days_ago(3)}']", 2)
        assert page.count(".slot.gap:is([data-time$='11:00'], [data-time$='12:00']) .bar") == 0
        page.screenshot(f"{page.width}-gap")
        page.tap("#day")

        def newest():
            return int(page.run("return document.querySelector('.event')?.dataset.event") or 0)

        wait_for(lambda: newest() > len(staged.events), "a live crossing")
        wait_picture(page, f"[data-event='{newest()}'] img")
        assert page.run("return document.documentElement.scrollWidth") <= page.width

        page.tap("#settings")
        page.screenshot(f"{page.width}-settings")
        backup = page.download("#backup", tmp_path / "backup")
        assert page.errors() == []

    with EditableWebsite(tmp_path / "new", *SMALL_PATTERN, *NAMED) as site:
        page = Page(browser, site.url, *screen)
        page.tap("#to-restore")
        browser.find_element("id", "backup-file").send_keys(str(backup))
        page.tap("#confirm")
        page.wait_text("[data-topic='lines.door'] > span", "Shop door")
        assert page.count("[id='key-history.pictures']:checked") == 1
        look_at_yesterday_at_two(page, staged)


def test_names_delays_and_schedules_are_taken_as_people_type_them(browser, tmp_path):
    with EditableWebsite(tmp_path, "-", *STATS_ONLY, *sets("motion.enabled=true")) as site:
        player = Player(site.daemon, [ppm(yard())])
        page = Page(browser, site.url)
        page.tap("#setup")
        page.tap("#draw-zone")
        page.drag((0.125, 0.25), (0.375, 0.75))
        for typed, name in (
            ("<b>Mum's café</b>", "b_mums_cafe_b"),
            ("Ворота", "b_mums_cafe_b"),
            ("Garage door", "garage_door"),
        ):
            page.type("#name", typed + "\n")
            page.wait_saved()
            assert (site.setup["zones"][0]["name"], page.text("#shapes .tag")) == (name, typed)

        page.type("#first", "wide open")
        page.type("#second", "closed\n")
        page.wait_saved()
        page.wait_text("#why", "Fewer than two classes have examples")
        tint = "return document.querySelector(arguments[0]).style.getPropertyValue('--tint')"
        assert page.run(tint, "button[data-class=closed]") == "#4aa8ff"  # though it was second

        page.tap("#class-rule")
        page.type("#on_delay", "10")
        page.choose("#on_delay-unit", "minutes")
        page.tap("#add-during")
        page.type("#during-0", "Weekends")
        page.type("#name", "Left open!\n")
        assert "Weekends" in wait_for(lambda: page.text("#notice .bad"), "a refusal")
        page.screenshot("schedule")
        page.type("#during-0", "Sat,Sun\n")
        page.wait_saved()
        [rule] = site.setup["rules"]
        assert (rule["name"], rule["title"]) == ("left_open", "Left open!")
        assert (rule["on_delay"], rule["during"]) == (600, ["Sat,Sun"])
        caption = "On when Garage door is wide open for 10 min during Sat,Sun"
        page.wait_text("[data-rule=left_open] small", caption)

        # This count goes from 0 to 1, so a rule on it that asked for more would never be on.
        counted = ".tile[title='classifiers.garage_door.closed']"
        for name in "wide_open", "closed":
            player.frames = [ppm(yard("shut" if name == "closed" else "open"))]
            site.wait_frames(3)
            assert site.ask("teach", zone="garage_door", **{"class": name}).status == 200
        page.tap("#measurements")
        page.wait_text(counted + " small", "0 to 1")
        page.tap(counted)
        page.wait_text("#bar b", "above 0")
        page.tap("#below")
        page.wait_text("#bar b", "below 1")

        page.tap("#settings")
        page.type("[id='key-motion.absorb']", "5\n")
        page.wait_saved()
        assert site.setup["keys"] == {"motion.absorb": 300}


def test_an_absent_broker_a_failing_action_and_a_pause_are_shown(browser, tmp_path):
    config = tmp_path / "camstat.conf"
    config.write_text(
        """rules = ({ name = "lit"; value = "stats.mean"; above = 0; });
        actions = ({ name = "phone"; on = ["lit"]; command = ["false"]; });"""
    )
    with EditableWebsite(tmp_path, *PATTERN, "-c", config, port=free_port()) as site:
        page = Page(browser, site.url, 390, 844)
        assert "broker is away" in page.text("#broker")
        assert "status 1" in wait_for(lambda: page.text("#action-phone"), "the failure")
        page.tap("#pause")
        page.tap("#confirm")
        page.wait_text("#status", "Paused")
        page.wait_text("[data-answer='states.lit'] small", "The camera is paused")
        page.screenshot("390-paused")
        page.tap("#resume")
        page.wait_text("#status", "Live")
        page.wait_text("[data-state=lit]", "on")
