"""Follows each guide on a fresh Debian, under the packaged service.

The guides' commands run as they are written. Only the camera, the broker's port and ntfy's address
are replaced, and the long delays are made short. The page's controls are found by their words.
"""

import csv
import io
import os
import re
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import scenes
from alert_support import Ntfy
from browser import Page, start_chromium
from cameras import ffmpeg
from container import CONTAINER, booted, source_keys
from guides import scripts
from harness import CAMSTAT, ROOT, wait_for
from instruments import HEIGHT, ROW, SMALL_DIALS, SMALL_RADIUS, WIDTH, around
from PIL import Image, ImageDraw, ImageFont
from scenes import filming
from staged_history import stage

pytest_plugins = ["part_fixtures"]

PICTURES = Path(os.environ["SCREENSHOTS"])
SCREEN = (1280, 880)
GARAGE = (0.1, 0.226), (0.308, 0.463)


@pytest.fixture(scope="module", autouse=True)
def afternoon():
    """Chooses the time zone in which it is about five, so that the charts have a day to show."""
    hours_west = (time.gmtime().tm_hour - 17 + 12) % 24 - 12
    os.environ["TZ"] = f"Etc/GMT{hours_west:+d}"
    time.tzset()
    return Path("/usr/share/zoneinfo", os.environ["TZ"])


@pytest.fixture(scope="module")
def machine(afternoon):
    (CONTAINER / "etc/localtime").unlink(missing_ok=True)
    (CONTAINER / "etc/localtime").write_bytes(afternoon.read_bytes())
    with booted() as shell:
        yield shell


@pytest.fixture
def shell(machine):
    yield machine
    machine("systemctl stop camstat 'camstat@*'; rm -rf /var/lib/camstat/*")


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as chromium:
        yield chromium


@pytest.fixture
def installed(tmp_path, shell, broker, browser):
    """Does step 2 of Getting started, and gives the camera and its page."""

    @contextmanager
    def install(name, scene):
        _, configure, start = scripts("getting-started")
        with filming(tmp_path, scene) as camera:
            configure = configure.replace('path = "/dev/video0";', source_keys(camera))
            configure = configure.replace("mqtt = { host", f"mqtt = {{ port = {broker.port}; host")
            shell(configure.replace('"porch"', f'"{name}"'))
            status = shell(start.replace("sudoedit", "echo open-sesame | tee"))
            assert re.search(r"camera +online", status) and re.search(r"broker +connected", status)
            page = open_page(browser)
            yield camera, page
            assert page.errors() == []
            browser.get("about:blank")

    return install


def open_page(browser, url="http://me:open-sesame@127.0.0.1:9464/"):
    return Page(browser, url, *SCREEN)


def keep_picture(name, picture):
    picture.convert("RGB").save(PICTURES / f"{name}.jpg", quality=80, optimize=True)


def photograph(page, name):
    wait_for(lambda: not page.text("#notice"), "the notice to go")
    page.run("document.activeElement.blur(); scrollTo(0, 0)")
    keep_picture(name, Image.open(io.BytesIO(page.browser.get_screenshot_as_png())))


def show(camera, scene):
    camera.scene = scene
    frames = camera.frames + 15
    wait_for(lambda: camera.frames > frames, "the new scene")


def draw(page, button, start, end, name):
    page.press(button)
    page.drag(start, end)
    page.type("#name", name + "\n")
    page.wait_saved()


def name_classes(page, first, second):
    page.type("#first", first)
    page.type("#second", second)
    page.press("Start")
    page.wait_saved()


def teach(camera, page, name, scene):
    show(camera, scene)
    page.press(f"This is {name}")
    page.wait_count(f".examples[data-class={name}] canvas", 1)


def save_rule(page, name):
    page.type("#name", name)
    page.press("Save rule")
    page.wait_saved()


def read_csv(name):
    return list(csv.DictReader((CONTAINER / "root" / name).open(encoding="utf-8-sig")))


def last_row(table):
    """The sums of a table that `camstat history` has printed, by their paths."""
    lines = table.splitlines()
    sums = next(line for line in lines if line.startswith("all "))
    return dict(zip(lines[0].split(), sums.split(), strict=True))


def teach_the_garage(camera, page, zone):
    draw(page, "+ Zone", *GARAGE, zone)
    name_classes(page, "open", "closed")
    teach(camera, page, "closed", scenes.garage(False))
    teach(camera, page, "open", scenes.garage(True))
    page.wait_text("#class", "open")


def test_getting_started_and_backing_up(installed, shell, subscriber):
    backup, put_back, restore, relearn, status = scripts("backup")
    with installed("porch", scenes.garage(False)) as (camera, page):
        teach_the_garage(camera, page, "garage")
        subscriber.wait_text("camstat/porch/class/garage", "open")
        assert "garage" in subscriber.texts("homeassistant/device/camstat_porch/config")[-1]
        page.browser.get("about:blank")

        shell(backup)
        shell("systemctl stop camstat; rm -r /var/lib/camstat/* /etc/camstat/*")
        camera.scene = scenes.garage(False)
        shell(put_back + restore + relearn)
        subscriber.wait_text("camstat/porch/class/garage", "closed")
        assert re.search(r"camera +online", shell(status))


