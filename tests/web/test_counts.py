"""Telling the page how many objects there are."""

from browser import Page
from harness import STATS_ONLY, sets, wait_for
from PIL import Image, ImageDraw
from website import EditableWebsite


def test_a_count_is_told_and_forgotten(browser, tmp_path):
    tray = Image.new("L", (320, 240), 40)
    for n in range(6):
        ImageDraw.Draw(tray).ellipse((30 + 48 * n, 90, 44 + 48 * n, 104), 190 if n < 4 else 110)
    tray.save(tmp_path / "tray.png")
    settings = sets(
        "name=tray", "source.loop=true", "objects={enabled=true; min_diameter=8; max_diameter=20}"
    )
    with EditableWebsite(tmp_path, tmp_path / "tray.png", *STATS_ONLY, *settings) as site:
        page = Page(browser, site.url, 1280, 860)

        def wait_count(count):
            page.wait_text("#lesson summary", f"It counts {count}. Is that wrong?")

        wait_count(6)
        page.tap("#lesson summary")
        page.type("#truth", "4\n")
        wait_count(4)
        wait_for(lambda: "the threshold is" in page.text("#told"), "the daemon's words")
        page.screenshot("told")
        page.tap("#forget")
        page.tap("#confirm")
        wait_count(6)
