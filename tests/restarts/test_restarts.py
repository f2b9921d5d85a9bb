"""Each kind of network camera is restarted again and again, and the daemon keeps nothing of it."""

import os
from contextlib import ExitStack

import pytest
from cameras import KINDS, assert_flat_through_restarts, children, running
from harness import Broker, Daemon, Subscriber, sets

RESTARTS = int(os.environ.get("RESTARTS", "20"))


@pytest.mark.parametrize("kind", KINDS)
def test_memory_and_descriptors_stay_flat(tmp_path, kind):
    with running(tmp_path, kind) as camera, ExitStack() as stack:
        broker = Broker(tmp_path / "broker")
        broker.start()
        stack.callback(broker.stop)
        heard = Subscriber(broker.port)
        stack.callback(heard.stop)
        settings = [*camera.login(), *sets("mqtt.interval=0.2")]
        daemon = Daemon(tmp_path / "daemon", camera.url, *settings, port=broker.port)
        stack.callback(daemon.stop)

        def usage():
            assert len(children(daemon.process.pid)) == 1
            return daemon.resident_kib(), daemon.descriptors()

        assert_flat_through_restarts(camera, heard, usage, RESTARTS)