def test_a_door(installed, shell):
    send, status, history = scripts("door")
    with installed("garage", scenes.garage(False)) as (camera, page), Ntfy() as ntfy:
        teach_the_garage(camera, page, "door")
        photograph(page, "door")
        show(camera, scenes.garage(False))
        page.wait_text("#class", "closed")
        page.press("Make a rule")
        save_rule(page, "left_open")

        topic = re.search(r"/camstat-[\w-]{36}", shell(send.replace("https://ntfy.sh/", ntfy.url)))
        wait_for(lambda: "phone: 0 runs" in shell(status), "the action")
        show(camera, scenes.garage(True))
        (message,) = wait_for(lambda: ntfy.publications, "the phone's message")
        assert (message.path, message.headers["Message"]) == (topic[0], "left_open")
        assert Image.open(io.BytesIO(message.body)).size == (scenes.WIDTH, scenes.HEIGHT)
        assert "left_open ON" in shell(status)
        assert float(last_row(shell(history))["classes.door.open"]) > 0


def test_a_shop(installed, shell, browser):
    (history,) = scripts("shop")
    with installed("shop", scenes.shop) as (_, page):
        draw(page, "+ Line", (0.22, 0.5), (0.78, 0.5), "door")
        page.press("Show how many are inside")
        page.wait_saved()
        page.press("Today")
        page.press("Keep pictures")
        wait_for(lambda: page.count("#timeline .event img") >= 4, "four crossings")
        sums = last_row(shell(history))
        assert abs(int(sums["lines.door.in"]) - int(sums["lines.door.out"])) <= 1
        assert page.errors() == []

        browser.get("about:blank")
        shell("systemctl stop camstat")
        staged = stage(CONTAINER / "var/lib/camstat/shop", crossings_a_day=500, has_rule=False)
        shell("systemctl start camstat\n" + history)
        week = [int(row["lines.door.in"]) for row in read_csv("week.csv")]
        assert len(week) == 7 and 0 < sum(week) < staged.count("lines.door.in")
        page = open_page(browser)
        wait_for(lambda: page.count("#timeline .event img") >= 6, "six crossings")
        photograph(page, "shop")


def test_a_road(installed, shell):
    (history,) = scripts("road")

    def crossings():
        shell(history)
        return read_csv("crossings.csv")

    def kind_of(crossing):
        return "person" if float(crossing["bottom"]) < 0.46 else "car"

    with installed("street", scenes.road) as (_, page):
        draw(page, "+ Line", (0.5, 0.22), (0.5, 0.92), "road")
        page.type("#key-in_name", "to town\n")
        page.type("#key-out_name", "from town\n")
        page.type("#key-metres", f"{scenes.ROAD_METRES}\n")
        page.wait_saved()
        page.press("Today")
        page.press("Keep pictures")
        page.wait_saved()
        before = len(crossings())
        wait_for(lambda: len(crossings()) >= before + 6, "some traffic")
        for crossing in crossings()[before:]:
            page.tap(f"[data-event='{crossing['id']}']")
            page.tap(f"[data-kind={kind_of(crossing)}]")
            wait_for(lambda: "(taught)" in page.text("#event h2"), "the lesson")
            page.tap("#close")
        page.wait_saved()

        taught = len(crossings()) + 1
        wait_for(lambda: len(crossings()) >= taught + 8, "more traffic")
        photograph(page, "road")
        later = crossings()[taught:]
        assert [crossing["kind"] for crossing in later] == list(map(kind_of, later))
        cars = [crossing for crossing in later if crossing["kind"] == "car"]
        for direction, (_, _, kmh) in zip(("in", "out"), scenes.TRAFFIC, strict=True):
            speeds = [float(car["kmh"]) for car in cars if car["direction"] == direction]
            assert statistics.median(speeds) == pytest.approx(kmh, rel=0.1)


def test_a_meter(installed, shell):
    (numbers,) = scripts("meter")

    def share(x, y):
        return x / WIDTH, y / HEIGHT

    def wait_reading(start):
        wait_for(lambda: (page.text("#reading") or "").startswith(start), f"a reading of {start}")
        page.wait_saved()

    with installed("cellar", scenes.water_meter(1482.235)) as (camera, page):
        page.press("Setup")
        page.tap("[data-add=readings]")
        page.press("Rolling digits")
        page.drag(share(*ROW[:2]), share(*ROW[2:]))
        page.tap("[data-digits='5']")
        wait_reading("1,482")
        page.type("#name", "water\n")
        page.wait_saved()
        for centre in SMALL_DIALS.values():
            page.tap("#add-dial")
            for point in centre, *(around(centre, SMALL_RADIUS, at) for at in (0, 0.3, 0.6)):
                page.tap("#stage", share(*point))
            page.wait_saved()
        page.press("Water")
        page.wait_count("#max_rate", 1)
        wait_reading("1,482.23")
        photograph(page, "meter")
        page.press("Warn of a leak")
        page.press("Save rule")
        page.wait_saved()

        show(camera, scenes.water_meter(1482.245))
        wait_for(lambda: "readings.water 1482.24" in shell(numbers), "ten litres more")
        shown = shell(numbers)
        assert "leak off" in shown or "leak unknown" in shown
        assert float(shown.split()[-1]) == pytest.approx(0.01, abs=0.003)


