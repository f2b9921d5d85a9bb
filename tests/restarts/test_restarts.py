"""Each kind of network camera is restarted again and again, and the daemon keeps nothing of it."""

import os
from contextlib import ExitStack

import pytest
from cameras import KINDS, children, running
from harness import Broker, Daemon, Subscriber, sets

RESTARTS = int(os.environ.get("RESTARTS", "20"))
WARM_UPS = 2  # these touch pages that are then used again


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

        expected, usage = pytest.approx(camera.mean(), abs=1e-6), []
        for _ in range(WARM_UPS + RESTARTS):
            heard.wait_text("camstat/+/camera", "online")
            camera.stop()
            heard.wait_text("camstat/+/camera", "offline")
            camera.start()
            heard.wait_text("camstat/+/camera", "online")
            count = len(heard.texts("camstat/+/summary")) + 1
            assert heard.wait_objects("camstat/+/summary", count)[-1]["mean"]["stats"]["mean"] == expected
            assert len(children(daemon.process.pid)) == 1
            usage.append((daemon.resident_kib(), daemon.descriptors()))

    before, after = usage[WARM_UPS - 1], usage[-1]
    print(f"{kind}: (KiB, descriptors) from {before} to {after} in {RESTARTS} restarts")
    assert after[0] - before[0] <= 256
    assert after[1] == before[1]
