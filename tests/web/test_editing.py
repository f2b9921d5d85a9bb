"""Setting a camera up on its page, in headless Chromium, by mouse and by touch."""

import pytest
from browser import SCREENS, Page, start_chromium
from footage import Player
from harness import STATS_ONLY, camstat, sets, wait_for
from PIL import Image, ImageDraw
from website import SMALL_PATTERN, EditableWebsite
from yard import DOORS, HEIGHT, WIDTH, ppm, yard

pytest_plugins = ["part_fixtures"]

# Two people stand in this part of the street in one stretch of it, and nobody in the other.
SPOT, TAKEN, FREE = ((0.72, 0.38), (0.84, 0.58)), slice(39, 42), slice(19, 22)

QUICK_PATTERN = (*SMALL_PATTERN, *STATS_ONLY, *sets("name=cam", "source.fps=10"))


def show(site, player, frames):
    player.frames = frames
    site.wait_frames(5)


def teach(page, name):
    before = page.count(f".examples[data-class={name}] canvas")
    page.tap(f"button[data-class={name}]")
    page.wait_count(f".examples[data-class={name}] canvas", before + 1)


def corners(site, name):
    zone = next(zone for zone in site.setup["zones"] if zone["name"] == name)
    return [number for point in zone["polygon"] for number in point]


def box(left, top, right, bottom, within=0.01):
    return pytest.approx([left, top, right, top, right, bottom, left, bottom], abs=within)


@SCREENS
def test_from_nothing_to_a_working_sensor(browser, tmp_path, street, broker, subscriber, screen):
    label = f"{screen[0]}-"
    with EditableWebsite(tmp_path, "-", *sets("name=street"), port=broker.port) as site:
        player = Player(site.daemon, street)
        page = Page(browser, site.url, *screen)
        assert page.picture()["coloured"] > 10000
        page.screenshot(label + "empty")

        page.tap("#draw-zone")
        page.drag(*SPOT)
        page.type("#name", "spot\n")
        page.wait_saved()
        assert corners(site, "spot") == box(*SPOT[0], *SPOT[1])
        number = '.tile[title="zones.spot.stats.mean"] b'
        assert 0 < float(wait_for(lambda: (page.text(number) or "").strip("–"), "a number")) < 1
        wait_for(lambda: "spot" in subscriber.texts("camstat/street/summary")[-1], "its summary")

        page.type("#first", "free")
        page.type("#second", "taken\n")
        page.wait_saved()
        for name, frames in ("free", FREE), ("taken", TAKEN):
            show(site, player, street[frames])
            teach(page, name)
        for name, frames in ("taken", TAKEN), ("free", FREE):
            show(site, player, street[frames])
            page.wait_text("#class", name)
            subscriber.wait_text("camstat/street/class/spot", name)
        assert float(page.text("#confidence")) > 0.3
        page.screenshot(label + "taught")

        # The two make the spot darker, so the chart now has a step to put the level in.
        page.tap('.tile[title="zones.spot.stats.mean"]')
        page.tap("#below")
        page.drag((0.5, 0.1), (0.5, 0.5), on="#chart")
        dragged = float(page.text("#bar b").split()[1])
        page.screenshot(label + "rule")
        page.type("#name", "crowded")
        page.tap("#save")
        page.wait_saved()
        assert site.setup["rules"][0]["below"] == dragged
        for state, frames in ("OFF", FREE), ("ON", TAKEN):
            show(site, player, street[frames])
            subscriber.wait_text("camstat/street/state/crowded", state)

        player.frames = street
        page.tap("#draw-line")
        page.drag((0.66, 0.2), (0.66, 0.7))
        page.wait_saved()
        events = "camstat/street/event"
        wait_for(lambda: any("line" in event for event in subscriber.objects(events)), "a crossing")
        page.tap("#back")
        wait_for(lambda: page.text("#panel .totals") not in ("0 in0 out", None), "its total")
        page.screenshot(label + "answers")
        assert page.errors() == []

        setup = site.setup
        assert site.daemon.stop() == 0
        totals = site.daemon.summaries[-1]["lines"]
        site.daemon.start()
        Player(site.daemon, street[TAKEN])
        site.__enter__().wait_healthy()
        page = Page(browser, site.url, *screen)
        page.wait_text("#now .pill.tinted", "taken")
        page.wait_text("[data-state=crowded]", "on")
        page.tap("#setup")
        assert site.setup == setup and site.daemon.wait_summaries()[-1]["lines"] == totals
        assert page.text("#panel .totals") == "{in} in{out} out".format(**totals["line_1"])

        page.tap("#panel [data-line]")
        page.tap("#reset")
        page.tap("#confirm")
        page.wait_text("#panel .totals", "0 in0 out")
        page.tap("#day")
        page.tap("#health summary")
        page.tap("#relearn")
        page.tap("#confirm")
        site.daemon.wait_log("learning the scene again")


