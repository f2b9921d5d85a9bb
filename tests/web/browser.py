"""The live page in headless Chromium, worked with a mouse or with fingers."""

import os
import re
import time
from pathlib import Path
from typing import Any

import pytest
from harness import free_port, wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

Point = tuple[float, float]

SCREENS = pytest.mark.parametrize("screen", [(1280, 860), (390, 844)], ids=["mouse", "touch"])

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
return { digest, coloured, width: picture.naturalWidth };
"""

# The box of an element, once it is enabled and nothing covers it.
FIND_BOX = """
const element = document.querySelector(arguments[0]);
if (!element || element.matches(":disabled")) return null;
const isOnTop = ({ x, y, width, height }) =>
  element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
if (!isOnTop(element.getBoundingClientRect())) element.scrollIntoView({ block: "end" });
if (!isOnTop(element.getBoundingClientRect())) scrollBy(0, 70);
return isOnTop(element.getBoundingClientRect()) ? element.getBoundingClientRect() : null;
"""

# Marks the control whose text, or a part of whose text, is exactly some words.
MARK_CONTROL = """
document.querySelector("[data-pressed]")?.removeAttribute("data-pressed");
const says = (node) => node.textContent.replace(/\\s+/g, " ").trim() === arguments[0];
const isNamed = (control) => says(control) || [...control.querySelectorAll("*")].some(says);
const controls = [...document.querySelectorAll("button, label, summary, a")];
const found = controls.find((control) => control.offsetParent && isNamed(control));
found?.setAttribute("data-pressed", "");
return Boolean(found);
"""


def start_chromium() -> Any:
    """It finds no host but 127.0.0.1, which it also knows by any name that ends in ".test"."""
    options: Any = webdriver.ChromeOptions()
    for flag in (
        "--headless=new",
        "--no-sandbox",
        "--disable-gpu",
        "--hide-scrollbars",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        # These only save processor time: fewer processes, and none for the browser's own toolbar.
        "--in-process-gpu",
        "--enable-features=NetworkServiceInProcess2",
        "--disable-features=BackForwardCache,SpareRendererForSitePerProcess,InitialWebUI,"
        "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(
        service=Service("/usr/bin/chromedriver", port=free_port()), options=options
    )


class Page:
    """A screen narrower than 600 is a phone's, and is touched."""

    def __init__(
        self, browser: Any, url: str, width: int = 1280, height: int = 860, scheme: str = "light"
    ) -> None:
        self.browser = browser
        self.width = width
        self.touch = width < 600
        self.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=2 if self.touch else 1,
            mobile=self.touch,
        )
        self.send("Emulation.setTouchEmulationEnabled", enabled=self.touch, maxTouchPoints=2)
        self.send(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(url)
        assert self.errors() == []  # or a script that cannot load would make every test time out
        self.wait_text("#status", "Live")
        self.picture()

    def send(self, method: str, **parameters: Any) -> None:
        self.browser.execute_cdp_cmd(method, parameters)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.browser.execute_script(script, *arguments)

    def text(self, selector: str) -> str | None:
        text: str | None = self.run(
            "return document.querySelector(arguments[0])?.textContent", selector
        )
        return text

    def count(self, selector: str) -> int:
        return int(self.run("return document.querySelectorAll(arguments[0]).length", selector))

    def wait_text(self, selector: str, text: str) -> None:
        try:
            wait_for(lambda: self.text(selector) == text, f"{text} in {selector}")
        except TimeoutError as error:
            raise TimeoutError(f"{error}, which has {self.text(selector)!r}") from None

    def wait_count(self, selector: str, count: int) -> None:
        wait_for(lambda: self.count(selector) == count, f"{count} of {selector}")

    def wait_saved(self) -> None:
        wait_for(lambda: not self.count("#notice .busy"), "the save")
        assert self.text("#notice .bad span") is None

    def picture(self) -> dict[str, int]:
        """Waits, since there is none to read while the next is being decoded."""

        def read() -> dict[str, int] | None:
            picture: dict[str, int] | None = self.run(READ_PICTURE)
            return picture

        return wait_for(read, "a picture")

    def place(self, selector: str, point: Point = (0.5, 0.5)) -> dict[str, float]:
        """In the window, of a point in 0..1 of an element."""

        def find_box() -> dict[str, float] | None:
            box: dict[str, float] | None = self.run(FIND_BOX, selector)
            return box

        box = wait_for(find_box, selector)
        return {"x": box["x"] + point[0] * box["width"], "y": box["y"] + point[1] * box["height"]}

    def point(self, step: str, *places: dict[str, float]) -> None:
        """`step` is press, move or release. A mouse has only one place."""
        if self.touch:
            kind = {"press": "touchStart", "move": "touchMove", "release": "touchEnd"}[step]
            fingers = [place | {"id": i} for i, place in enumerate(places)]
            points = [] if step == "release" else fingers
            self.send("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        else:
            kind = {"press": "mousePressed", "move": "mouseMoved", "release": "mouseReleased"}[step]
            self.send(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **places[0]
            )

    def tap(self, selector: str, point: Point = (0.5, 0.5)) -> None:
        place = self.place(selector, point)
        self.point("press", place)
        self.point("release", place)
        self.settle()

    def press(self, words: str) -> None:
        """Taps a control by its words, as the reader of a guide does."""
        wait_for(lambda: bool(self.run(MARK_CONTROL, words)), f"a control that says {words}")
        self.tap("[data-pressed]")

    def settle(self) -> None:
        """Lets the page have the events that are on their way."""
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def hold(self, *ways: tuple[Point, Point], on: str = "#stage") -> list[dict[str, float]]:
        """Presses, and moves each pointer from one point to another. Returns where they are."""
        for step in range(5):
            places = [
                self.place(on, (a[0] + (b[0] - a[0]) * step / 4, a[1] + (b[1] - a[1]) * step / 4))
                for a, b in ways
            ]
            self.point("move" if step else "press", *places)
        time.sleep(0.1)  # or it is a fling, and the next tap only stops that
        self.settle()
        return places

    def drag(self, start: Point, end: Point, on: str = "#stage") -> None:
        self.point("release", *self.hold((start, end), on=on))
        self.settle()

    def zoom(self, point: Point, factor: float) -> None:
        """By the wheel, or by spreading two fingers."""
        x, y = point
        if self.touch:
            ways = (((x + side, y), (x + side * factor, y)) for side in (-0.02, 0.02))
            self.point("release", *self.hold(*ways))
        else:
            turn = -400 * self.run("return Math.log(arguments[0])", factor)
            place = self.place("#stage", point)
            self.send("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=turn, **place)
        wait_for(lambda: self.text("#zoom :nth-child(2)") != "1×", "the zoom")

    def type(self, selector: str, text: str) -> None:
        """In place of what the field has. A final newline presses Enter."""
        self.tap(selector)
        self.run("document.querySelector(arguments[0]).select()", selector)
        self.browser.find_element("css selector", selector).send_keys(text)
        self.settle()

    def choose(self, selector: str, text: str) -> None:
        menu: Any = Select(self.browser.find_element("css selector", selector))
        menu.select_by_visible_text(text)
        self.settle()

    def download(self, selector: str, folder: Path) -> Path:
        """Taps a link, and returns its file, in a folder that is made for it."""
        folder.mkdir()
        self.send("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        self.tap(selector)

        def finished() -> Path | None:
            files = [path for path in folder.iterdir() if not path.name.startswith(".")]
            return files[0] if files and files[0].suffix != ".crdownload" else None

        return wait_for(finished, "a download")

    def screenshot(self, name: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            Path(folder).mkdir(exist_ok=True)
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def errors(self) -> list[str]:
        """A loaded machine may bring no frame in time for a picture."""
        messages = (entry["message"] for entry in self.browser.get_log("browser"))
        return [message for message in messages if not re.search("picture.jpg.*503", message)]
