"""From a real V4L2 driver to a real broker. Runs in a guest: `make test-capture`."""

import fcntl
import io
import struct
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from harness import Broker, Daemon, Subscriber, analyze, camstat, sets, wait_for, write_pgm
from PIL import Image

VIVID, VIVID_MULTIPLANAR, LOOPBACK = "/dev/video0", "/dev/video1", "/dev/video10"
SUMMARY, CAMERA = "camstat/rig/summary", "camstat/rig/camera"
WIDTH, HEIGHT = 320, 180
VIDIOC_S_FMT, VIDIOC_STREAMON, BUF_TYPE_VIDEO_OUTPUT = 0xC0D05605, 0x40045612, 2
CONFIG = ("-c", Path(__file__).with_name("capture.conf"))

# Eight bars of equal width: every mix of full red, green and blue.
BARS = [0.299 * r + 0.587 * g + 0.114 * b for r in (0, 1) for g in (0, 1) for b in (0, 1)]
BARS_VARIANCE = sum((luma - 0.5) ** 2 for luma in BARS) / 8

# Shaded squares, which give edges, blobs and entropy, and keep off black and white.
SCENE = bytes(
    40 + x // 8 + y // 6 + 120 * (x % 40 < 9 + y // 30 and y % 30 < 9)
    for y in range(HEIGHT)
    for x in range(WIDTH)
)


@pytest.fixture
def watch(tmp_path):
    """Starts a broker, a subscriber and a daemon on a device, and returns the last two."""
    with ExitStack() as running:

        def start(device, *settings):
            broker = Broker(tmp_path / "broker")
            broker.start()
            running.callback(broker.stop)
            subscriber = Subscriber(broker.port)
            running.callback(subscriber.stop)
            daemon = Daemon(tmp_path, device, *CONFIG, *sets(*settings), port=broker.port)
            running.callback(daemon.stop)
            return daemon, subscriber

        yield start


def next_summary(daemon, subscriber):
    """One whose frames all come after this call."""
    count = len(subscriber.texts(SUMMARY)) + 2
    daemon.wait_for(lambda: len(subscriber.texts(SUMMARY)) >= count, "a summary")
    return subscriber.objects(SUMMARY)[-1]


@contextmanager
def playing(fourcc, width, height, frame):
    """Writes one frame to the loopback device over and over."""
    stop = threading.Event()

    def repeat():
        while not stop.wait(0.2):
            device.write(frame)

    with open(LOOPBACK, "r+b", buffering=0) as device:
        v4l2_format = struct.pack("=I4xII4s188x", BUF_TYPE_VIDEO_OUTPUT, width, height, fourcc)
        fcntl.ioctl(device, VIDIOC_S_FMT, v4l2_format)
        fcntl.ioctl(device, VIDIOC_STREAMON, struct.pack("I", BUF_TYPE_VIDEO_OUTPUT))
        writer = threading.Thread(target=repeat)
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join()


def is_idle():
    """Whether the loopback device has no user left, and so has forgotten its format."""
    return not Path("/sys/class/video4linux/video10/format").read_text().strip()


@pytest.mark.parametrize(
    ("device", "pixel_format"),
    [(VIVID, "YUYV"), (VIVID_MULTIPLANAR, "NV12M")],
)
def test_vivid_colour_bars(watch, device, pixel_format):
    daemon, subscriber = watch(
        device,
        f"source.format={pixel_format}",
        f"source.width={WIDTH}",
        f"source.height={HEIGHT}",
        "source.controls={test_pattern = 1; osd_text_mode = 2; no_such_thing = 1;}",
    )
    summary = next_summary(daemon, subscriber)
    for tree in ("min", "max"):
        stats = summary[tree]["stats"]
        assert stats["count"] == WIDTH * HEIGHT
        assert stats["min"] == 0 and stats["max"] >= 254 / 255 - 1e-9  # vivid's white is 234
        assert stats["mean"] == pytest.approx(0.5, abs=1 / 255)
        assert stats["variance"] == pytest.approx(BARS_VARIANCE, rel=0.01)
        # Two bars share 4 of the 20 columns of blocks, half and half.
        assert summary[tree]["entropy"]["bits"] == pytest.approx(4 / 20, abs=0.001)
    assert subscriber.texts(CAMERA)[-1] == "online"
    assert pixel_format in subscriber.texts("camstat/rig/info")[-1]
    assert "has no control no_such_thing" in daemon.log
    assert daemon.stop() == 0


def core_numbers(tree):
    return {metric: tree[metric] for metric in ("stats", "entropy", "edges", "blobs")}


def assert_close(actual, expected):
    for metric, values in expected.items():
        for name, value in values.items():
            assert actual[metric][name] == pytest.approx(value, rel=1e-6), (metric, name)


def test_known_frames_as_the_camera_comes_and_goes(watch, tmp_path):
    picture = write_pgm(tmp_path / "scene.pgm", WIDTH, HEIGHT, SCENE)
    jpeg = io.BytesIO()
    Image.open(picture).convert("RGB").save(jpeg, "JPEG", quality=90, subsampling=1)
    (tmp_path / "scene.jpg").write_bytes(jpeg.getvalue())
    grey, compressed = map(core_numbers, analyze(picture, tmp_path / "scene.jpg", *CONFIG))
    assert grey["stats"]["mean"] == pytest.approx(sum(SCENE) / len(SCENE) / 255)
    assert grey["edges"]["count"] > 1000 and grey["blobs"]["count"] > 10

    daemon, subscriber = watch(LOOPBACK, "source.timeout=2")
    daemon.wait_log("nothing writes to yet")
    subscriber.wait_text(CAMERA, "offline")

    def show(fourcc, width, height, frame):
        with playing(fourcc, width, height, frame):
            subscriber.wait_text(CAMERA, "online")
            summary = next_summary(daemon, subscriber)
        subscriber.wait_text(CAMERA, "offline")
        wait_for(is_idle, "the daemon to let go")
        assert summary["mean"]["zones"]["left"]["stats"]["count"] == width * height / 2
        return summary["mean"]

    assert_close(show(b"GREY", WIDTH, HEIGHT, SCENE), grey)

    flawed = jpeg.getvalue()[:-2] + b"stray bytes, quite a few\xff\xd9 and after the end"
    assert_close(show(b"MJPG", WIDTH, HEIGHT, flawed), compressed)
    assert "extraneous" not in daemon.log

    # The top half, in limited range.
    top = SCENE[: WIDTH * HEIGHT // 2]
    yuyv = bytes(byte for luma in top for byte in (round(16 + luma * 219 / 255), 128))
    stats = show(b"YUYV", WIDTH, HEIGHT // 2, yuyv)["stats"]
    assert stats["count"] == len(top)
    assert stats["mean"] * 255 == pytest.approx(sum(top) / len(top), abs=0.5)
    assert stats["max"] * 255 == pytest.approx(max(top), abs=1.01)
    assert daemon.stop() == 0


def test_probe_lists_cameras_and_says_why_not():
    listing = camstat("probe").stdout
    for text in ("NV12M", "320x180@60", "test_pattern = ", "1: 100% Colorbar", "metadata node"):
        assert text in listing