@SCREENS
def test_a_lamp_of_twelve_pixels_is_outlined_to_the_pixel(browser, tmp_path, screen):
    picture = Image.new("RGB", (1920, 1080), (40, 40, 40))
    ImageDraw.Draw(picture).rectangle((954, 534, 965, 545), (255, 255, 255))
    with EditableWebsite(tmp_path, "-", *STATS_ONLY) as site:
        Player(site.daemon, [ppm(picture)])
        page = Page(browser, site.url, *screen)
        assert page.picture()["width"] == 960
        page.zoom((0.5, 0.5), 4)
        for _ in range(3):
            page.tap("#in")
        wait_for(lambda: page.picture()["width"] == 1920, "the whole picture")
        page.drag((0.5, 0.5), (0.4, 0.4))

        # The stage now spans 60 x 33.75 pixels.
        page.tap("#draw-zone")
        page.drag((0.4 - 6 / 60, 0.4 - 6 / 33.75), (0.4 + 6 / 60, 0.4 + 6 / 33.75))
        page.wait_saved()
        page.screenshot(f"{screen[0]}-lamp")
        stats = site.daemon.wait_summaries(2)[-1]["mean"]["zones"]["zone_1"]["stats"]
        assert (stats["count"], stats["min"]) == (144, 1)


@SCREENS
def test_shapes_are_moved_copied_and_deleted(browser, tmp_path, screen):
    with EditableWebsite(tmp_path, *QUICK_PATTERN) as site:
        site.save(
            """zones = ({ name = "bay1"; polygon = ((.1, .1), (.3, .1), (.3, .5), (.1, .5));
                          channel = "luma"; });
            classifiers = ({ name = "bays"; zones = ["bay1"]; classes = ["a", "b"]; });
            rules = ({ name = "lit"; value = "zones.bay1.stats.mean"; above = 0.5; });"""
        )
        page = Page(browser, site.url, *screen)
        page.tap("#stage", (0.2, 0.3))
        page.drag((0.2, 0.3), (0.3, 0.5))
        page.tap("#copy")
        page.wait_saved()
        assert corners(site, "bay1") == box(0.2, 0.3, 0.4, 0.7)
        assert corners(site, "bay2") == box(0.4, 0.3, 0.6, 0.7)
        assert site.setup["zones"][1]["channel"] == "luma"
        assert site.setup["classifiers"][0]["zones"] == ["bay1", "bay2"]

        page.drag((0.6, 0.5), (0.8, 0.5))
        page.wait_saved()
        assert corners(site, "bay2")[4:6] == pytest.approx([0.8, 0.5], abs=0.01)
        page.drag((0.8, 0.5), (0.6, 0.7))
        page.wait_saved()
        assert corners(site, "bay2") == box(0.4, 0.3, 0.6, 0.7)

        page.tap("#stage", (0.3, 0.5))
        page.type("#name", "first\n")
        page.wait_saved()
        assert site.setup["rules"][0]["value"] == "zones.first.stats.mean"
        page.tap("#delete")
        assert "the rule lit" in wait_for(lambda: page.text("#dialog"), "the question")
        page.tap("#confirm")
        page.wait_saved()
        assert (site.names("zones"), site.names("rules")) == (["bay2"], [])

        page.tap("#setup")
        page.tap("#draw-line")
        for end in (0.8, 0.2), (0.8, 0.8):
            page.tap("#stage", end)
        page.drag((0.8, 0.35), (0.7, 0.35))
        page.tap("#flip")
        page.tap("#copy")
        page.wait_saved()
        first, second = site.setup["lines"]
        assert first["from"] + first["to"] == pytest.approx([0.7, 0.8, 0.7, 0.2], abs=0.01)
        page.tap("#delete")
        page.tap("#confirm")
        page.wait_saved()
        assert second["from"] != first["from"] and site.setup["lines"] == [first]
        assert page.errors() == []


