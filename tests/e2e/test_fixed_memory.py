"""After the first frame, camstat's own code allocates nothing and creates no OpenCL object.

Every object that it has created, it releases.
"""

import contextlib
import re
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import motion_stage
import pytest
from harness import (
    CAMSTAT,
    SMALL_AND_QUICK,
    STATS_ONLY,
    camstat,
    free_port,
    sets,
    wait_for,
    y4m_header,
)
from instruments import METER, meter
from painter import as_image, encode, texture, walk
from yard import ppm, teach_doors, yard

pytestmark = pytest.mark.no_sanitizer("it replaces malloc too")

WIDTH, HEIGHT = 160, 120
EVERYTHING = sets(
    'filters=({type="gauss"}, {type="open"; dims=3})',
    "keypoints={enabled=true; descriptors=true}",
    "objects.enabled=true",
    "health={learn=0; on_delay=0; off_delay=0}",
    'zones=({name="half"; polygon=((0, 0), (1, 0), (0, 1))})',
    'rules=({name="lit"; value="zones.half.stats.mean"; above=0.2; needs_light=false})',
    'lines=({name="door"; from=(0.5, 0); to=(0.5, 1)})',
)


def scene(number):
    """Texture that shifts a little, and every fourth frame darkness."""
    picture = as_image(texture((WIDTH, HEIGHT), 1, WIDTH // 24))
    picture = picture.rotate(0, translate=(number % 2, 0))
    return picture.point(lambda _: 0) if number % 4 == 3 else picture


def jpeg(picture):
    return encode(picture, "JPEG")


def visit(port, page):
    def fetch():
        with contextlib.suppress(urllib.error.HTTPError):  # no frame came in time
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/{page}").read()

    return wait_for(fetch, page)


def live_objects(log):
    """How many of each kind have been created and not released."""
    live = Counter()
    for verb, kind in re.findall(
        r"^cl(Create|Retain|Release)(\w+?)(?:With\w+)? ", log.read_text(), re.M
    ):
        live[re.sub(r".*Buffer|Image", "MemObject", kind)] += -1 if verb == "Release" else 1
    assert {"Context", "CommandQueue", "Program", "Kernel", "MemObject"} <= set(live)
    return {kind: count for kind, count in live.items() if count}


def test_the_spy_knows_every_call_that_can_create_or_release_an_object():
    pattern = rb"\0(cl(?:Create|Enqueue|Release|Retain)[A-Za-z]+)(?=\0)"
    used = {name.decode() for name in re.findall(pattern, Path(CAMSTAT).read_bytes())}
    watched = set(re.findall(r"SPY_ON\((\w+),", Path(__file__).with_name("spy.c").read_text()))
    assert "clCreateBuffer" in used
    assert {name for name in used - watched if not name.endswith(("KHR", "Properties"))} == set()


@pytest.mark.parametrize("settings", [[], EVERYTHING], ids=["default", "everything"])
def test_analyze(settings, spy, tmp_path):
    clip = tmp_path / "clip.mjpeg"
    clip.write_bytes(b"".join(jpeg(scene(number)) for number in range(40)))
    notes = {}
    for frames in (1, 40):
        log = tmp_path / f"spy{frames}"
        flags = ["--frames", str(frames), *(["--points"] if settings else [])]
        env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
        assert len(camstat("analyze", clip, *flags, *settings, env=env).reports) == frames
        assert {"malloc", "calloc", "clCreateBuffer"} <= set(log.read_text().split())
        assert live_objects(log) == {}
        # What comes before the plan's last kernel depends on what the cache holds.
        notes[frames] = log.read_text().rpartition("clCreateKernel")[2].splitlines()
    assert notes[40] == notes[1]


def test_the_environment_is_complete_before_any_thread_starts(spy, tmp_path, start_daemon):
    log = tmp_path / "spy"
    daemon = start_daemon("pattern", env={"LD_PRELOAD": spy, "SPY_LOG": str(log)})
    daemon.wait_summaries()
    daemon.stop()
    assert "clCreateKernel" in log.read_text()
    assert not [line for line in log.read_text().splitlines() if "among_threads" in line]


OWN_PLANE = sets('zones=({name="a"; polygon=((0, 0), (1, 0), (0, 1)); filters=({type="dog"})})')


@pytest.mark.parametrize(
    "settings", [[], OWN_PLANE, EVERYTHING], ids=["default", "own plane", "everything"]
)
def test_more_queues_give_the_numbers_of_one(settings, spy, tmp_path):
    clip = tmp_path / "clip.y4m"
    pictures = (scene(number).resize((640, 480)).tobytes() for number in range(40))
    clip.write_bytes(y4m_header(640, 480) + b"".join(b"FRAME\n" + each for each in pictures))
    arguments = ["analyze", clip, *settings, *(["--points"] if settings is EVERYTHING else [])]
    devices = [{"POCL_MAX_PTHREAD_COUNT": cores} for cores in "14"] + [{"SPY_DISCRETE": "1"}]
    reports = []
    for queues, device in enumerate(devices, 1):
        log = tmp_path / f"spy{queues}"
        env = {"LD_PRELOAD": spy, "SPY_LOG": str(log), **device}
        reports.append(camstat(*arguments, env=env).reports)
        assert log.read_text().count("clCreateCommandQueue") == queues
        assert live_objects(log) == {}
        assert reports[-1] == reports[0]


def test_a_discrete_device_feeds_its_queues_in_turn(spy):
    settings = sets("source.path=pattern")
    plan = camstat("check", *settings, env={"LD_PRELOAD": spy, "SPY_DISCRETE": "1"}).stdout
    stages = [stage for stage in re.findall(r"(\w+) +\w+ +global", plan) if stage != "ingest"]
    assert stages[:6] == ["blobs", "edges", "blobs", "stats", "blobs", "entropy"]


@pytest.mark.parametrize("everything", [False, True], ids=["default", "everything"])
def test_the_daemon(everything, spy, tmp_path, broker, subscriber, start_daemon):
    port = free_port()
    settings = sets("name=a", "mqtt.interval=0.02", "source.timeout=600")
    if everything:
        settings += EVERYTHING + sets("http.enabled=true", f"http.port={port}")
        settings += sets("mqtt.frames=true", "mqtt.commands=true", "mqtt.snapshots=true")
        settings += sets("history.pictures=true")
    log = tmp_path / "spy"
    env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
    daemon = start_daemon("-", *settings, port=broker.port, env=env)
    daemon.feed(y4m_header(WIDTH, HEIGHT))
    subscriber.wait_text("camstat/a/status", "online")

    def show(number):
        count = len(daemon.summaries)
        daemon.feed(b"FRAME\n" + scene(number).tobytes())
        daemon.wait_for(lambda: len(daemon.summaries) > count, "its summary")

    show(0)
    at_first_frame = log.read_text()
    for number in range(1, 20):
        show(number)
        if everything and number % 5 == 0:
            subscriber.publish("camstat/a/cmd/relearn")
    if everything:
        with ThreadPoolExecutor() as viewer:
            pages = ("", "metrics", "schema.json", "update.json", "picture.jpg")
            visits = viewer.submit(lambda: [visit(port, page) for page in pages])
            while not visits.done():
                show(0)
            assert all(visits.result())
        wait_for(lambda: any(m.topic.endswith("/snapshot") for m in subscriber.messages), "one")
        assert subscriber.objects("camstat/a/event")
    subscriber.wait_objects("camstat/a/summary", 20)
    assert "clCreateKernel" in at_first_frame
    assert log.read_text() == at_first_frame


def test_a_daemon_that_judges_zones(spy, tmp_path, broker, subscriber, start_daemon):
    log = tmp_path / "spy"
    settings = sets("mqtt.interval=0.02", "classifiers[0].delay=0", "classifiers[0].strict=true")
    env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
    daemon = start_daemon("-", *teach_doors(tmp_path), *settings, port=broker.port, env=env)
    notes = []
    for seed, door in enumerate(["shut", "open"] * 8):
        daemon.feed(ppm(yard(door, seed=seed)))
        subscriber.wait_text("camstat/yard/class/left", door)
        notes.append(log.read_text())
    assert "clCreateKernel" in notes[0] and notes[-1] == notes[0]


def test_a_daemon_that_reads_a_meter(spy, tmp_path, broker, subscriber, start_daemon):
    log = tmp_path / "spy"
    settings = [
        *STATS_ONLY,
        *METER,
        *sets("name=a", "readings[2].max_rate=3600", "mqtt.interval=0.02"),
    ]
    env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
    daemon = start_daemon("-", *settings, port=broker.port, env=env)
    notes = []
    for value in (100.25, 100.45, 100.65):

        def reads_it(value=value):
            daemon.feed(encode(meter(value), "PPM"))
            texts = subscriber.texts("camstat/a/reading/water")
            return any(text != "None" and abs(float(text) - value) < 0.01 for text in texts)

        daemon.wait_for(reads_it, f"a reading of {value}")
        notes.append(log.read_text())
    assert "clCreateKernel" in notes[0] and notes[-1] == notes[0]


def test_reloads_and_a_stop_release_every_object(spy, tmp_path, start_daemon):
    log, config = tmp_path / "spy", tmp_path / "camstat.conf"
    config.write_text("")
    env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
    daemon = start_daemon("pattern", "-c", config, *SMALL_AND_QUICK, env=env)
    daemon.wait_summaries()
    at_start = live_objects(log)
    for text, taken in [
        ('filters = ({type = "gauss"});', True),
        ("stats = {work_group = [256, 256]};", False),
        ("opencl = {strip_width = 64};", True),
        ("", True),
    ]:
        config.write_text(text + "\n")
        assert daemon.reload() == taken
    daemon.wait_for(lambda: live_objects(log) == at_start, "the old objects to go")
    assert daemon.stop() == 0
    assert live_objects(log) == {}


def test_tracking_and_counting(spy, tmp_path):
    video = motion_stage.clip(2, walk((0, -10, 60), (2, 170, 60)))
    settings = [*motion_stage.MOTION_ONLY, *sets(motion_stage.DOOR)]
    notes = []
    for frames, crossings in ((1, 0), (70, 1)):
        log = tmp_path / f"spy{frames}"
        env = {"LD_PRELOAD": spy, "SPY_LOG": str(log)}
        result = camstat("analyze", "-", f"--frames={frames}", *settings, stdin=video, env=env)
        assert result.reports[-1]["lines"]["door"]["out"] == crossings
        notes.append(log.read_text().rpartition("clCreateKernel")[2].splitlines())
    assert notes[1] == notes[0]


def test_motion_plans_at_most_32_bytes_for_each_pixel_of_its_model():
    size = sets("source.width=1920", "source.height=1080")
    printed = camstat("check", "pattern", *motion_stage.MOTION_ONLY, *size).stdout
    assert 16 < int(re.search(r"memory plan: (\d+) bytes", printed)[1]) / (480 * 270) <= 32


def test_the_default_plan_at_1080p_is_at_most_16_mib():
    printed = camstat("check", *sets("source.width=1920", "source.height=1080")).stdout
    assert 1920 * 1080 < int(re.search(r"memory plan: (\d+) bytes", printed)[1]) <= 16 * 2**20
