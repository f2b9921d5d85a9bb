"""The live page in headless Chromium, with editing off."""

import pytest
from browser import Page
from harness import analyze, camstat, sets, wait_for
from website import SMALL_PATTERN, Website

CONFIGURATION = """
name = "workbench";
source = { path = "pattern"; width = 640; height = 360; fps = 5; };
objects = { enabled = true; };
health = { learn = 2; };
zones = ( { name = "tray"; polygon = ( (0.06, 0.12), (0.42, 0.08), (0.46, 0.86), (0.04, 0.9) );
            channel = "luma"; filters = ( { type = "gauss"; sigma = 0.5; } ); } );
rules = ( { name = "tray_in_use"; value = "zones.tray.objects.count"; above = 0; on_delay = 0; } );
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    config = tmp_path_factory.mktemp("site") / "camstat.conf"
    config.write_text(CONFIGURATION)
    with Website(config.parent, "-c", config) as site:
        site.wait_healthy()
        yield site


def test_answers_come_first_and_measurements_second(browser, site):
    page = Page(browser, site.url)
    page.wait_text("[data-state=tray_in_use]", "on")
    assert page.count(".tile, #facts, #draw-zone") == 0 and page.picture()["coloured"] == 0
    rule = "[data-answer='states.tray_in_use']"
    assert page.text(rule + " small") == "On when objects in tray is above 0"

    page.tap("#measurements")
    first = wait_for(lambda: (p := page.picture())["coloured"] > 0 and p, "overlays")
    wait_for(lambda: page.picture() != first, "another picture")
    number = '.tile[title="edges.density"] b'
    before = page.text(number)
    wait_for(lambda: page.text(number) != before, "another number")
    assert 0 < float(page.text(number)) < 1
    for layer in "edges", "blobs", "objects":
        page.tap(f"#layers [data-metric={layer}]")
    wait_for(lambda: page.picture()["coloured"] == 0, "a picture with no overlay")
    browser.find_element("css selector", "#region option:last-child").click()
    wait_for(lambda: page.text('.tile[title="zones.tray.objects.count"] b'), "the zone's count")

    loaded = page.run("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded and all(url.startswith(site.url) for url in loaded)
    assert page.errors() == []


def test_a_drawn_zone_is_exported_with_the_others_whole(browser, site, tmp_path):
    page = Page(browser, site.url)
    page.tap("#setup")
    page.tap("#draw-zone")
    for corner in (0.55, 0.2), (0.998, 0.2), (0.998, 0.8), (0.7, 0.7), (0.55, 0.2):
        page.tap("#stage", corner)
    page.drag((0.7, 0.7), (0.55, 0.8))
    page.tap("#exclude")
    for corner in (0.7, 0.4), (0.9, 0.4), (0.9, 0.6):
        page.tap("#stage", corner)
    page.tap("#finish")

    for name in " ", "tray":
        page.type("#name", name + "\n")
        assert "name" in wait_for(lambda: page.text("#notice .bad"), "a refusal")
        assert page.count("[data-zone=zone_1]") == 1
        assert page.run("return document.getElementById('name').value") == name
        page.tap("#notice button")
    page.type("#name", "door\n")
    assert "only in this tab" in page.text("footer.unsaved")
    page.tap("#export")
    wait_for(lambda: '"door"' in page.text("#snippet"), "the new name")
    page.tap("#copy-text")
    assert page.text("#copy-text") == "Copied"

    config = tmp_path / "drawn.conf"
    config.write_text(page.text("#snippet") + "objects = { enabled = true; };")
    checked = camstat("check", "-c", config).stdout
    assert 'channel = "luma"' in checked and "sigma = 0.5;" in checked and "tray_in_use" in checked
    (tmp_path / "grey.pgm").write_bytes(b"P5 320 240 255\n" + bytes(320 * 240))
    zones = analyze("-c", config, tmp_path / "grey.pgm")[0]["zones"]
    assert list(zones) == ["tray", "door"]
    assert zones["door"]["stats"]["count"] / (320 * 240) == pytest.approx(0.27 - 0.02, abs=0.005)
    assert len(site.get("/schema.json").json["setup"]["zones"]) == 1
    assert page.errors() == []


@pytest.mark.parametrize(
    ("name", "width", "height", "scheme"),
    [("desktop", 1280, 860, "dark"), ("light", 1440, 900, "light"), ("phone", 360, 1500, "light")],
)
def test_it_fits_the_screen(browser, site, name, width, height, scheme):
    page = Page(browser, site.url, width, height, scheme)
    page.screenshot(name)
    page.tap("#measurements")
    page.tap("#all")
    assert page.run("return document.documentElement.scrollWidth") <= width
    stage = browser.find_element("id", "stage").size
    assert stage["width"] / stage["height"] == pytest.approx(16 / 9, abs=0.02)


@pytest.mark.parametrize("name", ['say "hi"', "<img src=x>", "it's&amp;", "Entrée"])
def test_a_name_is_refused_or_stays_text(browser, tmp_path, name):
    quoted = '"' + name.replace('"', '\\"') + '"'
    for setting, selector, label in (
        (f"name={quoted}", "#camera", "camera"),
        (f"zones=({{ name = {quoted}; }})", ".zones b", "zone"),
    ):
        checked = camstat("check", *SMALL_PATTERN[1:], *sets(setting), expect=None)
        if checked.code != 0:
            assert checked.code == 78 and "name" in checked.stderr
            continue
        with Website(tmp_path / label, *SMALL_PATTERN, *sets(setting)) as site:
            page = Page(browser, site.url)
            page.tap("#setup")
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
        page.wait_text("#camera", "after")
        page.wait_text("#status", "Live")
