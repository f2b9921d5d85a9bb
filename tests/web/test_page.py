"""The live page in headless Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import analyze, camstat, sets, wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from website import SMALL_PATTERN, Website

CONFIGURATION = """
name = "workbench";
source = { path = "pattern"; width = 640; height = 360; fps = 5; };
objects = { enabled = true; };
health = { learn = 2; };
zones = ( { name = "tray"; polygon = ( (0.06, 0.12), (0.42, 0.08), (0.46, 0.86), (0.04, 0.9) ); } );
rules = ( { name = "tray_in_use"; value = "zones.tray.objects.count"; above = 0; on_delay = 0; } );
"""

# A digest of the picture as shown, and how many of its pixels have colour.
READ_PICTURE = """
const picture = document.getElementById("picture");
if (!picture.complete || !picture.naturalWidth) return null;
const context = new OffscreenCanvas(320, 180).getContext("2d");
context.drawImage(picture, 0, 0, 320, 180);
const data = context.getImageData(0, 0, 320, 180).data;
let digest = 0, coloured = 0;
for (let i = 0; i < data.length; i += 4) {
  digest = (digest * 31 + data[i]) | 0;
  coloured += Math.abs(data[i] - data[i + 2]) > 20;
}
return { digest, coloured };
"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless=new",
        "--no-sandbox",
        "--disable-gpu",
        "--hide-scrollbars",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    config = tmp_path_factory.mktemp("site") / "camstat.conf"
    config.write_text(CONFIGURATION)
    with Website(config.parent, "-c", config) as site:
        site.wait_healthy()
        yield site


class Page:
    def __init__(self, browser, url, width=1280, height=860, scheme="light"):
        self.browser = browser
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(url)
        self.wait_text("#status", "Live")
        wait_for(self.picture, "a picture")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.textContent"
        return self.browser.execute_script(script, selector)

    def wait_text(self, selector, text):
        wait_for(lambda: self.text(selector) == text, f"{text} in {selector}")

    def picture(self):
        return self.browser.execute_script(READ_PICTURE)

    def point_at(self, actions, x, y):
        stage = self.find("#stage")
        offset = (x - 0.5) * stage.size["width"], (y - 0.5) * stage.size["height"]
        return actions.move_to_element_with_offset(stage, *map(round, offset))

    def actions(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def mark(self, *corners):
        for corner in corners:
            self.point_at(self.actions(), *corner).click().perform()

    def rename(self, name):
        self.find("#zones li:last-child input").clear()
        self.find("#zones li:last-child input").send_keys(name)

    def screenshot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            Path(folder).mkdir(exist_ok=True)
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def errors(self):
        """A loaded machine may bring no frame in time for a picture."""
        messages = (entry["message"] for entry in self.browser.get_log("browser"))
        return [message for message in messages if not re.search("picture.jpg.*503", message)]


def test_the_picture_and_the_numbers_change(browser, site):
    page = Page(browser, site.url)
    first = wait_for(page.picture, "a picture")
    assert first["coloured"] > 0
    wait_for(lambda: page.picture() not in (None, first), "another picture")
    number = 'figure[title="edges.density"] b'
    before = page.text(number)
    wait_for(lambda: page.text(number) != before, "another number")
    assert 0 < float(page.text(number)) < 1
    page.wait_text("#states .on", "tray_in_useon")

    for toggle in browser.find_elements(By.CSS_SELECTOR, "#overlays button"):
        toggle.click()
    wait_for(lambda: (page.picture() or first)["coloured"] == 0, "a picture with no overlay")

    page.find("#region option:last-child").click()
    wait_for(lambda: page.text('figure[title="zones.tray.objects.count"] b'), "the zone's count")
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map(e => e.name)"
    )
    assert loaded and all(url.startswith(site.url) for url in loaded)
    assert page.errors() == []


def test_a_drawn_zone_is_measured_where_it_was_drawn(browser, site, tmp_path):
    page = Page(browser, site.url)
    page.find("#draw").click()
    page.mark((0.55, 0.2), (0.998, 0.2), (0.998, 0.8), (0.7, 0.7), (0.55, 0.2))
    grabbed = page.point_at(page.actions(), 0.7, 0.7).click_and_hold()
    page.point_at(grabbed, 0.55, 0.8).release().perform()
    page.find("#zones li:last-child button").click()
    page.mark((0.7, 0.4), (0.9, 0.4), (0.9, 0.6))
    page.find("#finish").click()

    for name in "", "tray", '<b>"x"</b>', "a.b", "a/b", "Entrée", "x" * 64:
        page.rename(name + " ")
        assert page.text("#advice.problem") and page.text("#snippet") == ""
    page.rename("door")
    page.find("#copy").click()
    assert page.text("#copy") == "Copied"

    config = tmp_path / "drawn.conf"
    config.write_text(page.text("#snippet"))
    camstat("check", "-c", config)
    (tmp_path / "grey.pgm").write_bytes(b"P5 320 240 255\n" + bytes(320 * 240))
    zones = analyze("-c", config, tmp_path / "grey.pgm")[0]["zones"]
    assert list(zones) == ["tray", "door"]
    assert zones["door"]["stats"]["count"] / (320 * 240) == pytest.approx(0.27 - 0.02, abs=0.005)
    assert page.errors() == []


@pytest.mark.parametrize(
    ("name", "width", "height", "scheme"),
    [("desktop", 1280, 860, "dark"), ("light", 1440, 900, "light"), ("phone", 360, 1500, "light")],
)
def test_it_fits_the_screen(browser, site, name, width, height, scheme):
    page = Page(browser, site.url, width, height, scheme)
    page.screenshot(name)
    page.find("#all").click()
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    stage = page.find("#stage").size
    assert stage["width"] / stage["height"] == pytest.approx(16 / 9, abs=0.02)


@pytest.mark.parametrize("name", ['say "hi"', "<img src=x>", "it's&amp;", "Entrée"])
def test_a_name_is_refused_or_stays_text(browser, tmp_path, name):
    quoted = '"' + name.replace('"', '\\"') + '"'
    for setting, selector, label in (
        (f"name={quoted}", "#name", "camera"),
        (f"zones=({{ name = {quoted}; }})", "#region option:last-child", "zone"),
    ):
        checked = camstat("check", *SMALL_PATTERN[1:], *sets(setting), expect=None)
        if checked.code != 0:
            assert checked.code == 78 and "name" in checked.stderr
            continue
        with Website(tmp_path / label, *SMALL_PATTERN, *sets(setting)) as site:
            page = Page(browser, site.url)
            assert page.text(selector) == name
            assert any(f"{label}={quoted}" in series for series in site.metrics())
            assert page.errors() == []


def test_the_page_follows_the_daemon_through_a_restart(browser, tmp_path):
    (tmp_path / "http.pass").write_text("sesame")
    config = tmp_path / "camstat.conf"
    config.write_text('name = "before"; http = { password_file = "http.pass"; };')
    with Website(tmp_path, *SMALL_PATTERN, "-c", config) as site:
        page = Page(browser, site.url.replace("//", "//me:sesame@"))
        site.daemon.stop()
        page.wait_text("#status", "No connection")
        config.write_text(config.read_text().replace("before", "after"))
        site.daemon.start()
        page.wait_text("#name", "after")
        page.wait_text("#status", "Live")
