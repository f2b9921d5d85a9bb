"""Pipes and picture files that behave as real ones do."""

import io
import os
import random

import pytest
from cameras import jpeg
from harness import STATS_ONLY, camstat, sets, write_pgm
from PIL import Image

QUICK = [*STATS_ONLY, *sets("mqtt.interval=0.05", "source.timeout=0.5")]


def wait_level(daemon, level):
    def reached():
        return [round(255 * each["mean"]["stats"]["mean"]) for each in daemon.summaries[-1:]]

    daemon.wait_for(lambda: reached() == [level], f"level {level}")


def test_a_silent_pipe_is_offline_until_it_speaks(start_daemon, broker, subscriber):
    daemon = start_daemon("-", *QUICK, port=broker.port)
    for level in (50, 200):
        daemon.feed(b"P5 64 48 255\n" + bytes([level]) * 64 * 48)
        wait_level(daemon, level)
        daemon.wait_log("the camera is offline", 1 if level == 50 else 2)
    daemon.wait_for(
        lambda: subscriber.texts("camstat/+/camera")[-4:] == ["online", "offline"] * 2, "the topic"
    )


def test_a_looped_picture_is_followed_however_it_is_renewed(tmp_path, start_daemon):
    def write(name, level):
        return write_pgm(tmp_path / name, 64, 48, bytes([level]) * 64 * 48)

    picture = write("latest.pgm", 50)
    daemon = start_daemon(picture, *QUICK, *sets("source.loop=true"))
    wait_level(daemon, 50)
    write("next.pgm", 100).rename(picture)
    wait_level(daemon, 100)
    for count, spoil in enumerate((lambda: os.truncate(picture, 99), picture.unlink), 1):
        spoil()
        daemon.wait_log("the camera is offline", count)
        write("latest.pgm", 100 + count)
        wait_level(daemon, 100 + count)


@pytest.mark.parametrize("head", [b"\r\n--frame\r\n\r\n", b"Content-Type: image/jpeg\r\n\r\n"])
def test_an_http_body_may_start_with_any_part_of_its_framing(head):
    assert len(camstat("analyze", "-", *STATS_ONLY, stdin=3 * (head + jpeg())).reports) == 3


def test_the_video_after_a_motion_photograph_holds_no_frames():
    video = random.Random(1).randbytes(70000) + jpeg() + b"\xff\xd8\xff"
    boxes = b"\0\0\0\x10ftypmp42\0\0\0\0" + (8 + len(video)).to_bytes(4, "big") + b"mdat" + video
    photograph = jpeg() + b"MotionPhoto_Data" + boxes
    assert len(camstat("analyze", "-", *STATS_ONLY, stdin=2 * photograph).reports) == 2


def test_data_left_over_in_a_jpeg_is_damage_but_padding_is_not():
    noise = bytes(random.Random(1).choices(range(255), k=300))
    frames = [jpeg()[:-2] + spare + jpeg()[-2:] for spare in (bytes(300), noise, noise[:10])]
    result = camstat("analyze", "-", *STATS_ONLY, stdin=b"".join(frames), expect=65)
    assert [report["frame"] for report in result.reports] == [0, 2]


def test_black_on_a_transparent_ground_is_seen():
    picture, data = Image.new("RGBA", (64, 48)), io.BytesIO()
    picture.paste((0, 0, 0, 255), (0, 0, 16, 48))
    picture.save(data, "PNG")
    (report,) = camstat("analyze", "-", *STATS_ONLY, stdin=data.getvalue()).reports
    assert report["stats"]["mean"] == 0.75
