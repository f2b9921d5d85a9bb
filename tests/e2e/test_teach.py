"""`camstat teach`: what it adds, what it says, and what it refuses."""

import fcntl
import os
import re
import shutil
import subprocess

import pytest
from harness import CAMSTAT, analyze, camstat, environment, sets
from mqtt_support import DISCOVERY
from PIL import Image, PngImagePlugin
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


def test_a_class_in_another_letter_case_keeps_its_examples(tmp_path):
    config = [*teach_doors(tmp_path), *sets('classifiers[0].classes=["Open", "SHUT"]')]
    yard("open", seed=9).save(tmp_path / "new.png")
    assert (
        "no class uses"
        not in camstat("teach", *config, "left", "open", tmp_path / "new.png").stderr
    )
    assert analyze(*config, tmp_path / "1.png")[0]["classes"] == {"left": "Open", "right": "SHUT"}
    assert {path.parent.name for path in files(tmp_path)} == {"examples", "open", "shut"}


def test_an_example_is_known_by_its_pixels_whatever_its_name(tmp_path):
    config = teach_doors(tmp_path)
    renamed = [*config, *sets("zones[0].name=gate")]
    shutil.copy(tmp_path / "1.png", copy := tmp_path / "copy.png")
    assert "it had 1 already" in camstat("teach", *renamed, "gate", "open", copy).stdout
    said = camstat("teach", *renamed, "gate", "shut", copy).stdout
    assert "1 had another class" in said
    assert [counts[0] for counts in table(said).values()] == [4, 6]


def test_two_zones_that_look_the_same_keep_their_classes_when_taught_again(tmp_path):
    yard(light=0).save(tmp_path / "night.png")
    (rows := tmp_path / "labels.csv").write_text("night.png,left,open\nnight.png,right,shut\n")
    for _ in range(2):
        said = camstat("teach", *configure(tmp_path), "--labels", rows).stdout
        assert [counts[0] for counts in table(said).values()] == [1, 1]


def test_a_class_may_have_the_name_of_the_format_file(tmp_path):
    config = [*configure(tmp_path), *sets('classifiers[0].classes=["open", "format"]')]
    yard("open").save(picture := tmp_path / "door.png")
    assert "warning" not in camstat("teach", *config, "left", "open", picture).stderr
    camstat("teach", *config, "right", "format", picture)
    assert analyze(*config, picture)[0]["classes"] == {"left": "open", "right": "format"}


def test_drafts_are_removed_once_their_teaching_has_ended(tmp_path):
    config = teach_doors(tmp_path)
    (draft := tmp_path / "examples/shut/.live.left.0badcafe.png.123").touch()
    (foreign := tmp_path / "examples/shut/.DS_Store").touch()
    other_teaching = os.open(tmp_path / "examples", os.O_RDONLY)
    fcntl.flock(other_teaching, fcntl.LOCK_SH)
    camstat("teach", *config, "left", "open", tmp_path / "1.png")
    assert draft.exists()
    os.close(other_teaching)
    camstat("teach", *config, "left", "open", tmp_path / "1.png")
    assert not draft.exists() and foreign.exists()


def test_the_text_in_an_example_takes_no_memory(tmp_path):
    config = teach_doors(tmp_path)

    def peak_kib():
        review = subprocess.Popen([CAMSTAT, "teach", *config], env=environment())
        _, status, usage = os.wait4(review.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    before = peak_kib()
    comments = PngImagePlugin.PngInfo()
    comments.add_text("note", "x" * 7_000_000, zip=True)
    comments.chunks *= 100
    Image.new("RGB", (32, 32)).save(tmp_path / "examples/open/noted.png", pnginfo=comments)
    assert peak_kib() < before + 50_000
    assert table(camstat("teach", *config).stdout)["open"][0] == 6


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16"])
def test_an_example_may_be_any_kind_of_png(tmp_path, mode):
    (folder := tmp_path / "examples/open").mkdir(parents=True)
    white = Image.new("L", (32, 32), 255).convert(mode.replace("I;16", "I"))
    (white.point(lambda level: level * 257) if mode == "I;16" else white).save(folder / "any.png")
    Image.new("RGB", (192, 128), "white").save(picture := tmp_path / "white.png")
    said = camstat("teach", *configure(tmp_path), "left", "open", picture).stdout
    assert "it had 1 already" in said


def test_a_daemon_takes_up_a_slow_copy_and_names_unused_examples(tmp_path, start_daemon):
    config = teach_doors(tmp_path)
    example = min((tmp_path / "examples/open").iterdir())
    data = example.read_bytes()
    example.write_bytes(data[:100])
    shutil.copytree(tmp_path / "examples/shut", tmp_path / "examples/closed")
    shutil.copytree(tmp_path / "examples/shut", tmp_path / "examples/shut.old")
    daemon = start_daemon("-", *config)
    daemon.feed(ppm(yard()))
    daemon.wait_log(f"no class uses the 5 examples in {tmp_path}/examples/closed;")
    example.write_bytes(data)
    daemon.wait_log("doors now has 10 examples")
    assert daemon.log.count("no class uses") == 1


def test_the_examples_of_a_renamed_classifier_are_named(tmp_path):
    config = configure(tmp_path, "")
    state = {"STATE_DIRECTORY": str(tmp_path / "state")}
    camstat("teach", *config, "--labels", write_labels(tmp_path), env=state)
    said = camstat("teach", *config, *sets("classifiers[0].name=gates"), env=state).stderr
    unused = re.findall(r"no class uses the 5 examples in \S+/examples/(\S+);", said)
    assert sorted(unused) == ["doors/open", "doors/shut"]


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


@pytest.mark.parametrize(
    "words, code, cause",
    [
        (["--event", "7"], 64, "give one kind"),
        (["--event", "7th", "car"], 64, "takes an id"),
        (["--event", "7", "car"], 78, "learns from events"),
    ],
)
def test_an_event_that_cannot_be_taught_is_refused(tmp_path, words, code, cause):
    assert cause in camstat("teach", *configure(tmp_path), *words, expect=code).stderr
