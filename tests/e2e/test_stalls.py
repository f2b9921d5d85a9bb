"""A log, a reader or a disk that stalls holds up no frame, no message and no stop."""

import contextlib
import os
import signal
import subprocess
import time

import pytest
from harness import (
    CAMSTAT,
    SMALL_AND_QUICK,
    STOP_SECONDS,
    camstat,
    environment,
    sets,
    strace,
    wait_for,
    write_y4m,
)
from mqtt_support import SUMMARY, assert_no_gap, configure

pytest_plugins = ["mqtt_fixtures"]


@pytest.fixture
def full_pipe():
    """Its two ends."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while os.write(writer, b"\n" * 4096):
            pass
    os.set_blocking(writer, True)
    with open(reader, "rb") as unread, open(writer, "wb") as full:
        yield unread, full


@contextlib.contextmanager
def running(tmp_path, *arguments, **streams):
    env = environment({"STATE_DIRECTORY": str(tmp_path)})
    with subprocess.Popen([CAMSTAT, "run", "--print", *arguments], env=env, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_stalled_log_and_stdout(tmp_path, subscriber, relay, full_pipe):
    arguments = [*configure(tmp_path), *sets("mqtt.host=127.0.0.1", f"mqtt.port={relay.port}")]
    with running(tmp_path, *arguments, stdout=full_pipe[1], stderr=full_pipe[1]) as daemon:
        subscriber.wait_objects(SUMMARY, 3)
        relay.fail("cut")
        relay.mend()
        assert_no_gap(subscriber.wait_objects(SUMMARY, len(subscriber.texts(SUMMARY)) + 10))
        daemon.terminate()
        assert daemon.wait(STOP_SECONDS) == 0


def test_a_late_reader_gets_every_summary_of_a_file(tmp_path, full_pipe):
    unread, full = full_pipe
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [bytes(512)] * 5, fps=10)
    arguments = [clip, *SMALL_AND_QUICK, *sets("mqtt.enabled=false")]
    with running(tmp_path, *arguments, stdout=full, stderr=subprocess.PIPE) as daemon:
        full.close()
        assert b"is measuring" in daemon.stderr.readline()
        time.sleep(1.5)
        assert unread.read().count(b'"seq"') >= 2 and daemon.wait() == 0


@pytest.mark.no_sanitizer("both trace the process")
@pytest.mark.parametrize("names", ["fsync,fdatasync", "pwrite64"])
def test_calls_that_do_not_end(tmp_path, subscriber, relay, start_daemon, names):
    calls = tmp_path / "calls"
    stall = strace(calls, "-e", f"trace={names}", "-e", f"inject={names}:delay_enter=60s")
    config = configure(tmp_path, more="health = { learn = 0; };")
    camstat("check", *config)  # a compile syncs too
    daemon = start_daemon(*config, port=relay.port, wrapper=stall)
    wait_for(lambda: calls.exists() and "(" in calls.read_text(), "a stalled call")
    relay.fail("cut")
    daemon.process.send_signal(signal.SIGUSR1)
    daemon.wait_summaries(10)
    assert daemon.reload()
    relay.mend()
    subscriber.wait_objects(SUMMARY, len(daemon.wait_summaries()))
    daemon.process.terminate()
    subscriber.wait_text("camstat/porch/status", "offline")
    daemon.end_tracer()
