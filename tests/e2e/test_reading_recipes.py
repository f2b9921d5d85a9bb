"""The recipes for a water meter and a pressure gauge, on recordings of a few hours."""

import csv
from functools import cache

import pytest
from harness import ROOT, camstat, sets
from instruments import gauge, meter
from painter import encode


def follow(recipe, draw, values, minutes, *settings):
    """The reports of a recording that has a picture of each value, so many minutes apart."""
    picture = cache(lambda value: encode(draw(value), "PPM"))
    words = [
        "-c",
        ROOT / f"config/{recipe}.conf",
        *sets(f"source.fps={1 / 60 / minutes}", *settings),
    ]
    return camstat("analyze", "-", *words, stdin=b"".join(map(picture, values))).reports


def test_a_bath_is_no_leak_but_a_trickle_that_never_stops_is():
    bath = [12000, 12000, 12040, 12080, 12120, 12120, 12120, 12120]  # litres
    trickle = [12120 + step for step in range(1, 35)]  # 15 litres an hour
    litres = [*bath, *trickle, *[trickle[-1]] * 3]
    reports = follow("water-meter", meter, litres, 4, "readings[0].digits=5")
    readings = [1000 * report["readings"]["water"] for report in reports]
    assert readings == pytest.approx(litres, abs=0.3)
    raised = [step for step, report in enumerate(reports) if report["states"]["leak"]]
    assert 4 * (raised[0] - len(bath)) == pytest.approx(120, abs=4)
    assert reports[-1]["states"]["leak"] == 0


def test_a_low_pressure_must_last_and_a_high_one_need_not():
    bars = [1.5, 0.7, 1.5, 0.7, 0.7, 0.7, 0.7, 1.5, 3.1, 3.1, 1.5]
    reports = follow("pressure-gauge", gauge, bars, 2)
    assert [report["readings"]["pressure"] for report in reports] == pytest.approx(bars, abs=0.05)
    assert [report["states"]["low_pressure"] for report in reports] == [0] * 6 + [1] + [0] * 4
    assert [report["states"]["high_pressure"] for report in reports] == [0] * 9 + [1, 0]


def test_a_spreadsheet_has_each_digit_of_a_meter_and_its_use_in_each_span():
    litres = [12000, 12000, 12040, 12080, 12120, 12120]
    pictures = b"".join(encode(meter(value), "PPM") for value in litres)
    recipe = ["-c", ROOT / "config/water-meter.conf"]
    recipe += sets(f"source.fps={1 / 240}", "readings[0].digits=5")

    def column(*options):
        table = camstat("analyze", "-", *recipe, *options, stdin=pictures).stdout.splitlines()
        return [1000 * float(row["readings.water"]) for row in csv.DictReader(table)]

    assert column("--csv") == pytest.approx(litres, abs=0.3)
    assert column("--by", "480") == pytest.approx([0, 80, 40], abs=0.5)