def test_a_stack_light(installed, shell, subscriber):
    (history,) = scripts("stack-light")
    left, top, right, bottom = scenes.STACK
    corners = [(x / scenes.WIDTH, y / scenes.HEIGHT) for x, y in ((left, top), (right, bottom))]
    with installed("press", scenes.stack_light("green")) as (camera, page):
        draw(page, "+ Zone", *corners, "lamp")
        name_classes(page, "green", "red")
        for name in "amber", "off", "blinking_red":
            page.press("Add a class")
            page.type("#added", name + "\n")
            page.wait_saved()
        for name in "off", "amber", "red", "green":
            teach(camera, page, name, scenes.stack_light(name))
        page.wait_text("#class", "green")
        photograph(page, "stack-light")
        page.press("Make a rule")
        page.choose("#is", "red")
        page.press("Count how often, and for how long")
        save_rule(page, "fault")

        red, off = scenes.stack_light("red"), scenes.stack_light("off")
        show(camera, lambda seconds: (red if seconds % 1 < 0.5 else off)(seconds))
        subscriber.wait_text("camstat/press/class/lamp", "blinking_red")
        show(camera, red)
        subscriber.wait_text("camstat/press/state/fault", "ON")
        shown = shell(history)
        assert last_row(shown)["totals.fault.count"] == "1" and "blinking_red" in shown


def test_a_folder_of_recordings(tmp_path, shell):
    install, place, check, count = scripts("recordings")
    (CONTAINER / "root/recordings").mkdir()
    for frame in range(360):
        scenes.road(frame / 15 + 0.5).save(tmp_path / f"{frame}.ppm")
    cut = ["-f", "segment", "-segment_time", "3", "-g", "15", "-reset_timestamps", "1"]
    coding = ["-pix_fmt", "yuv420p", "-preset", "ultrafast"]
    ffmpeg(
        "-r", "15", "-i", tmp_path / "%d.ppm", *coding, *cut, CONTAINER / "root/recordings/%d.mp4"
    )
    shell(install + place + check + count)
    assert Image.open(CONTAINER / "root/line.jpg").size == (scenes.WIDTH, scenes.HEIGHT)
    (row,) = read_csv("counts.csv")
    assert (row["lines.road.in"], row["lines.road.out"]) == ("4", "6")
    ffmpeg("-ss", "19.9", "-i", CONTAINER / "root/check.mp4", "-frames:v", "1", tmp_path / "a.png")
    keep_picture("recordings", Image.open(tmp_path / "a.png"))


def draw_terminal(text):
    picture = Image.new("RGB", (960, 40 + 28 * len(text.splitlines())), "#1d2127")
    font = ImageFont.truetype("DejaVuSansMono.ttf", 18)
    ImageDraw.Draw(picture).multiline_text((20, 20), text, "#e3e6ea", font, spacing=10)
    return picture


def test_many_cameras(tmp_path, shell, broker, subscriber):
    shared, cameras, start, status = scripts("fleets")
    with filming(tmp_path, scenes.road) as gate, filming(tmp_path, scenes.shop) as yard:
        shell("echo secret > /etc/camstat/mqtt.pass")
        shell(shared.replace("{ host", f"{{ port = {broker.port}; host"))
        cameras = cameras.replace('path = "/dev/video0";', source_keys(gate))
        shell(cameras.replace('path = "/dev/video2";', source_keys(yard)) + start)
        for name in "gate", "yard":
            subscriber.wait_text(f"camstat/{name}/state/moved", "OFF")
        show(yard, scenes.still(Image.new("RGB", (scenes.WIDTH, scenes.HEIGHT), "#8c8478")))
        subscriber.wait_text("camstat/yard/state/covered", "ON")
        shown = shell(status)
        assert re.search(r"gate +online +online +\S+ +- ", shown), shown
        assert re.search(r"yard +online +online +\S+ +covered ", shown), shown
        keep_picture("fleets", draw_terminal(f"$ {status}{shown}"))


def test_the_demo(browser):
    command = ["packaging/demo.sh", CAMSTAT, ""]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            page = open_page(browser, next(line for line in demo.stdout if "http://" in line))
            wait_for(lambda: page.count("#timeline .event img") >= 6, "six events")
            page.wait_text("[data-state=left_open]", "off")
            page.wait_text("[data-state=left_open]", "on")
            reading = page.text("[data-answer='readings.temperature'] .number")
            assert re.fullmatch(r"2\d(\.\d)? °C", reading)
            photograph(page, "page")
            assert page.errors() == []
            browser.get("about:blank")
        finally:
            demo.terminate()
