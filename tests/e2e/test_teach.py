"""`camstat teach`: what it adds, what it says, and what it refuses."""

import os
import re
import shutil

import pytest
from harness import analyze, camstat, sets
from mqtt_support import DISCOVERY
from PIL import Image
from yard import configure, ppm, teach_doors, write_labels, yard


def files(folder):
    return sorted(path for path in (folder / "examples").rglob("*") if path.is_file())


def table(text):
    rows = re.findall(r"^  (open|shut) +(\d+) +(\d+) +(\d+) +(\d+)$", text, re.M)
    return {name: tuple(map(int, counts)) for name, *counts in rows}


def test_examples_are_small_pictures_in_a_folder_for_each_class(tmp_path):
    config = teach_doors(tmp_path)
    assert (tmp_path / "examples/format").read_text() == "camstat examples 1\n"
    for name in ("open", "shut"):
        sizes = [Image.open(path).size for path in (tmp_path / "examples" / name).iterdir()]
        assert sizes == [(32, 32)] * 5
    assert table(camstat("teach", *config).stdout) == {"open": (5, 5, 0, 0), "shut": (5, 5, 0, 0)}

    before = files(tmp_path)
    again = camstat("teach", *config, "--labels", tmp_path / "labels.csv").stdout
    assert "added 0 examples to doors; it had 10 already" in again and files(tmp_path) == before


def test_a_mislabelled_example_is_named_and_teaching_it_again_corrects_it(tmp_path):
    config = teach_doors(tmp_path)
    yard(seed=9).save(slip := tmp_path / "slip.png")
    said = camstat("teach", *config, "LEFT", "Open", slip).stdout
    assert re.findall(r"mislabelled: (\S+)\.\w+\.png", said) == ["open/slip.left"]
    said = camstat("teach", *config, "left", "shut", slip).stdout
    assert "1 had another class" in said and "mislabelled:" not in said
    assert table(said) == {"open": (5, 5, 0, 0), "shut": (6, 6, 0, 0)}


def test_a_test_scores_and_adds_nothing(tmp_path):
    config = teach_doors(tmp_path)
    before = files(tmp_path)
    yard("open", seed=9).save(tmp_path / "new.png")
    yard(light=0.02).save(tmp_path / "night.png")
    (rows := tmp_path / "test.csv").write_text(
        "new.png,left,open\nnew.png,right,open\nnight.png,left,shut\n"
    )
    said = camstat("teach", *config, "--test", rows).stdout
    assert table(said) == {"open": (2, 1, 1, 0), "shut": (1, 0, 0, 1)}
    assert re.search(r"wrong: line 2, \S+new.png, right is open, but looks like shut", said)
    assert re.search(r"unknown: line 3, .* darker", said) and files(tmp_path) == before