def test_examples_are_reviewed_and_doubts_labelled(browser, tmp_path):
    x0, y0, x1, y1 = DOORS["left"]
    with EditableWebsite(tmp_path, "-", *STATS_ONLY, *sets("name=yard")) as site:
        player = Player(site.daemon, [ppm(yard("shut"))])
        page = Page(browser, site.url)
        page.tap("#draw-zone")
        page.drag((x0 / WIDTH, y0 / HEIGHT), (x1 / WIDTH, y1 / HEIGHT))
        page.type("#first", "open")
        page.type("#second", "shut\n")
        page.wait_saved()
        for seed, (shows, name) in enumerate(
            [("shut", "shut"), ("open", "open"), ("open", "shut")]
        ):
            show(site, player, [ppm(yard(shows, seed=seed))])
            teach(page, name)
        examples = site.daemon.state / "yard/examples/zone_1"

        def counts():
            return [len(list(examples.glob(f"{name}/*.png"))) for name in ("open", "shut")]

        page.tap(".examples[data-class=shut] .thumbnails button")
        page.tap("#dialog [data-class=open]")
        page.wait_count(".examples[data-class=open] canvas", 2)
        page.wait_text("#class", "open")
        page.tap(".examples[data-class=open] .thumbnails button")
        page.tap("#discard")
        page.wait_count(".examples canvas", 2)
        assert counts() == [1, 1]

        show(site, player, [ppm(yard("shut", light=0.2))])
        page.wait_text("#class", "unknown")
        page.wait_text("#why", "Its light is unlike any example's")
        page.tap("#doubts button")
        page.screenshot("doubt")
        page.tap("#dialog [data-class=shut]")
        page.wait_text("#class", "shut")
        page.wait_count("#doubts", 0)
        assert counts() == [1, 2] and page.errors() == []


def test_two_browsers_keep_or_tell_of_each_others_changes(browser, tmp_path):
    with EditableWebsite(tmp_path, *QUICK_PATTERN) as site, start_chromium() as second_browser:
        site.save(
            'zones = ({ name = "bay"; polygon = ((.1, .1), (.3, .1), (.3, .5), (.1, .5)); });'
        )
        first, second = Page(browser, site.url), Page(second_browser, site.url)
        # A hidden tab does not follow the daemon, so the second saves on an old revision.
        second.run("Object.defineProperty(document, 'hidden', { value: true })")
        for page, name, top in (first, "one", 0.1), (second, "two", 0.6):
            page.tap("#draw-zone")
            page.drag((0.5, top), (0.7, top + 0.2))
            wait_for(lambda page=page: not page.count("#notice .busy"), "the save")
            if page is first:
                page.type("#name", name + "\n")
            page.wait_saved()
        assert site.names("zones") == ["bay", "one", "zone_1"]

        for page in first, second:
            page.tap("#stage", (0.2, 0.3))
        first.drag((0.2, 0.3), (0.2, 0.7))
        first.wait_saved()
        second.drag((0.2, 0.3), (0.3, 0.3))
        assert "changed elsewhere" in wait_for(lambda: second.text("#notice .bad"), "a refusal")
        assert corners(site, "bay") == box(0.1, 0.5, 0.3, 0.9)


def test_what_the_file_has_is_shown_locked_and_exported(browser, tmp_path):
    config = tmp_path / "camstat.conf"
    config.write_text(
        """zones = ({ name = "gate"; polygon = ((.1, .1), (.3, .1), (.3, .5), (.1, .5));
                      metrics = []; filters = ({ type = "gauss"; sigma = 1.5; }); });
        classifiers = ({ name = "gates"; zones = ["gate"]; classes = ["open", "shut"];
                         examples = "my \\"gates\\" \\\\ é"; });"""
    )
    with EditableWebsite(tmp_path, *QUICK_PATTERN, "-c", config) as site:
        page = Page(browser, site.url)
        page.tap("#stage", (0.2, 0.3))
        page.drag((0.2, 0.3), (0.6, 0.3))
        assert "configuration file" in page.text("#panel") and page.count("#delete, .handle") == 0
        teach(page, "open")
        page.tap("#class-rule")
        page.tap("#save")
        page.wait_saved()
        assert corners(site, "gate") == box(0.1, 0.1, 0.3, 0.5, 0)

        page.tap("#setup")
        page.tap("#export")
        assert "examples that you have taught are not in it" in page.text("#dialog")
        check = ["check", *QUICK_PATTERN, "-c", config]
        before = camstat(*check, env=site.daemon.env).stdout
        config.write_text(page.text("#snippet"))
        assert "gate_open" in before
        assert camstat(*check, env={"STATE_DIRECTORY": str(tmp_path / "none")}).stdout == before


