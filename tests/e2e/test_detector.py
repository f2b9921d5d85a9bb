"""A detector beside the movers, its faults, and camstat-detect."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, camstat, sets
from motion_stage import DOOR, LEARNING_FRAMES, MOTION_ONLY, clip, counts, events
from painter import walk

COUPLE = walk((0, -15, 60), (2, 175, 60), size=28)
DETECT = ROOT / "packaging/camstat-detect.py"


def with_detector(fault, log):
    command = [sys.executable, "-S", Path(__file__).with_name("scripted_detector.py"), fault, log]
    detector = f"detector={{command={json.dumps(list(map(str, command)))}; size=80}}"
    return [*MOTION_ONLY, *sets(DOOR, detector)]


def pictures_given(log):
    """The process, the frame, the width and the height of each."""
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def test_a_couple_counts_as_two_people_and_pictures_go_only_while_they_move(tmp_path):
    log = tmp_path / "log"
    video = clip(6, COUPLE, fps=20)
    reports = camstat("analyze", "-", *with_detector("none", log), stdin=video).reports
    assert counts(reports) == (0, 2)
    assert [event["kind"] for event in events(reports)] == ["person", "person"]
    assert reports[-1]["lines"]["door"]["kinds"]["person"] == {"in": 0, "out": 2}
    assert {report["states"]["detector_down"] for report in reports} == {0}
    _, frames, widths, heights = zip(*pictures_given(log), strict=True)
    assert (set(widths), set(heights)) == ({80}, {60})
    assert frames[0] > LEARNING_FRAMES and frames[-1] < LEARNING_FRAMES + 20 * 4
    assert set(np.diff(frames)) == {2}


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("exit", "ended with status 3"),
        ("text", "not a JSON list"),
        ("pixels", "far outside the picture"),
        ("twice", "more than one line"),
    ],
)
def test_the_movers_are_counted_when_the_detector_fails(tmp_path, fault, words):
    settings = with_detector(fault, tmp_path / "log")
    result = camstat("analyze", "-", *settings, stdin=clip(2, COUPLE))
    assert counts(result.reports) == (0, 1)
    assert result.reports[-1]["states"]["detector_down"] == 1
    assert words in result.stderr


def start_on_a_loop(start_daemon, tmp_path, fault):
    video = tmp_path / "door.y4m"
    video.write_bytes(clip(2, COUPLE, fps=40))
    settings = sets("name=door", "source.loop=true", "mqtt.interval=0.05")
    return start_daemon(video, *with_detector(fault, tmp_path / "log"), *settings)


def test_the_daemon_starts_a_killed_detector_again_and_ends_it_with_itself(tmp_path, start_daemon):
    daemon = start_on_a_loop(start_daemon, tmp_path, "none")
    first = daemon.wait_for(lambda: pictures_given(tmp_path / "log"), "a picture")[0][0]
    os.kill(first, signal.SIGKILL)
    daemon.wait_log("was ended by signal 9")
    daemon.wait_log("the detector answers again")
    second = pictures_given(tmp_path / "log")[-1][0]
    assert second != first
    assert daemon.stop() == 0
    assert not Path(f"/proc/{second}").exists()


def test_the_daemon_counts_on_while_the_detector_hangs_and_its_status_says_so(
    tmp_path, start_daemon
):
    daemon = start_on_a_loop(start_daemon, tmp_path, "hang")
    daemon.wait_log("the detector is too slow")
    daemon.wait_for(lambda: counts(daemon.summaries)[1] > 0, "a crossing")
    assert daemon.wait_summaries(2)[-1]["states"]["detector_down"] == 1
    assert "too slow" in camstat("status", *sets("name=door"), env=daemon.env, expect=None).stdout
    assert daemon.stop() == 0


# camstat-detect


@pytest.fixture(scope="module")
def program():
    spec = importlib.util.spec_from_file_location("camstat_detect", DETECT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class BrightFinder:
    """A model that takes what is white for a car, twice over, and answers in one of YOLO's ways."""

    def __init__(self, layout, shape, unit):
        self.layout, self.shape, self.unit = layout, shape, unit

    def run(self, batch):
        assert (list(batch.shape), batch.dtype) == (self.shape, np.float32)
        rows, columns = (batch[0].min(self.shape.index(3) - 1) > 0.7).nonzero()
        start = np.array([columns.min(), rows.min()]) / self.unit
        end = np.array([columns.max() + 1, rows.max() + 1]) / self.unit
        if self.layout == "chosen":
            return np.array([[[*start, *end, 0.8, 2], [*start, *end, 0.01, 0]]])
        boxes = np.zeros((200, 84))
        boxes[:2, :4] = [*(start + end) / 2, *(end - start)]
        boxes[:2, 4 + 2] = (0.6, 0.8)
        if self.layout == "columns":
            return boxes.T[None]
        return np.insert(boxes, 4, 1, axis=1)[None]


@pytest.mark.parametrize("layout", ["chosen", "columns", "rows"])
@pytest.mark.parametrize(("shape", "unit"), [([1, 3, 160, 160], 1), ([1, 320, 320, 3], 320)])
def test_each_kind_of_output_gives_one_box_in_the_pictures_own_terms(program, layout, shape, unit):
    picture = np.zeros((180, 320, 3), np.uint8)
    picture[36:90, 64:160] = 255
    found = program.detect(BrightFinder(layout, shape, unit), picture, program.read_labels(None))
    box = pytest.approx([0.2, 0.2, 0.5, 0.5], abs=0.01)
    assert found == [{"label": "car", "score": 0.8, "box": box}]


def test_a_model_with_other_classes_asks_for_their_names(program):
    model = BrightFinder("columns", [1, 3, 32, 32], 1)
    with pytest.raises(SystemExit, match="--labels"):
        program.detect(model, np.full((32, 32, 3), 255, np.uint8), ["cat", "dog"])


@pytest.mark.parametrize(("name", "words"), [("yolo.pt", "export"), ("absent.onnx", "cannot read")])
def test_a_model_that_cannot_be_used_is_named(tmp_path, name, words):
    done = subprocess.run([DETECT, tmp_path / name], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr and name in done.stderr
