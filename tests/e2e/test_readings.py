"""Dials, wheels and displays as numbers, from the picture to the broker."""

import json
import urllib.request

import pytest
from harness import HEALTH_ONLY, STATS_ONLY, analyze, camstat, free_port, sets
from history_support import sum_of
from instruments import (
    DISPLAY,
    GAUGE,
    GAUGE_CENTRE,
    HEIGHT,
    METER,
    WIDTH,
    display,
    gauge,
    gauge_reading,
    meter,
    meter_readings,
    place,
    row_zone,
)
from painter import as_image, encode, texture
from PIL import Image, ImageChops, ImageFilter

BLACK = Image.new("RGB", (WIDTH, HEIGHT))


def save(folder, pictures):
    paths = [folder / f"{number}.ppm" for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        picture.save(path)
    return paths


def read_each(folder, name, pictures, *settings):
    reports = analyze(*save(folder, pictures), *STATS_ONLY, *settings)
    return [report["readings"][name] for report in reports]


def read_in_order(pictures, *settings, seconds=60):
    """The reports of a recording with a picture every so many seconds."""
    stream = b"".join(encode(picture, "PPM") for picture in pictures)
    return camstat(
        "analyze", "-", *sets(f"source.fps={1 / seconds}"), *settings, stdin=stream
    ).reports


def spoiled(picture):
    return [BLACK, picture.filter(ImageFilter.GaussianBlur(25))]


def test_a_gauge(tmp_path):
    values = [0, 0.7, 1.42, 3.1, 4]
    pictures = [*map(gauge, values), gauge(4.67), *spoiled(gauge(1))]
    answers = read_each(tmp_path, "boiler", pictures, *GAUGE)
    assert answers == [*(pytest.approx(value, abs=0.04) for value in values), None, None, None]


def test_a_gauge_whose_centre_was_clicked_badly(tmp_path):
    values = [1, 1.42, 2.6, 3.1]
    centre = place((GAUGE_CENTRE[0] + 2, GAUGE_CENTRE[1] - 2))
    settings = [*GAUGE, *sets(f"readings[0].centre={centre}")]
    answers = read_each(tmp_path, "boiler", list(map(gauge, values)), *settings)
    assert answers == pytest.approx(values, abs=0.03)


def test_a_display(tmp_path):
    texts = ["12345", "67890", "-38", "7", "", "Err", "1 2"]
    pictures = [*map(display, texts), *spoiled(display("88888"))]
    answers = read_each(tmp_path, "oven", pictures, *DISPLAY)
    assert answers == [1234.5, 6789, -3.8, 0.7, None, None, None, None, None]


def test_blanks_are_told_from_digits_that_are_hidden(tmp_path):
    pictures = [display("42", "black", "red"), display("42", "white", "black")]
    for level in (20, 240):
        cover = as_image(texture((48, 44), 1, 1, level - 3, level + 3))
        pictures.append(display("12345", "#808080", "#404040"))
        pictures[-1].paste(cover, (22, 14))
    assert read_each(tmp_path, "oven", pictures, *DISPLAY) == [4.2, 4.2, None, None]


@pytest.mark.parametrize("box", [(30, 20, 130, 52), (35, 21, 135, 53), (25, 19, 135, 54)])
def test_a_meter_is_not_one_off_as_its_wheels_turn_over_even_in_a_rough_box(box, tmp_path):
    values = [45678.23, 12399.5, 12399.95, 12399.99, 12400.01]
    pictures = [*map(meter, values), *spoiled(meter(5))]
    answers = read_each(tmp_path, "water", pictures, *sets(row_zone(box), meter_readings()))
    assert answers == [*(pytest.approx(value, abs=0.003) for value in values), None, None]


def test_a_counter_ignores_bad_readings_and_its_rate_works_in_a_rule():
    values = [100.0, 100.01, 100.02, 800.02, 100.04, 99.5, 100.06]
    rule = 'rules=({name="leak"; value="rates.water"; above=0.5; on_delay=0})'
    reports = read_in_order(map(meter, values), *STATS_ONLY, *METER, *sets(rule))
    answers = [report["readings"]["water"] for report in reports]
    expected = [100.0, 100.01, 100.02, None, 100.04, None, 100.06]
    assert answers == [value and pytest.approx(value, abs=0.003) for value in expected]
    assert reports[-1]["rates"]["water"] == pytest.approx(0.6, abs=0.06)
    assert [reports[0]["states"]["leak"], reports[-1]["states"]["leak"]] == [None, 1]


def test_a_wrong_first_value_is_corrected_even_if_its_digit_is_like_the_true_one():
    reports = read_in_order(map(meter, [100.02, *[700.02] * 3]), *STATS_ONLY, *METER)
    assert reports[-1]["readings"]["water"] == near(700.02)


def test_readings_follow_a_nudged_camera():
    nudged = ImageChops.offset(display("23456"), 12, 9)
    pictures = [display("12345")] * 15 + [nudged] * 25
    reports = read_in_order(pictures, *HEALTH_ONLY, *DISPLAY, *sets("health.learn=0"), seconds=1)
    answers = [report["readings"]["oven"] for report in reports]
    assert set(answers[:15]) == {1234.5}
    assert set(answers[17:]) == {2345.6} and set(answers) <= {1234.5, 2345.6, None}


def test_examples_say_which_end_of_a_pointer_counts(tmp_path):
    """They are taught with the value at the needle's tail, which no network would give."""
    settings = [*STATS_ONLY, *sets(gauge_reading(f'examples = "{tmp_path}/examples";'))]
    (picture,) = save(tmp_path, [gauge(1)])
    assert "an example of 1 " in camstat("teach", "boiler", "1,0", picture, *settings).stdout
    assert len(list(tmp_path.glob("examples/*.dial"))) == 1
    assert read_each(tmp_path, "boiler", [gauge(3)], *settings) == [pytest.approx(3, abs=0.04)]

    refusal = camstat("teach", "boiler", "5", picture, *settings, expect=64).stderr
    assert "5 is off the scale of boiler; give a value from 0 to 4" in refusal
    (picture,) = save(tmp_path, [BLACK])
    assert "shows nothing" in camstat("teach", "boiler", "1", picture, *settings, expect=65).stderr


def test_a_value_below_zero_is_not_taken_for_an_option(tmp_path):
    freezer = dial("(0.29, 0.8, -30), (0.71, 0.8, 10)", f'examples="{tmp_path}"')
    (picture,) = save(tmp_path, [gauge(1)])
    said = camstat("teach", "a", *STATS_ONLY, "-20.5", *sets(freezer), "--", picture).stdout
    assert "an example of -20.5 " in said


def dial(marks, keys=""):
    return f'readings=({{name="a"; type="dial"; centre=(0.5, 0.5); marks=({marks}); {keys}}})'


def row(corners, keys=""):
    zone = f'zones=({{name="row"; polygon=({corners}); metrics=[]}})'
    return [zone, f'readings=({{name="a"; type="wheels"; zone="row"; digits=5; {keys}}})']


BOX = "(0.1, 0.1), (0.9, 0.1), (0.9, 0.4), (0.1, 0.4)"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([dial("(0.2, 0.2, 0), (0.5, 0.2, 1), (0.8, 0.2, 2)")], "the marks are in a line"),
        ([dial("(0.3, 0.3, 0), (0.1, 0.1, 1)")], "in a line with the centre"),
        ([dial("(0.2, 0.8, 0), (0.5, 0.1, 4), (0.8, 0.8, 2)")], "2 comes after 4"),
        ([dial("(0.2, 0.8, 0), (0.8, 0.2, 1), (0.2, 0.2, 2), (0.8, 0.8, 3)")], "out of order"),
        ([dial("(0.5, 0.5, 0), (0.8, 0.8, 2)")], "is at the centre"),
        ([dial("(20, 80, 0), (0.8, 0.8, 2)")], "outside the picture"),
        ([dial("(0.5, 0.1, 0), (0.9, 0.5, 12)", "turn=10")], "does not fit a turn of 10"),
        ([dial("(0.5, 0.1, 25)", "turn=10")], "25 is off the scale of a turn of 10"),
        ([dial("(0.2, 0.8, 0), (0.8, 0.8, 2)", r'unit="\xb0C"')], "it is not UTF-8"),
        ([dial("(0.2, 0.8, 0), (0.8, 0.8, 2)", "max_rate=1")], "give it a `turn`"),
        ([dial("(0.48, 0.52, 0), (0.52, 0.52, 2)")], 'the dial "a" is too small to read'),
        (row("(0.1, 0.1), (0.2, 0.1), (0.2, 0.15), (0.1, 0.15)"), "a digit has 3.2 x 6.0 pixels"),
        (row("(0.1, 0.1), (0.1, 0.4), (0.9, 0.4), (0.9, 0.1)"), "has its corners out of order"),
        (row("(0.1, 0.1), (0.9, 0.1), (0.9, 0.4)"), "does not have four corners"),
        (row(BOX, "decimals=6"), "more decimals than digits"),
        (row(BOX, 'dials=["a"]'), "is not a dial that goes round"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause, tmp_path):
    (picture,) = save(tmp_path, [BLACK])
    assert cause in camstat("analyze", picture, *STATS_ONLY, *sets(*settings), expect=78).stderr


def test_a_unit_stays_text(broker, subscriber, start_daemon):
    unit = '"{{ 1 }}" <b> %s \\'
    port = free_port()
    settings = sets("name=shop", f"readings[2].unit={json.dumps(unit)}")
    settings += sets(f"http={{enabled=true; port={port}}}")
    daemon = start_daemon("-", *STATS_ONLY, *METER, *settings, port=broker.port)
    show(daemon, subscriber, meter(12.34), near(12.34))
    (config,) = subscriber.wait_objects("homeassistant/device/camstat_shop/config")
    sensors = [config["cmps"][name] for name in ("readings_water", "rates_water")]
    assert [each.pop("unit_of_measurement") for each in sensors] == [unit, f"{unit}/h"]
    assert "<b>" not in json.dumps(config)
    assert b"<b>" not in urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read()


def show(daemon, subscriber, picture, expected):
    """Feeds the picture until the meter's topic says what is expected, and returns what it says."""

    def says_it():
        daemon.feed(encode(picture, "PPM"))
        for text in subscriber.texts("camstat/shop/reading/water")[-1:]:
            if (None if text == "None" else float(text)) == expected:
                return text
        return None

    return daemon.wait_for(says_it, f"a reading of {expected}")


def near(value):
    return pytest.approx(value, abs=0.003)


def test_a_counter_in_the_daemon(broker, subscriber, start_daemon):
    port = free_port()
    camera = sets("name=shop", row_zone(), meter_readings("max_rate = 3600;"))
    outputs = sets(
        "mqtt.interval=0.05",
        "mqtt.home_assistant_interval=1",
        f"http={{enabled=true; port={port}}}",
    )
    daemon = start_daemon("-", *STATS_ONLY, *camera, *outputs, port=broker.port)
    show(daemon, subscriber, meter(45678.23), near(45678.23))
    last = float(show(daemon, subscriber, meter(45678.43), near(45678.43)))

    (config,) = subscriber.wait_objects("homeassistant/device/camstat_shop/config")
    sensor = config["cmps"]["readings_water"]
    kind = [sensor[key] for key in ("device_class", "state_class", "unit_of_measurement")]
    assert kind == ["water", "total_increasing", "m³"] and "enabled_by_default" not in sensor
    assert config["cmps"]["rates_water"]["unit_of_measurement"] == "m³/h"
    daemon.wait_for(
        lambda: last in [each["readings.water"] for each in subscriber.objects("camstat/+/values")],
        "every digit for Home Assistant",
    )
    scrape = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert f'camstat_reading{{camera="shop",reading="water"}} {last}\n' in scrape
    assert f"readings.water {last}" in camstat("status", *camera, env=daemon.env).stdout

    # After a restart it still knows that a lower value is a misreading.
    assert daemon.stop() == 0
    daemon.start()

    def doubts():
        daemon.feed(encode(meter(45078.43), "PPM"))
        status = camstat("status", "--json", *camera, env=daemon.env, expect=None).stdout
        return "less than it did" in json.loads(status or "{}").get("reasons", {}).get(
            "readings.water", ""
        )

    daemon.wait_for(doubts, "a doubt")
    show(daemon, subscriber, meter(45678.43), near(45678.43))

    # A true value is no consumption.
    camstat("teach", "water", "90000", *STATS_ONLY, *camera, env=daemon.env)
    show(daemon, subscriber, meter(45678.43), near(90000))
    show(daemon, subscriber, meter(45678.53), near(90000.1))
    assert daemon.stop() == 0
    assert [event["value"] for event in subscriber.objects("camstat/shop/event")] == [near(90000)]
    assert sum_of(daemon, "readings.water") == pytest.approx(0.3, abs=0.006)
