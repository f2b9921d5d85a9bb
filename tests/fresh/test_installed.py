"""The package $DEB, in a minimal Debian $DEBIAN of its architecture. The tests run in order."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from footage import FOOTAGE, SUMMARIES, assert_summaries_of_the_footage
from harness import ROOT, sets, wait_for

pytest_plugins = ["part_fixtures"]

DEB = os.environ["DEB"]
COMPILING = 3600  # seconds, in emulation
CONFIG = ["-c", "/etc/camstat/camstat.conf"]
APT = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "--no-install-recommends"]
# The user and the folders that the unit would give it.
SERVICE = ["STATE_DIRECTORY=/var/lib/camstat", "CACHE_DIRECTORY=/var/cache/camstat"]
SERVICE += ["setpriv", "--reuid=camstat", "--regid=camstat", "--init-groups"]


def field(name):
    return subprocess.check_output(["dpkg-deb", "--field", DEB, name], text=True).strip()


def inside(root, *command):
    # qemu's default processor has pointer authentication, which is very slow to emulate.
    processor = {"arm64": ["QEMU_CPU=cortex-a53"]}.get(field("Architecture"), [])
    return [ROOT / "cross/enter.sh", root, *processor, *command]


def run(root, *command, expect=0):
    done = subprocess.run(inside(root, *command), capture_output=True, text=True)
    assert done.returncode == expect, done.stdout[-2000:] + done.stderr[-2000:]
    return done


@pytest.fixture(scope="module")
def root():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        options = [f"--architectures={field('Architecture')}", "--skip=check/qemu"]
        bootstrap = [ROOT / "cross/bootstrap.sh", os.environ["DEBIAN"], folder, *options]
        subprocess.run(bootstrap, check=True)
        shutil.copy(DEB, Path(folder, "camstat.deb"))
        shutil.copy(FOOTAGE, Path(folder, "footage.avi"))
        yield folder


def test_it_installs_and_measures_with_only_what_it_depends_on(root):
    run(root, *APT, "update")
    run(root, *APT, "install", "/camstat.deb")
    run(root, "install", "-d", "-o", "camstat", "/var/lib/camstat", "/var/cache/camstat")
    # At the footage's size, so that the same kernels serve again.
    size = sets("source.width=768", "source.height=576")
    run(root, *SERVICE, "camstat", "analyze", *CONFIG, *size, "--frames=1", "pattern")


def test_video_asks_for_ffmpeg_and_the_suggested_packages_are_the_cure(root):
    analyze = [*SERVICE, "camstat", "analyze", "--frames=1", "/footage.avi"]
    assert "ffmpeg" in run(root, *analyze, expect=69).stderr
    run(root, *APT, "satisfy", field("Suggests"))
    run(root, *analyze)


def test_the_default_pipeline_goes_from_footage_to_a_broker(root, broker, subscriber):
    settings = sets("name=street", "source.loop=true", f"mqtt.port={broker.port}")
    command = inside(root, *SERVICE, "camstat", "run", *CONFIG, *settings, "/footage.avi")
    with subprocess.Popen(command) as daemon:

        def has_published():
            assert daemon.poll() is None
            return len(subscriber.texts("camstat/street/summary")) >= SUMMARIES

        try:
            wait_for(has_published, "summaries", COMPILING)
        finally:
            daemon.terminate()
    assert daemon.returncode == 0
    subscriber.wait_text("camstat/street/status", "offline")
    print(subscriber.texts("camstat/street/info")[-1])
    assert_summaries_of_the_footage(subscriber.objects("camstat/street/summary"))
