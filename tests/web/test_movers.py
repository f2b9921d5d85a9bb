"""Lines, kinds, speeds and stays, set up and read on the page."""

import json

import pytest
from browser import Page
from footage import Player
from harness import STATS_ONLY, sets, wait_for
from website import EditableWebsite

STREET = """
lines = ({ name = "road"; from = (0.66, 0.2); to = (0.66, 0.7); });
zones = ({ name = "corner"; polygon = ((0.6, 0.2), (0.75, 0.2), (0.75, 0.7), (0.6, 0.7)); },
         { name = "tape"; polygon = ((0.02, 0.28), (0.3, 0.28), (0.3, 0.38), (0.02, 0.38)); });
"""


def set_up_the_road(page, site):
    page.tap("#setup")
    page.tap("[data-item='lines.road']")
    for key, text in ("in_name", "To town"), ("out_name", "home"), ("metres", "25"):
        page.type(f"#key-{key}", text + "\n")
    page.tap("#key-inside")
    page.type("#key-reset_hour", "5\n")
    page.wait_saved()
    expected = {"in_name": "to_town", "out_name": "home", "metres": 25, "reset_hour": 5}
    assert site.setup["lines"][0].items() >= (expected | {"inside": True}).items()
    assert "to town" in page.text("#shapes")
    page.screenshot("line")

    page.tap("#back")
    page.tap("[data-item='zones.tape']")
    page.tap("#key-ignore_motion")
    page.wait_saved()
    assert site.setup["zones"][1]["ignore_motion"] and "tape · ignored" in page.text("#shapes")
    page.screenshot("ignored")


def test_a_road_is_set_up_and_its_crossings_are_taught(browser, tmp_path, street):
    with EditableWebsite(tmp_path, "-", *STATS_ONLY, *sets("name=street")) as site:
        player = Player(site.daemon, street[:1])
        assert site.save(STREET).status == 200
        page = Page(browser, site.url)
        set_up_the_road(page, site)
        page.tap("#day")
        page.tap("[id='key-history.pictures']")
        page.wait_saved()
        player.frames = street
        page.wait_text("[data-answer='lines.road.inside'] small", "Back to zero at 05:00")

        def crossings():
            return site.get("/events.json?path=lines.road").json["events"]

        def teach(event, control, said):
            # A tap could miss, since each new crossing moves the others along.
            tile = f"[data-event='{event['id']}']"
            page.wait_count(tile, 1)
            page.run("document.querySelector(arguments[0]).click()", tile)
            control()
            wait_for(lambda: said in page.text("#event h2"), said)
            page.screenshot("teach-kind")
            page.tap("#close")

        def taught():
            kinds = json.loads((site.daemon.state / "street/examples/kinds.json").read_text())
            return {example["id"]: example["kind"] for example in kinds["examples"]}

        wait_for(lambda: len(crossings()) >= 2, "two crossings")
        *_, second, first = crossings()
        assert {"in": "to town", "out": "home"}[first["direction"]] in wait_for(
            lambda: page.text(f"[data-event='{first['id']}'] b"), "the first crossing"
        )
        teach(second, lambda: page.tap("[data-kind=none]"), "nothing (taught)")
        assert "motion.kinds" not in site.setup["keys"]
        teach(second, lambda: page.type("#new-kind", "Dog walker\n"), "dog walker (taught)")
        teach(second, lambda: page.tap("[data-kind=person]"), "person (taught)")
        teach(first, lambda: page.tap("[data-kind=person]"), "person (taught)")
        assert taught() == {first["id"]: "person", second["id"]: "person"}
        assert site.setup["keys"]["motion.kinds"] == ["dog_walker", "person"]

        # A kind has its own chart, its own events and their speeds.
        page.tap("[data-kind-topic='lines.road.kinds.person']")
        player.frames = street[:1]

        def shows_the_people():
            people = [event for event in crossings() if event["kind"] == "person"]
            fastest = float((page.text("#spread span:last-child b") or "0").removesuffix(" km/h"))
            return (
                page.count("#timeline .event") == len(people)
                and page.text("#kind-topics [aria-pressed=true]") == f"person {len(people)}"
                and fastest == pytest.approx(max(event["kmh"] for event in people), rel=0.06)
            )

        wait_for(shows_the_people, "the people's count and speeds")
        page.screenshot("kinds")

        assert page.count("[data-topic^='zones.']") == 1  # nothing moves in the ignored one
        page.tap("[data-topic='zones.corner.motion.tracks']")
        wait_for(lambda: "stayed" in (page.text("#timeline .event") or ""), "a stay")
        page.wait_text("#spread small", "Stays")
        page.screenshot("stays")
        assert page.errors() == []


def test_a_detector_that_is_down_is_shown(browser, tmp_path, street):
    config = tmp_path / "camstat.conf"
    config.write_text('detector = { command = ["false"]; };')
    with EditableWebsite(tmp_path, "-", *STATS_ONLY, "-c", config) as site:
        Player(site.daemon, street)
        page = Page(browser, site.url, 390, 844)
        page.wait_text("#health summary", "The detector is down, so only movers are counted")
        page.screenshot("390-detector")
        page.tap("#settings")
        page.wait_text("#detector", "down")
        page.type("[id='key-detector.fps']", "4\n")
        page.type("[id='key-motion.kinds']", "person, dog\n")
        page.wait_saved()
        page.screenshot("390-detector-settings")
        assert site.setup["keys"] == {"detector.fps": 4, "motion.kinds": ["person", "dog"]}
