"""`camstat run`: summaries, sources that come and go, the clock, and the state folder."""

import glob
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    CAMSTAT,
    SMALL_AND_QUICK,
    STATS_ONLY,
    STOP_SECONDS,
    camstat,
    environment,
    sets,
    write_y4m,
    y4m_header,
)
from PIL import Image

BRIGHT = 'rules=({name="bright"; value="stats.mean"; above=0.5; on_delay=0; off_delay=0;})'


def test_a_file_is_played_and_its_last_summary_delivered(
    tmp_path, broker, subscriber, start_daemon
):
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [bytes([51]) * 512] * 12, fps=25)
    daemon = start_daemon(clip, *STATS_ONLY, *sets("name=a", "mqtt.interval=0.2"), port=broker.port)
    assert daemon.wait() == 0
    subscriber.wait_text("camstat/a/status", "offline")

    summaries = subscriber.objects("camstat/a/summary")
    assert summaries == daemon.summaries
    assert [summary["seq"] for summary in summaries] == list(range(len(summaries)))
    assert sum(summary["frames"] + summary["dropped"] for summary in summaries) == 12
    for summary in summaries:
        assert summary["run"] == summaries[0]["run"] < 2**53
        assert abs(summary["time"] - time.time()) < 3600
        for tree in ("mean", "min", "max"):
            assert summary[tree]["stats"]["mean"] == pytest.approx(0.2)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_sends_the_unfinished_window(how, broker, subscriber, start_daemon):
    settings = sets("name=a", "mqtt.interval=3600")
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *settings, port=broker.port)
    subscriber.wait_text("camstat/a/camera", "online")
    assert daemon.stop(how, STOP_SECONDS) == 0
    subscriber.wait_text("camstat/a/status", "offline")
    assert subscriber.objects("camstat/a/summary") == daemon.summaries
    assert len(daemon.summaries) == 1


def test_a_source_that_comes_back_in_another_size(tmp_path, broker, subscriber, start_daemon):
    camera = tmp_path / "camera"
    os.mkfifo(camera)
    settings = sets("name=a", f'source.command=["cat", "{camera}"]', "source.timeout=600", BRIGHT)
    daemon = start_daemon(*SMALL_AND_QUICK, *settings, port=broker.port)
    subscriber.wait_text("camstat/a/camera", "offline")
    for width, level, state in [(32, 255, "ON"), (48, 0, "OFF"), (48, 255, "ON")]:
        with camera.open("wb", buffering=0) as pipe:
            pipe.write(y4m_header(width, 16) + b"FRAME\n" + bytes([level]) * (width * 16))
            subscriber.wait_text("camstat/a/camera", "online")
            subscriber.wait_text("camstat/a/state/bright", state)
            daemon.wait_for(
                lambda count=width * 16: (
                    [s["max"]["stats"]["count"] for s in daemon.summaries][-1:] == [count]
                ),
                "a summary of that size",
            )
        subscriber.wait_text("camstat/a/camera", "offline")
        subscriber.wait_text("camstat/a/state/bright", "None")

    events = subscriber.wait_objects("camstat/a/event", 6)
    assert [(event["seq"], event["value"]) for event in events] == list(
        enumerate([1, None, 0, None, 1, None])
    )


def test_a_command_that_keeps_ending_does_not_fill_the_log(tmp_path, start_daemon):
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [bytes(512)])
    daemon = start_daemon(*SMALL_AND_QUICK, *sets(f'source.command=["cat", "{clip}"]'))
    daemon.wait_summaries(4)
    assert daemon.log.count("offline") == 1
    assert daemon.log.count("is measuring") <= 2


def test_each_frame_of_an_mjpeg_file_is_measured_whole_or_dropped(tmp_path, start_daemon):
    clip = tmp_path / "clip.mjpeg"
    with clip.open("wb") as frames:
        for level in range(200):
            Image.new("L", (320, 240), level).save(frames, "JPEG", quality=100)
    # So fast that a frame is always waiting, and is decoded while the last is measured.
    daemon = start_daemon(clip, *STATS_ONLY, *sets("source.fps=5000", "mqtt.interval=3600"))
    assert daemon.wait() == 0
    [summary] = daemon.summaries
    assert summary["frames"] + summary["dropped"] == 200
    assert summary["max"]["stats"]["std"] == 0


