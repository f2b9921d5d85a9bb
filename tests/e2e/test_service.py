"""What the daemon tells systemd, and how it stops while the device does not answer."""

import signal
import socket
import time

import pytest
from harness import PATIENCE, SMALL_AND_QUICK, STOP_SECONDS, free_port, sets


class Manager:
    """The receiving end of sd_notify()."""

    def __init__(self, listener):
        self.listener = listener
        self.env = {"NOTIFY_SOCKET": listener.getsockname(), "WATCHDOG_USEC": "100000"}

    def until(self, last):
        """The first word of each message, up to that one."""
        self.listener.settimeout(PATIENCE)
        words = []
        while last not in words:
            words.append(self.listener.recv(4096).decode().split("=")[0])
        return words

    def falls_silent(self):
        self.listener.settimeout(0.5)
        deadline = time.monotonic() + PATIENCE
        try:
            while time.monotonic() < deadline:
                self.listener.recv(4096)
        except TimeoutError:
            return True
        return False


@pytest.fixture
def manager(tmp_path_factory):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path_factory.mktemp("n") / "socket"))
        yield Manager(listener)


def test_a_missing_camera_and_broker_are_no_hang(manager, start_daemon):
    absent = "/dev/v4l/by-id/absent"
    daemon = start_daemon(absent, *SMALL_AND_QUICK, port=free_port(), env=manager.env)
    assert "EXTEND_TIMEOUT_USEC" in manager.until("READY")
    for _ in range(10):
        manager.until("WATCHDOG")
    assert daemon.log.count("the camera is offline") == 1

    daemon.process.send_signal(signal.SIGHUP)
    assert "RELOADING" in manager.until("READY")
    daemon.process.terminate()
    manager.until("STOPPING")
    assert daemon.wait() == 0
    assert daemon.summaries == []


def test_a_hung_device_starves_the_watchdog_but_not_a_stop(
    tmp_path, spy, manager, broker, subscriber, start_daemon
):
    env = {**manager.env, "LD_PRELOAD": spy, "SPY_HANG": str(tmp_path / "hang")}
    settings = sets("name=a", "mqtt.interval=3600", "mqtt.frames=true")
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *settings, port=broker.port, env=env)
    manager.until("READY")
    while not subscriber.texts("camstat/a/frame"):
        manager.until("WATCHDOG")
    (tmp_path / "hang").touch()
    assert manager.falls_silent()

    assert daemon.stop(within=STOP_SECONDS) == 0
    assert subscriber.wait_objects("camstat/a/summary")[0]["frames"] > 0
    subscriber.wait_text("camstat/a/status", "offline")


def test_a_stop_does_not_wait_for_the_kernels(tmp_path, spy, manager, start_daemon):
    (tmp_path / "hang").touch()
    env = {**manager.env, "LD_PRELOAD": spy, "SPY_HANG": str(tmp_path / "hang")}
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, env=env)
    before = manager.until("EXTEND_TIMEOUT_USEC")
    daemon.process.terminate()
    assert "READY" not in before + manager.until("STOPPING")
    assert daemon.wait() == 0