def test_any_key_is_set_in_a_form_and_notices_are_shown(browser, tmp_path):
    (tmp_path / "state/cam").mkdir(parents=True)
    (tmp_path / "state/cam/edits.conf").write_text('zones = ({ name = "bay"; }, { name = "cut"; po')
    with EditableWebsite(tmp_path, *QUICK_PATTERN) as site:
        page = Page(browser, site.url, 390, 844)
        page.wait_count(".daemon-notice", 2)
        assert "lost, including cut" in page.text("#warnings")
        assert "damaged-1" in page.text("#warnings")
        page.tap("#setup")
        page.screenshot("390-setup")
        page.tap(".card:has(.daemon-notice) button")
        page.wait_count(".daemon-notice", 0)

        page.tap("[data-add=classifiers]")
        assert page.count("#key-examples") == 0
        for key, text in {"name": "cars", "zones": "bay", "classes": "free, taken"}.items():
            page.type(f"#key-{key}", text)
        page.tap("#key-strict")
        page.screenshot("390-form")
        page.type("#key-delay", "-1\n")
        assert "from 0 to 86400" in wait_for(lambda: page.text("#notice .bad"), "a refusal")
        page.type("#key-delay", "7.5\n")
        page.wait_saved()
        added = {"name": "cars", "zones": ["bay"], "classes": ["free", "taken"], "strict": True}
        assert site.setup["classifiers"] == [added | {"delay": 7.5}]

        page.tap("[data-item='zones.bay']")
        page.tap("#more")
        page.type("#key-polygon", "[[0, 0], [1, 0], [0.5, 1]]")
        page.type("#key-name", "yard\n")
        page.wait_saved()
        assert site.setup["zones"] == [{"name": "yard", "polygon": [[0, 0], [1, 0], [0.5, 1]]}]
        assert site.setup["classifiers"][0]["zones"] == ["yard"]

        page.tap("#panel [data-zone=yard]")
        page.tap("#stop")
        page.tap("#confirm")
        page.wait_saved()
        assert (site.names("zones"), site.names("classifiers")) == (["yard"], [])


def test_two_hundred_zones_leave_the_picture_to_be_seen_on_a_phone(browser, tmp_path, street):
    def zone(i):
        x, y = i % 20 / 20, i // 20 / 10
        corners = ((x, y), (x + 0.045, y), (x + 0.045, y + 0.09), (x, y + 0.09))
        return f'{{ name = "b{i}"; polygon = {corners}; metrics = []; }}'

    with EditableWebsite(tmp_path, "-", *STATS_ONLY) as site:
        Player(site.daemon, street[:3])
        site.save(
            f"zones = ({', '.join(map(zone, range(200)))});"
            'classifiers = ({ name = "ground"; zones = ["*"]; classes = ["grass", "road"]; });'
        )
        site.wait_frames(20)
        for name, kind in ("b162", "grass"), ("b185", "grass"), ("b116", "road"), ("b114", "road"):
            assert site.ask("teach", zone=name, **{"class": kind}).status == 200
        page = Page(browser, site.url, 390, 844)
        tint = "return document.querySelector(arguments[0]).style.getPropertyValue('--tint')"
        tints = [f"#shapes [data-zone={name}]" for name in ("b162", "b116")]
        wait_for(
            lambda: len({page.run(tint, it) for it in tints} - {"var(--unknown)"}) == 2, "tints"
        )
        page.screenshot("390-many")
        assert page.count(".zone") == 200 and page.count(".tag") == 0
        assert page.run("return document.documentElement.scrollWidth") <= 390

        page.tap("#stage", (0.825, 0.545))
        assert page.text(".tag") == "b116 · road"
        for _ in range(2):
            page.tap("#in")
        page.screenshot("390-many-zoomed")
        assert page.count(".tag") > 5
