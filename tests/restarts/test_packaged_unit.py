"""The same restarts under the packaged unit, inside a guest."""

import os
import shutil
from pathlib import Path

import pytest
from cameras import KINDS, USER, assert_flat_through_restarts, running
from harness import Broker, Subscriber
from machine import Unit, forget_installed_files, run

CONFIG = Path("/etc/camstat/camstat.conf")
service = Unit("camstat")


@pytest.fixture(scope="module", autouse=True)
def installed():
    if not Path("/rig/job").exists():
        pytest.skip("these change the machine: run `make test-service-restarts`")
    shutil.copytree("/out/camstat", "/var/cache/camstat/kernels")
    forget_installed_files()
    CONFIG.parent.mkdir(exist_ok=True)
    CONFIG.write_text("not yet")
    run("dpkg", "--force-confold", "--install", os.environ["CAMSTAT_DEB"])
    yield
    Path("/out/journal").write_text(service.journal())


@pytest.mark.parametrize("kind", KINDS)
def test_memory_and_descriptors_stay_flat(tmp_path, kind):
    broker = Broker(tmp_path / "broker")
    broker.start()
    heard = Subscriber(broker.port)
    with running(tmp_path, kind) as camera:
        run("install", "-m640", "-gcamstat", camera.password_file, CONFIG.parent)
        unused = ("entropy", "edges", "blobs", "health")  # for the emulator's sake
        CONFIG.write_text(
            f'source = {{ path = "{camera.url}"; fps = 2; timeout = 20; '
            f'username = "{USER}"; password_file = "camera.pass"; }};\n'
            f'mqtt = {{ host = "127.0.0.1"; port = {broker.port}; interval = 0.5; }};\n'
            + "".join(f"{metric} = {{ enabled = false; }};\n" for metric in unused)
        )
        service.do("restart")
        assert_flat_through_restarts(camera, heard, service.usage, int(os.environ["RESTARTS"]))
        assert service["NRestarts"] == "0"
        service.do("stop")
    heard.stop()
    broker.stop()