def test_it_stops_when_nobody_reads_what_it_prints(tmp_path):
    command = [CAMSTAT, "run", "--print", "pattern", *SMALL_AND_QUICK, *sets("mqtt.enabled=false")]
    env = environment({"STATE_DIRECTORY": str(tmp_path)})
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as run:
        assert run.stdout.readline()
    assert run.returncode == 0


def test_an_idle_daemon_sleeps(start_daemon):
    daemon = start_daemon("-", *SMALL_AND_QUICK, *sets("source.timeout=600"))
    daemon.feed(y4m_header(32, 16) + b"FRAME\n" + bytes(512))
    daemon.wait_for(lambda: daemon.summaries, "a summary")

    tasks = Path(f"/proc/{daemon.process.pid}/task").iterdir()
    (loop,) = (task for task in tasks if (task / "comm").read_text() == "frames\n")

    def wakeups():
        status = (loop / "status").read_text()
        return [line for line in status.splitlines() if line.startswith("voluntary_ctxt")]

    def slept_for_half_a_second():
        before = wakeups()
        time.sleep(0.5)
        return wakeups() == before

    daemon.wait_for(slept_for_half_a_second, "the frame loop to sleep")
    assert len(daemon.summaries) == 1


@pytest.mark.no_sanitizer("both replace the clock's functions")
def test_a_step_of_the_clock_changes_only_the_labels(tmp_path, start_daemon):
    offset = tmp_path / "offset"

    def step_to(seconds):
        (tmp_path / "draft").write_text(f"{seconds:+}\n")
        (tmp_path / "draft").rename(offset)

    step_to(0)
    env = {
        "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, env=env)
    daemon.wait_summaries()
    for seconds in (-864000, 864000):
        step_to(seconds)
        assert abs(daemon.wait_summaries(4)[-1]["time"] - time.time() - seconds) < 3600
    assert all(0 < summary["window"] < 3600 for summary in daemon.summaries)


def test_time_spent_suspended_does_not_count_towards_a_delay(start_daemon):
    rule = 'rules=({name="lit"; value="stats.mean"; above=0.001; on_delay=2.5;})'
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *sets(rule))
    daemon.wait_summaries()
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(2.5)
    daemon.process.send_signal(signal.SIGCONT)
    daemon.wait_for(lambda: daemon.summaries[-1]["states"]["lit"] == 1, "the state")
    waiting = [summary for summary in daemon.summaries if summary["states"]["lit"] is None]
    assert waiting[-1]["time"] - waiting[0]["time"] > 3.5


def test_one_name_has_one_daemon_and_each_start_its_own_run(start_daemon):
    first = start_daemon("pattern", *SMALL_AND_QUICK, *sets("name=a"))
    run = first.wait_summaries()[-1]["run"]
    second = start_daemon("pattern", *SMALL_AND_QUICK, *sets("name=a"), env=first.env)
    assert second.wait() == 78
    assert f"process {first.process.pid}" in second.log

    first.stop(signal.SIGKILL)
    first.start()
    assert first.wait_summaries()[-1]["run"] != run


def test_relearn_finds_the_daemon_of_its_configuration(start_daemon):
    daemon = start_daemon("pattern", *sets("source.width=64", "source.height=48"))
    daemon.wait_log("is measuring")
    camstat("relearn", "pattern", env=daemon.env)
    daemon.wait_log("learning the scene again")
    camstat("relearn", env=daemon.env)
    daemon.wait_log("learning the scene again", 2)

    assert "no daemon" in camstat("relearn", *sets("name=b"), env=daemon.env, expect=69).stderr
    daemon.stop(signal.SIGKILL)
    assert "no daemon" in camstat("relearn", env=daemon.env, expect=69).stderr


@pytest.mark.no_sanitizer("a cold compile leaks within LLVM")
def test_it_runs_with_a_home_that_cannot_be_written(tmp_path, start_daemon):
    unset = ["STATE_DIRECTORY", "CACHE_DIRECTORY", "XDG_STATE_HOME", "XDG_CACHE_HOME"]
    # Not even root can make a folder in /proc.
    env = {**dict.fromkeys([*unset, "POCL_CACHE_DIR"]), "HOME": "/proc", "TMPDIR": str(tmp_path)}
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, env=env)
    assert daemon.wait_summaries()[-1]["frames"] > 0
    assert "cannot keep state" in daemon.log
    assert daemon.stop() == 0