@pytest.mark.parametrize(
    "row, code, words",
    [
        ("1.png,lefft,open", 65, 'no zone "lefft"; the nearest is "left"'),
        ("1.png,left,../ajar", 65, "its classes are open, shut"),
        ("1.png,left", 65, "the class is missing"),
        ("1.png,left,shut", 65, "line 3 gives this picture and zone another class"),
        ("absent.png,left,open", 66, "absent.png"),
        ("cut.png,left,open", 65, "cut.png"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(tmp_path, row, code, words):
    labels = write_labels(tmp_path)
    labels.write_text(labels.read_text() + row)
    (tmp_path / "cut.png").write_bytes((tmp_path / "0.png").read_bytes()[:999])
    said = camstat("teach", *configure(tmp_path), "--labels", labels, expect=code).stderr
    assert "labels.csv: line 11: " in said and words in said and not files(tmp_path)


def test_a_failed_write_adds_nothing(tmp_path):
    (tmp_path / "examples").mkdir()
    (obstacle := tmp_path / "examples/open").write_text("not a folder")
    said = camstat("teach", *configure(tmp_path), "--labels", write_labels(tmp_path), expect=73)
    assert "nothing was added" in said.stderr and files(tmp_path) == [obstacle]


def test_damaged_examples_are_skipped_and_a_later_format_is_left_alone(tmp_path):
    config = teach_doors(tmp_path)
    folder = tmp_path / "examples/open"
    (folder / "cut.png").write_bytes(min(folder.iterdir()).read_bytes()[:200])
    shutil.copy(tmp_path / "0.png", folder / "large.png")
    os.mkfifo(folder / "pipe.png")
    result = camstat("analyze", *config, tmp_path / "1.png")
    assert re.findall(r"skipped the example \S+/(\w+).png", result.stderr) == [
        "cut",
        "large",
        "pipe",
    ]
    assert result.reports[0]["classes"] == {"left": "open", "right": "shut"}

    (tmp_path / "examples/format").write_text("camstat examples 2\n")
    assert analyze(*config, tmp_path / "1.png")[0]["classes"] == {"left": None, "right": None}
    said = camstat("teach", *config, "left", "open", tmp_path / "1.png", expect=65).stderr
    assert "from a later camstat" in said


def test_the_number_of_examples_has_a_limit(tmp_path):
    (folder := tmp_path / "examples/open").mkdir(parents=True)
    for number in range(4995):
        (folder / f"{number}.png").touch()
    said = camstat("teach", *configure(tmp_path), "--labels", write_labels(tmp_path), expect=65)
    assert "limit of 5000" in said.stderr and len(files(tmp_path)) == 4995


@pytest.mark.parametrize(
    "setting, words",
    [
        ('classifiers[0].classes=["a", "Unknown"]', "stands for a zone with no class"),
        ('classifiers[0].classes=["a", "A"]', "two classes"),
        ('classifiers[0].classes=["a", "../b"]', "plain letters"),
        ('classifiers[0].zones=["gate*"]', "names no zone"),
        (
            'classifiers=({name="a"; zones=["*"]; classes=["x", "y"]},'
            '{name="b"; zones=["left"]; classes=["x", "y"]})',
            'has the classifier "a" already',
        ),
        ('zones[0].metrics=["edges"]', "edges.enabled = true"),
    ],
)
def test_bad_settings_are_refused(tmp_path, setting, words):
    assert words in camstat("teach", *configure(tmp_path), *sets(setting), expect=78).stderr


def test_a_running_daemon_is_taught_and_remembers(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, "delay = 0;", "mqtt = { interval = 0.05; };")
    daemon = start_daemon("-", *config, port=broker.port)
    topic = "camstat/yard/class/left"

    def show(door):
        count = len(daemon.summaries)
        daemon.feed(ppm(yard(door, seed=count)))
        daemon.wait_for(lambda: len(daemon.summaries) > count, "its summary")

    def expect_following():
        for door in ("shut", "open", "shut"):
            show(door)
            subscriber.wait_text(topic, door)

    subscriber.wait_text("camstat/yard/status", "online")
    assert "no frame" in camstat("teach", *config, "left", "shut", env=daemon.env, expect=69).stderr
    for door in ("shut", "open"):
        show(door)
        subscriber.wait_text(topic, "None")
        camstat("teach", *config, "left", door, env=daemon.env)
    daemon.wait_log("doors now has 2 examples")
    expect_following()
    assert len(list(daemon.state.glob("yard/examples/doors/*/*.png"))) == 2
    entities = subscriber.objects(DISCOVERY)[-1]["cmps"].values()
    [sensor] = [each for each in entities if each.get("state_topic") == topic]
    assert (sensor["device_class"], sensor["options"]) == ("enum", ["open", "shut"])

    # The class outlasts a reload that renumbers the classes and would delay a change.
    config[1].write_text(
        config[1]
        .read_text()
        .replace('"open", "shut"', '"shut", "open"')
        .replace("delay = 0", "delay = 600")
    )
    assert daemon.reload()
    show("open")
    assert daemon.summaries[-1]["classes"]["left"] == "shut"

    assert daemon.stop() == 0
    assert (
        "no daemon" in camstat("teach", *config, "left", "shut", env=daemon.env, expect=69).stderr
    )
    configure(tmp_path, "delay = 0;", "mqtt = { interval = 0.05; };")
    daemon.start()
    expect_following()
