"""`camstat teach objects COUNT`. tests/unit/metric/count_fit_test.c checks the choice of fit."""

import json

import numpy as np
import pytest
from harness import STATS_ONLY, camstat, sets
from PIL import Image
from website import EditableWebsite

Y, X = np.mgrid[:240, :320]
LEFT = 'zones = ({ name = "left"; polygon = ((0, 0), (0.5, 0), (0.5, 1), (0, 1)); });'


def draw(path, centres, contrasts, diameter=14):
    picture = np.zeros(X.shape)
    for (x, y), contrast in zip(centres, contrasts, strict=True):
        disc = contrast * (diameter / 2 + 0.5 - np.hypot(X - x, Y - y)).clip(0, 1)
        picture = np.maximum(picture, disc)
    Image.fromarray((40 + picture).astype(np.uint8)).save(path)
    return path


def tray(path, parts, stains, light=1.0):
    """Parts and fainter stains, in rows of six, of which three are on the left."""
    centres = [(35 + 50 * (n % 6), 30 + 45 * (n // 6)) for n in range(parts + stains)]
    return draw(path, centres, [150 * light] * parts + [70 * light] * stains)


class Bench:
    """A configuration, and a state folder that outlasts each command."""

    def __init__(self, folder, keys="", zones=""):
        (config := folder / "tray.conf").write_text(
            f'name = "tray"; {zones}\n'
            f"objects = {{ enabled = true; min_diameter = 8; max_diameter = 20; {keys} }};"
        )
        self.words = ["-c", config, *STATS_ONLY]
        self.env = {"STATE_DIRECTORY": str(folder / "state")}
        self.file = folder / "state/tray/examples/objects.json"

    def run(self, verb, *words, expect=0):
        return camstat(verb, *self.words, *words, env=self.env, expect=expect)

    def counts(self, *words):
        return [report["objects"]["count"] for report in self.run("analyze", *words).reports]


@pytest.mark.parametrize(
    "method, zones, name, row",
    [("spots", LEFT, "zones.left.objects", "6 9 6"), ("regions", "", "objects", "12 18 12")],
    ids=["spots", "regions"],
)
def test_one_count_fits_the_threshold_unless_that_is_set(tmp_path, method, zones, name, row):
    bench = Bench(tmp_path, f'method = "{method}";', zones)
    told, other = tray(tmp_path / "told.png", 12, 6), tray(tmp_path / "other.png", 7, 9)
    assert bench.counts(other) == [16]
    said = bench.run("teach", name, row.split()[0], told).stdout
    assert f"{row} {name} in told.png" in " ".join(said.split())
    assert bench.counts(other) == [7]
    assert bench.counts(other, *sets("objects.threshold=0.1")) == [16]


def test_counts_in_two_lights_hold_in_a_third_and_can_be_tested_and_forgotten(tmp_path):
    bench = Bench(tmp_path)
    tray(tmp_path / "day.png", 12, 6, light=1.4)
    tray(tmp_path / "dusk.png", 10, 4, light=0.5)
    other = tray(tmp_path / "other.png", 9, 5, light=0.8)
    (rows := tmp_path / "rows.csv").write_text("day.png,objects,12\ndusk.png,objects,10\n")
    assert "typical contrast" in bench.run("teach", "--labels", rows).stdout
    rows.write_text("other.png,objects,10\n")
    assert "objects is 10, and camstat says 9" in bench.run("teach", "--test", rows).stdout
    resized = bench.run("analyze", other, *sets("objects.max_diameter=18"))
    assert resized.reports[0]["objects"]["count"] == 14 and "tell them again" in resized.stderr
    bench.run("teach", "objects", "auto")
    assert not bench.file.exists()


def test_a_count_splits_clumps_and_telling_it_again_corrects_it(tmp_path):
    def pairs(name, count):
        centres = [
            (40 + 70 * n + apart, y) for n in range(count) for y in (60, 160) for apart in (0, 9)
        ]
        return draw(tmp_path / name, centres, [120] * len(centres), diameter=12)

    bench = Bench(tmp_path)
    told, other = pairs("told.png", 4), pairs("other.png", 3)
    assert bench.counts(other) == [6]
    assert "far from 1 of them" in bench.run("teach", "objects", "160", told).stdout
    assert "told 1 count, by which clumps" in bench.run("teach", "objects", "16", told).stdout
    assert bench.counts(other) == [12]
    assert bench.counts(other, *sets("objects.drop_clutter=true")) == [6]


@pytest.mark.parametrize(
    "name, value, words",
    [
        ("objects", "many", "is not a number"),
        ("objects", "2.5", "give a whole number"),
        ("objects", "1,200", "can be read in two ways"),
        ("zones.lift.objects", "3", 'the nearest is "zones.left.objects"'),
    ],
)
def test_a_bad_count_is_refused(tmp_path, name, value, words):
    assert words in Bench(tmp_path, zones=LEFT).run("teach", name, value, expect=64).stderr


@pytest.mark.parametrize(
    "text, words",
    [('{"version": 1, "counts": [{}]}', "is damaged"), ('{"version": 2}', "from a later camstat")],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, text, words):
    bench = Bench(tmp_path)
    bench.file.parent.mkdir(parents=True)
    bench.file.write_text(text)
    said = bench.run("teach", expect=65).stderr
    assert "as if no count had been told" in said and str(bench.file) in said
    assert words in said and bench.file.read_text() == text


def test_a_running_daemon_is_told_on_the_page_and_by_the_command(tmp_path):
    bench = Bench(tmp_path)
    source = sets(f"source.path={tray(tmp_path / 'tray.png', 12, 6)}", "source.loop=true")
    with EditableWebsite(tmp_path, *bench.words, *source) as site:

        def wait_count(count):
            def is_reported():
                samples = site.metrics().items()
                return count in [n for name, n in samples if name.startswith("camstat_objects{")]

            site.daemon.wait_for(is_reported, f"a count of {count}")

        wait_count(18)
        assert "the threshold is" in site.ask("teach", name="objects", value="12").json["said"]
        wait_count(12)
        assert site.ask("teach", name="objects", value="auto").status == 200
        wait_count(18)
        for count in "13", "12":  # the second meets the reload that the first has caused
            camstat("teach", *bench.words, "objects", count, env=site.daemon.env)
        wait_count(12)
        stored = json.loads((site.daemon.state / "tray/examples/objects.json").read_text())
        assert stored["version"] == 1 and [each["count"] for each in stored["counts"]] == [12]
